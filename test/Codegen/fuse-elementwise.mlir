// RUN: tosaic-opt %s -tosaic-to-linalg -tosaic-select-kernels -tosaic-fuse-elementwise | FileCheck %s --implicit-check-not=linalg.generic

!t = tensor<1x4x4xf32>

// An input that the chain reads twice becomes one operand.
// CHECK-LABEL: @chain
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK: arith.addf
// CHECK: math.absf
// CHECK: arith.subf
func.func @chain(%x: !t, %y: !t) -> !t {
  %0 = tosaic.add %x, %y : (!t, !t) -> !t
  %1 = tosaic.abs %0 : (!t) -> !t
  %2 = tosaic.sub %1, %x : (!t, !t) -> !t
  return %2 : !t
}

// Nothing is computed twice: not for a second user...
// CHECK-LABEL: @two_users
// CHECK-COUNT-2: linalg.generic
func.func @two_users(%x: !t) -> (!t, !t) {
  %0 = tosaic.exp %x : (!t) -> !t
  %1 = tosaic.abs %0 : (!t) -> !t
  return %0, %1 : !t, !t
}

// ...and not for a broadcast.
// CHECK-LABEL: @broadcast
// CHECK-COUNT-2: linalg.generic
func.func @broadcast(%x: !t, %row: tensor<1x1x4xf32>) -> !t {
  %0 = tosaic.exp %row : (tensor<1x1x4xf32>) -> tensor<1x1x4xf32>
  %1 = tosaic.add %x, %0 : (!t, tensor<1x1x4xf32>) -> !t
  return %1 : !t
}

// But bytes are cheaper to widen twice than to store as floats.
// CHECK-LABEL: @shared_widening
// CHECK: linalg.generic {{.*}} ins(%arg0 :
// CHECK: linalg.generic {{.*}} ins(%arg0 :
func.func @shared_widening(%x: tensor<1x4x4xi8>) -> (!t, !t) {
  %0 = tosaic.cast %x : (tensor<1x4x4xi8>) -> !t
  %half = tosaic.const dense<0.5> : tensor<1x1x1xf32>
  %1 = tosaic.sub %0, %half : (!t, tensor<1x1x1xf32>) -> !t
  %2 = tosaic.exp %1 : (!t) -> !t
  %3 = tosaic.log %1 : (!t) -> !t
  return %2, %3 : !t, !t
}

// What follows a contraction stays where it can run on the accumulators.
// CHECK-LABEL: @after_contraction
// CHECK: %[[SUMS:.+]] = tosaic_cpu.contract
// CHECK: linalg.generic {{.*}}"parallel"]} ins(%[[SUMS]] :
// CHECK: linalg.generic {{.*}}"reduction"]}
func.func @after_contraction(%x: !t) -> tensor<1x4x1xf32> {
  %w = tosaic.const dense<2.0> : !t
  %zero = tosaic.const dense<0.0> : tensor<1xf32>
  %0 = tosaic.matmul %x, %w, %zero, %zero : (!t, !t, tensor<1xf32>, tensor<1xf32>) -> !t
  %1 = tosaic.abs %0 : (!t) -> !t
  %2 = tosaic.reduce_sum %1 axis 2 : (!t) -> tensor<1x4x1xf32>
  return %2 : tensor<1x4x1xf32>
}

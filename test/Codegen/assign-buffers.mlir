// RUN: tosaic-opt %s -split-input-file -tosaic-to-linalg -tosaic-assign-buffers | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=memref.alloc
// RUN: tosaic-opt %s -split-input-file -tosaic-to-linalg -tosaic-assign-buffers=in-place=false | FileCheck %s --check-prefix=COPIES

// The slice starts one row of 16 bytes into the input.
// CHECK-LABEL: @views(%arg0: memref<16xf32>, %arg1: memref<2x2xf32>, %arg2: memref<{{.*}}xi8>)
// CHECK: %[[SLICE:.+]] = tosaic_cpu.view %arg0[16] : memref<16xf32> to memref<2x2xf32, strided<[4, 1]>>
// CHECK: linalg.generic {{.*}} ins(%[[SLICE]] : {{.*}} outs(%arg1 :
func.func @views(%x: tensor<16xf32>) -> tensor<2x2xf32> {
  %0 = tosaic.reshape %x shape [4, 4] : (tensor<16xf32>) -> tensor<4x4xf32>
  %1 = tosaic.slice %0 start [1, 0] size [2, 2] : (tensor<4x4xf32>) -> tensor<2x2xf32>
  %2 = tosaic.abs %1 : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @concat
// CHECK: linalg.generic {{.*}} ins(%arg0 :
// CHECK: %[[SECOND:.+]] = tosaic_cpu.view %arg1[16]
// CHECK: linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[SECOND]] :
// COPIES-LABEL: @concat
// COPIES-COUNT-2: memref.alloc
func.func @concat(%x: tensor<4xf32>) -> tensor<8xf32> {
  %0 = tosaic.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosaic.exp %x : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosaic.concat %0, %1 axis 0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %2 : tensor<8xf32>
}

// -----

// Only the border is filled.
// CHECK-LABEL: @pad
// CHECK: %[[INSIDE:.+]] = tosaic_cpu.view %arg1[8] : memref<9xf32> to memref<4xf32>
// CHECK: linalg.generic {{.*}} outs(%[[INSIDE]] :
// CHECK: linalg.fill {{.*}} : memref<2xf32>)
// CHECK: linalg.fill {{.*}} : memref<3xf32>)
func.func @pad(%x: tensor<4xf32>) -> tensor<9xf32> {
  %one = tosaic.const dense<1.0> : tensor<1xf32>
  %0 = tosaic.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosaic.pad %0, %one padding [2, 3] : (tensor<4xf32>, tensor<1xf32>) -> tensor<9xf32>
  return %1 : tensor<9xf32>
}

// -----

// CHECK-LABEL: @variable(
// CHECK-SAME: tosaic.arena_bytes = 64
// CHECK: %[[STATE:.+]] = tosaic_cpu.view %arg1[0] : {{.*}} to memref<2xf32>
// CHECK: linalg.generic {{.*}} outs(%[[STATE]] :
// CHECK-LABEL: @variable_reset(%arg0: memref<{{.*}}xi8>)
// CHECK: linalg.generic
tosaic.variable @state : tensor<2xf32> = dense<[1.0, 2.0]> : tensor<2xf32>
func.func @variable(%x: tensor<2xf32>) {
  tosaic.variable_write @state, %x : tensor<2xf32>
  return
}

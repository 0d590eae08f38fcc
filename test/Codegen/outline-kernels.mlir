// DEFINE: %{outline} = tosaic-opt %s -split-input-file -tosaic-to-linalg=checked -tosaic-select-kernels -tosaic-assign-buffers -tosaic-outline-kernels
// RUN: %{outline} | FileCheck %s --implicit-check-not=call --implicit-check-not=scf.parallel
// RUN: %{outline}=fuse=false | FileCheck %s --check-prefix=APART
// RUN: %{outline}=threads=3 | FileCheck %s --check-prefix=THREADS

// Layers of one shape share a kernel, whatever their weights. The sums stay in it.
// CHECK-LABEL: @layers
// CHECK-COUNT-2: call @contraction_0({{.*}}) {tosaic.macs = 64 : i64}
// CHECK: func.func private @contraction_0
// CHECK: %[[SUMS:.+]] = memref.alloca
// CHECK: tosaic_cpu.contract {{.*}} outs(%[[SUMS]] :
// CHECK: linalg.generic {{.*}} ins(%[[SUMS]] :
// APART: call @contraction_0
// APART: call @elementwise_1
// THREADS-LABEL: @layers
// THREADS-NOT: scf.parallel
!t = tensor<1x4x4xf32>
func.func @layers(%x: !t) -> !t {
  %zero = tosaic.const dense<0.0> : tensor<1xf32>
  %v = tosaic.const dense<2.0> : !t
  %w = tosaic.const dense<3.0> : !t
  %0 = tosaic.matmul %x, %v, %zero, %zero : (!t, !t, tensor<1xf32>, tensor<1xf32>) -> !t
  %1 = tosaic.abs %0 : (!t) -> !t
  %2 = tosaic.matmul %1, %w, %zero, %zero : (!t, !t, tensor<1xf32>, tensor<1xf32>) -> !t
  %3 = tosaic.abs %2 : (!t) -> !t
  return %3 : !t
}

// -----

// CHECK-LABEL: @reduction
// CHECK: call @reduction_0
// CHECK: linalg.fill
// CHECK: "reduction"
// CHECK: math.exp
func.func @reduction(%x: tensor<4x4xf32>) -> tensor<4x1xf32> {
  %0 = tosaic.reduce_max %x axis 1 : (tensor<4x4xf32>) -> tensor<4x1xf32>
  %1 = tosaic.exp %0 : (tensor<4x1xf32>) -> tensor<4x1xf32>
  return %1 : tensor<4x1xf32>
}

// -----

// A large kernel is split among the threads, unless a check in it can fail.
// CHECK-LABEL: @large
// CHECK: call @elementwise_0
// CHECK: call @elementwise_1
// THREADS-LABEL: @large
// THREADS: scf.parallel (%[[PART:.+]]) = (%c0) to (%c3)
// THREADS-NEXT: call @elementwise_0({{.*}}, %[[PART]])
// THREADS-NOT: scf.parallel
// THREADS: call @elementwise_1
// THREADS: func.func private @elementwise_0({{.*}}: index) attributes {tosaic.parts = 3 : i64}
!t = tensor<2048x2048xi32>
func.func @large(%x: !t, %y: !t) -> !t {
  %0 = tosaic.maximum %x, %y : (!t, !t) -> !t
  %1 = tosaic.add %0, %y : (!t, !t) -> !t
  return %1 : !t
}

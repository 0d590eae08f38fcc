// Floats have the same bits at any number of threads, since no sum is split.

// DEFINE: %{run} = tosa-run %s --random-inputs --guard-pages
// RUN: rm -rf %t && tosa-run %s --threads=3 --emit=vector | FileCheck %s
// RUN: %{run} --threads=1 --output-dir=%t/1
// RUN: %{run} --threads=2 --output-dir=%t/2 && diff -r %t/1 %t/2
// RUN: %{run} --threads=3 --output-dir=%t/3 && diff -r %t/1 %t/3
// RUN: %{run} --threads=7 --output-dir=%t/7 && diff -r %t/1 %t/7
// RUN: %{run} --target=aarch64 --threads=1 --output-dir=%t/arm1
// RUN: %{run} --target=aarch64 --threads=3 --output-dir=%t/arm3 && diff -r %t/arm1 %t/arm3

// Each kind of kernel is split.
// CHECK-DAG: func.func private @winograd_{{.*}} {tosaic.parts = 3
// CHECK-DAG: func.func private @contraction_{{.*}} {tosaic.parts = 3
// CHECK-DAG: func.func private @depthwise_{{.*}} {tosaic.parts = 3
// CHECK-DAG: func.func private @reduction_{{.*}} {tosaic.parts = 3
// CHECK-DAG: func.func private @elementwise_{{.*}} {tosaic.parts = 3

!x = tensor<1x67x61x35xf32>
!one = tensor<1xf32>
func.func @main(%x: !x, %taps: tensor<3x3x35x1xf32>, %matrix: tensor<1x35x19xf32>, %bias: tensor<35xf32>)
    -> (!x, tensor<1x4087x19xf32>, tensor<1x1x61x35xf32>, tensor<1x67x61x1xf32>, !one) {
  %zero = tosaic.const dense<0.0> : !one
  %w = tosaic.const dense<0.013> : tensor<35x3x3x35xf32>
  %0 = tosaic.conv2d %x, %w, %bias, %zero, %zero pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type f32
      : (!x, tensor<35x3x3x35xf32>, tensor<35xf32>, !one, !one) -> !x
  %1 = tosaic.depthwise_conv2d %0, %taps, %bias, %zero, %zero pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type f32
      : (!x, tensor<3x3x35x1xf32>, tensor<35xf32>, !one, !one) -> !x
  %rows = tosaic.reshape %1 shape [1, 4087, 35] : (!x) -> tensor<1x4087x35xf32>
  %product = tosaic.matmul %rows, %matrix, %zero, %zero
      : (tensor<1x4087x35xf32>, tensor<1x35x19xf32>, !one, !one) -> tensor<1x4087x19xf32>
  %2 = tosaic.tanh %1 : (!x) -> !x
  %outer = tosaic.reduce_sum %2 axis 1 : (!x) -> tensor<1x1x61x35xf32>
  %inner = tosaic.reduce_sum %2 axis 3 : (!x) -> tensor<1x67x61x1xf32>
  %flat = tosaic.reshape %2 shape [143045] : (!x) -> tensor<143045xf32>
  %total = tosaic.reduce_sum %flat axis 0 : (tensor<143045xf32>) -> !one
  return %2, %product, %outer, %inner, %total
      : !x, tensor<1x4087x19xf32>, tensor<1x1x61x35xf32>, tensor<1x67x61x1xf32>, !one
}

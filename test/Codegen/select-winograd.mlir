// RUN: tosaic-opt %s -tosaic-attach-target='target=aarch64 cpu=cortex-a53' -tosaic-to-linalg -tosaic-select-kernels=threads=3 | FileCheck %s

// Each thread has its own scratch memory.
// CHECK-LABEL: @floats
// CHECK: tosaic_cpu.contract float {{.*}} scratch(%{{.*}} : tensor<3x{{.*}} winograd =
func.func @floats(%x: tensor<1x26x26x32xf32>) -> tensor<1x24x24x32xf32> {
  %w = tosaic.const dense<1.0> : tensor<32x3x3x32xf32>
  %b = tosaic.const dense<0.0> : tensor<1xf32>
  %zero = tosaic.const dense<0.0> : tensor<1xf32>
  %y = tosaic.conv2d %x, %w, %b, %zero, %zero pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type f32
      : (tensor<1x26x26x32xf32>, tensor<32x3x3x32xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x24x32xf32>
  return %y : tensor<1x24x24x32xf32>
}

// The error of a transform depends on inputs outside the window.
// CHECK-LABEL: @local_bound
// CHECK-NOT: winograd
func.func @local_bound(%x: tensor<1x26x26x32xf32>) -> tensor<1x24x24x32xf32> {
  %w = tosaic.const dense<1.0> : tensor<32x3x3x32xf32>
  %b = tosaic.const dense<0.0> : tensor<1xf32>
  %zero = tosaic.const dense<0.0> : tensor<1xf32>
  %y = tosaic.conv2d %x, %w, %b, %zero, %zero pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type f32 local_bound
      : (tensor<1x26x26x32xf32>, tensor<32x3x3x32xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x24x32xf32>
  return %y : tensor<1x24x24x32xf32>
}

// A transform would subtract one infinity from another.
// CHECK-LABEL: @infinite_weights
// CHECK-NOT: winograd
func.func @infinite_weights(%x: tensor<1x26x26x32xf32>) -> tensor<1x24x24x32xf32> {
  %w = tosaic.const dense<0x7F800000> : tensor<32x3x3x32xf32>
  %b = tosaic.const dense<0.0> : tensor<1xf32>
  %zero = tosaic.const dense<0.0> : tensor<1xf32>
  %y = tosaic.conv2d %x, %w, %b, %zero, %zero pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type f32
      : (tensor<1x26x26x32xf32>, tensor<32x3x3x32xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x24x32xf32>
  return %y : tensor<1x24x24x32xf32>
}

// CHECK-LABEL: @strided
// CHECK-NOT: winograd
func.func @strided(%x: tensor<1x27x27x32xf32>) -> tensor<1x13x13x32xf32> {
  %w = tosaic.const dense<1.0> : tensor<32x3x3x32xf32>
  %b = tosaic.const dense<0.0> : tensor<1xf32>
  %zero = tosaic.const dense<0.0> : tensor<1xf32>
  %y = tosaic.conv2d %x, %w, %b, %zero, %zero pad [0, 0, 0, 0] stride [2, 2] dilation [1, 1] acc_type f32
      : (tensor<1x27x27x32xf32>, tensor<32x3x3x32xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x13x13x32xf32>
  return %y : tensor<1x13x13x32xf32>
}

// 4x4 tiles keep 26 bits of a sum: 227 * 9 * 128 * 128 is just below 2^25.
// CHECK-LABEL: @largest_sum_for_4x4
// CHECK: winograd = 4
func.func @largest_sum_for_4x4(%x: tensor<1x26x26x227xi8>) -> tensor<1x24x24x32xi32> {
  %w = tosaic.const dense<-128> : tensor<32x3x3x227xi8>
  %b = tosaic.const dense<0> : tensor<1xi32>
  %zero = tosaic.const dense<0> : tensor<1xi8>
  %y = tosaic.conv2d %x, %w, %b, %zero, %zero pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x26x26x227xi8>, tensor<32x3x3x227xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x24x24x32xi32>
  return %y : tensor<1x24x24x32xi32>
}

// CHECK-LABEL: @sum_too_large_for_4x4
// CHECK: winograd = 2
func.func @sum_too_large_for_4x4(%x: tensor<1x26x26x228xi8>) -> tensor<1x24x24x32xi32> {
  %w = tosaic.const dense<-128> : tensor<32x3x3x228xi8>
  %b = tosaic.const dense<0> : tensor<1xi32>
  %zero = tosaic.const dense<0> : tensor<1xi8>
  %y = tosaic.conv2d %x, %w, %b, %zero, %zero pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x26x26x228xi8>, tensor<32x3x3x228xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x24x24x32xi32>
  return %y : tensor<1x24x24x32xi32>
}

// 2x2 tiles keep 30 bits: 3641 * 9 * 128 * 128 is just above 2^29.
// CHECK-LABEL: @sum_too_large_for_2x2
// CHECK-NOT: winograd
func.func @sum_too_large_for_2x2(%x: tensor<1x26x26x3641xi8>) -> tensor<1x24x24x32xi32> {
  %w = tosaic.const dense<-128> : tensor<32x3x3x3641xi8>
  %b = tosaic.const dense<0> : tensor<1xi32>
  %zero = tosaic.const dense<0> : tensor<1xi8>
  %y = tosaic.conv2d %x, %w, %b, %zero, %zero pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x26x26x3641xi8>, tensor<32x3x3x3641xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x24x24x32xi32>
  return %y : tensor<1x24x24x32xi32>
}

// The transform for 4x4 tiles multiplies a weight by up to 144, within 16 bits.
// CHECK-LABEL: @weight_too_large_for_4x4
// CHECK: winograd = 2
func.func @weight_too_large_for_4x4(%x: tensor<1x26x26x32xi8>) -> tensor<1x24x24x32xi32> {
  %w = tosaic.const dense<-128> : tensor<32x3x3x32xi8>
  %b = tosaic.const dense<0> : tensor<1xi32>
  %zero = tosaic.const dense<0> : tensor<1xi8>
  %w_zp = tosaic.const dense<100> : tensor<1xi8>
  %y = tosaic.conv2d %x, %w, %b, %zero, %w_zp pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x26x26x32xi8>, tensor<32x3x3x32xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x24x24x32xi32>
  return %y : tensor<1x24x24x32xi32>
}

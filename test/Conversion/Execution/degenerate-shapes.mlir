// Tensors of rank 0 or of one element, and strides far beyond the input.
// RUN: %run_on_each_cpu %s --no-fold --print | FileCheck %s

func.func @main() -> (tensor<i8>, tensor<i32>, tensor<1x2x2x1xf32>, tensor<1x1x1x1xf32>) {
  // (-100 - 3) / 2 rounds up to -51, and 3 - (-48 - 3) is 54.
  // CHECK: {{^}}54{{$}}
  %byte = tosaic.const dense<-100> : tensor<i8>
  %multiplier = tosaic.const dense<1073741824> : tensor<1xi32>
  %shift = tosaic.const dense<31> : tensor<1xi8>
  %zp = tosaic.const dense<3> : tensor<1xi8>
  %half = tosaic.rescale %byte, %multiplier, %shift, %zp, %zp scale32 rounding_mode SINGLE_ROUND
      : (tensor<i8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<i8>
  %negated = tosaic.negate %half, %zp, %zp : (tensor<i8>, tensor<1xi8>, tensor<1xi8>) -> tensor<i8>

  // CHECK: {{^}}0{{$}}
  %zero = tosaic.const dense<0.0> : tensor<1xf32>
  %index = tosaic.argmax %zero axis 0 : (tensor<1xf32>) -> tensor<i32>

  // CHECK: {{^}}3 6 9 12{{$}}
  %pixel = tosaic.const dense<3.0> : tensor<1x1x1x1xf32>
  %weights = tosaic.const dense<[[[[1.0], [2.0]], [[3.0], [4.0]]]]> : tensor<1x2x2x1xf32>
  %spread = tosaic.transpose_conv2d %pixel, %weights, %zero, %zero, %zero
      out_pad [0, 0, 0, 0] stride [2000000000, 2000000000] acc_type f32
      : (tensor<1x1x1x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>

  // CHECK: {{^}}3{{$}}
  %mean = tosaic.avg_pool2d %pixel, %zero, %zero kernel [99, 99] stride [8192, 8192] pad [98, 0, 0, 98] acc_type f32
      : (tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>

  return %negated, %index, %spread, %mean : tensor<i8>, tensor<i32>, tensor<1x2x2x1xf32>, tensor<1x1x1x1xf32>
}

// The rules of convolutions, pools, MATMUL and the Fourier transforms.
// Each case has the nearest legal op, then the op that breaks the rule.
// RUN: tosaic-opt %s --tosaic-validate --split-input-file --verify-diagnostics

func.func @kernel_smaller_one(%a: tensor<1x4x4x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  // expected-error @+1 {{KernelSmallerOne: kernel[0] is 0, must be at least 1}}
  %broken = tosaic.max_pool2d %a kernel [0, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  return
}

// -----

func.func @stride_smaller_one(%a: tensor<1x4x4x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  // expected-error @+1 {{StrideSmallerOne: stride[0] is 0, must be at least 1}}
  %broken = tosaic.max_pool2d %a kernel [1, 2] stride [0, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  return
}

// -----

func.func @pad_smaller_zero(%a: tensor<1x4x4x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  // expected-error @+1 {{PadSmallerZero: pad[1] is -1, must be at least 0}}
  %broken = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, -1, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  return
}

// -----

func.func @pad_larger_equal_kernel(%a: tensor<1x4x4x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  // expected-error @+1 {{PadLargerEqualKernel: pad[3] is 2, must be below 2}}
  %broken = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 2]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  return
}

// -----

func.func @pooling_output_shape_non_integer(%a: tensor<1x4x4x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  // expected-error @+1 {{PoolingOutputShapeNonInteger: the window moves 3 along axis 2}}
  %broken = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 0]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  return
}

// -----

func.func @pooling_output_shape_mismatch(%a: tensor<1x4x4x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  // expected-error @+1 {{PoolingOutputShapeMismatch: the shape of the output is [1, 4, 2, 1], must be [1, 4, 3, 1]}}
  %broken = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x2x1xi8>
  return
}

// -----

func.func @wrong_rank(%a: tensor<1x4x4x1xi8>, %b: tensor<4x4x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  // expected-error @+1 {{WrongRank: the rank of input is 3, must be 4}}
  %broken = tosaic.max_pool2d %b kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<4x4x1xi8>) -> tensor<1x4x3x1xi8>
  return
}

// -----

func.func @wrong_attribute(%a: tensor<1x4x4x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 2] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  // expected-error @+1 {{WrongAttribute: the length of kernel is 1, must be 2}}
  %broken = tosaic.max_pool2d %a kernel [1] stride [1, 2] pad [0, 0, 1, 1]
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  return
}

// -----

func.func @wrong_attribute(%a: tensor<1x1x1x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 1] stride [2147483647, 1] pad [0, 0, 0, 0]
      : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  // expected-error @+1 {{WrongAttribute: stride[0] is 2147483648, must fit 32 bits}}
  %broken = tosaic.max_pool2d %a kernel [1, 1] stride [2147483648, 1] pad [0, 0, 0, 0]
      : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  return
}

// -----

func.func @wrong_accumulator_type(%a: tensor<1x4x4x1xi8>) {
  %c0 = tosaic.const dense<3> : tensor<1xi8>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.avg_pool2d %a, %c0, %c1 kernel [2, 2] stride [2, 2] pad [0, 0, 0, 0] acc_type i32
      : (tensor<1x4x4x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  // expected-error @+1 {{WrongAccumulatorType: acc_type is 'i48', must be i32}}
  %broken = tosaic.avg_pool2d %a, %c0, %c1 kernel [2, 2] stride [2, 2] pad [0, 0, 0, 0] acc_type i48
      : (tensor<1x4x4x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return
}

// -----

func.func @input_zero_point_not_zero(%a: tensor<1x4x4x1xi8>, %b: tensor<1x4x4x1xi16>) {
  %c0 = tosaic.const dense<3> : tensor<1xi8>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %c2 = tosaic.const dense<3> : tensor<1xi16>
  %c3 = tosaic.const dense<0> : tensor<1xi16>
  %legal = tosaic.avg_pool2d %a, %c0, %c1 kernel [2, 2] stride [2, 2] pad [0, 0, 0, 0] acc_type i32
      : (tensor<1x4x4x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  // expected-error @+1 {{InputZeroPointNotZero: input_zp is 3}}
  %broken = tosaic.avg_pool2d %b, %c2, %c3 kernel [2, 2] stride [2, 2] pad [0, 0, 0, 0] acc_type i32
      : (tensor<1x4x4x1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x2x2x1xi16>
  return
}

// -----

func.func @output_zero_point_not_zero(%a: tensor<1x4x4x1xi8>, %b: tensor<1x4x4x1xi16>) {
  %c0 = tosaic.const dense<3> : tensor<1xi8>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %c2 = tosaic.const dense<0> : tensor<1xi16>
  %c3 = tosaic.const dense<3> : tensor<1xi16>
  %legal = tosaic.avg_pool2d %a, %c0, %c1 kernel [2, 2] stride [2, 2] pad [0, 0, 0, 0] acc_type i32
      : (tensor<1x4x4x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  // expected-error @+1 {{OutputZeroPointNotZero: output_zp is 3}}
  %broken = tosaic.avg_pool2d %b, %c2, %c3 kernel [2, 2] stride [2, 2] pad [0, 0, 0, 0] acc_type i32
      : (tensor<1x4x4x1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x2x2x1xi16>
  return
}

// -----

func.func @stride_smaller_one(%a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{StrideSmallerOne: stride[0] is 0}}
  %broken = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [0, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @dilation_smaller_one(%a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{DilationSmallerOne: dilation[1] is 0}}
  %broken = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 0] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @pad_smaller_zero(%a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{PadSmallerZero: pad[0] is -1}}
  %broken = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [-1, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @wrong_attribute(%a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{WrongAttribute: dilation[0] is 9223372036854775807}}
  %broken = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [9223372036854775807, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @conv_output_shape_non_integer(
    %a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>, %d: tensor<1x4x6x2xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{ConvOutputShapeNonInteger: the window moves 3 along axis 2}}
  %broken = tosaic.conv2d %d, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x6x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @conv_output_shape_mismatch(
    %a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{ConvOutputShapeMismatch: the shape of the output is [1, 3, 2, 6], must be [1, 2, 2, 6]}}
  %broken = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x6xi32>
  return
}

// -----

func.func @batch_mismatch(%a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{BatchMismatch: the output's batch size is 2, must be 1}}
  %broken = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x2x2x6xi32>
  return
}

// -----

func.func @channel_mismatch(
    %a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>, %d: tensor<6x3x3x1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{ChannelMismatch: the weight's number of input channels is 1, must be 2}}
  %broken = tosaic.conv2d %a, %d, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x1xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @conv_bias_shape_mismatch(
    %a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>, %d: tensor<5xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{ConvBiasShapeMismatch: the length of bias is 5, must be 1 or 6}}
  %broken = tosaic.conv2d %a, %b, %d, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<5xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @wrong_bias_type(
    %a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>, %d: tensor<6xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{WrongBiasType: input 2 is 'i8', must be i32}}
  %broken = tosaic.conv2d %a, %b, %d, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @weight_zero_point_not_zero(
    %a: tensor<1x4x5x2xi8>, %b: tensor<6x3x3x2xi8>, %c: tensor<6xi32>, %d: tensor<6x3x3x2xi4>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<1> : tensor<1xi8>
  %c2 = tosaic.const dense<1> : tensor<1xi4>
  %legal = tosaic.conv2d %a, %b, %c, %c0, %c1 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  // expected-error @+1 {{WeightZeroPointNotZero: weight_zp is 1, must be 0 for 'i4'}}
  %broken = tosaic.conv2d %a, %d, %c, %c0, %c2 pad [0, 0, 0, 0] stride [1, 2] dilation [1, 1] acc_type i32
      : (tensor<1x4x5x2xi8>, tensor<6x3x3x2xi4>, tensor<6xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<1x2x2x6xi32>
  return
}

// -----

func.func @channel_mismatch(%a: tensor<1x5x3x2xf16>, %b: tensor<3x3x2x3xf16>, %c: tensor<1xf16>) {
  %c0 = tosaic.const dense<0.0> : tensor<1xf16>
  %legal = tosaic.depthwise_conv2d %a, %b, %c, %c0, %c0 pad [0, 0, 0, 0] stride [1, 1] dilation [2, 1] acc_type f32
      : (tensor<1x5x3x2xf16>, tensor<3x3x2x3xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1x6xf16>
  // expected-error @+1 {{ChannelMismatch: the output's number of channels is 2, must be 6}}
  %broken = tosaic.depthwise_conv2d %a, %b, %c, %c0, %c0 pad [0, 0, 0, 0] stride [1, 1] dilation [2, 1] acc_type f32
      : (tensor<1x5x3x2xf16>, tensor<3x3x2x3xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1x2xf16>
  return
}

// -----

func.func @conv_output_shape_mismatch(
    %a: tensor<1x5x3x2xf16>, %b: tensor<3x3x2x3xf16>, %c: tensor<1xf16>) {
  %c0 = tosaic.const dense<0.0> : tensor<1xf16>
  %legal = tosaic.depthwise_conv2d %a, %b, %c, %c0, %c0 pad [0, 0, 0, 0] stride [1, 1] dilation [2, 1] acc_type f32
      : (tensor<1x5x3x2xf16>, tensor<3x3x2x3xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1x6xf16>
  // expected-error @+1 {{ConvOutputShapeMismatch: the shape of the output is [1, 1, 1, 6], must be [1, 3, 1, 6]}}
  %broken = tosaic.depthwise_conv2d %a, %b, %c, %c0, %c0 pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type f32
      : (tensor<1x5x3x2xf16>, tensor<3x3x2x3xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1x6xf16>
  return
}

// -----

func.func @conv_output_shape_mismatch(%a: tensor<1x2x2x2x1xf32>, %b: tensor<1xf32>) {
  %legal = tosaic.conv3d %a, %a, %b, %b, %b pad [0, 1, 0, 0, 0, 0] stride [1, 1, 1] dilation [1, 1, 1] acc_type f32
      : (tensor<1x2x2x2x1xf32>, tensor<1x2x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x1x1x1xf32>
  // expected-error @+1 {{ConvOutputShapeMismatch: the shape of the output is [1, 2, 1, 1, 1], must be [1, 1, 2, 1, 1]}}
  %broken = tosaic.conv3d %a, %a, %b, %b, %b pad [0, 0, 0, 1, 0, 0] stride [1, 1, 1] dilation [1, 1, 1] acc_type f32
      : (tensor<1x2x2x2x1xf32>, tensor<1x2x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x1x1x1xf32>
  return
}

// -----

func.func @pad_larger_equal_kernel(
    %a: tensor<1x2x2x1xf32>, %b: tensor<1x3x3x1xf32>, %c: tensor<1xf32>) {
  %legal = tosaic.transpose_conv2d %a, %b, %c, %c, %c out_pad [-2, 0, 0, 0] stride [2, 2] acc_type f32
      : (tensor<1x2x2x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x5x1xf32>
  // expected-error @+1 {{PadLargerEqualKernel: out_pad[0] is -3, must be at least -2}}
  %broken = tosaic.transpose_conv2d %a, %b, %c, %c, %c out_pad [-3, 0, 0, 0] stride [2, 2] acc_type f32
      : (tensor<1x2x2x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x5x1xf32>
  return
}

// -----

func.func @conv_output_shape_mismatch(
    %a: tensor<1x2x2x1xf32>, %b: tensor<1x3x3x1xf32>, %c: tensor<1xf32>) {
  %legal = tosaic.transpose_conv2d %a, %b, %c, %c, %c out_pad [-2, 0, 0, 0] stride [2, 2] acc_type f32
      : (tensor<1x2x2x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x5x1xf32>
  // expected-error @+1 {{ConvOutputShapeMismatch: the shape of the output is [1, 3, 4, 1], must be [1, 3, 5, 1]}}
  %broken = tosaic.transpose_conv2d %a, %b, %c, %c, %c out_pad [-2, 0, 0, 0] stride [2, 2] acc_type f32
      : (tensor<1x2x2x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x4x1xf32>
  return
}

// -----

func.func @matmul_batch_shape_mismatch(
    %a: tensor<2x3x4xi8>, %b: tensor<2x4x5xi8>, %c: tensor<1x4x5xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<7> : tensor<1xi8>
  %legal = tosaic.matmul %a, %b, %c0, %c1
      : (tensor<2x3x4xi8>, tensor<2x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  // expected-error @+1 {{MatmulBatchShapeMismatch: B's batch size is 1, must be 2}}
  %broken = tosaic.matmul %a, %c, %c0, %c1
      : (tensor<2x3x4xi8>, tensor<1x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  return
}

// -----

func.func @matmul_input_shape_mismatch(
    %a: tensor<2x3x4xi8>, %b: tensor<2x4x5xi8>, %c: tensor<2x3x5xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<7> : tensor<1xi8>
  %legal = tosaic.matmul %a, %b, %c0, %c1
      : (tensor<2x3x4xi8>, tensor<2x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  // expected-error @+1 {{MatmulInputShapeMismatch: B's number of rows is 3, must be 4}}
  %broken = tosaic.matmul %a, %c, %c0, %c1
      : (tensor<2x3x4xi8>, tensor<2x3x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  return
}

// -----

func.func @matmul_output_shape_mismatch(%a: tensor<2x3x4xi8>, %b: tensor<2x4x5xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<7> : tensor<1xi8>
  %legal = tosaic.matmul %a, %b, %c0, %c1
      : (tensor<2x3x4xi8>, tensor<2x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  // expected-error @+1 {{MatmulOutputShapeMismatch: the shape of the output is [2, 3, 4], must be [2, 3, 5]}}
  %broken = tosaic.matmul %a, %b, %c0, %c1
      : (tensor<2x3x4xi8>, tensor<2x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x4xi32>
  return
}

// -----

func.func @input_zero_point_not_zero(
    %a: tensor<2x3x4xi8>, %b: tensor<2x4x5xi8>, %c: tensor<2x3x4xi16>, %d: tensor<2x4x5xi16>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<7> : tensor<1xi8>
  %c2 = tosaic.const dense<0> : tensor<1xi16>
  %c3 = tosaic.const dense<7> : tensor<1xi16>
  %legal = tosaic.matmul %a, %b, %c0, %c1
      : (tensor<2x3x4xi8>, tensor<2x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  // expected-error @+1 {{InputZeroPointNotZero: B_zp is 7}}
  %broken = tosaic.matmul %c, %d, %c2, %c3
      : (tensor<2x3x4xi16>, tensor<2x4x5xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2x3x5xi48>
  return
}

// -----

func.func @kernel_not_power_of_two(%a: tensor<1x4x8xf32>, %b: tensor<1x4x7xf32>) {
  %legal:2 = tosaic.fft2d %a, %a
      : (tensor<1x4x8xf32>, tensor<1x4x8xf32>) -> (tensor<1x4x8xf32>, tensor<1x4x8xf32>)
  // expected-error @+1 {{KernelNotPowerOfTwo: the width is 7}}
  %broken:2 = tosaic.fft2d %b, %b
      : (tensor<1x4x7xf32>, tensor<1x4x7xf32>) -> (tensor<1x4x7xf32>, tensor<1x4x7xf32>)
  return
}

// -----

func.func @fft_input_shape_mismatch(%a: tensor<1x4x8xf32>, %b: tensor<1x4x4xf32>) {
  %legal:2 = tosaic.fft2d %a, %a
      : (tensor<1x4x8xf32>, tensor<1x4x8xf32>) -> (tensor<1x4x8xf32>, tensor<1x4x8xf32>)
  // expected-error @+1 {{FFTInputShapeMismatch: the shape of input_imag is [1, 4, 4], must be [1, 4, 8]}}
  %broken:2 = tosaic.fft2d %a, %b
      : (tensor<1x4x8xf32>, tensor<1x4x4xf32>) -> (tensor<1x4x8xf32>, tensor<1x4x8xf32>)
  return
}

// -----

func.func @fft_output_shape_mismatch(%a: tensor<1x4x8xf32>) {
  %legal:2 = tosaic.rfft2d %a : (tensor<1x4x8xf32>) -> (tensor<1x4x5xf32>, tensor<1x4x5xf32>)
  // expected-error @+1 {{FFTOutputShapeMismatch: the shape of an output is [1, 4, 4], must be [1, 4, 5]}}
  %broken:2 = tosaic.rfft2d %a : (tensor<1x4x8xf32>) -> (tensor<1x4x4xf32>, tensor<1x4x4xf32>)
  return
}

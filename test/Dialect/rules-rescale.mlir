// The rules of RESCALE.
// Each case has the nearest legal op, then the op that breaks the rule.
// RUN: tosaic-opt %s --tosaic-validate --split-input-file --verify-diagnostics

func.func @input_zero_point_not_zero(
    %a: tensor<4xi8>, %b: tensor<1xi32>, %c: tensor<1xi8>, %d: tensor<4xi16>) {
  %c0 = tosaic.const dense<1> : tensor<1xi8>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %c2 = tosaic.const dense<1> : tensor<1xi16>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{InputZeroPointNotZero: input_zp is 1, must be 0 for 'i16'}}
  %broken = tosaic.rescale %d, %b, %c, %c2, %c1 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @output_zero_point_not_zero(%a: tensor<4xi8>, %b: tensor<1xi32>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<-1> : tensor<1xi8>
  %c2 = tosaic.const dense<-1> : tensor<1xi32>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{OutputZeroPointNotZero: output_zp is -1, must be 0 for 'i32'}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c2 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @input_zero_point_not_zero(%a: tensor<4xi16>, %b: tensor<1xi32>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<-32768> : tensor<1xi16>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{InputZeroPointNotZero: input_zp is -32768}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @u16_input_zero_point_not_valid(%a: tensor<4xi16>, %b: tensor<1xi32>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<-32768> : tensor<1xi16>
  %c1 = tosaic.const dense<0> : tensor<1xi16>
  %c2 = tosaic.const dense<-32767> : tensor<1xi16>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>) -> tensor<4xi16>
  // expected-error @+1 {{U16InputZeroPointNotValid: input_zp is 32769, must be 0 or 32768}}
  %broken = tosaic.rescale %a, %b, %c, %c2, %c1 scale32 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @u16_output_zero_point_not_valid(%a: tensor<4xi16>, %b: tensor<1xi32>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi16>
  %c1 = tosaic.const dense<1> : tensor<1xi16>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c0 scale32 rounding_mode SINGLE_ROUND output_unsigned
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>) -> tensor<4xi16>
  // expected-error @+1 {{U16OutputZeroPointNotValid: output_zp is 1, must be 0 or 32768}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND output_unsigned
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @scale_true(%a: tensor<4xi48>, %b: tensor<1xi16>, %c: tensor<1xi8>, %d: tensor<1xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi48>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 rounding_mode SINGLE_ROUND
      : (tensor<4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{ScaleTrue: scale32 is set}}
  %broken = tosaic.rescale %a, %d, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi48>, tensor<1xi32>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @scale_not_true(%a: tensor<4xi32>, %b: tensor<1xi16>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi32>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 rounding_mode SINGLE_ROUND
      : (tensor<4xi32>, tensor<1xi16>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{ScaleNotTrue: scale32 is not set}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c1 rounding_mode DOUBLE_ROUND
      : (tensor<4xi32>, tensor<1xi16>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @rescale_input_unsigned_output_unsigned(
    %a: tensor<4xi8>, %b: tensor<1xi32>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c0 scale32 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{RescaleInputUnsignedOutputUnsigned:}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c0 scale32 rounding_mode SINGLE_ROUND input_unsigned output_unsigned
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @rescale_i32_output_input_unsigned(
    %a: tensor<4xi8>, %b: tensor<1xi32>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<0> : tensor<1xi16>
  %c2 = tosaic.const dense<0> : tensor<1xi32>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi16>) -> tensor<4xi16>
  // expected-error @+1 {{RescaleI32OutputInputUnsigned:}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c2 scale32 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @rescale_i32_input_output_unsigned(
    %a: tensor<4xi16>, %b: tensor<1xi32>, %c: tensor<1xi8>, %d: tensor<4xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi16>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %c2 = tosaic.const dense<0> : tensor<1xi32>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND output_unsigned
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{RescaleI32InputOutputUnsigned:}}
  %broken = tosaic.rescale %d, %b, %c, %c2, %c1 scale32 rounding_mode SINGLE_ROUND output_unsigned
      : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @rescale_i48_input_output_unsigned(
    %a: tensor<4xi48>, %b: tensor<1xi16>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi48>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 rounding_mode SINGLE_ROUND
      : (tensor<4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{RescaleI48InputOutputUnsigned:}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c1 rounding_mode SINGLE_ROUND output_unsigned
      : (tensor<4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @rescale_i32_input_unsigned(
    %a: tensor<4xi16>, %b: tensor<1xi32>, %c: tensor<1xi8>, %d: tensor<4xi32>) {
  %c0 = tosaic.const dense<0> : tensor<1xi16>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %c2 = tosaic.const dense<0> : tensor<1xi32>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{RescaleI32InputUnsigned:}}
  %broken = tosaic.rescale %d, %b, %c, %c2, %c1 scale32 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @rescale_i48_input_unsigned(%a: tensor<4xi48>, %b: tensor<1xi16>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi48>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 rounding_mode SINGLE_ROUND
      : (tensor<4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{RescaleI48InputUnsigned:}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c1 rounding_mode SINGLE_ROUND input_unsigned
      : (tensor<4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @rescale_i32_output_unsigned(%a: tensor<4xi8>, %b: tensor<1xi32>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<0> : tensor<1xi16>
  %c2 = tosaic.const dense<0> : tensor<1xi32>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c1 scale32 rounding_mode SINGLE_ROUND output_unsigned
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi16>) -> tensor<4xi16>
  // expected-error @+1 {{RescaleI32OutputUnsigned:}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c2 scale32 rounding_mode SINGLE_ROUND output_unsigned
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @rescale_per_channel_rank0(%a: tensor<1xi8>, %b: tensor<1xi32>, %c: tensor<i8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %a, %c0, %c0 scale32 rounding_mode SINGLE_ROUND per_channel
      : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  // expected-error @+1 {{RescalePerChannelRank0: the rank is 0}}
  %broken = tosaic.rescale %c, %b, %a, %c0, %c0 scale32 rounding_mode SINGLE_ROUND per_channel
      : (tensor<i8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<i8>
  return
}

// -----

func.func @wrong_parameter_shape(%a: tensor<4xi8>, %b: tensor<1xi32>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c0 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{WrongParameterShape: the shape of multiplier is [1], must be [4]}}
  %broken = tosaic.rescale %a, %b, %c, %c0, %c0 scale32 rounding_mode SINGLE_ROUND per_channel
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @wrong_input_type(
    %a: tensor<4xi8>, %b: tensor<1xi32>, %c: tensor<1xi8>, %d: tensor<1xi16>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %b, %c, %c0, %c0 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{WrongInputType: multiplier is 'i16', must be i32}}
  %broken = tosaic.rescale %a, %d, %c, %c0, %c0 scale32 rounding_mode SINGLE_ROUND
      : (tensor<4xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return
}

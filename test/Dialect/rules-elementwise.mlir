// The rules of types, elementwise operators and reductions.
// Each case has the nearest legal op, then the op that breaks the rule.
// RUN: tosaic-opt %s --tosaic-validate --split-input-file --verify-diagnostics

func.func @wrong_input_type(
    %a: tensor<2x3xi32>, %b: tensor<1x3xi32>, %c: tensor<2x3xi16>, %d: tensor<1x3xi16>) {
  %legal = tosaic.add %a, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  // expected-error @+1 {{WrongInputType: input 0 is 'i16', must be one of i32, f16, bf16, f32}}
  %broken = tosaic.add %c, %d : (tensor<2x3xi16>, tensor<1x3xi16>) -> tensor<2x3xi16>
  return
}

// -----

func.func @wrong_input_type(%a: tensor<2x3xi32>, %b: tensor<1x3xi32>, %c: tensor<1x3xf32>) {
  %legal = tosaic.add %a, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  // expected-error @+1 {{WrongInputType: input 1 is 'f32', must be i32}}
  %broken = tosaic.add %a, %c : (tensor<2x3xi32>, tensor<1x3xf32>) -> tensor<2x3xi32>
  return
}

// -----

func.func @wrong_input_type(%a: tensor<4xi8>, %b: tensor<4xui8>) {
  %legal = tosaic.bitwise_not %a : (tensor<4xi8>) -> tensor<4xi8>
  // expected-error @+1 {{WrongInputType: input 0 is 'ui8'}}
  %broken = tosaic.bitwise_not %b : (tensor<4xui8>) -> tensor<4xui8>
  return
}

// -----

func.func @wrong_input_type(%a: tensor<4xi8>, %b: tensor<4xsi8>) {
  %legal = tosaic.bitwise_not %a : (tensor<4xi8>) -> tensor<4xi8>
  // expected-error @+1 {{WrongInputType: input 0 is 'si8'}}
  %broken = tosaic.bitwise_not %b : (tensor<4xsi8>) -> tensor<4xsi8>
  return
}

// -----

func.func @wrong_output_type(%a: tensor<4xi8>, %b: tensor<1xi8>) {
  %legal = tosaic.mul %a, %a, %b : (tensor<4xi8>, tensor<4xi8>, tensor<1xi8>) -> tensor<4xi32>
  // expected-error @+1 {{WrongOutputType: the output is 'i8', must be i32}}
  %broken = tosaic.mul %a, %a, %b : (tensor<4xi8>, tensor<4xi8>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @wrong_output_type(%a: tensor<4xi1>) {
  %legal = tosaic.cast %a : (tensor<4xi1>) -> tensor<4xi32>
  // expected-error @+1 {{WrongOutputType: the output is 'f32', must be one of i8, i16, i32}}
  %broken = tosaic.cast %a : (tensor<4xi1>) -> tensor<4xf32>
  return
}

// -----

func.func @dimension_smaller_one(%a: tensor<2x1xf32>, %b: tensor<2x0xf32>) {
  %legal = tosaic.abs %a : (tensor<2x1xf32>) -> tensor<2x1xf32>
  // expected-error @+1 {{DimensionSmallerOne: the shape is [2, 0]}}
  %broken = tosaic.abs %b : (tensor<2x0xf32>) -> tensor<2x0xf32>
  return
}

// -----

func.func @wrong_rank(
    %a: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>,
    %b: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) {
  %legal = tosaic.abs %a
      : (tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) -> tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
  // expected-error @+1 {{WrongRank: the rank is 33, must be at most 32}}
  %broken = tosaic.abs %b
      : (tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) -> tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @too_large(
    %a: tensor<2147483647xf32>, %b: tensor<2147483648xf32>) {
  %legal = tosaic.abs %a : (tensor<2147483647xf32>) -> tensor<2147483647xf32>
  // expected-error @+1 {{the shape [2147483648] is past the limit}}
  %broken = tosaic.abs %b : (tensor<2147483648xf32>) -> tensor<2147483648xf32>
  return
}

// -----

func.func @size_overflows(
    %a: tensor<1x1xf32>, %b: tensor<4294967296x4294967296xf32>) {
  %legal = tosaic.abs %a : (tensor<1x1xf32>) -> tensor<1x1xf32>
  // expected-error @+1 {{the shape [4294967296, 4294967296] is past the limit}}
  %broken = tosaic.abs %b : (tensor<4294967296x4294967296xf32>) -> tensor<4294967296x4294967296xf32>
  return
}

// -----

func.func @rank_mismatch(%a: tensor<2x3xi32>, %b: tensor<1x3xi32>, %c: tensor<3xi32>) {
  %legal = tosaic.add %a, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  // expected-error @+1 {{RankMismatch: the rank of input 1 is 1, must be 2}}
  %broken = tosaic.add %a, %c : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  return
}

// -----

func.func @rank_mismatch(%a: tensor<2x3xi32>, %b: tensor<1x3xi32>) {
  %legal = tosaic.add %a, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  // expected-error @+1 {{RankMismatch: the rank of the output is 3, must be 2}}
  %broken = tosaic.add %a, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<1x2x3xi32>
  return
}

// -----

func.func @broadcast_shapes_mismatch(
    %a: tensor<2x3xi32>, %b: tensor<1x3xi32>, %c: tensor<3x3xi32>) {
  %legal = tosaic.add %a, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  // expected-error @+1 {{BroadcastShapesMismatch: axis 0 of input 1 has size 3, must have 1 or 2}}
  %broken = tosaic.add %a, %c : (tensor<2x3xi32>, tensor<3x3xi32>) -> tensor<2x3xi32>
  return
}

// -----

func.func @broadcast_shapes_mismatch(
    %a: tensor<1xi1>, %b: tensor<2xi8>, %c: tensor<1xi8>, %d: tensor<3xi8>) {
  %legal = tosaic.select %a, %b, %c : (tensor<1xi1>, tensor<2xi8>, tensor<1xi8>) -> tensor<2xi8>
  // expected-error @+1 {{BroadcastShapesMismatch: axis 0 of input 2 has size 3, must have 1 or 2}}
  %broken = tosaic.select %a, %b, %d : (tensor<1xi1>, tensor<2xi8>, tensor<3xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @dimension_mismatch(%a: tensor<2x3xi32>, %b: tensor<1x3xi32>) {
  %legal = tosaic.add %a, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  // expected-error @+1 {{DimensionMismatch: the shape of the output is [2, 3], must be [1, 3]}}
  %broken = tosaic.add %b, %b : (tensor<1x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  return
}

// -----

func.func @max_smaller_min(%a: tensor<4xi8>) {
  %legal = tosaic.clamp %a min_val(5 : i8) max_val(5 : i8) : (tensor<4xi8>) -> tensor<4xi8>
  // expected-error @+1 {{MaxSmallerMin: max_val is 4 : i8, must be at least min_val, 5 : i8}}
  %broken = tosaic.clamp %a min_val(5 : i8) max_val(4 : i8) : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @max_smaller_min(%a: tensor<4xi8>) {
  %legal = tosaic.clamp %a min_val(5 : i8) max_val(5 : i8) : (tensor<4xi8>) -> tensor<4xi8>
  // expected-error @+1 {{MaxSmallerMin: max_val is -1 : i8}}
  %broken = tosaic.clamp %a min_val(5 : i8) max_val(-1 : i8) : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @wrong_attribute(%a: tensor<4xi8>) {
  %legal = tosaic.clamp %a min_val(5 : i8) max_val(5 : i8) : (tensor<4xi8>) -> tensor<4xi8>
  // expected-error @+1 {{WrongAttribute: a bound is 5 : i16}}
  %broken = tosaic.clamp %a min_val(5 : i8) max_val(5 : i16) : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @clamp_bound_is_na_n(%a: tensor<4xf32>) {
  %legal = tosaic.clamp %a min_val(0.0 : f32) max_val(0x7F800000 : f32)
      : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{ClampBoundIsNaN: a bound is NaN}}
  %broken = tosaic.clamp %a min_val(0.0 : f32) max_val(0x7F800001 : f32)
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @input_rank1_wrong_rank(%a: tensor<4xf32>, %b: tensor<1xi8>, %c: tensor<i8>) {
  %legal = tosaic.mul %a, %a, %b : (tensor<4xf32>, tensor<4xf32>, tensor<1xi8>) -> tensor<4xf32>
  // expected-error @+1 {{InputRank1WrongRank: the shape of shift is [], must be [1]}}
  %broken = tosaic.mul %a, %a, %c : (tensor<4xf32>, tensor<4xf32>, tensor<i8>) -> tensor<4xf32>
  return
}

// -----

func.func @wrong_parameter_shape(%a: tensor<4xi8>, %b: tensor<256xi8>, %c: tensor<255xi8>) {
  %legal = tosaic.table %a, %b : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
  // expected-error @+1 {{WrongParameterShape: the shape of table is [255], must be [256]}}
  %broken = tosaic.table %a, %c : (tensor<4xi8>, tensor<255xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @wrong_parameter_shape(%a: tensor<4xi16>, %b: tensor<513xi16>, %c: tensor<512xi16>) {
  %legal = tosaic.table %a, %b : (tensor<4xi16>, tensor<513xi16>) -> tensor<4xi32>
  // expected-error @+1 {{WrongParameterShape: the shape of table is [512], must be [513]}}
  %broken = tosaic.table %a, %c : (tensor<4xi16>, tensor<512xi16>) -> tensor<4xi32>
  return
}

// -----

func.func @input_zero_point_not_zero(%a: tensor<4xi8>, %b: tensor<4xi16>) {
  %c0 = tosaic.const dense<1> : tensor<1xi8>
  %c1 = tosaic.const dense<0> : tensor<1xi8>
  %c2 = tosaic.const dense<1> : tensor<1xi16>
  %c3 = tosaic.const dense<0> : tensor<1xi16>
  %legal = tosaic.negate %a, %c0, %c1 : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{InputZeroPointNotZero: input1_zp is 1, must be 0 for 'i16'}}
  %broken = tosaic.negate %b, %c2, %c3
      : (tensor<4xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @output_zero_point_not_zero(%a: tensor<4xf32>) {
  %c0 = tosaic.const dense<0.0> : tensor<1xf32>
  %c1 = tosaic.const dense<-0.0> : tensor<1xf32>
  %c2 = tosaic.const dense<0.5> : tensor<1xf32>
  %legal = tosaic.negate %a, %c0, %c1
      : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  // expected-error @+1 {{OutputZeroPointNotZero: output_zp is 0.5, must be 0 for 'f32'}}
  %broken = tosaic.negate %a, %c0, %c2
      : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @axis_smaller_zero(%a: tensor<2x3xf32>) {
  %legal = tosaic.reduce_sum %a axis 0 : (tensor<2x3xf32>) -> tensor<1x3xf32>
  // expected-error @+1 {{AxisSmallerZero: axis is -1}}
  %broken = tosaic.reduce_sum %a axis -1 : (tensor<2x3xf32>) -> tensor<1x3xf32>
  return
}

// -----

func.func @axis_larger_rank(%a: tensor<2x3xi8>) {
  %legal = tosaic.reduce_max %a axis 1 : (tensor<2x3xi8>) -> tensor<2x1xi8>
  // expected-error @+1 {{AxisLargerRank: axis is 2, must be below the rank, 2}}
  %broken = tosaic.reduce_max %a axis 2 : (tensor<2x3xi8>) -> tensor<2x1xi8>
  return
}

// -----

func.func @shape_of_axis_not_one(%a: tensor<2x3xi1>) {
  %legal = tosaic.reduce_any %a axis 1 : (tensor<2x3xi1>) -> tensor<2x1xi1>
  // expected-error @+1 {{ShapeOfAxisNotOne: the output's size on axis 1 is 2}}
  %broken = tosaic.reduce_any %a axis 1 : (tensor<2x3xi1>) -> tensor<2x2xi1>
  return
}

// -----

func.func @dimension_mismatch(%a: tensor<2x3xi1>) {
  %legal = tosaic.reduce_all %a axis 1 : (tensor<2x3xi1>) -> tensor<2x1xi1>
  // expected-error @+1 {{DimensionMismatch: the shape of the output is [3, 1], must be [2, 1]}}
  %broken = tosaic.reduce_all %a axis 1 : (tensor<2x3xi1>) -> tensor<3x1xi1>
  return
}

// -----

func.func @argmax_output_rank_mismatch(%a: tensor<2x3xi8>) {
  %legal = tosaic.argmax %a axis 1 : (tensor<2x3xi8>) -> tensor<2xi32>
  // expected-error @+1 {{ArgmaxOutputRankMismatch: the rank of the output is 2, must be 1}}
  %broken = tosaic.argmax %a axis 1 : (tensor<2x3xi8>) -> tensor<2x1xi32>
  return
}

// -----

func.func @argmax_output_shape_mismatch(%a: tensor<2x3xi8>) {
  %legal = tosaic.argmax %a axis 1 : (tensor<2x3xi8>) -> tensor<2xi32>
  // expected-error @+1 {{ArgmaxOutputShapeMismatch: the shape of the output is [3], must be [2]}}
  %broken = tosaic.argmax %a axis 1 : (tensor<2x3xi8>) -> tensor<3xi32>
  return
}

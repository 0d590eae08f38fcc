// The rules of the operators that move data.
// Each case has the nearest legal op, then the op that breaks the rule.
// RUN: tosaic-opt %s --tosaic-validate --split-input-file --verify-diagnostics

func.func @concat_no_input_list(%a: tensor<2xi8>) {
  %legal = tosaic.concat %a axis 0 : (tensor<2xi8>) -> tensor<2xi8>
  // expected-error @+1 {{ConcatNoInputList:}}
  %broken = tosaic.concat  axis 0 : () -> tensor<2xi8>
  return
}

// -----

func.func @concat_input_rank_mismatch(%a: tensor<2x3xi8>, %b: tensor<2x4xi8>, %c: tensor<4xi8>) {
  %legal = tosaic.concat %a, %b axis 1 : (tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<2x7xi8>
  // expected-error @+1 {{ConcatInputRankMismatch: the rank of input 1 is 1, must be 2}}
  %broken = tosaic.concat %a, %c axis 1 : (tensor<2x3xi8>, tensor<4xi8>) -> tensor<2x7xi8>
  return
}

// -----

func.func @concat_input_dim_mismatch(%a: tensor<2x3xi8>, %b: tensor<2x4xi8>, %c: tensor<1x4xi8>) {
  %legal = tosaic.concat %a, %b axis 1 : (tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<2x7xi8>
  // expected-error @+1 {{ConcatInputDimMismatch: the shape of input 1 is [1, 4], must be [2, 4]}}
  %broken = tosaic.concat %a, %c axis 1 : (tensor<2x3xi8>, tensor<1x4xi8>) -> tensor<2x7xi8>
  return
}

// -----

func.func @concat_shape_sum_mismatch(%a: tensor<2x3xi8>, %b: tensor<2x4xi8>) {
  %legal = tosaic.concat %a, %b axis 1 : (tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<2x7xi8>
  // expected-error @+1 {{ConcatShapeSumMismatch: the shape of the output is [2, 8], must be [2, 7]}}
  %broken = tosaic.concat %a, %b axis 1 : (tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<2x8xi8>
  return
}

// -----

func.func @axis_larger_rank(%a: tensor<2x3xi8>, %b: tensor<2x4xi8>) {
  %legal = tosaic.concat %a, %b axis 1 : (tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<2x7xi8>
  // expected-error @+1 {{AxisLargerRank: axis is 2}}
  %broken = tosaic.concat %a, %b axis 2 : (tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<2x7xi8>
  return
}

// -----

func.func @axis_smaller_zero(%a: tensor<2xi8>) {
  %legal = tosaic.reverse %a axis 0 : (tensor<2xi8>) -> tensor<2xi8>
  // expected-error @+1 {{AxisSmallerZero: axis is -1}}
  %broken = tosaic.reverse %a axis -1 : (tensor<2xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @pad_smaller_zero(%a: tensor<3xi8>, %b: tensor<1xi8>) {
  %legal = tosaic.pad %a, %b padding [0, 1] : (tensor<3xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{PadSmallerZero: padding[0] is -1}}
  %broken = tosaic.pad %a, %b padding [-1, 2] : (tensor<3xi8>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @pad_output_shape_mismatch(%a: tensor<3xi8>, %b: tensor<1xi8>) {
  %legal = tosaic.pad %a, %b padding [0, 1] : (tensor<3xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{PadOutputShapeMismatch: the shape of the output is [5], must be [4]}}
  %broken = tosaic.pad %a, %b padding [0, 1] : (tensor<3xi8>, tensor<1xi8>) -> tensor<5xi8>
  return
}

// -----

func.func @wrong_rank(%a: tensor<3xi8>, %b: tensor<1xi8>, %c: tensor<i8>) {
  %legal = tosaic.pad %a, %b padding [0, 1] : (tensor<3xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{WrongRank: the rank of input1 is 0}}
  %broken = tosaic.pad %c, %b padding [] : (tensor<i8>, tensor<1xi8>) -> tensor<i8>
  return
}

// -----

func.func @tensor_size_input_output_mismatch(%a: tensor<2x3xi8>) {
  %legal = tosaic.reshape %a shape [6] : (tensor<2x3xi8>) -> tensor<6xi8>
  // expected-error @+1 {{TensorSizeInputOutputMismatch: the output's number of elements is 7, must be 6}}
  %broken = tosaic.reshape %a shape [7] : (tensor<2x3xi8>) -> tensor<7xi8>
  return
}

// -----

func.func @reshape_new_shape_output_mismatch(%a: tensor<2x3xi8>) {
  %legal = tosaic.reshape %a shape [6] : (tensor<2x3xi8>) -> tensor<6xi8>
  // expected-error @+1 {{ReshapeNewShapeOutputMismatch: the shape of the output is [6], must be [1, 6]}}
  %broken = tosaic.reshape %a shape [1, 6] : (tensor<2x3xi8>) -> tensor<6xi8>
  return
}

// -----

func.func @input_size_start_length_mismatch(%a: tensor<2x4xi8>) {
  %legal = tosaic.slice %a start [0, 2] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  // expected-error @+1 {{InputSizeStartLengthMismatch: the length of start is 1, must be 2}}
  %broken = tosaic.slice %a start [0] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  return
}

// -----

func.func @start_smaller_zero(%a: tensor<2x4xi8>) {
  %legal = tosaic.slice %a start [0, 2] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  // expected-error @+1 {{StartSmallerZero: start[0] is -1}}
  %broken = tosaic.slice %a start [-1, 2] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  return
}

// -----

func.func @size_smaller_equal_zero(%a: tensor<2x4xi8>) {
  %legal = tosaic.slice %a start [0, 2] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  // expected-error @+1 {{SizeSmallerEqualZero: size[0] is 0}}
  %broken = tosaic.slice %a start [0, 2] size [0, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  return
}

// -----

func.func @start_size_outside_bounds(%a: tensor<2x4xi8>) {
  %legal = tosaic.slice %a start [0, 2] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  // expected-error @+1 {{StartSizeOutsideBounds: start + size is 5 on axis 1, must be at most 4}}
  %broken = tosaic.slice %a start [0, 3] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  return
}

// -----

func.func @wrong_attribute(%a: tensor<2x4xi8>) {
  %legal = tosaic.slice %a start [0, 2] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  // expected-error @+1 {{WrongAttribute: start[1] is 9223372036854775807}}
  %broken = tosaic.slice %a start [0, 9223372036854775807] size [1, 2]
      : (tensor<2x4xi8>) -> tensor<1x2xi8>
  return
}

// -----

func.func @size_output_shape_mismatch(%a: tensor<2x4xi8>) {
  %legal = tosaic.slice %a start [0, 2] size [1, 2] : (tensor<2x4xi8>) -> tensor<1x2xi8>
  // expected-error @+1 {{SizeOutputShapeMismatch: the shape of the output is [2, 2], must be [1, 2]}}
  %broken = tosaic.slice %a start [0, 2] size [1, 2] : (tensor<2x4xi8>) -> tensor<2x2xi8>
  return
}

// -----

func.func @tile_multiples_output_shape_mismatch(%a: tensor<3xi8>) {
  %legal = tosaic.tile %a multiples [2] : (tensor<3xi8>) -> tensor<6xi8>
  // expected-error @+1 {{TileMultiplesOutputShapeMismatch: the shape of the output is [5], must be [6]}}
  %broken = tosaic.tile %a multiples [2] : (tensor<3xi8>) -> tensor<5xi8>
  return
}

// -----

func.func @index_outside_bounds(%a: tensor<2x3xi8>) {
  %legal = tosaic.transpose %a perms [1, 0] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  // expected-error @+1 {{IndexOutsideBounds: perms[0] is 2, must be below 2}}
  %broken = tosaic.transpose %a perms [2, 0] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  return
}

// -----

func.func @index_outside_bounds(%a: tensor<2x3xi8>) {
  %legal = tosaic.transpose %a perms [1, 0] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  // expected-error @+1 {{IndexOutsideBounds: perms[1] is -1, must be at least 0}}
  %broken = tosaic.transpose %a perms [1, -1] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  return
}

// -----

func.func @index_used_twice(%a: tensor<2x3xi8>) {
  %legal = tosaic.transpose %a perms [1, 0] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  // expected-error @+1 {{IndexUsedTwice: perms[1] is 1}}
  %broken = tosaic.transpose %a perms [1, 1] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  return
}

// -----

func.func @transpose_perms_output_shape_mismatch(%a: tensor<2x3xi8>) {
  %legal = tosaic.transpose %a perms [1, 0] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  // expected-error @+1 {{TransposePermsOutputShapeMismatch: the shape of the output is [3, 2], must be [2, 3]}}
  %broken = tosaic.transpose %a perms [0, 1] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  return
}

// -----

func.func @batch_mismatch(%a: tensor<2x5x3xi8>, %b: tensor<2x4xi32>, %c: tensor<1x4xi32>) {
  %legal = tosaic.gather %a, %b : (tensor<2x5x3xi8>, tensor<2x4xi32>) -> tensor<2x4x3xi8>
  // expected-error @+1 {{BatchMismatch: the batch size of indices is 1, must be 2}}
  %broken = tosaic.gather %a, %c : (tensor<2x5x3xi8>, tensor<1x4xi32>) -> tensor<2x4x3xi8>
  return
}

// -----

func.func @dimension_mismatch(%a: tensor<2x5x3xi8>, %b: tensor<2x4xi32>) {
  %legal = tosaic.gather %a, %b : (tensor<2x5x3xi8>, tensor<2x4xi32>) -> tensor<2x4x3xi8>
  // expected-error @+1 {{DimensionMismatch: the shape of the output is [2, 5, 3], must be [2, 4, 3]}}
  %broken = tosaic.gather %a, %b : (tensor<2x5x3xi8>, tensor<2x4xi32>) -> tensor<2x5x3xi8>
  return
}

// -----

func.func @dimension_mismatch(
    %a: tensor<2x5x3xi8>, %b: tensor<2x4xi32>, %c: tensor<2x4x3xi8>, %d: tensor<2x4x2xi8>) {
  %legal = tosaic.scatter %a, %b, %c
      : (tensor<2x5x3xi8>, tensor<2x4xi32>, tensor<2x4x3xi8>) -> tensor<2x5x3xi8>
  // expected-error @+1 {{DimensionMismatch: the shape of input is [2, 4, 2], must be [2, 4, 3]}}
  %broken = tosaic.scatter %a, %b, %d
      : (tensor<2x5x3xi8>, tensor<2x4xi32>, tensor<2x4x2xi8>) -> tensor<2x5x3xi8>
  return
}

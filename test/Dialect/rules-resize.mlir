// The rules of RESIZE.
// Each case has the nearest legal op, then the op that breaks the rule.
// RUN: tosaic-opt %s --tosaic-validate --split-input-file --verify-diagnostics

func.func @max_dim_exceeded(%a: tensor<1x16383x1x1xi8>, %b: tensor<1x16384x1x1xi8>) {
  %legal = tosaic.resize %a scale [1, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x16383x1x1xi8>) -> tensor<1x16383x1x1xi8>
  // expected-error @+1 {{MaxDimExceeded: the input's shape[1] is 16384, must be below 16384}}
  %broken = tosaic.resize %b scale [1, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x16384x1x1xi8>) -> tensor<1x16384x1x1xi8>
  return
}

// -----

func.func @scale_smaller_equal_zero(%a: tensor<1x2x1x1xi8>) {
  %legal = tosaic.resize %a scale [1, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x2x1x1xi8>
  // expected-error @+1 {{ScaleSmallerEqualZero: scale[1] is 0}}
  %broken = tosaic.resize %a scale [1, 0, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x2x1x1xi8>
  return
}

// -----

func.func @scale_nlarger_max(%a: tensor<1x2x1x1xi8>) {
  %legal = tosaic.resize %a scale [2048, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x2049x1x1xi8>
  // expected-error @+1 {{ScaleNLargerMax: scale[0] is 2049}}
  %broken = tosaic.resize %a scale [2049, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x2050x1x1xi8>
  return
}

// -----

func.func @scale_dlarger_max(%a: tensor<1x1x1x1xi8>) {
  %legal = tosaic.resize %a scale [1, 15, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  // expected-error @+1 {{ScaleDLargerMax: scale[1] is 16, must be below 16}}
  %broken = tosaic.resize %a scale [1, 16, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  return
}

// -----

func.func @offset_smaller_min(%a: tensor<1x2x1x1xi8>) {
  %legal = tosaic.resize %a scale [2, 1, 1, 1] offset [-2, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x5x1x1xi8>
  // expected-error @+1 {{OffsetSmallerMin: offset[0] is -3, must be at least -2}}
  %broken = tosaic.resize %a scale [2, 1, 1, 1] offset [-3, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x6x1x1xi8>
  return
}

// -----

func.func @offset_larger_equal_max(%a: tensor<1x20x1x1xi8>) {
  %legal = tosaic.resize %a scale [1, 1, 1, 1] offset [15, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x20x1x1xi8>) -> tensor<1x5x1x1xi8>
  // expected-error @+1 {{OffsetLargerEqualMax: offset[0] is 16, must be below 16}}
  %broken = tosaic.resize %a scale [1, 1, 1, 1] offset [16, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x20x1x1xi8>) -> tensor<1x4x1x1xi8>
  return
}

// -----

func.func @border_smaller_min(%a: tensor<1x20x1x1xi8>) {
  %legal = tosaic.resize %a scale [1, 1, 1, 1] offset [0, 0] border [-16, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x20x1x1xi8>) -> tensor<1x4x1x1xi8>
  // expected-error @+1 {{BorderSmallerMin: border[0] is -17, must be at least -16}}
  %broken = tosaic.resize %a scale [1, 1, 1, 1] offset [0, 0] border [-17, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x20x1x1xi8>) -> tensor<1x3x1x1xi8>
  return
}

// -----

func.func @border_larger_equal_max(%a: tensor<1x2x1x1xi8>) {
  %legal = tosaic.resize %a scale [2, 1, 1, 1] offset [0, 0] border [1, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x4x1x1xi8>
  // expected-error @+1 {{BorderLargerEqualMax: border[0] is 2, must be below 2}}
  %broken = tosaic.resize %a scale [2, 1, 1, 1] offset [0, 0] border [2, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x5x1x1xi8>
  return
}

// -----

func.func @resize_output_shape_non_integer(%a: tensor<1x3x1x1xi8>, %b: tensor<1x4x1x1xi8>) {
  %legal = tosaic.resize %a scale [1, 2, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x3x1x1xi8>) -> tensor<1x2x1x1xi8>
  // expected-error @+1 {{ResizeOutputShapeNonInteger: the samples span 3 along axis 1}}
  %broken = tosaic.resize %b scale [1, 2, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x4x1x1xi8>) -> tensor<1x2x1x1xi8>
  return
}

// -----

func.func @resize_output_shape_mismatch(%a: tensor<1x2x1x1xi8>) {
  %legal = tosaic.resize %a scale [2, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x3x1x1xi8>
  // expected-error @+1 {{ResizeOutputShapeMismatch: the shape of the output is [1, 4, 1, 1], must be [1, 3, 1, 1]}}
  %broken = tosaic.resize %a scale [2, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x4x1x1xi8>
  return
}

// -----

func.func @wrong_output_type(%a: tensor<1x2x1x1xi8>) {
  %legal = tosaic.resize %a scale [1, 1, 1, 1] offset [0, 0] border [0, 0] mode BILINEAR
      : (tensor<1x2x1x1xi8>) -> tensor<1x2x1x1xi32>
  // expected-error @+1 {{WrongOutputType: the output is 'i8', must be 'i32' with BILINEAR}}
  %broken = tosaic.resize %a scale [1, 1, 1, 1] offset [0, 0] border [0, 0] mode BILINEAR
      : (tensor<1x2x1x1xi8>) -> tensor<1x2x1x1xi8>
  return
}

// A quantised network that tells which way the stripes of an image run:
// 0 for horizontal, 1 for vertical, 2 for rising and 3 for falling.
func.func @orientation(%images: tensor<4x12x12x1xi8> {tosaic.name = "images"})
    -> (tensor<1x4x4xi32> {tosaic.name = "scores"}, tensor<1x4xi32> {tosaic.name = "classes"}) {
  %zero8 = tosaic.const dense<0> : tensor<1xi8>
  %zero32 = tosaic.const dense<0> : tensor<1xi32>
  // Pixels and activations are never negative, so -128 stands for zero.
  %zp = tosaic.const dense<-128> : tensor<1xi8>

  // One line detector for each direction.
  %detectors = tosaic.const dense<[
    [[[-60], [-60], [-60]], [[120], [120], [120]], [[-60], [-60], [-60]]],
    [[[-60], [120], [-60]], [[-60], [120], [-60]], [[-60], [120], [-60]]],
    [[[-50], [-50], [100]], [[-50], [100], [-50]], [[100], [-50], [-50]]],
    [[[100], [-50], [-50]], [[-50], [100], [-50]], [[-50], [-50], [100]]]]> : tensor<4x3x3x1xi8>
  %thresholds = tosaic.const dense<[-6000, -6000, -5000, -5000]> : tensor<4xi32>
  %line_sums = tosaic.conv2d %images, %detectors, %thresholds, %zp, %zero8
      pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<4x12x12x1xi8>, tensor<4x3x3x1xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<4x12x12x4xi32>
  %gains = tosaic.const dense<[1527099483, 1527099483, 1832519380, 1832519380]> : tensor<4xi32>
  %gain_shifts = tosaic.const dense<39> : tensor<4xi8>
  %lines = tosaic.rescale %line_sums, %gains, %gain_shifts, %zero32, %zp
      scale32 rounding_mode DOUBLE_ROUND per_channel
      : (tensor<4x12x12x4xi32>, tensor<4xi32>, tensor<4xi8>, tensor<1xi32>, tensor<1xi8>)
      -> tensor<4x12x12x4xi8>
  %capped = tosaic.clamp %lines min_val(-128 : i8) max_val(64 : i8)
      : (tensor<4x12x12x4xi8>) -> tensor<4x12x12x4xi8>

  // Blur each response, and halve its size.
  %blur = tosaic.const dense<[
    [[[16], [16], [16], [16]], [[32], [32], [32], [32]], [[16], [16], [16], [16]]],
    [[[32], [32], [32], [32]], [[64], [64], [64], [64]], [[32], [32], [32], [32]]],
    [[[16], [16], [16], [16]], [[32], [32], [32], [32]], [[16], [16], [16], [16]]]]> : tensor<3x3x4x1xi8>
  %blur_sums = tosaic.depthwise_conv2d %capped, %blur, %zero32, %zp, %zero8
      pad [0, 1, 0, 1] stride [2, 2] dilation [1, 1] acc_type i32
      : (tensor<4x12x12x4xi8>, tensor<3x3x4x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<4x6x6x4xi32>
  %one = tosaic.const dense<1073741824> : tensor<1xi32>
  %blur_shift = tosaic.const dense<38> : tensor<1xi8>
  %blurred = tosaic.rescale %blur_sums, %one, %blur_shift, %zero32, %zp
      scale32 rounding_mode SINGLE_ROUND
      : (tensor<4x6x6x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>)
      -> tensor<4x6x6x4xi8>

  // Each direction scores its own mean response, less the others'.
  %means = tosaic.avg_pool2d %blurred, %zp, %zp
      kernel [6, 6] stride [1, 1] pad [0, 0, 0, 0] acc_type i32
      : (tensor<4x6x6x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4x1x1x4xi8>
  %features = tosaic.reshape %means shape [1, 4, 4] : (tensor<4x1x1x4xi8>) -> tensor<1x4x4xi8>
  %contrast = tosaic.const dense<[[[90, -30, -30, -30], [-30, 90, -30, -30],
                                   [-30, -30, 90, -30], [-30, -30, -30, 90]]]> : tensor<1x4x4xi8>
  %scores = tosaic.matmul %features, %contrast, %zp, %zero8
      : (tensor<1x4x4xi8>, tensor<1x4x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4xi32>

  %score_shift = tosaic.const dense<37> : tensor<1xi8>
  %narrow = tosaic.rescale %scores, %one, %score_shift, %zero32, %zero8
      scale32 rounding_mode SINGLE_ROUND
      : (tensor<1x4x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>)
      -> tensor<1x4x4xi8>
  %classes = tosaic.argmax %narrow axis 2 : (tensor<1x4x4xi8>) -> tensor<1x4xi32>
  return %scores, %classes : tensor<1x4x4xi32>, tensor<1x4xi32>
}

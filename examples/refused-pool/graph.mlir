// The first row of windows lies wholly in the padding, so it has no maximum.
// Tosaic refuses the graph, for breaking the rule PadLargerEqualKernel.
func.func @pool(%image: tensor<1x4x4x1xi8> {tosaic.name = "image"})
    -> (tensor<1x3x2x1xi8> {tosaic.name = "pooled"}) {
  %pooled = tosaic.max_pool2d %image kernel [2, 2] stride [2, 2] pad [2, 0, 0, 0]
      : (tensor<1x4x4x1xi8>) -> tensor<1x3x2x1xi8>
  return %pooled : tensor<1x3x2x1xi8>
}

// Sorts the magnitudes of four numbers. Tosaic alone has no function for either of
// these CUSTOM operators.
func.func @main() -> (tensor<4xi32> {tosaic.name = "sorted"}) {
  %x = tosaic.const dense<[-7, 2, -4, 5]> : tensor<4xi32>
  %magnitudes = tosaic.custom %x operator_name "magnitude" domain_name "acme"
      implementation_attrs "" : (tensor<4xi32>) -> tensor<4xi32>
  %sorted = tosaic.custom %magnitudes operator_name "sort4" domain_name "acme"
      implementation_attrs "" : (tensor<4xi32>) -> tensor<4xi32>
  return %sorted : tensor<4xi32>
}

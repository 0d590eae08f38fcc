// Attention with two heads: softmax(queries keys^T / 4) values.
!tokens = tensor<2x10x16xf32>
!scores = tensor<2x10x10xf32>
!rows = tensor<2x10x1xf32>

func.func @attention(%queries: !tokens {tosaic.name = "queries"},
                     %keys: !tokens {tosaic.name = "keys"},
                     %values: !tokens {tosaic.name = "values"})
    -> (!tokens {tosaic.name = "attended"}) {
  %zp = tosaic.const dense<0.0> : tensor<1xf32>
  %no_shift = tosaic.const dense<0> : tensor<1xi8>
  %quarter = tosaic.const dense<0.25> : tensor<1x1x1xf32>

  %columns = tosaic.transpose %keys perms [0, 2, 1] : (!tokens) -> tensor<2x16x10xf32>
  %products = tosaic.matmul %queries, %columns, %zp, %zp
      : (!tokens, tensor<2x16x10xf32>, tensor<1xf32>, tensor<1xf32>) -> !scores
  %scores = tosaic.mul %products, %quarter, %no_shift
      : (!scores, tensor<1x1x1xf32>, tensor<1xi8>) -> !scores

  %peaks = tosaic.reduce_max %scores axis 2 : (!scores) -> !rows
  %lowered = tosaic.sub %scores, %peaks : (!scores, !rows) -> !scores
  %powers = tosaic.exp %lowered : (!scores) -> !scores
  %totals = tosaic.reduce_sum %powers axis 2 : (!scores) -> !rows
  %factors = tosaic.reciprocal %totals : (!rows) -> !rows
  %weights = tosaic.mul %powers, %factors, %no_shift : (!scores, !rows, tensor<1xi8>) -> !scores

  %attended = tosaic.matmul %weights, %values, %zp, %zp
      : (!scores, !tokens, tensor<1xf32>, tensor<1xf32>) -> !tokens
  return %attended : !tokens
}

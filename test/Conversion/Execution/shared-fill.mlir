// The check of a SCATTER starts from the same zeros as the sum after it.
// RUN: %run_on_each_cpu %s --no-fold --checked --print | FileCheck %s

// CHECK: {{^}}7 3{{$}}
!rows = tensor<1x2x2xi32>
func.func @main() -> tensor<1x2x1xi32> {
  %old = tosaic.const dense<9> : !rows
  %indices = tosaic.const dense<[[1, 0]]> : tensor<1x2xi32>
  %new = tosaic.const dense<[[[1, 2], [3, 4]]]> : !rows
  %swapped = tosaic.scatter %old, %indices, %new : (!rows, tensor<1x2xi32>, !rows) -> !rows
  %sums = tosaic.reduce_sum %swapped axis 2 : (!rows) -> tensor<1x2x1xi32>
  return %sums : tensor<1x2x1xi32>
}

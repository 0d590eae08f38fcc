// Shortcuts in float arithmetic keep the results of the operators that they replace.
// RUN: %run_on_each_cpu %s --no-fold --print | FileCheck %s

!zp = tensor<1xf32>
!y = tensor<1x1x2xf32>
func.func @main() -> (!y, tensor<4xf32>) {
  // An ADD after a MATMUL rounds once. A sum that began at 2^24 would lose each 1.
  // CHECK: {{^}}64 64{{$}}
  %a = tosaic.const dense<1.0> : tensor<1x1x64xf32>
  %b = tosaic.const dense<1.0> : tensor<1x64x2xf32>
  %zp = tosaic.const dense<0.0> : !zp
  %sums = tosaic.matmul %a, %b, %zp, %zp : (tensor<1x1x64xf32>, tensor<1x64x2xf32>, !zp, !zp) -> !y
  %large = tosaic.const dense<[[[16777216.0, 16777218.0]]]> : !y
  %raised = tosaic.add %sums, %large : (!y, !y) -> !y
  %lowered = tosaic.sub %raised, %large : (!y, !y) -> !y

  // The power 0.5 is not quite the square root.
  // CHECK: {{^}}0 inf 3 inf{{$}}
  %x = tosaic.const dense<[-0.0, 0xFF800000, 9.0, 0x7F800000]> : tensor<4xf32>
  %half = tosaic.const dense<0.5> : tensor<1xf32>
  %roots = tosaic.pow %x, %half : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>

  return %lowered, %roots : !y, tensor<4xf32>
}

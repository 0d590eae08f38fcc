// A loop's body reads the values that it was given, wherever its results go.
// RUN: split-file %s %t
// RUN: %run_on_each_cpu %t/product.mlir --no-fold --print | FileCheck %s --check-prefix=PRODUCT
// RUN: %run_on_each_cpu %t/reduction.mlir --no-fold --print | FileCheck %s --check-prefix=REDUCTION
// RUN: %run_on_each_cpu %t/concat.mlir --no-fold --print | FileCheck %s --check-prefix=CONCAT

//--- product.mlir
// Two steps take each of 256 ones to 256, and then to 65,536.
// PRODUCT: {{^}}65536{{$}}
!x = tensor<1x4x256xf32>
!i = tensor<i32>
func.func @main() -> tensor<1xf32> {
  %ones = tosaic.const dense<1.0> : !x
  %steps = tosaic.const dense<2> : !i
  %end:2 = tosaic.while_loop %ones, %steps : (!x, !i) -> (!x, !i) cond {
  ^bb0(%x: !x, %i: !i):
    %none = tosaic.const dense<0> : !i
    %more = tosaic.greater %i, %none : (!i, !i) -> tensor<i1>
    tosaic.yield %more : tensor<i1>
  } body {
  ^bb0(%x: !x, %i: !i):
    %one = tosaic.const dense<1> : !i
    %j = tosaic.sub %i, %one : (!i, !i) -> !i
    %w = tosaic.const dense<1.0> : tensor<1x256x256xf32>
    %zp = tosaic.const dense<0.0> : tensor<1xf32>
    %y = tosaic.matmul %x, %w, %zp, %zp : (!x, tensor<1x256x256xf32>, tensor<1xf32>, tensor<1xf32>) -> !x
    tosaic.yield %y, %j : !x, !i
  }
  %flat = tosaic.reshape %end#0 shape [1024] : (!x) -> tensor<1024xf32>
  %most = tosaic.reduce_max %flat axis 0 : (tensor<1024xf32>) -> tensor<1xf32>
  return %most : tensor<1xf32>
}

//--- reduction.mlir
// The sum is that of the elements before they double.
// REDUCTION: {{^}}10{{$}}
!x = tensor<4xi32>
!sum = tensor<1xi32>
func.func @main() -> !sum {
  %start = tosaic.const dense<[1, 2, 3, 4]> : !x
  %zero = tosaic.const dense<0> : !sum
  %end:2 = tosaic.while_loop %start, %zero : (!x, !sum) -> (!x, !sum) cond {
  ^bb0(%x: !x, %sum: !sum):
    %none = tosaic.const dense<0> : !sum
    %more = tosaic.equal %sum, %none : (!sum, !sum) -> tensor<1xi1>
    tosaic.yield %more : tensor<1xi1>
  } body {
  ^bb0(%x: !x, %sum: !sum):
    %twice = tosaic.add %x, %x : (!x, !x) -> !x
    %total = tosaic.reduce_sum %x axis 0 : (!x) -> !sum
    tosaic.yield %twice, %total : !x, !sum
  }
  return %end#1 : !sum
}

//--- concat.mlir
// The body reshapes what the loop could otherwise keep in the rows of the CONCAT.
// CONCAT: {{^}}0 2 4 9 9 9 1 3 5 9 9 9{{$}}
!x = tensor<2x3xi32>
!go = tensor<i1>
func.func @main() -> tensor<2x6xi32> {
  %start = tosaic.const dense<[[0, 1, 2], [3, 4, 5]]> : !x
  %true = tosaic.const dense<true> : !go
  %end:2 = tosaic.while_loop %start, %true : (!x, !go) -> (!x, !go) cond {
  ^bb0(%x: !x, %go: !go):
    tosaic.yield %go : !go
  } body {
  ^bb0(%x: !x, %go: !go):
    %pairs = tosaic.reshape %x shape [3, 2] : (!x) -> tensor<3x2xi32>
    %y = tosaic.transpose %pairs perms [1, 0] : (tensor<3x2xi32>) -> !x
    %stop = tosaic.logical_not %go : (!go) -> !go
    tosaic.yield %y, %stop : !x, !go
  }
  %nines = tosaic.const dense<9> : !x
  %both = tosaic.concat %end#0, %nines axis 1 : (!x, !x) -> tensor<2x6xi32>
  return %both : tensor<2x6xi32>
}

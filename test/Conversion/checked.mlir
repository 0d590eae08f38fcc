// RUN: tosaic-opt %s -tosaic-to-linalg=checked | FileCheck %s --implicit-check-not=cf.assert
// RUN: tosaic-opt %s -tosaic-to-linalg | FileCheck %s --check-prefix=UNCHECKED --implicit-check-not=cf.assert

// CHECK: cf.assert {{.*}} "ADD 'total': a sum overflows 32 bits"
func.func @add(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosaic.add %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32> loc("total")
  return %y : tensor<4xi32>
}

// A divisor that is known to be safe needs no check.
// CHECK-LABEL: @intdiv
func.func @intdiv(%x: tensor<4xi32>) -> tensor<4xi32> {
  %three = tosaic.const dense<3> : tensor<1xi32>
  %y = tosaic.intdiv %x, %three : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// 131071 products of at most 2^14 fit in 32 bits, and one more may not.
// CHECK-LABEL: @short_matmul
// CHECK-LABEL: @long_matmul
// CHECK: cf.assert {{.*}} "MATMUL: a sum overflows 32 bits"
func.func @short_matmul(%a: tensor<1x1x131071xi8>, %b: tensor<1x131071x1xi8>) -> tensor<1x1x1xi32> {
  %zp = tosaic.const dense<0> : tensor<1xi8>
  %y = tosaic.matmul %a, %b, %zp, %zp
      : (tensor<1x1x131071xi8>, tensor<1x131071x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1xi32>
  return %y : tensor<1x1x1xi32>
}
func.func @long_matmul(%a: tensor<1x1x131072xi8>, %b: tensor<1x131072x1xi8>) -> tensor<1x1x1xi32> {
  %zp = tosaic.const dense<0> : tensor<1xi8>
  %y = tosaic.matmul %a, %b, %zp, %zp
      : (tensor<1x1x131072xi8>, tensor<1x131072x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1xi32>
  return %y : tensor<1x1x1xi32>
}

// CHECK-LABEL: @scatter
// CHECK: cf.assert {{.*}} "SCATTER: an index is outside 0 to 4"
// CHECK: cf.assert {{.*}} "SCATTER: an index is repeated"
func.func @scatter(%values: tensor<2x5x3xi8>, %indices: tensor<2x2xi32>, %x: tensor<2x2x3xi8>) -> tensor<2x5x3xi8> {
  %y = tosaic.scatter %values, %indices, %x : (tensor<2x5x3xi8>, tensor<2x2xi32>, tensor<2x2x3xi8>) -> tensor<2x5x3xi8>
  return %y : tensor<2x5x3xi8>
}

// Narrowing is checked in every program.
// CHECK: cf.assert {{.*}} does not fit in 32 bits
// UNCHECKED: cf.assert {{.*}} does not fit in 32 bits
func.func @narrow(%x: tensor<4xi64>) -> tensor<4xi32> {
  %y = tosaic.narrow %x : (tensor<4xi64>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

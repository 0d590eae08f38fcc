// RUN: tosaic-opt %s -tosaic-to-linalg -mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @tile
// CHECK: affine_map<(d0, d1, d2) -> (0, d2)>
// CHECK-NOT: arith.extf
// CHECK: tensor.collapse_shape {{.*}} tensor<4x2x3xf16> into tensor<4x6xf16>
func.func @tile(%x: tensor<1x3xf16>) -> tensor<4x6xf16> {
  %y = tosaic.tile %x multiples [4, 2] : (tensor<1x3xf16>) -> tensor<4x6xf16>
  return %y : tensor<4x6xf16>
}

// CHECK-LABEL: @reverse
// CHECK: affine_map<(d0, d1) -> (d0, -d1 + 2)>
func.func @reverse(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %y = tosaic.reverse %x axis 1 : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %y : tensor<2x3xi8>
}

// CHECK-LABEL: @reshape
// CHECK: tensor.collapse_shape {{.*}} into tensor<6xi8>
// CHECK: tensor.expand_shape {{.*}} into tensor<3x2xi8>
// CHECK: tensor.collapse_shape %arg1 [] : tensor<1x1xi8> into tensor<i8>
func.func @reshape(%x: tensor<2x3xi8>, %one: tensor<1x1xi8>) -> (tensor<3x2xi8>, tensor<i8>) {
  %y = tosaic.reshape %x shape [3, 2] : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %z = tosaic.reshape %one shape [] : (tensor<1x1xi8>) -> tensor<i8>
  return %y, %z : tensor<3x2xi8>, tensor<i8>
}

// Sample positions are tables.
// CHECK-LABEL: @resize
// CHECK: arith.constant dense<[0, 0, 1, 1]> : tensor<4xi32>
// CHECK: tensor.extract %arg0
func.func @resize(%x: tensor<1x2x1x8xi8>) -> tensor<1x4x1x8xi8> {
  %y = tosaic.resize %x scale [4, 2, 1, 1] offset [-1, 0] border [1, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x8xi8>) -> tensor<1x4x1x8xi8>
  return %y : tensor<1x4x1x8xi8>
}

// So are the divisors of a padded pool.
// CHECK-LABEL: @avg_pool2d
// CHECK: arith.constant dense<{{\[+}}2.000000e+00], [3.000000e+00], [2.000000e+00]{{\]+}}> : tensor<1x3x1xf32>
func.func @avg_pool2d(%x: tensor<1x5x3x8xf32>) -> tensor<1x5x3x8xf32> {
  %zp = tosaic.const dense<0.0> : tensor<1xf32>
  %y = tosaic.avg_pool2d %x, %zp, %zp kernel [1, 3] stride [1, 1] pad [0, 0, 1, 1] acc_type f32
      : (tensor<1x5x3x8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x3x8xf32>
  return %y : tensor<1x5x3x8xf32>
}

// 256 points take two passes of radix 16.
// CHECK-LABEL: @rfft2d
// CHECK-COUNT-2: linalg.generic
// CHECK-NOT: linalg.generic
func.func @rfft2d(%x: tensor<3x1x256xf32>) -> (tensor<3x1x129xf32>, tensor<3x1x129xf32>) {
  %real, %imag = tosaic.rfft2d %x : (tensor<3x1x256xf32>) -> (tensor<3x1x129xf32>, tensor<3x1x129xf32>)
  return %real, %imag : tensor<3x1x129xf32>, tensor<3x1x129xf32>
}

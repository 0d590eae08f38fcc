// Upstream's verifier accepts the result, which converts back to the same graph.
// RUN: tosaic-opt %s --tosaic-to-tosa | mlir-opt | FileCheck %s
// RUN: tosaic-opt %s -o %t
// RUN: tosaic-opt %s --tosaic-to-tosa --tosaic-from-tosa | diff %t -

func.func @main(%x: tensor<1x2x3x4xi8> {tosaic.name = "x", tosaic.unsigned}) -> tensor<1x4x3xi32> {
  %zp = tosaic.const dense<0> : tensor<1xi8>
  %multiplier = tosaic.const dense<1> : tensor<1xi16>
  %shift = tosaic.const dense<2> : tensor<1xi8>
  // CHECK: tosa.rescale {{.*}} {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = INEXACT_ROUND, scale32 = false}
  %0 = tosaic.rescale %x, %multiplier, %shift, %zp, %zp rounding_mode INEXACT_ROUND input_unsigned
      : (tensor<1x2x3x4xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x3x4xi8>
  // CHECK: %[[PADDING:.*]] = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]>
  // CHECK: tosa.pad %{{.*}}, %[[PADDING]], %
  %1 = tosaic.pad %0, %zp padding [0, 0, 1, 0, 0, 0, 0, 0]
      : (tensor<1x2x3x4xi8>, tensor<1xi8>) -> tensor<1x3x3x4xi8>
  // CHECK: tosa.transpose {{.*}} {perms = array<i32: 0, 3, 1, 2>}
  %2 = tosaic.transpose %1 perms [0, 3, 1, 2] : (tensor<1x3x3x4xi8>) -> tensor<1x4x3x3xi8>
  // CHECK: tosa.argmax {{.*}} {axis = 3 : i32, nan_mode = IGNORE}
  %3 = tosaic.argmax %2 axis 3 nan_mode IGNORE : (tensor<1x4x3x3xi8>) -> tensor<1x4x3xi32>
  return %3 : tensor<1x4x3xi32>
}

// RUN: tosaic-opt %s -tosaic-to-linalg -mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @storage
// CHECK-SAME: (%{{.+}}: tensor<2xi8>, %{{.+}}: tensor<2xi64>, %{{.+}}: tensor<2xi8>)
// CHECK: arith.constant dense<[-8, 7]> : tensor<2xi8>
// CHECK: arith.constant dense<1> : tensor<4xi8>
func.func @storage(%a: tensor<2xi1>, %b: tensor<2xi48>, %c: tensor<2xf8E4M3FN>) -> (tensor<2xi4>, tensor<4xi1>) {
  %nibbles = tosaic.const dense<[-8, 7]> : tensor<2xi4>
  %true = tosaic.const dense<true> : tensor<4xi1>
  return %nibbles, %true : tensor<2xi4>, tensor<4xi1>
}

// CHECK-LABEL: @broadcast
// CHECK: affine_map<(d0, d1) -> (d0, 0)>, affine_map<(d0, d1) -> (0, d1)>
// CHECK: arith.maxnumf {{.*}} : f32
// CHECK: arith.truncf {{.*}} to bf16
func.func @broadcast(%a: tensor<2x1xbf16>, %b: tensor<1x3xbf16>) -> tensor<2x3xbf16> {
  %y = tosaic.maximum %a, %b nan_mode IGNORE : (tensor<2x1xbf16>, tensor<1x3xbf16>) -> tensor<2x3xbf16>
  return %y : tensor<2x3xbf16>
}

// CHECK-LABEL: @square
// CHECK: arith.mulf %in, %in
func.func @square(%x: tensor<4xf32>) -> tensor<4xf32> {
  %two = tosaic.const dense<2.0> : tensor<1xf32>
  %y = tosaic.pow %x, %two : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// Constant shifts are widened now, and their bounds reach the code generator.
// CHECK-LABEL: @rescale
// CHECK: arith.constant dense<[35, 41]> : tensor<2xi32>
// CHECK: tosaic_cpu.apply_scale {{.*}} {double_round, max_shift = 41 : i32, min_shift = 35 : i32}
func.func @rescale(%x: tensor<3x2xi32>) -> tensor<3x2xi8> {
  %multiplier = tosaic.const dense<[1073741824, 2000000000]> : tensor<2xi32>
  %shift = tosaic.const dense<[35, 41]> : tensor<2xi8>
  %x_zp = tosaic.const dense<0> : tensor<1xi32>
  %y_zp = tosaic.const dense<3> : tensor<1xi8>
  %y = tosaic.rescale %x, %multiplier, %shift, %x_zp, %y_zp scale32 rounding_mode DOUBLE_ROUND per_channel
      : (tensor<3x2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<3x2xi8>
  return %y : tensor<3x2xi8>
}

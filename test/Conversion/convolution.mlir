// RUN: tosaic-opt %s -tosaic-to-linalg | FileCheck %s

// Padding holds the input's zero point, and the weights' zero of 0 costs nothing.
// CHECK-LABEL: @conv2d
// CHECK: %[[ZP:.+]] = arith.constant -5 : i8
// CHECK: tensor.pad %arg0 low[0, 1, 0, 0] high[0, 1, 2, 0]
// CHECK:   tensor.yield %[[ZP]]
// CHECK: linalg.generic {{.*}}"reduction", "reduction", "reduction"]
// CHECK:   arith.subi
// CHECK-NOT: arith.subi
// CHECK:   arith.muli
func.func @conv2d(%x: tensor<1x5x5x3xi8>, %w: tensor<4x3x3x3xi8>, %b: tensor<4xi32>) -> tensor<1x3x5x4xi32> {
  %x_zp = tosaic.const dense<-5> : tensor<1xi8>
  %w_zp = tosaic.const dense<0> : tensor<1xi8>
  %y = tosaic.conv2d %x, %w, %b, %x_zp, %w_zp pad [1, 1, 0, 2] stride [2, 1] dilation [1, 1] acc_type i32
      : (tensor<1x5x5x3xi8>, tensor<4x3x3x3xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x5x4xi32>
  return %y : tensor<1x3x5x4xi32>
}

// A multiplier of 1 has no loop, and f16 is summed in f32.
// CHECK-LABEL: @depthwise
// CHECK: iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]
// CHECK:   arith.addf {{.*}} fastmath<reassoc> : f32
// CHECK: arith.truncf {{.*}} to f16
func.func @depthwise(%x: tensor<1x4x4x8xf16>, %w: tensor<3x3x8x1xf16>, %b: tensor<1xf16>) -> tensor<1x2x2x8xf16> {
  %zp = tosaic.const dense<0.0> : tensor<1xf16>
  %y = tosaic.depthwise_conv2d %x, %w, %b, %zp, %zp pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type f16
      : (tensor<1x4x4x8xf16>, tensor<3x3x8x1xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x2x2x8xf16>
  return %y : tensor<1x2x2x8xf16>
}

// A zero point that varies is subtracted first.
// CHECK-LABEL: @matmul
// CHECK: arith.subi {{.*}} : i16
// CHECK: ins(%{{.*}} : tensor<1x2x3xi16>, tensor<1x3x4xi8>)
func.func @matmul(%a: tensor<1x2x3xi8>, %b: tensor<1x3x4xi8>, %a_zp: tensor<1xi8>) -> tensor<1x2x4xi32> {
  %b_zp = tosaic.const dense<7> : tensor<1xi8>
  %y = tosaic.matmul %a, %b, %a_zp, %b_zp
      : (tensor<1x2x3xi8>, tensor<1x3x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x4xi32>
  return %y : tensor<1x2x4xi32>
}

// Each phase is a convolution of its own weights, which stay constant.
// CHECK-LABEL: @transpose_conv2d
// CHECK: arith.constant dense<{{\[+}}3.000000e+00], [1.000000e+00]{{\]+}}> : tensor<1x1x2x1xf32>
// CHECK-NOT: reassoc
// CHECK: arith.constant dense<2.000000e+00> : tensor<1x1x1x1xf32>
func.func @transpose_conv2d(%x: tensor<1x1x4x1xf32>, %b: tensor<1xf32>) -> tensor<1x1x9x1xf32> {
  %w = tosaic.const dense<[[[[1.0], [2.0], [3.0]]]]> : tensor<1x1x3x1xf32>
  %zp = tosaic.const dense<0.0> : tensor<1xf32>
  %y = tosaic.transpose_conv2d %x, %w, %b, %zp, %zp out_pad [0, 0, 0, 0] stride [1, 2] acc_type f32 local_bound
      : (tensor<1x1x4x1xf32>, tensor<1x1x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x9x1xf32>
  return %y : tensor<1x1x9x1xf32>
}

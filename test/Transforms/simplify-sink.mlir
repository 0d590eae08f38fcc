// RUN: tosaic-opt %s --tosaic-simplify | FileCheck %s

!nhwc = tensor<1x4x5x3xf32>
!nchw = tensor<1x3x4x5xf32>

// What lies between two layers of an NCHW model ends up in NHWC, and only the
// constant is rearranged.
// CHECK-LABEL: @between_layers
// CHECK-NOT: transpose
// CHECK: tosaic.reshape {{.*}} shape [1, 1, 1, 3]
// CHECK-NOT: transpose
// CHECK: tosaic.reduce_max {{.*}} axis 2
// CHECK-NEXT: tosaic.sub
// CHECK-NEXT: tosaic.concat {{.*}} axis 3
// CHECK-NEXT: tosaic.slice {{.*}} start [0, 1, 0, 2] size [1, 3, 5, 3]
// CHECK-NEXT: tosaic.pad {{.*}} padding [0, 0, 1, 0, 0, 0, 0, 0]
// CHECK-NEXT: %[[LAST:.*]] = tosaic.reverse {{.*}} axis 1
// CHECK-NEXT: return %[[LAST]]
func.func @between_layers(%x: !nhwc, %value: tensor<1xf32>) -> !nhwc {
  %bias = tosaic.const dense<[[[[1.0]], [[2.0]], [[3.0]]]]> : tensor<1x3x1x1xf32>
  %0 = tosaic.transpose %x perms [0, 3, 1, 2] : (!nhwc) -> !nchw
  %1 = tosaic.add %0, %bias : (!nchw, tensor<1x3x1x1xf32>) -> !nchw
  %2 = tosaic.reduce_max %1 axis 3 : (!nchw) -> tensor<1x3x4x1xf32>
  %3 = tosaic.sub %1, %2 : (!nchw, tensor<1x3x4x1xf32>) -> !nchw
  %4 = tosaic.concat %3, %0 axis 1 : (!nchw, !nchw) -> tensor<1x6x4x5xf32>
  %5 = tosaic.slice %4 start [0, 2, 1, 0] size [1, 3, 3, 5] : (tensor<1x6x4x5xf32>) -> tensor<1x3x3x5xf32>
  %6 = tosaic.pad %5, %value padding [0, 0, 0, 0, 1, 0, 0, 0] : (tensor<1x3x3x5xf32>, tensor<1xf32>) -> !nchw
  %7 = tosaic.reverse %6 axis 2 : (!nchw) -> !nchw
  %8 = tosaic.transpose %7 perms [0, 2, 3, 1] : (!nchw) -> !nhwc
  return %8 : !nhwc
}

// A skip connection from the input reuses the input's transposition.
// CHECK-LABEL: @skip_connection
// CHECK-NEXT: %[[X:.*]] = tosaic.transpose %arg0
// CHECK-NEXT: %[[POOL:.*]] = tosaic.max_pool2d
// CHECK-NEXT: tosaic.add %[[POOL]], %[[X]]
// CHECK-NEXT: tosaic.transpose
// CHECK-NEXT: return
func.func @skip_connection(%x: !nchw) -> !nchw {
  %0 = tosaic.transpose %x perms [0, 2, 3, 1] : (!nchw) -> !nhwc
  %1 = tosaic.max_pool2d %0 kernel [3, 3] stride [1, 1] pad [1, 1, 1, 1] : (!nhwc) -> !nhwc
  %2 = tosaic.transpose %1 perms [0, 3, 1, 2] : (!nhwc) -> !nchw
  %3 = tosaic.add %2, %x : (!nchw, !nchw) -> !nchw
  return %3 : !nchw
}

// Sinking would need a second transposition here.
// CHECK-LABEL: @other_layout
// CHECK-NEXT: tosaic.transpose %arg0
// CHECK-NEXT: tosaic.add
// CHECK-NEXT: return
func.func @other_layout(%x: !nhwc, %y: !nchw) -> !nchw {
  %0 = tosaic.transpose %x perms [0, 3, 1, 2] : (!nhwc) -> !nchw
  %1 = tosaic.add %0, %y : (!nchw, !nchw) -> !nchw
  return %1 : !nchw
}

// The channels of a per-channel RESCALE must stay last.
// CHECK-LABEL: @per_channel
// CHECK-NEXT: tosaic.transpose
// CHECK-NEXT: tosaic.rescale
func.func @per_channel(%x: tensor<2x2xi8>, %m: tensor<2xi16>, %s: tensor<2xi8>, %zp: tensor<1xi8>) -> tensor<2x2xi8> {
  %0 = tosaic.transpose %x perms [1, 0] : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %1 = tosaic.rescale %0, %m, %s, %zp, %zp rounding_mode SINGLE_ROUND per_channel
      : (tensor<2x2xi8>, tensor<2xi16>, tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x2xi8>
  return %1 : tensor<2x2xi8>
}

!product = tensor<1x6x4xf32>
!heads = tensor<2x3x4xf32>

// Operators rise to the MATMUL until one broadcasts across a merged axis.
// CHECK-LABEL: @onto_matmul
// CHECK: %[[PRODUCT:.*]] = tosaic.matmul
// CHECK: %[[SUM:.*]] = tosaic.add %[[PRODUCT]]
// CHECK-NEXT: %[[MAX:.*]] = tosaic.reduce_max %[[SUM]] axis 2
// CHECK-NEXT: %[[SUB:.*]] = tosaic.sub %[[SUM]], %[[MAX]]
// CHECK-NEXT: %[[HEADS:.*]] = tosaic.reshape %[[SUB]]
// CHECK-NEXT: tosaic.maximum %[[HEADS]], %arg3
func.func @onto_matmul(%a: !product, %b: tensor<1x4x4xf32>, %residual: !heads,
                       %floor: tensor<1x3x1xf32>, %zp: tensor<1xf32>) -> !heads {
  %0 = tosaic.matmul %a, %b, %zp, %zp : (!product, tensor<1x4x4xf32>, tensor<1xf32>, tensor<1xf32>) -> !product
  %1 = tosaic.reshape %0 shape [2, 3, 4] : (!product) -> !heads
  %2 = tosaic.add %1, %residual : (!heads, !heads) -> !heads
  %3 = tosaic.reduce_max %2 axis 2 : (!heads) -> tensor<2x3x1xf32>
  %4 = tosaic.sub %2, %3 : (!heads, tensor<2x3x1xf32>) -> !heads
  %5 = tosaic.maximum %4, %floor : (!heads, tensor<1x3x1xf32>) -> !heads
  return %5 : !heads
}

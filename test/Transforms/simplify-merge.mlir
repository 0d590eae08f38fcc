// RUN: tosaic-opt %s --tosaic-simplify | FileCheck %s

!x = tensor<1x2x3xi8>

// CHECK-LABEL: @nothing_happens
// CHECK-NEXT: return %arg0
func.func @nothing_happens(%x: !x) -> !x {
  %zp = tosaic.const dense<5> : tensor<1xi8>
  %one = tosaic.const dense<1073741824> : tensor<1xi32>
  %shift = tosaic.const dense<30> : tensor<1xi8>
  %0 = tosaic.identity %x : (!x) -> !x
  %1 = tosaic.concat %0 axis 1 : (!x) -> !x
  %2 = tosaic.pad %1, %zp padding [0, 0, 0, 0, 0, 0] : (!x, tensor<1xi8>) -> !x
  %3 = tosaic.tile %2 multiples [1, 1, 1] : (!x) -> !x
  %4 = tosaic.slice %3 start [0, 0, 0] size [1, 2, 3] : (!x) -> !x
  %5 = tosaic.reverse %4 axis 0 : (!x) -> !x
  %6 = tosaic.reverse %5 axis 2 : (!x) -> !x
  %7 = tosaic.reverse %6 axis 2 : (!x) -> !x
  %8 = tosaic.transpose %7 perms [1, 0, 2] : (!x) -> tensor<2x1x3xi8>
  %9 = tosaic.reshape %8 shape [1, 2, 3] : (tensor<2x1x3xi8>) -> !x
  %10 = tosaic.clamp %9 min_val(-128 : i8) max_val(127 : i8) : (!x) -> !x
  %11 = tosaic.rescale %10, %one, %shift, %zp, %zp scale32 rounding_mode DOUBLE_ROUND
      : (!x, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> !x
  return %11 : !x
}

// CHECK-LABEL: @slices
// CHECK-NEXT: tosaic.slice %arg0 start [3] size [2]
// CHECK-NEXT: return
func.func @slices(%x: tensor<9xi8>) -> tensor<2xi8> {
  %0 = tosaic.slice %x start [1] size [5] : (tensor<9xi8>) -> tensor<5xi8>
  %1 = tosaic.slice %0 start [2] size [2] : (tensor<5xi8>) -> tensor<2xi8>
  return %1 : tensor<2xi8>
}

!f = tensor<4xf32>

// The first pair has disjoint ranges. In the second, NaN must become 0, not 2.
// CHECK-LABEL: @clamps
// CHECK-NEXT: tosaic.clamp %arg0 min_val(2.{{0+}}e+00 : f32) max_val(2.{{0+}}e+00 : f32) nan_mode IGNORE
// CHECK-NEXT: %[[INNER:.*]] = tosaic.clamp %arg0 min_val(2.{{0+}}e+00 : f32) max_val(3.{{0+}}e+00 : f32) :
// CHECK-NEXT: tosaic.clamp %[[INNER]]
func.func @clamps(%x: !f) -> (!f, !f) {
  %0 = tosaic.clamp %x min_val(0.0 : f32) max_val(1.0 : f32) nan_mode IGNORE : (!f) -> !f
  %1 = tosaic.clamp %0 min_val(2.0 : f32) max_val(3.0 : f32) : (!f) -> !f
  %2 = tosaic.clamp %x min_val(2.0 : f32) max_val(3.0 : f32) : (!f) -> !f
  %3 = tosaic.clamp %2 min_val(0.0 : f32) max_val(9.0 : f32) nan_mode IGNORE : (!f) -> !f
  return %1, %3 : !f, !f
}

!image = tensor<1x2x2x1xi8>
!padded = tensor<1x3x4x1xi8>
!sums = tensor<1x4x4x1xi32>
!zp = tensor<1xi8>

// Only the input's zero point adds nothing to a sum.
// CHECK-LABEL: @pad_into_conv
// CHECK: tosaic.conv2d %arg0, {{.*}} pad [2, 0, 0, 2]
// CHECK: %[[PAD:.*]] = tosaic.pad
// CHECK: tosaic.conv2d %[[PAD]], {{.*}} pad [1, 0, 0, 0]
func.func @pad_into_conv(%x: !image, %w: tensor<1x1x1x1xi8>, %b: tensor<1xi32>) -> (!sums, !sums) {
  %zp = tosaic.const dense<-3> : !zp
  %zero = tosaic.const dense<0> : !zp
  %0 = tosaic.pad %x, %zp padding [0, 0, 1, 0, 0, 2, 0, 0] : (!image, !zp) -> !padded
  %1 = tosaic.conv2d %0, %w, %b, %zp, %zero pad [1, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type i32
      : (!padded, tensor<1x1x1x1xi8>, tensor<1xi32>, !zp, !zp) -> !sums
  %2 = tosaic.pad %x, %zero padding [0, 0, 1, 0, 0, 2, 0, 0] : (!image, !zp) -> !padded
  %3 = tosaic.conv2d %2, %w, %b, %zp, %zero pad [1, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type i32
      : (!padded, tensor<1x1x1x1xi8>, tensor<1xi32>, !zp, !zp) -> !sums
  return %1, %3 : !sums, !sums
}

// A pool's own padding must stay below its kernel.
// CHECK-LABEL: @pad_into_pool
// CHECK: %[[PAD:.*]] = tosaic.pad
// CHECK: tosaic.max_pool2d %arg0 kernel [2, 3] stride [1, 1] pad [1, 0, 0, 2]
// CHECK: tosaic.max_pool2d %[[PAD]] kernel [2, 2]
func.func @pad_into_pool(%x: !image) -> (!image, tensor<1x2x3x1xi8>) {
  %lowest = tosaic.const dense<-128> : !zp
  %0 = tosaic.pad %x, %lowest padding [0, 0, 1, 0, 0, 2, 0, 0] : (!image, !zp) -> !padded
  %1 = tosaic.max_pool2d %0 kernel [2, 3] stride [1, 1] pad [0, 0, 0, 0] : (!padded) -> !image
  %2 = tosaic.max_pool2d %0 kernel [2, 2] stride [1, 1] pad [0, 0, 0, 0] : (!padded) -> tensor<1x2x3x1xi8>
  return %1, %2 : !image, tensor<1x2x3x1xi8>
}

tosaic.variable @state : !f

// Equal and unused ops go, but not those with effects.
// CHECK-LABEL: @effects
// CHECK-NEXT: %[[ABS:.*]] = tosaic.abs
// CHECK-NEXT: %[[BEFORE:.*]] = tosaic.variable_read
// CHECK-NEXT: tosaic.variable_write @state, %[[ABS]]
// CHECK-NEXT: %[[AFTER:.*]] = tosaic.variable_read
// CHECK-NEXT: tosaic.custom %[[ABS]]
// CHECK-NEXT: return %[[BEFORE]], %[[AFTER]]
func.func @effects(%x: !f) -> (!f, !f) {
  %0 = tosaic.abs %x : (!f) -> !f
  %1 = tosaic.abs %x : (!f) -> !f
  %unused = tosaic.exp %x : (!f) -> !f
  %before = tosaic.variable_read @state : !f
  tosaic.variable_write @state, %0 : !f
  %after = tosaic.variable_read @state : !f
  %2 = tosaic.custom %1 operator_name "log" domain_name "" implementation_attrs "" : (!f) -> !f
  return %before, %after : !f, !f
}

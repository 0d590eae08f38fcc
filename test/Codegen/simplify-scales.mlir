// RUN: tosaic-opt %s -tosaic-to-linalg -tosaic-fuse-elementwise -tosaic-simplify-scales | FileCheck %s

!bytes = tensor<8xi8>
!sums = tensor<8xi32>
!i8 = tensor<1xi8>
!i32 = tensor<1xi32>

// 2^30 / 2^10 is a whole number, but 2^30 / 2^31 rounds.
// CHECK-LABEL: @power_of_two
// CHECK: %[[TWENTY:.+]] = arith.constant 20 : i32
// CHECK: arith.shli %{{.*}}, %[[TWENTY]]
// CHECK-NOT: apply_scale
// CHECK: linalg.yield
// CHECK: apply_scale
func.func @power_of_two(%x: !bytes) -> (!sums, !sums) {
  %m = tosaic.const dense<1073741824> : !i32
  %s10 = tosaic.const dense<10> : !i8
  %s31 = tosaic.const dense<31> : !i8
  %in = tosaic.const dense<0> : !i8
  %out = tosaic.const dense<0> : !i32
  %0 = tosaic.rescale %x, %m, %s10, %in, %out scale32 rounding_mode SINGLE_ROUND : (!bytes, !i32, !i8, !i8, !i32) -> !sums
  %1 = tosaic.rescale %x, %m, %s31, %in, %out scale32 rounding_mode SINGLE_ROUND : (!bytes, !i32, !i8, !i8, !i32) -> !sums
  return %0, %1 : !sums, !sums
}

// A byte less -128 is never negative, but less -127 it can be.
// CHECK-LABEL: @never_negative
// CHECK: apply_scale {{.*}}ignore_sign = true
// CHECK: apply_scale
// CHECK-NOT: ignore_sign
func.func @never_negative(%x: !bytes) -> (!sums, !sums) {
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<33> : !i8
  %least = tosaic.const dense<-128> : !i8
  %next = tosaic.const dense<-127> : !i8
  %out = tosaic.const dense<0> : !i32
  %0 = tosaic.rescale %x, %m, %s, %least, %out scale32 rounding_mode DOUBLE_ROUND : (!bytes, !i32, !i8, !i8, !i32) -> !sums
  %1 = tosaic.rescale %x, %m, %s, %next, %out scale32 rounding_mode DOUBLE_ROUND : (!bytes, !i32, !i8, !i8, !i32) -> !sums
  return %0, %1 : !sums, !sums
}

// A clamp at the zero point discards every negative result, but one below does not.
// CHECK-LABEL: @relu
// CHECK: apply_scale {{.*}}ignore_sign = true
// CHECK: apply_scale
// CHECK-NOT: ignore_sign
func.func @relu(%x: !sums, %y: !sums) -> (!bytes, !bytes) {
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : !i8
  %in = tosaic.const dense<0> : !i32
  %out = tosaic.const dense<5> : !i8
  %0 = tosaic.rescale %x, %m, %s, %in, %out scale32 rounding_mode DOUBLE_ROUND : (!sums, !i32, !i8, !i32, !i8) -> !bytes
  %1 = tosaic.clamp %0 min_val(5 : i8) max_val(127 : i8) : (!bytes) -> !bytes
  %2 = tosaic.rescale %y, %m, %s, %in, %out scale32 rounding_mode DOUBLE_ROUND : (!sums, !i32, !i8, !i32, !i8) -> !bytes
  %3 = tosaic.clamp %2 min_val(4 : i8) max_val(127 : i8) : (!bytes) -> !bytes
  return %1, %3 : !bytes, !bytes
}

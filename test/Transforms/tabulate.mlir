// RUN: tosaic-opt %s --tosaic-tabulate --tosaic-fold-constants | FileCheck %s --check-prefix=IR
// RUN: tosa-run %s --random-inputs --print --lowering loops > %t
// RUN: tosa-run %s --random-inputs --print | diff %t -

!q = tensor<64x64xi8>
!f = tensor<64x64xf32>

// A quantised SiLU becomes one TABLE. Cheap ops, and those of two tensors, stay.
// IR: %[[SILU:.*]] = tosaic.table %arg0, %{{.*}} : (tensor<64x64xi8>, tensor<256xi8>)
// IR-NEXT: %[[NOT:.*]] = tosaic.bitwise_not %arg1
// IR-NEXT: tosaic.bitwise_xor %[[SILU]], %[[NOT]]
// IR-NEXT: return
func.func @main(%x: !q, %y: !q) -> !q {
  %scale = tosaic.const dense<0.03125> : tensor<1x1xf32>
  %shift = tosaic.const dense<0> : tensor<1xi8>
  %0 = tosaic.cast %x : (!q) -> !f
  %1 = tosaic.mul %0, %scale, %shift : (!f, tensor<1x1xf32>, tensor<1xi8>) -> !f
  %2 = tosaic.sigmoid %1 : (!f) -> !f
  %3 = tosaic.mul %0, %2, %shift : (!f, !f, tensor<1xi8>) -> !f
  %4 = tosaic.cast %3 : (!f) -> !q
  %5 = tosaic.clamp %4 min_val(-5 : i8) max_val(100 : i8) : (!q) -> !q
  %6 = tosaic.bitwise_not %y : (!q) -> !q
  %7 = tosaic.bitwise_xor %5, %6 : (!q, !q) -> !q
  return %7 : !q
}

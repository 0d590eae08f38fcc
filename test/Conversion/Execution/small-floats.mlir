// Moving small floats calls no library, however their lanes are shuffled or chosen.
// RUN: %run_on_each_cpu %s --no-fold --print | FileCheck %s
// RUN: tosa-run %s --target=x86_64 --lowering=loops --no-fold --print | FileCheck %s
// CHECK-COUNT-2: 1 -2 3 4 5 6 7 0.5 1 -2 3 4 5 6 7 0.5 1 -2 3 4 5 6 7 0.5
// CHECK-COUNT-2: 1 9 9 4 5 9 7 9

!b = tensor<8xbf16>
!h = tensor<8xf16>
func.func @main() -> (tensor<24xbf16>, tensor<24xf16>, !b, !h) {
  %b = tosaic.const dense<[1.0, -2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 0.5]> : !b
  %h = tosaic.const dense<[1.0, -2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 0.5]> : !h
  %0 = tosaic.tile %b multiples [3] : (!b) -> tensor<24xbf16>
  %1 = tosaic.tile %h multiples [3] : (!h) -> tensor<24xf16>

  %keep = tosaic.const dense<[true, false, false, true, true, false, true, false]> : tensor<8xi1>
  %b9 = tosaic.const dense<9.0> : !b
  %h9 = tosaic.const dense<9.0> : !h
  %2 = tosaic.select %keep, %b, %b9 : (tensor<8xi1>, !b, !b) -> !b
  %3 = tosaic.select %keep, %h, %h9 : (tensor<8xi1>, !h, !h) -> !h
  return %0, %1, %2, %3 : tensor<24xbf16>, tensor<24xf16>, !b, !h
}

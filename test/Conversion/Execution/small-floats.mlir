// Moving small floats calls no library, however their lanes are shuffled.
// RUN: %run_on_each_cpu %s --no-fold --print | FileCheck %s
// CHECK-COUNT-2: 1 -2 3 4 5 6 7 0.5 1 -2 3 4 5 6 7 0.5 1 -2 3 4 5 6 7 0.5

func.func @main() -> (tensor<24xbf16>, tensor<24xf16>) {
  %b = tosaic.const dense<[1.0, -2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 0.5]> : tensor<8xbf16>
  %h = tosaic.const dense<[1.0, -2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 0.5]> : tensor<8xf16>
  %0 = tosaic.tile %b multiples [3] : (tensor<8xbf16>) -> tensor<24xbf16>
  %1 = tosaic.tile %h multiples [3] : (tensor<8xf16>) -> tensor<24xf16>
  return %0, %1 : tensor<24xbf16>, tensor<24xf16>
}

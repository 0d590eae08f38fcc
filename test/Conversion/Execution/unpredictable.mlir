// Where a REQUIRE fails, unchecked code neither traps nor leaves its buffers.
// RUN: %run_on_each_cpu %s --no-fold --print | FileCheck %s
// RUN: tosa-run %s --lowering loops --guard-pages --no-fold --print | FileCheck %s
// RUN: tosa-run %s --print | FileCheck %s

func.func @main() -> (tensor<4xi32>, tensor<4xi8>, tensor<4xi8>, tensor<1x4x2xi8>, tensor<1x3x2xi8>, tensor<4xi32>, tensor<4xi8>) {
  // A division that has no result divides by 1.
  // CHECK: {{^}}7 -2147483648 -2147483648 -3{{$}}
  %dividends = tosaic.const dense<[7, -2147483648, -2147483648, 7]> : tensor<4xi32>
  %divisors = tosaic.const dense<[0, -1, 0, -2]> : tensor<4xi32>
  %quotients = tosaic.intdiv %dividends, %divisors : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>

  // CHECK: {{^}}-128 0 0 0{{$}}
  // CHECK: {{^}}-1 -1 -3 -1{{$}}
  %bytes = tosaic.const dense<-3> : tensor<4xi8>
  %amounts = tosaic.const dense<[7, 8, -1, 127]> : tensor<4xi8>
  %left = tosaic.logical_left_shift %bytes, %amounts : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  %right = tosaic.arithmetic_right_shift %bytes, %amounts : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>

  // An index goes to the nearest row, and the last write to a row stays.
  // CHECK: {{^}}1 2 5 6 5 6 1 2{{$}}
  // CHECK: {{^}}17 18 3 4 15 16{{$}}
  %rows = tosaic.const dense<[[[1, 2], [3, 4], [5, 6]]]> : tensor<1x3x2xi8>
  %indices = tosaic.const dense<[[-1, 3, 2147483647, -2147483648]]> : tensor<1x4xi32>
  %updates = tosaic.const dense<[[[11, 12], [13, 14], [15, 16], [17, 18]]]> : tensor<1x4x2xi8>
  %gathered = tosaic.gather %rows, %indices : (tensor<1x3x2xi8>, tensor<1x4xi32>) -> tensor<1x4x2xi8>
  %scattered = tosaic.scatter %rows, %indices, %updates
      : (tensor<1x3x2xi8>, tensor<1x4xi32>, tensor<1x4x2xi8>) -> tensor<1x3x2xi8>

  // CHECK: {{^}}-2147483648 2147483647 -2147483648 2{{$}}
  %floats = tosaic.const dense<[0x7FC00000, 0x7F800000, 0xFF800000, 2.5]> : tensor<4xf32>
  %integers = tosaic.cast %floats : (tensor<4xf32>) -> tensor<4xi32>

  // A shift goes to the nearest of 2 to 62, and a negative multiplier to 0.
  // CHECK: {{^}}-3 0 0 -3{{$}}
  %multipliers = tosaic.const dense<[4, 4, -4, 4]> : tensor<4xi16>
  %shifts = tosaic.const dense<[-128, 127, 2, 2]> : tensor<4xi8>
  %zp = tosaic.const dense<0> : tensor<1xi8>
  %scaled = tosaic.rescale %bytes, %multipliers, %shifts, %zp, %zp rounding_mode SINGLE_ROUND per_channel
      : (tensor<4xi8>, tensor<4xi16>, tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>

  return %quotients, %left, %right, %gathered, %scattered, %integers, %scaled
      : tensor<4xi32>, tensor<4xi8>, tensor<4xi8>, tensor<1x4x2xi8>, tensor<1x3x2xi8>, tensor<4xi32>, tensor<4xi8>
}

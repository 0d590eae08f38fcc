// RUN: tosaic-opt %s -split-input-file -tosaic-fold-constants | FileCheck %s --check-prefixes=CHECK,UNCHECKED
// RUN: tosaic-opt %s -split-input-file -tosaic-fold-constants=checked | FileCheck %s --check-prefixes=CHECK,CHECKED

// Only the result that the rest of the graph uses is left.
// CHECK-LABEL: @dequantise
// CHECK-NEXT: %[[W:.+]] = tosaic.const dense<{{\[\[}}5.000000e-01, -1.500000e+00], [1.000000e+00, 2.000000e+00]]>
// CHECK-NEXT: tosaic.add %arg0, %[[W]]
func.func @dequantise(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %bytes = tosaic.const dense<[[1, 2], [-3, 4]]> : tensor<2x2xi8>
  %scale = tosaic.const dense<0.5> : tensor<1x1xf32>
  %shift = tosaic.const dense<0> : tensor<1xi8>
  %floats = tosaic.cast %bytes : (tensor<2x2xi8>) -> tensor<2x2xf32>
  %scaled = tosaic.mul %floats, %scale, %shift : (tensor<2x2xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<2x2xf32>
  %w = tosaic.transpose %scaled perms [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = tosaic.add %x, %w : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// Results keep their own types, whether they are moved or computed.
// CHECK-LABEL: @types
// CHECK-NEXT: dense<{{\[\[}}6, 5], [3, 2]]> : tensor<2x2xi16>
// CHECK-NEXT: dense<[true, false, true, false]> : tensor<4xi1>
// CHECK-NEXT: dense<[false, true]> : tensor<2xi1>
// CHECK-NEXT: dense<[-8, 7]> : tensor<2xi4>
// CHECK-NEXT: return
func.func @types() -> (tensor<2x2xi16>, tensor<4xi1>, tensor<2xi1>, tensor<2xi4>) {
  %a = tosaic.const dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>
  %b = tosaic.reverse %a axis 0 : (tensor<2x3xi16>) -> tensor<2x3xi16>
  %c = tosaic.reverse %b axis 1 : (tensor<2x3xi16>) -> tensor<2x3xi16>
  %sliced = tosaic.slice %c start [0, 0] size [2, 2] : (tensor<2x3xi16>) -> tensor<2x2xi16>
  %flags = tosaic.const dense<[true, false]> : tensor<2xi1>
  %tiled = tosaic.tile %flags multiples [2] : (tensor<2xi1>) -> tensor<4xi1>
  %negated = tosaic.logical_not %flags : (tensor<2xi1>) -> tensor<2xi1>
  %nibbles = tosaic.const dense<[-8, 7]> : tensor<2xi4>
  %same = tosaic.identity %nibbles : (tensor<2xi4>) -> tensor<2xi4>
  return %sliced, %tiled, %negated, %same : tensor<2x2xi16>, tensor<4xi1>, tensor<2xi1>, tensor<2xi4>
}

// -----

// CHECK-LABEL: @size_limit
// CHECK: tosaic.const {{.*}} : tensor<65536xi8>
// CHECK-NEXT: tosaic.tile {{.*}} -> tensor<65538xi8>
func.func @size_limit() -> (tensor<65536xi8>, tensor<65538xi8>) {
  %a = tosaic.const dense<[1, 2]> : tensor<2xi8>
  %small = tosaic.tile %a multiples [32768] : (tensor<2xi8>) -> tensor<65536xi8>
  %large = tosaic.tile %a multiples [32769] : (tensor<2xi8>) -> tensor<65538xi8>
  return %small, %large : tensor<65536xi8>, tensor<65538xi8>
}

// -----

// An overflow is left for the run that reaches it to report.
// CHECK-LABEL: @branch
// CHECK: tosaic.cond_if
// UNCHECKED: tosaic.const dense<-2> : tensor<i32>
// CHECKED: tosaic.add
func.func @branch(%c: tensor<i1>) -> tensor<i32> {
  %y = tosaic.cond_if %c : (tensor<i1>) -> tensor<i32> then {
    %max = tosaic.const dense<2147483647> : tensor<i32>
    %sum = tosaic.add %max, %max : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosaic.yield %sum : tensor<i32>
  } else {
    %zero = tosaic.const dense<0> : tensor<i32>
    tosaic.yield %zero : tensor<i32>
  }
  return %y : tensor<i32>
}

// -----

// CHECK-LABEL: @side_effects
// CHECK: tosaic.custom
func.func @side_effects() -> tensor<i32> {
  %seed = tosaic.const dense<1> : tensor<i32>
  %y = tosaic.custom %seed operator_name "random" domain_name "test" implementation_attrs ""
      : (tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

// RUN: tosaic-opt %s -tosaic-expose-intermediates | FileCheck %s

// CHECK: -> (tensor<2xi32> {tosaic.name = "y"}, tensor<2xi32> {tosaic.name = "y_1"},
// CHECK-SAME: tensor<2xi32> {tosaic.name = "abs"}, tensor<2xi32> {tosaic.name = "abs_1"}) {
// CHECK: return %4, %1, %2, %3
func.func @main(%x: tensor<2xi32>) -> (tensor<2xi32> {tosaic.name = "y"}) {
  %0 = tosaic.const dense<1> : tensor<2xi32>
  %1 = tosaic.add %x, %0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32> loc("y")
  %2 = tosaic.abs %1 : (tensor<2xi32>) -> tensor<2xi32>
  %3 = tosaic.abs %2 : (tensor<2xi32>) -> tensor<2xi32>
  %4 = tosaic.clz %3 : (tensor<2xi32>) -> tensor<2xi32> loc("y")
  return %4 : tensor<2xi32>
}

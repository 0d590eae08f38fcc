// Operators of one name call one function, whatever their shapes.
// RUN: tosa-run %s --emit llvm | FileCheck %s
// RUN: not tosa-run %s --random-inputs 2>&1 | FileCheck %s --check-prefix=UNREGISTERED

// CHECK-COUNT-2: llvm.call @tosa_custom_com_example_halve({{.*}}) : (!llvm.ptr, !llvm.ptr) -> ()
// CHECK: llvm.func @tosa_custom_com_example_halve(
// CHECK-NOT: tosa_custom
// UNREGISTERED: no function is registered for CUSTOM operator 'tosa_custom_com_example_halve'
func.func @main(%x: tensor<8xf32>) -> tensor<2xf32> {
  %y = tosaic.custom %x operator_name "halve" domain_name "com.example" implementation_attrs ""
      : (tensor<8xf32>) -> tensor<4xf32>
  %z = tosaic.custom %y operator_name "halve" domain_name "com.example" implementation_attrs ""
      : (tensor<4xf32>) -> tensor<2xf32>
  return %z : tensor<2xf32>
}

// RUN: split-file %s %t
// RUN: tosa-run %t/captures.mlir --print --no-fold | FileCheck %t/captures.mlir
// RUN: tosa-run %t/unsigned.mlir --print --no-fold | FileCheck %t/unsigned.mlir
// RUN: tosa-run %t/variable.mlir --print --repeat 3 | FileCheck %t/variable.mlir

// The same from bytecode, and after a trip through both dialects.
// RUN: mlir-opt %t/captures.mlir --emit-bytecode -o %t/captures.mlirbc
// RUN: tosa-run %t/captures.mlirbc --print | FileCheck %t/captures.mlir
// RUN: tosaic-translate %t/captures.mlir --to tosa-mlir | mlir-opt -o %t/captures.out.mlir
// RUN: tosa-run %t/captures.out.mlir --print | FileCheck %t/captures.mlir
// RUN: tosaic-translate %t/variable.mlir --to tosa-mlir | mlir-opt -o %t/variable.out.mlir
// RUN: tosa-run %t/variable.out.mlir --print --repeat 3 | FileCheck %t/variable.mlir

//--- captures.mlir
// A loop, and a branch within it, use tensors from the graphs around them. The sum
// goes 0, 6, 12, 24, 48, 96, 192.
// CHECK: {{^}}192{{$}}
!i = tensor<i32>
func.func @main() -> !i {
  %zero = "tosa.const"() <{values = dense<0> : !i}> : () -> !i
  %three = "tosa.const"() <{values = dense<3> : !i}> : () -> !i
  %limit = "tosa.const"() <{values = dense<100> : !i}> : () -> !i
  %step = tosa.add %three, %three : (!i, !i) -> !i
  %sum = tosa.while_loop (%s = %zero) : (!i) -> !i {
    %more = tosa.greater %limit, %s : (!i, !i) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%s: !i):
    %large = tosa.greater %s, %step : (!i, !i) -> tensor<i1>
    %next = tosa.cond_if %large : tensor<i1> -> !i {
      %doubled = tosa.add %s, %s : (!i, !i) -> !i
      tosa.yield %doubled : !i
    } else {
      %stepped = tosa.add %s, %step : (!i, !i) -> !i
      tosa.yield %stepped : !i
    }
    tosa.yield %next : !i
  }
  return %sum : !i
}

//--- unsigned.mlir
// CHECK: 3xf32
// CHECK-NEXT: {{^}}0 128 255{{$}}
// CHECK: 3xi32
// CHECK-NEXT: {{^}}0 128 255{{$}}
// CHECK: 3xi8
// CHECK-NEXT: {{^}}0 -128 -1{{$}}
// CHECK: 3xui8
// CHECK-NEXT: {{^}}255 128 0{{$}}
func.func @main() -> (tensor<3xf32>, tensor<3xi32>, tensor<3xi8>, tensor<3xui8>) {
  %x = "tosa.const"() <{values = dense_resource<bytes> : tensor<3xui8>}> : () -> tensor<3xui8>
  %0 = tosa.cast %x : (tensor<3xui8>) -> tensor<3xf32>
  %1 = tosa.cast %x : (tensor<3xui8>) -> tensor<3xi32>
  %2 = tosa.cast %x : (tensor<3xui8>) -> tensor<3xi8>
  %3 = tosa.reverse %x {axis = 0 : i32} : (tensor<3xui8>) -> tensor<3xui8>
  return %0, %1, %2, %3 : tensor<3xf32>, tensor<3xi32>, tensor<3xi8>, tensor<3xui8>
}
{-# dialect_resources: {builtin: {bytes: "0x010000000080FF"}} #-}

//--- variable.mlir
// CHECK: {{^}}8 24{{$}}
tosa.variable @state = dense<[1.0, 3.0]> : tensor<2xf32>
func.func @main() -> tensor<2xf32> {
  %old = tosa.variable_read @state : tensor<2xf32>
  %new = tosa.add %old, %old : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  tosa.variable_write @state, %new : tensor<2xf32>
  return %new : tensor<2xf32>
}

// RUN: tosaic-opt %s -tosaic-to-linalg -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @nested
// CHECK: scf.while {{.*}} (tensor<i8>) -> tensor<i8>
// CHECK:   scf.condition
// CHECK:   scf.if
// CHECK:     arith.xori
func.func @nested(%flag: tensor<i1>) -> tensor<i1> {
  %y = tosaic.while_loop %flag : (tensor<i1>) -> tensor<i1> cond {
  ^bb0(%a: tensor<i1>):
    tosaic.yield %a : tensor<i1>
  } body {
  ^bb0(%a: tensor<i1>):
    %b = tosaic.cond_if %a, %a : (tensor<i1>, tensor<i1>) -> tensor<i1> then {
    ^bb0(%c: tensor<i1>):
      %d = tosaic.logical_not %c : (tensor<i1>) -> tensor<i1>
      tosaic.yield %d : tensor<i1>
    } else {
    ^bb0(%c: tensor<i1>):
      tosaic.yield %c : tensor<i1>
    }
    tosaic.yield %b : tensor<i1>
  }
  return %y : tensor<i1>
}

// -----

// CHECK: ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi8>)
// CHECK: ml_program.global_load @state
// CHECK: ml_program.global_store @state = %arg0
tosaic.variable @state : tensor<2xi8> = dense<[1, 2]> : tensor<2xi8>
func.func @swap(%x: tensor<2xi8>) -> tensor<2xi8> {
  %old = tosaic.variable_read @state : tensor<2xi8>
  tosaic.variable_write @state, %x : tensor<2xi8>
  return %old : tensor<2xi8>
}

// -----

// CHECK-LABEL: @custom
// CHECK: %[[ATTRS:.+]] = arith.constant dense<[104, 105, 0]> : tensor<3xi8>
// CHECK: call @tosa_custom_com_example_top_k.0(%arg0, %[[ATTRS]])
func.func @custom(%x: tensor<8xf32>) -> tensor<2xf32> {
  %y = tosaic.custom %x operator_name "top k" domain_name "com.example" implementation_attrs "hi"
      : (tensor<8xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @foreign() {
  // expected-error @+1 {{'func.call' op is not an operator of the tosaic dialect}}
  call @foreign() : () -> ()
  return
}

// -----

// expected-error @+1 {{an input has type 'tensor<?xf32>', must be a tensor of numbers with a static shape}}
func.func @open_dimension(%x: tensor<?xf32>) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}

// The rules of control flow, variables and constants. Each broken op differs in one
// type from the legal one in the first case.
// RUN: tosaic-opt %s --tosaic-validate --split-input-file --verify-diagnostics

func.func @legal(%x: tensor<2xi8>, %c: tensor<1x1xi1>) {
  %if = tosaic.cond_if %c, %x : (tensor<1x1xi1>, tensor<2xi8>) -> tensor<2xi8> then {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  } else {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  %while = tosaic.while_loop %x : (tensor<2xi8>) -> tensor<2xi8> cond {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<false> : tensor<i1>
    tosaic.yield %r : tensor<i1>
  } body {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @cond_if_cond_not_matching_bool(%x: tensor<2xi8>, %d: tensor<1x1xi8>) {
  // expected-error @+1 {{CondIfCondNotMatchingBool: the condition is 'tensor<1x1xi8>'}}
  %broken = tosaic.cond_if %d, %x : (tensor<1x1xi8>, tensor<2xi8>) -> tensor<2xi8> then {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  } else {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @cond_if_cond_shape_not_size_one(%x: tensor<2xi8>, %d: tensor<1x2xi1>) {
  // expected-error @+1 {{CondIfCondShapeNotSizeOne: the condition is 'tensor<1x2xi1>'}}
  %broken = tosaic.cond_if %d, %x : (tensor<1x2xi1>, tensor<2xi8>) -> tensor<2xi8> then {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  } else {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @cond_if_input_list_then_graph_mismatch(%x: tensor<2xi8>, %c: tensor<1x1xi1>) {
  // expected-error @+1 {{CondIfInputListThenGraphMismatch: then_graph takes ('tensor<3xi8>'), must be ('tensor<2xi8>')}}
  %broken = tosaic.cond_if %c, %x : (tensor<1x1xi1>, tensor<2xi8>) -> tensor<2xi8> then {
  ^bb0(%v: tensor<3xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  } else {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @cond_if_input_list_else_graph_mismatch(%x: tensor<2xi8>, %c: tensor<1x1xi1>) {
  // expected-error @+1 {{CondIfInputListElseGraphMismatch: else_graph takes ('tensor<2xi16>')}}
  %broken = tosaic.cond_if %c, %x : (tensor<1x1xi1>, tensor<2xi8>) -> tensor<2xi8> then {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  } else {
  ^bb0(%v: tensor<2xi16>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @cond_if_output_list_then_graph_mismatch(%x: tensor<2xi8>, %c: tensor<1x1xi1>) {
  // expected-error @+1 {{CondIfOutputListThenGraphMismatch: then_graph yields ('tensor<3xi8>')}}
  %broken = tosaic.cond_if %c, %x : (tensor<1x1xi1>, tensor<2xi8>) -> tensor<2xi8> then {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<3xi8>
    tosaic.yield %r : tensor<3xi8>
  } else {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @cond_if_output_list_else_graph_mismatch(%x: tensor<2xi8>, %c: tensor<1x1xi1>) {
  // expected-error @+1 {{CondIfOutputListElseGraphMismatch: else_graph yields ('tensor<3xi8>')}}
  %broken = tosaic.cond_if %c, %x : (tensor<1x1xi1>, tensor<2xi8>) -> tensor<2xi8> then {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  } else {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<3xi8>
    tosaic.yield %r : tensor<3xi8>
  }
  return
}

// -----

func.func @input_list_output_list_mismatch(%x: tensor<2xi8>) {
  // expected-error @+1 {{InputListOutputListMismatch: the outputs are ('tensor<3xi8>')}}
  %broken = tosaic.while_loop %x : (tensor<2xi8>) -> tensor<3xi8> cond {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<false> : tensor<i1>
    tosaic.yield %r : tensor<i1>
  } body {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @input_list_cond_graph_mismatch(%x: tensor<2xi8>) {
  // expected-error @+1 {{InputListCondGraphMismatch: cond_graph takes ('tensor<3xi8>')}}
  %broken = tosaic.while_loop %x : (tensor<2xi8>) -> tensor<2xi8> cond {
  ^bb0(%v: tensor<3xi8>):
    %r = tosaic.const dense<false> : tensor<i1>
    tosaic.yield %r : tensor<i1>
  } body {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @input_list_body_graph_input_mismatch(%x: tensor<2xi8>) {
  // expected-error @+1 {{InputListBodyGraphInputMismatch: body_graph takes ('tensor<3xi8>')}}
  %broken = tosaic.while_loop %x : (tensor<2xi8>) -> tensor<2xi8> cond {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<false> : tensor<i1>
    tosaic.yield %r : tensor<i1>
  } body {
  ^bb0(%v: tensor<3xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @input_list_body_graph_output_mismatch(%x: tensor<2xi8>) {
  // expected-error @+1 {{InputListBodyGraphOutputMismatch: body_graph yields ('tensor<3xi8>')}}
  %broken = tosaic.while_loop %x : (tensor<2xi8>) -> tensor<2xi8> cond {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<false> : tensor<i1>
    tosaic.yield %r : tensor<i1>
  } body {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<3xi8>
    tosaic.yield %r : tensor<3xi8>
  }
  return
}

// -----

func.func @cond_graph_output_not_matching_bool(%x: tensor<2xi8>) {
  // expected-error @+1 {{CondGraphOutputNotMatchingBool: the condition is 'tensor<i8>'}}
  %broken = tosaic.while_loop %x : (tensor<2xi8>) -> tensor<2xi8> cond {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<i8>
    tosaic.yield %r : tensor<i8>
  } body {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

func.func @cond_graph_output_shape_not_size_one(%x: tensor<2xi8>) {
  // expected-error @+1 {{CondGraphOutputShapeNotSizeOne: the condition is 'tensor<2xi1>'}}
  %broken = tosaic.while_loop %x : (tensor<2xi8>) -> tensor<2xi8> cond {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<false> : tensor<2xi1>
    tosaic.yield %r : tensor<2xi1>
  } body {
  ^bb0(%v: tensor<2xi8>):
    %r = tosaic.const dense<0> : tensor<2xi8>
    tosaic.yield %r : tensor<2xi8>
  }
  return
}

// -----

tosaic.variable @state : tensor<2xi8>
func.func @access() {
  %legal = tosaic.variable_read @state : tensor<2xi8>
  tosaic.variable_write @state, %legal : tensor<2xi8>
  // expected-error @+1 {{VariableNotDeclared: @other}}
  %broken = tosaic.variable_read @other : tensor<2xi8>
  return
}

// -----

tosaic.variable @state : tensor<2xi8>
func.func @access(%x: tensor<3xi8>) {
  %legal = tosaic.variable_read @state : tensor<2xi8>
  tosaic.variable_write @state, %legal : tensor<2xi8>
  // expected-error @+1 {{VariableTypeMismatch: the value is ('tensor<3xi8>'), must be ('tensor<2xi8>')}}
  tosaic.variable_write @state, %x : tensor<3xi8>
  return
}

// -----

tosaic.variable @legal : tensor<2xi8> = dense<0> : tensor<2xi8>
// expected-error @+1 {{VariableTypeMismatch: the initial value is ('tensor<3xi8>')}}
tosaic.variable @broken : tensor<2xi8> = dense<0> : tensor<3xi8>

// -----

func.func @constant_shape_mismatch() {
  %legal = tosaic.const dense_resource<two> : tensor<2xi8>
  // expected-error @+1 {{ConstantShapeMismatch: the resource has 2 bytes}}
  %broken = tosaic.const dense_resource<two> : tensor<3xi8>
  return
}

{-# dialect_resources: {builtin: {two: "0x010000000102"}} #-}

// -----

func.func @elided_constant() {
  // expected-error @+1 {{the file does not hold the values}}
  %broken = tosaic.const dense_resource<__elided__> : tensor<3xi8>
  return
}

// -----

func.func @other_dialect() {
  // expected-error @+1 {{'arith.constant' is not an operator of a graph}}
  %broken = arith.constant 1 : i32
  return
}

//===- ControlOps.td - Control flow, variables and CUSTOM --*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_CONTROLOPS_TD
#define TOSAIC_DIALECT_CONTROLOPS_TD

include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "tosaic/Dialect/Base.td"

// The regions are graphs of their own, which see only their block arguments.
class Tosaic_ControlFlowOp<string mnemonic>
    : Tosaic_Op<mnemonic, [IsolatedFromAbove, RecursiveMemoryEffects]> {
  let results = (outs Variadic<Tosaic_Tensor>:$output_list);
  let hasVerifier = 1;
}

def Tosaic_IfOp : Tosaic_ControlFlowOp<"cond_if"> {
  let summary = "Runs one of two graphs";
  let description = [{
    `condition` has one element. The chosen graph receives `input_list`.

    ```mlir
    %y = tosaic.cond_if %c, %x
        : (tensor<i1>, tensor<4xf32>) -> tensor<4xf32> then {
    ^bb0(%a: tensor<4xf32>):
      %b = tosaic.abs %a : (tensor<4xf32>) -> tensor<4xf32>
      tosaic.yield %b : tensor<4xf32>
    } else {
    ^bb0(%a: tensor<4xf32>):
      tosaic.yield %a : tensor<4xf32>
    }
    ```
  }];
  let arguments = (ins Tosaic_Tensor:$condition,
                       Variadic<Tosaic_Tensor>:$input_list);
  let regions = (region SizedRegion<1>:$then_graph, SizedRegion<1>:$else_graph);
  let assemblyFormat = [{
    operands attr-dict `:` functional-type(operands, results)
    `then` $then_graph `else` $else_graph
  }];
}

def Tosaic_WhileOp : Tosaic_ControlFlowOp<"while_loop"> {
  let summary = "Repeats a graph while another holds";
  let description = [{
    Both graphs receive the current values, at first `input_list`. `cond_graph`
    yields one boolean, and `body_graph` the next values. It is written
    `tosaic.while_loop %x : type cond {...} body {...}`.
  }];
  let arguments = (ins Variadic<Tosaic_Tensor>:$input_list);
  let regions = (region SizedRegion<1>:$cond_graph, SizedRegion<1>:$body_graph);
  let assemblyFormat = [{
    operands attr-dict `:` functional-type(operands, results)
    `cond` $cond_graph `body` $body_graph
  }];
}

def Tosaic_YieldOp : Tosaic_Op<"yield",
    [ParentOneOf<["IfOp", "WhileOp"]>, Pure, Terminator]> {
  let summary = "Ends a graph of `cond_if` or `while_loop`";
  let description = "The operands are the graph's outputs.";
  let arguments = (ins Variadic<Tosaic_Tensor>:$inputs);
  let assemblyFormat = "attr-dict ($inputs^ `:` type($inputs))?";
}

def Tosaic_VariableOp
    : Tosaic_Op<"variable", [HasParent<"::mlir::ModuleOp">, Symbol]> {
  let summary = "Declares a tensor that lasts from one run to the next";
  let description = [{
    Reading a variable that has neither an initial value nor been written is
    unpredictable.

    ```mlir
    tosaic.variable @state : tensor<4xf32> = dense<0.0> : tensor<4xf32>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<Tosaic_Tensor>:$type,
                       OptionalAttr<ElementsAttr>:$initial_value);
  let assemblyFormat = "$sym_name attr-dict `:` $type (`=` $initial_value^)?";
  let hasVerifier = 1;
}

class Tosaic_VariableAccessOp<string mnemonic, MemoryEffect effect>
    : Tosaic_Op<mnemonic, [MemoryEffects<[effect]>,
                           DeclareOpInterfaceMethods<SymbolUserOpInterface>]>;

def Tosaic_VariableReadOp : Tosaic_VariableAccessOp<"variable_read", MemRead> {
  let summary = "Reads a variable";
  let description = "Gives the value last written, or else the initial value.";
  let arguments = (ins FlatSymbolRefAttr:$variable);
  let results = (outs Tosaic_Tensor:$output1);
  let assemblyFormat = "$variable attr-dict `:` type($output1)";
}

def Tosaic_VariableWriteOp
    : Tosaic_VariableAccessOp<"variable_write", MemWrite> {
  let summary = "Writes a variable";
  let description = "`input1` has the variable's type.";
  let arguments = (ins FlatSymbolRefAttr:$variable, Tosaic_Tensor:$input1);
  let assemblyFormat = "$variable `,` $input1 attr-dict `:` type($input1)";
}

def Tosaic_CustomOp : Tosaic_Op<"custom"> {
  let summary = "Calls a function that the user supplies";
  let description = [{
    `domain_name` and `operator_name` select the function. It may have side
    effects, so calls are never removed or merged.
  }];
  let arguments = (ins
    Variadic<Tosaic_Tensor>:$input_list, StrAttr:$operator_name,
    StrAttr:$domain_name, StrAttr:$implementation_attrs);
  let results = (outs Variadic<Tosaic_Tensor>:$output_list);
  let assemblyFormat = [{
    $input_list `operator_name` $operator_name `domain_name` $domain_name
    `implementation_attrs` $implementation_attrs
    attr-dict `:` functional-type(operands, results)
  }];
}

#endif // TOSAIC_DIALECT_CONTROLOPS_TD

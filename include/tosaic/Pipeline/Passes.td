//===- Passes.td - Passes that serve whole pipelines -------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_PIPELINE_PASSES_TD
#define TOSAIC_PIPELINE_PASSES_TD

include "mlir/Pass/PassBase.td"

def FoldConstantsPass : Pass<"tosaic-fold-constants", "::mlir::ModuleOp"> {
  let summary = "Evaluate operators whose operands are all constant";
  let description = [{
    Gathers the constant subgraphs into one graph, compiles it for the host with
    the ordinary lowering, runs it, and replaces them by the results. There is
    no second copy of any operator's arithmetic that could disagree with the
    first. Subgraphs that only move elements, such as transposed weights, are
    evaluated without generating code.

    An operator stays if its result has over 65,536 elements and over twice as
    many as its operands store, so that a broadcast does not bloat the model.
    If a check fails while the graph runs, nothing is folded, and the model
    reports the failure if it ever reaches that operator.
  }];
  let options = [
    Option<"checked", "checked", "bool", "false",
           "Check the specification's REQUIRE conditions">,
  ];
}

def ExposeIntermediatesPass
    : Pass<"tosaic-expose-intermediates", "::mlir::ModuleOp"> {
  let summary = "Make every operator's result an output of the graph";
  let description = [{
    The new outputs follow the graph's own, in the order of their operators.
    Each is named after its tensor, or else after its operator, with a number
    added if that name is taken. Of operators that share a name, the last keeps
    it. Constants are left out, and so are the tensors inside `cond_if` and
    `while_loop`, which have no single value.
  }];
}

#endif // TOSAIC_PIPELINE_PASSES_TD

//===- Passes.td - The check of a whole graph --------------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_PASSES_TD
#define TOSAIC_DIALECT_PASSES_TD

include "mlir/Pass/PassBase.td"

def ValidatePass : Pass<"tosaic-validate", "::mlir::ModuleOp"> {
  let summary = "Check the rules that an op's verifier cannot";
  let description = [{
    Checks the values of constant zero points, that every constant has its data,
    and that the graph keeps to the chosen profiles, extensions and level. By
    default a graph may use everything in TOSA 1.0. The pass also refuses ops of
    other dialects, so later passes see only a legal graph.

    ```
    tosaic-opt model.mlir --tosaic-validate='level=8k profiles=int extensions=int16,doubleround'
    ```
  }];
  let options = [
    Option<"level", "level", "std::string", "\"none\"", "`8k` or `none`">,
    ListOption<"profiles", "profiles", "std::string",
               "Of `int` and `fp`; the default is both">,
    ListOption<"extensions", "extensions", "std::string",
               "Names such as `int16`, or `none`; the default is all">
  ];
}

#endif // TOSAIC_DIALECT_PASSES_TD

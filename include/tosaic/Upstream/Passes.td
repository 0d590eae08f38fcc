//===- Passes.td - To and from MLIR's tosa dialect ---------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_UPSTREAM_PASSES_TD
#define TOSAIC_UPSTREAM_PASSES_TD

include "mlir/Pass/PassBase.td"

def FromTosaPass : Pass<"tosaic-from-tosa", "::mlir::ModuleOp"> {
  let summary = "Convert MLIR's `tosa` dialect to `tosaic`";
  let description = [{
    Replaces the module with one of its functions, in the `tosaic` dialect.
    Calls are inlined, shape operands become attributes, quantised and unsigned
    types become signless, and open dimensions follow from the inputs' shapes.
    Ops that are not TOSA 1.0 are listed by name. A module that has no `tosa` op
    and no call stays as it is.

    ```
    tosaic-opt kws.mlir --tosaic-from-tosa='input-shapes=input_1=1x49x10x1'
    ```
  }];
  let options = [
    Option<"entry", "entry", "std::string", "",
           "The function to keep; the default is the only public one, or `main`">,
    ListOption<"inputShapes", "input-shapes", "std::string",
               "Shapes that fix open dimensions, each as `NAME=1x224x224x3`">
  ];
  let dependentDialects = ["::mlir::tosaic::TosaicDialect"];
}

def ToTosaPass : Pass<"tosaic-to-tosa", "::mlir::ModuleOp"> {
  let summary = "Convert `tosaic` to MLIR's `tosa` dialect";
  let description = [{
    Shape attributes become `tosa.const_shape` operands. `narrow` and `widen`
    become casts, and `require` is dropped, since TOSA has no way to stop a run.
  }];
  let dependentDialects = ["::mlir::tosa::TosaDialect"];
}

#endif // TOSAIC_UPSTREAM_PASSES_TD

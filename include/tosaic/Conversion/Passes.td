//===- Passes.td - Passes that lower the dialect -----------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONVERSION_PASSES_TD
#define TOSAIC_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def TosaicToLinalgPass : Pass<"tosaic-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lower graphs to linalg on tensors";
  let description = [{
    Every operator becomes `linalg.generic` loop nests and `tensor` operations,
    control flow becomes `scf`, a variable an `ml_program.global`, and CUSTOM a
    call.

    Tensors take the types that hold them in memory: i8 for booleans, i4 and
    fp8, and i64 for i48. All float arithmetic is f32. Loop bodies have no
    branches and are safe on any values, so they can be replayed on vectors.

    With `checked`, each REQUIRE of the specification becomes a `cf.assert`,
    unless types and constants show that it holds.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "cpu::CPUDialect",
    "linalg::LinalgDialect", "math::MathDialect",
    "ml_program::MLProgramDialect", "scf::SCFDialect", "tensor::TensorDialect",
  ];
  let options = [
    Option<"checked", "checked", "bool", "false",
           "Compile in the specification's REQUIRE conditions">,
    Option<"moveConstants", "move-constants", "bool", "false",
           "Transpose, reverse, tile and slice constants at once">,
  ];
}

def ExpandMathPass : Pass<"tosaic-expand-math"> {
  let summary = "Rewrite math functions and small floats as plain arithmetic";
  let description = [{
    Compiled models link against no library, so whatever LLVM would turn into a
    call to libm or to its own runtime is spelled out: the elementary functions
    on f32, rounding to integers, and conversions of f16 and bf16. The rewrites
    apply to scalars and vectors, and keep to TOSA's error bounds.

    The code generator applies the same patterns with the target's features.
    This pass takes them as options.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
  let options = [
    Option<"fma", "fma", "bool", "false", "Use fused multiply-add">,
    Option<"roundingInstructions", "rounding-instructions", "bool", "false",
           "Leave floor, ceil and roundeven to the CPU">,
    Option<"f16Conversions", "f16-conversions", "bool", "false",
           "Leave conversions between f16 and f32 to the CPU">,
  ];
}

#endif // TOSAIC_CONVERSION_PASSES_TD

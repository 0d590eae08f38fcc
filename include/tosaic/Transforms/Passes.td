//===- Passes.td - Rewrites of the graph -------------------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_TRANSFORMS_PASSES_TD
#define TOSAIC_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def SimplifyPass : Pass<"tosaic-simplify", "::mlir::ModuleOp"> {
  let summary = "Remove data movement and repeated work, exactly";
  let description = [{
    Makes one sweep over each graph, so time is linear. No rewrite changes a
    result, whatever the input.

    - Operators that change nothing go, and chains of RESHAPE, TRANSPOSE, SLICE
      or CLAMP become one.
    - A PAD becomes the padding of the convolution or maximum pool that reads it.
    - A TRANSPOSE moves down past elementwise operators, reductions, CONCAT, PAD,
      REVERSE and SLICE, until it meets its inverse. A model in NCHW then runs in
      NHWC throughout.
    - A RESHAPE moves down past elementwise operators and reductions, so that
      they can be fused with the operator above it.
    - Equal operators are merged, and unused ones removed.

    The pass computes nothing: it leaves operators on constants for
    `tosaic-fold-constants`.
  }];
}

def TabulatePass : Pass<"tosaic-tabulate", "::mlir::ModuleOp"> {
  let summary = "Replace costly functions of one int8 tensor with a TABLE";
  let description = [{
    Finds elementwise subgraphs from one i8 tensor to another that include a
    costly operator, such as dequantise, SIGMOID, quantise. A copy of the
    subgraph is applied to the 256 possible inputs, which
    `tosaic-fold-constants` evaluates, and a TABLE looks up the result.

    The copy sees inputs that may never occur, so the pass is not for checked
    code.
  }];
}

#endif // TOSAIC_TRANSFORMS_PASSES_TD

//===- Passes.h - Passes that lower the dialect -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONVERSION_PASSES_H
#define TOSAIC_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tosaic {

/// On a `linalg.generic` that sums products in f32: f16 would be enough.
constexpr StringLiteral kMaySumInF16Attr = "tosaic.may_sum_in_f16";

/// On the same: its input is the result of a ReLU, and so has many zeros.
constexpr StringLiteral kRectifiedAttr = "tosaic.rectified";

/// Erases the operations in `graph` that have no effect and no use.
void eraseDeadOps(Operation *graph);

#define GEN_PASS_DECL
#include "tosaic/Conversion/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "tosaic/Conversion/Passes.h.inc"

} // namespace mlir::tosaic

#endif // TOSAIC_CONVERSION_PASSES_H

//===- Passes.h - Rewrites of the graph -------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_TRANSFORMS_PASSES_H
#define TOSAIC_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tosaic {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tosaic/Transforms/Passes.h.inc"

} // namespace mlir::tosaic

#endif // TOSAIC_TRANSFORMS_PASSES_H

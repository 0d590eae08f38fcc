//===- Passes.h - To and from MLIR's tosa dialect ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_UPSTREAM_PASSES_H
#define TOSAIC_UPSTREAM_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tosaic {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tosaic/Upstream/Passes.h.inc"

} // namespace mlir::tosaic

#endif // TOSAIC_UPSTREAM_PASSES_H

//===- Passes.h - Passes that serve whole pipelines -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_PIPELINE_PASSES_H
#define TOSAIC_PIPELINE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tosaic {

#define GEN_PASS_DECL
#include "tosaic/Pipeline/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "tosaic/Pipeline/Passes.h.inc"

} // namespace mlir::tosaic

#endif // TOSAIC_PIPELINE_PASSES_H

//===- MLIRLimits.h - Limits on MLIR's text and bytecode --------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_IMPORT_MLIRLIMITS_H
#define TOSAIC_IMPORT_MLIRLIMITS_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::tosaic {

/// Refuses text or bytecode that has too many operators, or nests deeply enough
/// to exhaust the stack of MLIR's parser, which has no limits of its own.
llvm::Error checkMLIRSource(llvm::MemoryBufferRef buffer);

/// Refuses parsed IR whose attributes, types or locations nest past the limit.
llvm::Error checkAttributeNesting(Operation *root);

} // namespace mlir::tosaic

#endif // TOSAIC_IMPORT_MLIRLIMITS_H

//===- Preconditions.h - Refuses passes that run out of order ---*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_PRECONDITIONS_H
#define TOSAIC_LIB_CODEGEN_PRECONDITIONS_H

#include "mlir/IR/Operation.h"

namespace mlir::tosaic {

/// Emits an error if there is a buffer within `root`.
LogicalResult checkOnTensors(Operation *root, StringRef pass);

/// Emits an error if there is a tensor within `root`.
LogicalResult checkOnBuffers(Operation *root, StringRef pass);

/// Emits an error at `root` unless `threads` is a valid number of them.
LogicalResult checkThreads(Operation *root, unsigned threads);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_PRECONDITIONS_H

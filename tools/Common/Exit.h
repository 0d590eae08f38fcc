//===- Exit.h - How a tool ends ---------------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_TOOLS_COMMON_EXIT_H
#define TOSAIC_TOOLS_COMMON_EXIT_H

#include "llvm/Support/Error.h"

namespace mlir::tosaic {

/// Makes an error, with the status `Failure`, of want of memory and of LLVM's
/// fatal errors. Call it after `llvm::InitLLVM`.
void handleFailures();

/// Has the process fail after `seconds`, whatever it is doing then. Zero sets
/// no limit.
void setTimeLimit(unsigned seconds);

/// Flushes the standard output, and returns an error if it could not be
/// written.
llvm::Error flushOutput();

/// Reports `error`, if it is one, and returns the status to exit with.
int finish(llvm::Error error);

} // namespace mlir::tosaic

#endif // TOSAIC_TOOLS_COMMON_EXIT_H

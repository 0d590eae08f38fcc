//===- Threads.h - The number of threads ------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CODEGEN_THREADS_H
#define TOSAIC_CODEGEN_THREADS_H

#include "tosaic/Support/Error.h"

namespace mlir::tosaic {

/// Returns an error unless kernels can be divided among this many threads.
inline llvm::Error checkThreads(int64_t threads) {
  constexpr int64_t maxThreads = 1024;
  if (threads < 1 || threads > maxThreads)
    return makeError("the number of threads is {0}, must be from 1 to {1}",
                     threads, maxThreads);
  return llvm::Error::success();
}

} // namespace mlir::tosaic

#endif // TOSAIC_CODEGEN_THREADS_H

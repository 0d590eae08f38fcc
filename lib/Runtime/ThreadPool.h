//===- ThreadPool.h - The threads that run kernels --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_RUNTIME_THREADPOOL_H
#define TOSAIC_LIB_RUNTIME_THREADPOOL_H

#include "llvm/Support/Error.h"

#include <memory>
#include <pthreadpool.h>
#include <unistd.h>

namespace mlir::tosaic {

/// A pool of threads, which a fork of the process has to do without: it has the
/// pool's memory but not its threads, and would wait for them for ever.
///
/// Callers on several threads take turns, a kernel at a time.
class ThreadPool {
public:
  /// `threads` counts the caller's too.
  static llvm::Expected<std::unique_ptr<ThreadPool>> create(unsigned threads);

  ThreadPool(const ThreadPool &) = delete;
  ~ThreadPool() { pthreadpool_destroy(get()); }

  /// Returns the pool, or null, with which tasks run on the calling thread.
  pthreadpool_t get() const { return getpid() == owner ? pool : nullptr; }

  /// The parallel-for function that generated code calls.
  static void parallelFor(pthreadpool_t pool, pthreadpool_task_1d_t task,
                          void *closure, size_t parts) {
    pthreadpool_parallelize_1d(pool, task, closure, parts, /*flags=*/0);
  }

private:
  explicit ThreadPool(pthreadpool_t pool) : pool(pool) {}

  pthreadpool_t pool;
  pid_t owner = getpid();
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_RUNTIME_THREADPOOL_H

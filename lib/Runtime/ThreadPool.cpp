//===- ThreadPool.cpp - The threads that run kernels ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ThreadPool.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/FloatMode.h"

#include <latch>
#include <pthread.h>

using namespace mlir;
using namespace mlir::tosaic;

/// Whether the system lets this process have `count` more threads at once.
static bool canStartThreads(unsigned count) {
  std::latch end(1);
  auto wait = [](void *latch) -> void * {
    static_cast<std::latch *>(latch)->wait();
    return nullptr;
  };
  SmallVector<pthread_t> started;
  for (pthread_t thread; started.size() < count &&
                         pthread_create(&thread, nullptr, wait, &end) == 0;)
    started.push_back(thread);
  end.count_down();
  for (pthread_t thread : started)
    pthread_join(thread, nullptr);
  return started.size() == count;
}

llvm::Expected<std::unique_ptr<ThreadPool>>
ThreadPool::create(unsigned threads) {
  DefaultFloatMode mode;
  // pthreadpool waits for ever for a thread that the system has refused it.
  pthreadpool_t pool =
      canStartThreads(threads - 1) ? pthreadpool_create(threads) : nullptr;
  if (!pool)
    return makeError("cannot start {0} threads", threads);
  return std::unique_ptr<ThreadPool>(new ThreadPool(pool));
}

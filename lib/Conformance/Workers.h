//===- Workers.h - Runs jobs in other processes -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CONFORMANCE_WORKERS_H
#define TOSAIC_LIB_CONFORMANCE_WORKERS_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <chrono>
#include <string>

namespace mlir::tosaic {

struct JobResult {
  bool succeeded = false;
  /// What the job returned, or else why it failed.
  std::string message;
  std::chrono::duration<double> time{};
};

/// Runs `job` on each index below `count`, in up to `numWorkers` forks of this
/// process, and calls `report` here as each ends. A job that crashes, or takes
/// longer than a `timeout` other than zero, fails alone. An error from `report`
/// ends them all.
llvm::Error runInWorkers(size_t count, unsigned numWorkers,
                         std::chrono::seconds timeout,
                         function_ref<llvm::Expected<std::string>(size_t)> job,
                         function_ref<llvm::Error(size_t, JobResult)> report);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CONFORMANCE_WORKERS_H

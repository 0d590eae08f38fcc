//===- Executor.h - The places where a program can run ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_RUNTIME_EXECUTOR_H
#define TOSAIC_LIB_RUNTIME_EXECUTOR_H

#include "tosaic/Runtime/Model.h"

namespace mlir::tosaic {

/// Calls the functions of a linked program, which must outlive it.
class Executor {
public:
  virtual ~Executor() = default;

  /// Calls the entry function on the inputs and outputs in `buffers`, and
  /// returns its status. `ticks` has a count for each timed kernel.
  virtual llvm::Expected<int32_t> invoke(ArrayRef<void *> buffers, char *arena,
                                         uint64_t *ticks,
                                         function_ref<bool()> shouldStop) = 0;

  /// Calls the reset function.
  virtual llvm::Error reset(char *arena) = 0;
};

/// Links `program` into this process.
llvm::Expected<std::unique_ptr<Executor>>
createInProcessExecutor(const Program &program, unsigned threads,
                        const llvm::StringMap<void *> &customFunctions);

/// Links `program` for a child process, in which each buffer ends at a guard
/// page. With `guardStarts`, every call is repeated with the buffers starting
/// at one.
llvm::Expected<std::unique_ptr<Executor>>
createChildExecutor(const Program &program, bool guardStarts);

/// Whether this machine has every instruction that `target` may use.
bool canRunNatively(const Target &target);

/// Returns the command that emulates `target` with the fewest instructions
/// beyond its own, so that one which it lacks traps.
llvm::Expected<SmallVector<std::string>> getEmulator(const Target &target);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_RUNTIME_EXECUTOR_H

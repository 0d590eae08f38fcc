//===- Timing.h - Times a model and its kernels -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_TOOLS_TOSA_RUN_TIMING_H
#define TOSAIC_TOOLS_TOSA_RUN_TIMING_H

#include "tosaic/Runtime/Model.h"

#include <chrono>

namespace mlir::tosaic {

using Seconds = std::chrono::duration<double>;

struct Timing {
  /// The time of each run, from the shortest.
  std::vector<Seconds> runs;
  /// Each kernel's median time.
  SmallVector<KernelTime> kernels;
};

/// Warms `model` up, then runs it on `buffers` for about `duration`.
llvm::Expected<Timing> timeModel(Model &model, ArrayRef<void *> buffers,
                                 Seconds duration);

/// Prints the times of the whole graph, then those of its kernels if it has
/// been profiled.
void printTiming(const Model &model, const Timing &timing, Seconds compileTime,
                 raw_ostream &os);

/// Prints the same as one JSON object.
void printTimingAsJSON(const Model &model, const Timing &timing,
                       Seconds compileTime, raw_ostream &os);

} // namespace mlir::tosaic

#endif // TOSAIC_TOOLS_TOSA_RUN_TIMING_H

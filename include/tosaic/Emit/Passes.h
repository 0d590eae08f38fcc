//===- Passes.h - Threads, interrupts and timers ----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_EMIT_PASSES_H
#define TOSAIC_EMIT_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tosaic {

/// On a graph's function: it takes a parallel-for function and its pool.
constexpr StringLiteral kParallelAttr = "tosaic.parallel";
/// On a graph's function: it takes a function that says whether to stop, and
/// that function's argument.
constexpr StringLiteral kInterruptibleAttr = "tosaic.interruptible";
/// The status of a run that was told to stop.
constexpr int32_t kInterruptedStatus = -2;
/// On a function that runs every part of a kernel: that kernel.
constexpr StringLiteral kTaskAttr = "tosaic.task";
/// On a graph's function: what each of its tick counts times.
constexpr StringLiteral kKernelsAttr = "tosaic.kernels";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tosaic/Emit/Passes.h.inc"

} // namespace mlir::tosaic

#endif // TOSAIC_EMIT_PASSES_H

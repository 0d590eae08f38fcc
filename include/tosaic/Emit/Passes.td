//===- Passes.td - Threads, interrupts and timers ----------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_EMIT_PASSES_TD
#define TOSAIC_EMIT_PASSES_TD

include "mlir/Pass/PassBase.td"

def OutlineParallelPass : Pass<"tosaic-outline-parallel", "::mlir::ModuleOp"> {
  let summary = "Moves each loop over a kernel's parts into a function";
  let description = [{
    The function, whose `tosaic.task` names the kernel, runs all parts in turn.
    It marks the loop through the conversion to the LLVM dialect, and remains
    as the path for callers that have no threads.
  }];
}

def DispatchParallelPass
    : Pass<"tosaic-dispatch-parallel", "::mlir::ModuleOp"> {
  let summary = "Hands the parts of kernels to the caller's thread pool";
  let description = [{
    Runs on the LLVM dialect. The graph takes two more pointers, a function
    `void (void *pool, void (*task)(void *closure, size_t part), void *closure,
    size_t parts)` and its pool. If the function is null, parts run in turn.
  }];
}

def PollLoopsPass : Pass<"tosaic-poll-loops", "::mlir::ModuleOp"> {
  let summary = "Lets the caller stop a graph's loops";
  let description = [{
    Runs on the LLVM dialect. A graph that has loops takes two more pointers, a
    function `int32_t (void *context)` and its context. Each iteration calls the
    function unless it is null, and the graph returns -2 if the answer is not 0.
  }];
}

def TimeKernelsPass : Pass<"tosaic-time-kernels", "::mlir::ModuleOp"> {
  let summary = "Counts the clock ticks that each call of a kernel takes";
  let description = [{
    Runs on the LLVM dialect. The graph takes one more pointer, to a 64-bit
    count for each call, and its `tosaic.kernels` describes the calls.
  }];
}

#endif // TOSAIC_EMIT_PASSES_TD

//===- Emit.h - From the LLVM dialect to machine code -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These functions take a module that the last stage of the pipeline has left,
// and move its weights out of it.
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_EMIT_EMIT_H
#define TOSAIC_EMIT_EMIT_H

#include "tosaic/Emit/Program.h"

namespace mlir::tosaic {

/// How hard LLVM works on the kernels, which are the same either way.
enum class Effort : uint8_t {
  /// No optimisation, for code that runs once.
  Quick,
  Full,
};

/// Generates the objects of a program, in parallel if the graph is large.
llvm::Expected<Program> emitProgram(ModuleOp module, Signature signature,
                                    Effort effort = Effort::Full);

/// Prints the LLVM IR, in which the weights are only declared.
llvm::Error emitLLVMIR(ModuleOp module, raw_ostream &os,
                       Effort effort = Effort::Full);

/// Prints the assembly, in which the weights are only declared.
llvm::Error emitAssembly(ModuleOp module, raw_ostream &os,
                         Effort effort = Effort::Full);

} // namespace mlir::tosaic

#endif // TOSAIC_EMIT_EMIT_H

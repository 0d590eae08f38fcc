//===- ProgramFile.h - A program as bytes, for caches -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_EMIT_PROGRAMFILE_H
#define TOSAIC_EMIT_PROGRAMFILE_H

#include "tosaic/Emit/Program.h"

namespace mlir::tosaic {

/// Writes `program` with its weights, from the start of `os`.
void serializeProgram(const Program &program, raw_ostream &os);

/// Reads a program, which keeps its own copy of `bytes`. They hold machine
/// code and are trusted: this same build must have written them.
llvm::Expected<Program> deserializeProgram(StringRef bytes);

} // namespace mlir::tosaic

#endif // TOSAIC_EMIT_PROGRAMFILE_H

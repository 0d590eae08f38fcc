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

/// Writes `program` with its weights and a checksum. Only the same build of
/// Tosaic can read the result.
void serializeProgram(const Program &program, raw_ostream &os);

/// Reads a program, which keeps its own copy of `bytes`. Damage is an error,
/// but the bytes are machine code and must come from a trusted place.
llvm::Expected<Program> deserializeProgram(StringRef bytes);

} // namespace mlir::tosaic

#endif // TOSAIC_EMIT_PROGRAMFILE_H

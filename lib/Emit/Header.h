//===- Header.h - The C header of a compiled model --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_EMIT_HEADER_H
#define TOSAIC_LIB_EMIT_HEADER_H

#include "tosaic/Emit/Program.h"

namespace mlir::tosaic {

/// The functions of a deployed model have its name and one of these.
constexpr StringLiteral kRunSuffix = "_run";
constexpr StringLiteral kRunParallelSuffix = "_run_parallel";

/// Returns a C identifier that resembles `text`.
std::string getModelIdentifier(StringRef text);

/// Prints the header of the model whose identifier is `name`.
void printHeader(StringRef name, const Signature &signature,
                 const EntryInfo &entry, raw_ostream &os);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_EMIT_HEADER_H

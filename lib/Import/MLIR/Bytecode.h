//===- Bytecode.h - Limits on MLIR's bytecode -------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_MLIR_BYTECODE_H
#define TOSAIC_LIB_IMPORT_MLIR_BYTECODE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::tosaic {

/// Refuses bytecode whose ops are too many, nest too deeply or are cut short.
llvm::Error checkBytecode(StringRef contents);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_IMPORT_MLIR_BYTECODE_H

//===- NNAPI.h - NNAPI models to tosaic IR ----------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_IMPORT_NNAPI_H
#define TOSAIC_IMPORT_NNAPI_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::tosaic {

/// Whether `buffer` is JSON whose first key is `nnapi`.
bool isNNAPI(llvm::MemoryBufferRef buffer);

/// Translates an NNAPI model. NNAPI has no file format, so this takes the JSON
/// that the Python package makes of a test spec. Returns null after emitting an
/// error.
OwningOpRef<ModuleOp> importNNAPI(llvm::MemoryBufferRef buffer,
                                  MLIRContext &context);

} // namespace mlir::tosaic

#endif // TOSAIC_IMPORT_NNAPI_H

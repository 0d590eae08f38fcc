//===- ONNX.h - ONNX models to tosaic IR ------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_IMPORT_ONNX_H
#define TOSAIC_IMPORT_ONNX_H

#include "tosaic/Support/ImportOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::tosaic {

/// Whether `buffer` holds an ONNX model, by its name or else by its start.
bool isONNX(llvm::MemoryBufferRef buffer);

/// Translates an ONNX model, in protobuf's binary or text form. External data
/// is looked for under the folder of the file that names the buffer.
/// Returns null after emitting an error.
OwningOpRef<ModuleOp> importONNX(llvm::MemoryBufferRef buffer,
                                 MLIRContext &context,
                                 const ImportOptions &options);

} // namespace mlir::tosaic

#endif // TOSAIC_IMPORT_ONNX_H

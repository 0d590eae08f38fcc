//===- Parse.h - Reads protobuf's binary and text forms ---------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_ONNX_PARSE_H
#define TOSAIC_LIB_IMPORT_ONNX_PARSE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <onnx/onnx_pb.h>

namespace mlir::tosaic::frontend::onnx_import {

/// Parses a model that has outputs. Too many nodes are refused beforehand.
llvm::Error parseModel(llvm::MemoryBufferRef buffer, onnx::ModelProto &model);

} // namespace mlir::tosaic::frontend::onnx_import

#endif // TOSAIC_LIB_IMPORT_ONNX_PARSE_H

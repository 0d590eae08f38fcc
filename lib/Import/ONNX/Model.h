//===- Model.h - An ONNX file and its tensors -------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_ONNX_MODEL_H
#define TOSAIC_LIB_IMPORT_ONNX_MODEL_H

#include "tosaic/Frontend/GraphBuilder.h"
#include "tosaic/Support/ImportOptions.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

#include <onnx/onnx_pb.h>

namespace mlir::tosaic::frontend::onnx_import {

/// Returns the element type of ONNX's `TensorProto.DataType` `code`, or reports
/// that it is not supported.
ElementType translateType(GraphBuilder &builder, int64_t code);

/// Joins a domain and a name as `OperatorTable` does.
std::string getQualifiedName(StringRef domain, StringRef name);

/// A parsed model, and the builder that it is translated into.
class Model {
public:
  Model(std::shared_ptr<const onnx::ModelProto> proto, StringRef path,
        const ImportOptions &options, GraphBuilder &builder);

  /// Returns a constant that shares the bytes of the model or of its external
  /// data, where they are stored as we need them.
  Expr load(const onnx::TensorProto &tensor);

  /// Returns the function that the model defines for `node`, or null.
  const onnx::FunctionProto *findFunction(const onnx::NodeProto &node) const {
    return functions.lookup(getQualifiedName(node.domain(), node.op_type()));
  }

  const ImportOptions &options;
  GraphBuilder &builder;

private:
  Expr loadExternal(const onnx::TensorProto &tensor, ElementType type,
                    ArrayRef<int64_t> shape);
  llvm::Expected<std::shared_ptr<llvm::MemoryBuffer>> open(StringRef location);

  std::shared_ptr<const onnx::ModelProto> proto;
  std::string path;
  llvm::StringMap<const onnx::FunctionProto *> functions;
  llvm::StringMap<std::shared_ptr<llvm::MemoryBuffer>> files;
};

} // namespace mlir::tosaic::frontend::onnx_import

#endif // TOSAIC_LIB_IMPORT_ONNX_MODEL_H

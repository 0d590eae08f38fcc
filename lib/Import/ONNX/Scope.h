//===- Scope.h - The tensors of a graph or a function -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_ONNX_SCOPE_H
#define TOSAIC_LIB_IMPORT_ONNX_SCOPE_H

#include "Model.h"
#include "Node.h"

namespace mlir::tosaic::frontend::onnx_import {

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

/// Returns the highest version of the standard operators among `imports`, or
/// reports one that is not supported. Without any it is `byDefault`.
int64_t getStandardOpset(GraphBuilder &builder,
                         const Repeated<onnx::OperatorSetIdProto> &imports,
                         int64_t byDefault);

/// Translates the nodes of one graph or function, and holds their tensors.
class Scope {
public:
  Scope(Model &model, int64_t opset) : model(model), opset(opset) {}

  Model &getModel() const { return model; }
  int64_t getOpset() const { return opset; }

  /// Makes the scope of a graph inside this one, which sees its tensors.
  Scope enter() const;

  void define(StringRef name, const Expr &value);

  /// Translates `graph`, whose inputs are defined, and returns its outputs.
  Exprs evaluate(const onnx::GraphProto &graph);

  /// Follows an attribute that refers to one of the calling node's. Returns
  /// null if the caller leaves that one out.
  const onnx::AttributeProto *resolve(const onnx::AttributeProto &attribute);

private:
  Expr lookup(StringRef name) const;
  void translate(const Repeated<onnx::NodeProto> &nodes);
  void translate(const onnx::NodeProto &proto);
  Exprs call(const onnx::FunctionProto &callee, const Node &node);

  Model &model;
  int64_t opset;
  const Scope *outer = nullptr;
  /// The function that this scope is in and the node that calls it, if any.
  const onnx::FunctionProto *function = nullptr;
  const Node *caller = nullptr;
  llvm::StringMap<Expr> tensors;
  llvm::StringMap<const onnx::TypeProto *> declaredTypes;
};

} // namespace mlir::tosaic::frontend::onnx_import

#endif // TOSAIC_LIB_IMPORT_ONNX_SCOPE_H

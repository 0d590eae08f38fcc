//===- Model.h - An NNAPI model as data -------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_NNAPI_MODEL_H
#define TOSAIC_LIB_IMPORT_NNAPI_MODEL_H

#include "tosaic/Support/Tensor.h"

namespace mlir::tosaic::frontend::nnapi {

struct OperandInfo {
  /// Has a quantisation if the type is one of NNAPI's quantised ones.
  TensorSpec spec;
  /// The elements of a constant.
  std::shared_ptr<std::vector<char>> data;
  /// For an operand of type SUBGRAPH, the graph's position in the model.
  std::optional<uint64_t> graph;
};

/// Operands are named by their positions in the graph.
struct OperationInfo {
  std::string type;
  std::vector<uint64_t> inputs;
  std::vector<uint64_t> outputs;
};

struct Graph {
  std::vector<OperandInfo> operands;
  /// In an order in which they can run.
  std::vector<OperationInfo> operations;
  std::vector<uint64_t> inputs;
  std::vector<uint64_t> outputs;
};

/// Returns the graphs of a model, the main one first. Every position in them is
/// within range.
llvm::Expected<std::vector<Graph>> parseModel(StringRef text);

} // namespace mlir::tosaic::frontend::nnapi

#endif // TOSAIC_LIB_IMPORT_NNAPI_MODEL_H

//===- Call.h - What an operation's translation sees ------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_NNAPI_CALL_H
#define TOSAIC_LIB_IMPORT_NNAPI_CALL_H

#include "Model.h"

#include "tosaic/Frontend/Elementwise.h"
#include "tosaic/Frontend/Translation.h"

#include <functional>

namespace mlir::tosaic::frontend::nnapi {

/// An operation with its inputs translated.
///
/// Each operation is written once, for reals. Quantised inputs are dequantised
/// as they are read, and a float result is quantised if its operand is.
class Call {
public:
  Call(GraphBuilder &builder, ArrayRef<Graph> graphs, const Graph &graph,
       const OperationInfo &operation, Exprs stored)
      : builder(builder), stored(std::move(stored)), graphs(graphs),
        graph(graph), operation(operation) {}

  /// An input as reals, or as it is stored. False if it is left out.
  Expr operator[](size_t index) const;
  Expr getStored(size_t index) const {
    return index < stored.size() ? stored[index] : Expr();
  }

  /// An input that must be present.
  Expr getRequired(size_t index) const;
  int64_t getInt(size_t index) const { return getRequired(index).getInt(); }
  double getFloat(size_t index) const { return getRequired(index).getFloat(); }
  Shape getInts(size_t index) const { return getRequired(index).getInts(); }

  /// Inputs that may be left out.
  int64_t getInt(size_t index, int64_t byDefault) const {
    return getStored(index) ? getInt(index) : byDefault;
  }
  bool getFlag(size_t index) const { return getInt(index, 0) != 0; }

  /// The stored value that stands for 0 in an input.
  Expr getZero(size_t index) const;

  /// The bias of the product of the first two inputs. If they are quantised,
  /// it is in units of the product of their scales.
  Expr getBias(size_t index) const;

  /// Applies the activation function whose code is at `index`.
  Expr activate(const Expr &x, size_t index) const;

  /// Applies `translate` to the first input as NHWC. The flag at `layout` says
  /// that the input and the result are NCHW.
  Expr onImage(size_t layout, function_ref<Expr(const Expr &)> translate) const;

  size_t getNumOutputs() const { return operation.outputs.size(); }

  /// The declared type of an output.
  TensorSpec getOutput(size_t index) const;

  /// Translates the graph that the input at `index` refers to.
  Exprs invoke(size_t index, ArrayRef<Expr> arguments) const;

  GraphBuilder &builder;
  const Exprs stored;

private:
  const OperandInfo &getInfo(size_t index) const {
    return graph.operands[operation.inputs[index]];
  }

  ArrayRef<Graph> graphs;
  const Graph &graph;
  const OperationInfo &operation;
};

using Translator = std::function<Results(const Call &)>;

/// The supported operations by name.
using OperationTable = llvm::StringMap<Translator>;

const OperationTable &getOperations();

OperationTable getArithmeticOperations();
OperationTable getMovementOperations();
OperationTable getImageOperations();
OperationTable getRecurrentOperations();
OperationTable getRegionOperations();
OperationTable getControlOperations();

/// Translates `graph`, one of `graphs`. Arguments and results are as stored.
Exprs translateGraph(GraphBuilder &builder, ArrayRef<Graph> graphs,
                     const Graph &graph, ArrayRef<Expr> arguments);

} // namespace mlir::tosaic::frontend::nnapi

#endif // TOSAIC_LIB_IMPORT_NNAPI_CALL_H

//===- Graph.h - The ops of a function, in order ----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_UPSTREAM_GRAPH_H
#define TOSAIC_LIB_UPSTREAM_GRAPH_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tosaic::upstream {

/// Whether an unverified function has a body that matches its type.
bool isDefined(func::FuncOp function);

/// Lists the ops of `function` that are not TOSA 1.0, each with its count.
LogicalResult checkLeftovers(func::FuncOp function);

/// Creates the `tosaic` ops that compute `function` of `inputs`, whose shapes
/// are static, and returns its results.
FailureOr<SmallVector<Value>>
inlineGraph(OpBuilder &builder, func::FuncOp function, ValueRange inputs);

} // namespace mlir::tosaic::upstream

#endif // TOSAIC_LIB_UPSTREAM_GRAPH_H

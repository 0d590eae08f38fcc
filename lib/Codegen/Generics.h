//===- Generics.h - Simple linalg.generics ----------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_GENERICS_H
#define TOSAIC_LIB_CODEGEN_GENERICS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tosaic {

/// Copies one memref to another of the same shape.
linalg::GenericOp createCopy(OpBuilder &b, Location loc, Value from, Value to);

/// Returns a tensor of `type` whose elements `body` computes from those of
/// `inputs`. An input has the same rank, and is repeated where its size is 1.
Value createElementwise(
    ImplicitLocOpBuilder &b, RankedTensorType type, ValueRange inputs,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> body);

/// If `tensor` is another one with its dimensions permuted, returns that one
/// and the map to its indices.
std::optional<std::pair<Value, AffineMap>> matchTranspose(Value tensor);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_GENERICS_H

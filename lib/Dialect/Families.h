//===- Families.h - What the ops of a family share --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_DIALECT_FAMILIES_H
#define TOSAIC_LIB_DIALECT_FAMILIES_H

#include "tosaic/Dialect/Ops.h"

#include "mlir/IR/TypeUtilities.h"

// The generated definitions of the ops call these functions.
namespace mlir::tosaic {

/// Returns the shape that `inputs` broadcast to, with the given element type.
RankedTensorType inferBroadcastType(ValueRange inputs, Type elementType);

/// Returns the type of `input` with size 1 along `axis`.
RankedTensorType inferReducedType(Value input, int64_t axis);

/// Returns the output type of the op's first type row for `input`.
Type inferElementType(StringRef opName, Value input);
template <typename Op>
Type inferElementType(Value input) {
  return inferElementType(Op::getOperationName(), input);
}

LogicalResult verifyElementwise(ElementwiseOpInterface op);
LogicalResult verifyReduction(Operation *op, int64_t axis);

/// Checks the attributes and the operands that are not data.
LogicalResult verifyParameters(ClampOp op);
LogicalResult verifyParameters(MulOp op);
LogicalResult verifyParameters(NegateOp op);
LogicalResult verifyParameters(TableOp op);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_DIALECT_FAMILIES_H

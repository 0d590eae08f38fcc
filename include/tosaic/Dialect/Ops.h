//===- Ops.h - The tosaic dialect and its operators -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_OPS_H
#define TOSAIC_DIALECT_OPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "tosaic/Dialect/Dialect.h.inc"
#include "tosaic/Dialect/Enums.h.inc"
#include "tosaic/Dialect/Interfaces.h.inc"

namespace mlir::tosaic {

/// The attributes of a graph's arguments and results.
constexpr StringLiteral kNameAttr = "tosaic.name";
constexpr StringLiteral kUnsignedAttr = "tosaic.unsigned";
constexpr StringLiteral kScaleAttr = "tosaic.scale";
constexpr StringLiteral kZeroPointAttr = "tosaic.zero_point";

/// Checks that no size is below one, and that a shape is within the limits of
/// Support/Limits.h. `what` names the tensor in the error.
LogicalResult verifyShape(Location loc, const Twine &what,
                          ArrayRef<int64_t> shape);

namespace detail {
LogicalResult verifyTensorTypes(Operation *op);
} // namespace detail

/// Checks the shape of every operand and result, so that an op's own verifier
/// can compute with them.
template <typename Op>
struct Operator : OpTrait::TraitBase<Op, Operator> {
  static LogicalResult verifyTrait(Operation *op) {
    return detail::verifyTensorTypes(op);
  }
};

/// These traits exist for the methods that Base.td adds with them.
template <typename Op>
struct DataOperands : OpTrait::TraitBase<Op, DataOperands> {};
template <typename Op>
struct InfersType : OpTrait::TraitBase<Op, InfersType> {};

} // namespace mlir::tosaic

#define GET_OP_CLASSES
#include "tosaic/Dialect/Ops.h.inc"

#endif // TOSAIC_DIALECT_OPS_H

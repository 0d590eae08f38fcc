//===- Operators.h - Where tosa and tosaic differ ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_UPSTREAM_OPERATORS_H
#define TOSAIC_LIB_UPSTREAM_OPERATORS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

// Ops of the two dialects have the same names, operands and attributes, but for
// what is declared here.
namespace mlir::tosaic::upstream {

/// Returns the `tosaic` op that stands for `op`, if there is one.
std::optional<RegisteredOperationName> findCounterpart(Operation *op);

/// Whether `type` is a tensor of unsigned integers, quantised or plain.
bool holdsUnsigned(Type type);

/// Returns the signless or floating-point element type that stores `type`'s.
Type getStorageType(ShapedType type);

/// Returns the static type for a tensor that is declared as `declared` and
/// found to have `shape`. The sizes that are declared are kept, so that the
/// verifier sees a contradiction.
RankedTensorType refineType(ShapedType declared, ArrayRef<int64_t> shape);

/// Gives `values` the type `type`, or reports that `subject` cannot have it.
FailureOr<ElementsAttr> convertValues(Location loc, const Twine &subject,
                                      Attribute values, RankedTensorType type);

/// Creates and verifies the counterpart of `source`, an op without regions.
/// `inputs` are the converted operands, less the shapes. Returns the results.
FailureOr<ValueRange> convertOperator(OpBuilder &builder, Location loc,
                                      Operation *source, ValueRange inputs);

} // namespace mlir::tosaic::upstream

#endif // TOSAIC_LIB_UPSTREAM_OPERATORS_H

//===- Placement.h - Where each tensor lies in memory -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_BUFFERS_PLACEMENT_H
#define TOSAIC_LIB_CODEGEN_BUFFERS_PLACEMENT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Builders.h"

namespace mlir::tosaic {

/// A strided part of a buffer.
struct Place {
  /// Returns the place of a dense `type` at `byteOffset` in `buffer`.
  static Place getDense(Value buffer, ShapedType type, int64_t byteOffset = 0);

  /// Returns the part of shape `sizes` that starts at `offsets` and takes every
  /// `steps`-th element. Empty `steps` take all.
  Place slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> sizes,
              ArrayRef<int64_t> steps = {}) const;

  /// Returns the same elements, which must be dense, as `newType`.
  Place reshape(ShapedType newType) const;

  /// Whether the last `numDims` dimensions lie densely.
  bool isContiguous(int64_t numDims) const;
  bool isDense() const { return isContiguous(type.getRank()); }

  /// Whether both are the same elements in the same order.
  bool operator==(const Place &other) const;

  /// Creates a memref of this place.
  Value createView(OpBuilder &b, Location loc) const;

  Value buffer;
  ShapedType type;
  SmallVector<int64_t> strides;
  int64_t byteOffset = 0;
  /// More bytes, known only at run time. May be null.
  Value dynamicOffset = nullptr;
  /// Whether a loop or an insertion will write here again.
  bool isReused = false;
};

/// Allocates a dense place for `type` at the start of `block`.
Place allocatePlace(Block *block, ShapedType type, Location loc);

/// Returns the place of each input of `op` within `result`.
SmallVector<Place> getInputPlaces(tensor::ConcatOp op, const Place &result);

/// Returns the place of the source of `op` within `result`.
Place getSourcePlace(tensor::PadOp op, const Place &result);

/// Whether every user of `tensor` can read it at `place`.
bool suitsUsers(Value tensor, const Place &place);

/// Whether `tensor` only tells its users what to start from, and needs no
/// memory of its own.
bool isOnlyInitialValue(Value tensor);

/// Chooses a place for each tensor that `graph` computes, and allocates the
/// buffers. Constants, reshapes and slices get none. With `inPlace`, a tensor
/// lies where a user would copy it to, such as its entry in `outputs`.
DenseMap<Value, Place> placeTensors(func::FuncOp graph, ValueRange outputs,
                                    bool inPlace);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_BUFFERS_PLACEMENT_H

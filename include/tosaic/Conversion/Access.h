//===- Access.h - Addresses as linear functions of loops --------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONVERSION_ACCESS_H
#define TOSAIC_CONVERSION_ACCESS_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::tosaic {

/// The position of an element, `offset + sum(strides[i] * loop[i])`.
struct Access {
  /// Composes `map`, which must be linear, with the layout of `type`. A tensor
  /// counts as dense.
  static Access get(AffineMap map, ShapedType type);

  int64_t offset = 0;
  SmallVector<int64_t> strides;
};

/// A loop's steps, and how far each moves in an operand.
struct StridedLoop {
  int64_t size;
  int64_t stride;

  bool operator==(const StridedLoop &) const = default;
};

SmallVector<int64_t> getSizes(ArrayRef<StridedLoop> loops);

/// Removes the last `count` of `loops`, which must step as one, and returns
/// that one. `run` stands for it if there are none.
StridedLoop takeRun(SmallVectorImpl<StridedLoop> &loops, unsigned count,
                    StridedLoop run);

/// Returns `sum(strides[i] * loop[i])` for every step of loops of `sizes`, in
/// row-major order.
SmallVector<int64_t> enumerateOffsets(ArrayRef<int64_t> sizes,
                                      ArrayRef<int64_t> strides);

/// Whether each result of `map` is a constant plus multiples of dimensions.
bool isLinear(AffineMap map);

/// Returns the strides of a memref, or those of a dense tensor.
SmallVector<int64_t> getStrides(ShapedType type);

/// Returns the bytes that one element of `type` takes in memory.
int64_t getElementBytes(Type type);

} // namespace mlir::tosaic

#endif // TOSAIC_CONVERSION_ACCESS_H

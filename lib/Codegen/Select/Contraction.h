//===- Contraction.h - Convolutions and matrix products ---------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_SELECT_CONTRACTION_H
#define TOSAIC_LIB_CODEGEN_SELECT_CONTRACTION_H

#include "tosaic/Conversion/Access.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tosaic {

/// A `linalg.generic` that sums `(input - inputZp) * (weight - weightZp)` from
/// zero. Its loops are those of the result, the channel last, then the window.
struct Contraction {
  /// Recognises one, and looks through transposes of its operands.
  static std::optional<Contraction> match(linalg::GenericOp op);

  unsigned getChannelLoop() const { return numParallel - 1; }
  ArrayRef<int64_t> getResultShape() const {
    return ArrayRef(sizes).take_front(numParallel);
  }
  ArrayRef<int64_t> getWindow() const {
    return ArrayRef(sizes).drop_front(numParallel);
  }
  bool isDepthwise() const {
    return inputMap.isFunctionOfDim(getChannelLoop());
  }

  Access getInputAccess() const {
    return Access::get(inputMap, cast<ShapedType>(input.getType()));
  }
  Access getWeightAccess() const {
    return Access::get(weightMap, cast<ShapedType>(weights.getType()));
  }

  /// The loops before the channel on which the weights depend.
  SmallVector<int64_t> getBatchLoops() const;

  /// Returns how many of the last loops run through both operands as one,
  /// element by element in the input.
  unsigned countRunLoops() const;
  int64_t getRunLength() const;

  /// The elements of the weights in row-major order, or null if they are known
  /// only at run time.
  ElementsAttr getConstantWeights() const;

  /// Keeps only the window loops in `order`, in that order.
  void arrangeWindow(ArrayRef<unsigned> order);

  Value input;
  Value weights;
  AffineMap inputMap;
  AffineMap weightMap;
  SmallVector<int64_t> sizes;
  unsigned numParallel = 0;
  int64_t inputZp = 0;
  int64_t weightZp = 0;
  /// The element type of the result.
  Type sumType = nullptr;
  /// Whether the sum may be computed from other products, as by Winograd.
  bool mayTransform = false;
  /// Whether a sum of f32 needs only the precision of f16.
  bool maySumInF16 = false;
  /// Whether many inputs are likely to be zero.
  bool isRectified = false;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_SELECT_CONTRACTION_H

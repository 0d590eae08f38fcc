//===- Reduction.h - Reductions and normalisations --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_REDUCTION_H
#define TOSAIC_FRONTEND_REDUCTION_H

#include "tosaic/Frontend/GraphBuilder.h"

namespace mlir::tosaic::frontend {

using Reducer = Expr (*)(const Expr &, ArrayRef<int64_t>);

/// These keep `axes`, with size 1. On booleans the maximum is "any" and the
/// minimum is "all".
Expr reduceSum(const Expr &x, ArrayRef<int64_t> axes);
Expr reduceProduct(const Expr &x, ArrayRef<int64_t> axes);
Expr reduceMax(const Expr &x, ArrayRef<int64_t> axes);
Expr reduceMin(const Expr &x, ArrayRef<int64_t> axes);
Expr reduceMean(const Expr &x, ArrayRef<int64_t> axes);

/// The axes of `x` from `first` on.
Shape getAxesFrom(const Expr &x, int64_t first);

/// Maps `x` so that its order is reversed, without overflow.
Expr reverseOrder(const Expr &x);

/// The first index of the maximum, as i32. Drops `axis`.
Expr argMax(const Expr &x, int64_t axis);

/// The indices of the `count` largest elements, in falling order, as i32. Of
/// equal elements the first comes first.
Expr argTop(const Expr &x, int64_t axis, int64_t count);

/// The sums of the elements up to and including each one.
Expr cumulativeSum(const Expr &x, int64_t axis);

Expr softmax(const Expr &x, int64_t axis);
Expr logSoftmax(const Expr &x, int64_t axis);

/// A tensor with a mean of 0 and a variance of 1, and what it took to get so.
struct Normalized {
  Expr values;
  Expr mean;
  Expr inverseDeviation;
};

/// `epsilon` is added to the variance.
Normalized normalize(const Expr &x, ArrayRef<int64_t> axes, double epsilon);

/// Divides by `(bias + alpha * sum)^beta`, where the sum is that of the squares
/// from `before` indices before each element to `after` indices after it.
Expr normalizeLocalResponse(const Expr &x, int64_t axis, int64_t before,
                            int64_t after, double bias, double alpha,
                            double beta);

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_REDUCTION_H

//===- Reduction.cpp - Reductions and normalisations ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Reduction.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Quantization.h"
#include "tosaic/Frontend/Window.h"

namespace mlir::tosaic::frontend {

using enum ElementType;
using Combiner = Expr (*)(const Operand &, const Operand &);

/// Reduces by combining the two halves of `axis` until one index is left. This
/// serves constants, and the types that TOSA's reductions lack.
static Expr reduceByHalves(Expr x, int64_t axis, Combiner combine) {
  while (x.dim(axis) > 1) {
    int64_t half = x.dim(axis) / 2;
    Expr first = slice(x, axis, 0, half), second = slice(x, axis, half, half);
    Expr odd = slice(x, axis, 2 * half, x.dim(axis) % 2);
    x = concat({combine(first, second), odd}, axis);
  }
  return x;
}

/// Reduces one axis at a time, with `Op` if `hasOp` is set.
template <typename Op>
static Expr reduce(const Expr &input, ArrayRef<int64_t> axes, bool hasOp,
                   Combiner combine, double identity) {
  Expr x = expandScaled(input);
  for (int64_t axis : axes) {
    if (!x.resolveAxis(axis))
      return {};
    GraphBuilder &builder = x.getBuilder();
    Shape shape = x.getShape();
    shape[axis] = 1;
    if (x.dim(axis) == 0)
      x = broadcastTo(builder.scalar(x.getType(), identity), shape);
    else if (!hasOp || x.isConstant() || x.dim(axis) == 1)
      x = reduceByHalves(x, axis, combine);
    else
      x = builder.create<Op>(x.getType(), shape, x, axis);
  }
  return x;
}

Expr reduceSum(const Expr &x, ArrayRef<int64_t> axes) {
  return reduce<ReduceSumOp>(x, axes,
                             x.isFloat() || x.getType() == I32, operator+, 0);
}

Expr reduceProduct(const Expr &x, ArrayRef<int64_t> axes) {
  return reduce<ReduceProductOp>(x, axes, x.isFloat(), operator*, 1);
}

/// The extreme of no i64 values does not fit its carrier.
static bool hasExtreme(const Expr &x) {
  if (x && x.getType() == I64 && x.getNumElements() == 0)
    x.getBuilder().refuse("an empty tensor of i64 is not supported here");
  return static_cast<bool>(x);
}

Expr reduceMax(const Expr &x, ArrayRef<int64_t> axes) {
  if (x.isBool())
    return reduce<ReduceAnyOp>(x, axes, true, operator|, 0);
  if (!hasExtreme(x))
    return {};
  return reduce<ReduceMaxOp>(x, axes, true, maximum, getLowest(x.getType()));
}

Expr reduceMin(const Expr &x, ArrayRef<int64_t> axes) {
  if (x.isBool())
    return reduce<ReduceAllOp>(x, axes, true, operator&, 1);
  if (!hasExtreme(x))
    return {};
  return reduce<ReduceMinOp>(x, axes, true, minimum, getHighest(x.getType()));
}

/// The mean of each `count` i32 values, rounded towards zero. Their sum may not
/// fit, so multiples of `count` are taken out of it as it grows.
static Expr averageIntegers(const Expr &x, ArrayRef<int64_t> axes,
                            int64_t count) {
  // How many remainders can be added without overflow.
  int64_t maxTerms = INT32_MAX / (count - 1);
  if (maxTerms < 2)
    return x.getBuilder().refuse("a mean of {0} integers is not supported",
                                 count);
  Expr rest = x, zero = x.getBuilder().scalar(I32, 0), mean = zero;
  auto takeMultiples = [&] {
    Expr multiples = rest / static_cast<double>(count);
    rest = rest - multiples * static_cast<double>(count);
    mean = mean + reduceSum(multiples, axes);
  };
  takeMultiples();
  for (int64_t axis : axes) {
    while (rest.resolveAxis(axis) && rest.dim(axis) > 1) {
      int64_t terms = std::min(rest.dim(axis), maxTerms);
      rest = padAxis(rest, axis, 0, llvm::mod(-rest.dim(axis), terms), zero);
      rest = squeeze(reduceSum(splitAxis(rest, axis, {-1, terms}), axis + 1),
                     axis + 1);
      takeMultiples();
    }
  }
  return mean + convert(less(mean, 0) & greater(rest, 0), I32) -
         convert(greater(mean, 0) & less(rest, 0), I32);
}

Expr reduceMean(const Expr &x, ArrayRef<int64_t> axes) {
  Shape reduced = x.getShape();
  for (int64_t axis : axes) {
    if (!x.resolveAxis(axis))
      return {};
    reduced[axis] = 1;
  }
  int64_t count =
      x.getNumElements() / std::max<int64_t>(llvm::product_of(reduced), 1);
  // A constant of i64 is summed in 64 bits, and may need them.
  if (!x || x.isFloat() || count < 2 || (x.isConstant() && x.getType() == I64))
    return reduceSum(x, axes) / static_cast<double>(count);
  return convert(averageIntegers(convert(x, I32), axes, count), x.getType());
}

Shape getAxesFrom(const Expr &x, int64_t first) {
  return llvm::to_vector(llvm::seq(std::min(first, x.getRank()), x.getRank()));
}

Expr reverseOrder(const Expr &x) { return x.isFloat() ? -x : ~x; }

Expr argMax(const Expr &x, int64_t axis) {
  if (!x.resolveAxis(axis))
    return {};
  Shape shape = x.getShape();
  shape.erase(shape.begin() + axis);
  if (x.isFloat() || getBitWidth(x.getType()) == 8 ||
      getBitWidth(x.getType()) == 16)
    return x.getBuilder().create<ArgMaxOp>(I32, shape, x, axis);
  return argMax(convert(equal(x, reduceMax(x, axis)), I8), axis);
}

Expr argTop(const Expr &x, int64_t axis, int64_t count) {
  if (!x.resolveAxis(axis))
    return {};
  GraphBuilder &builder = x.getBuilder();
  if (count < 0 || count > x.dim(axis))
    return builder.invalid(Rule::StartSizeOutsideBounds,
                           "axis {0} of {1} has no {2} elements", axis, x.str(),
                           count);
  Expr positions = alongAxis(builder.iota(x.dim(axis)), x, axis);
  Expr isLeft = builder.scalar(Bool, 1);
  Exprs indices = {convert(slice(x, axis, 0, 0), I32)};
  builder.unroll(count, [&](int64_t) {
    Expr best = reduceMax(select(isLeft, x, getLowest(x.getType())), axis);
    Expr isBest = isLeft & (equal(x, best) | isNaN(x));
    indices.push_back(unsqueeze(argMax(convert(isBest, I8), axis), axis));
    isLeft = isLeft & ~equal(positions, indices.back());
  });
  return concat(indices, axis);
}

Expr cumulativeSum(const Expr &input, int64_t axis) {
  Expr x = input;
  for (int64_t shift = 1; x.resolveAxis(axis) && shift < x.dim(axis);
       shift *= 2)
    x = x +
        padAxis(x, axis, shift, -shift, x.getBuilder().scalar(x.getType(), 0));
  return x;
}

Expr softmax(const Expr &x, int64_t axis) {
  Expr weights = exp(x - reduceMax(x, axis));
  return weights / reduceSum(weights, axis);
}

Expr logSoftmax(const Expr &x, int64_t axis) {
  Expr shifted = x - reduceMax(x, axis);
  // The sum is kept apart from the 1 that the largest element adds to it, so
  // that the logarithm of a probability near 1 keeps its digits.
  Expr isLargest = equal(shifted, 0);
  Expr ties = reduceSum(convert(isLargest, x.getType()), axis) - 1;
  return shifted -
         log1p(reduceSum(select(isLargest, 0, exp(shifted)), axis) + ties);
}

Normalized normalize(const Expr &x, ArrayRef<int64_t> axes, double epsilon) {
  Expr mean = reduceMean(x, axes);
  Expr centered = x - mean;
  Expr inverse = rsqrt(reduceMean(centered * centered, axes) + epsilon);
  return {centered * inverse, mean, inverse};
}

Expr normalizeLocalResponse(const Expr &x, int64_t axis, int64_t before,
                            int64_t after, double bias, double alpha,
                            double beta) {
  if (x && (before < 0 || after < 0))
    return x.getBuilder().invalid(Rule::KernelSmallerOne,
                                  "the window must hold at least one element");
  before = std::min(before, x.dim(axis));
  after = std::min(after, x.dim(axis));
  Expr sum = sumWindows(
      x * x, axis,
      {.kernel = before + after + 1, .before = before, .after = after});
  return x * pow(bias + alpha * sum, -beta);
}

} // namespace mlir::tosaic::frontend

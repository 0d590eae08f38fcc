//===- Reduction.cpp - Lowers reductions and pooling ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include <limits>

using namespace mlir;
using namespace mlir::tosaic;

/// Returns what a maximum, or a minimum, of `type` starts from.
static Term getIdentity(Type type, bool isMax, OnNaN onNaN) {
  using Limits = std::numeric_limits<double>;
  if (isa<FloatType>(type)) {
    if (onNaN == OnNaN::Ignore)
      return Limits::quiet_NaN();
    return isMax ? -Limits::infinity() : Limits::infinity();
  }
  unsigned width = type.getIntOrFloatBitWidth();
  return isMax ? llvm::minIntN(width) : llvm::maxIntN(width);
}

/// Returns the narrowest integer type, from `width` bits to 32, that holds
/// `largest`.
static Type getNarrowestInteger(Builder &b, int64_t largest, unsigned width) {
  while (width < 32 && largest > llvm::maxIntN(width))
    width *= 2;
  return b.getIntegerType(width);
}

/// Returns the type that accumulates a result of `type`.
static ShapedType getAccumulators(ShapedType type) {
  return type.clone(getAccumulatorType(type.getElementType()));
}

//===----------------------------------------------------------------------===//
// Along an axis
//===----------------------------------------------------------------------===//

template <typename OpT>
static StoredTensor reduceAxis(OpT op, TensorBuilder &b, Term initial,
                               function_ref<Scalar(Scalar, Scalar)> combine) {
  RankedTensorType type = op.getType();
  SmallVector<AffineExpr> indices = b.loops(0, type.getRank());
  indices[op.getAxis()] = b.loop(type.getRank());
  StoredTensor result =
      b.reduce(getAccumulators(type), initial, 1, {{b[op.getInput()], indices}},
               [&](Scalar x, Scalar acc) { return combine(acc, x); });
  return b.convert(result, type.getElementType());
}

static StoredTensor lower(ReduceAllOp op, TensorBuilder &b) {
  return reduceAxis(op, b, 1, [](Scalar acc, Scalar x) { return acc & x; });
}

static StoredTensor lower(ReduceAnyOp op, TensorBuilder &b) {
  return reduceAxis(op, b, 0, [](Scalar acc, Scalar x) { return acc | x; });
}

static StoredTensor lower(ReduceMaxOp op, TensorBuilder &b) {
  OnNaN onNaN = getOnNaN(op.getNanMode());
  return reduceAxis(
      op, b, getIdentity(op.getType().getElementType(), /*isMax=*/true, onNaN),
      [&](Scalar acc, Scalar x) { return max(acc, x, onNaN); });
}

static StoredTensor lower(ReduceMinOp op, TensorBuilder &b) {
  OnNaN onNaN = getOnNaN(op.getNanMode());
  return reduceAxis(
      op, b, getIdentity(op.getType().getElementType(), /*isMax=*/false, onNaN),
      [&](Scalar acc, Scalar x) { return min(acc, x, onNaN); });
}

static StoredTensor lower(ReduceProductOp op, TensorBuilder &b) {
  return reduceAxis(op, b, 1, [](Scalar acc, Scalar x) { return acc * x; });
}

static StoredTensor lower(ReduceSumOp op, TensorBuilder &b) {
  return reduceAxis(op, b, 0, [&](Scalar acc, Scalar x) {
    return b.accumulate(acc, x, 32, /*isBounded=*/false);
  });
}

/// Finds the maximum and then its first position. Unlike a single pass that
/// carries both, each of these can run in any order, and so on vectors.
static StoredTensor lower(ArgMaxOp op, TensorBuilder &b) {
  RankedTensorType type = op.getType();
  StoredTensor input = b[op.getInput()];
  SmallVector<AffineExpr> indices = b.loops(0, type.getRank());
  indices.insert(indices.begin() + op.getAxis(), b.loop(type.getRank()));

  OnNaN onNaN = getOnNaN(op.getNanMode());
  StoredTensor maxima =
      b.reduce(getAccumulators(type.clone(input.elementType)),
               getIdentity(input.elementType, /*isMax=*/true, onNaN), 1,
               {{input, indices}},
               [&](Scalar x, Scalar acc) { return max(acc, x, onNaN); });
  // Positions as narrow as the input share its vectors.
  Type positions =
      getNarrowestInteger(b, input.getShape()[op.getAxis()],
                          maxima.getType().getElementTypeBitWidth());
  int64_t none = llvm::maxIntN(positions.getIntOrFloatBitWidth());
  StoredTensor firsts =
      b.reduce(type.clone(positions), none, 1, {{input, indices}, maxima},
               [&](Scalar x, Scalar maximum, Scalar first) {
                 Scalar isMaximum = x == maximum;
                 // The maximum is a NaN if any value is, or else if all are.
                 if (x.isFloat())
                   isMaximum = isMaximum |
                               isNaN(onNaN == OnNaN::Propagate ? x : maximum);
                 Scalar position = b.index(type.getRank()).to(positions);
                 return min(first, select(isMaximum, position, none));
               });
  return b.convert(firsts, type.getElementType());
}

//===----------------------------------------------------------------------===//
// Over windows
//===----------------------------------------------------------------------===//

/// Reduces each window of a pool into a tensor of `type`. Padding is `filler`.
template <typename OpT>
static StoredTensor
reduceWindows(OpT op, TensorBuilder &b, ShapedType type, StoredTensor input,
              Term filler, Term initial,
              function_ref<Scalar(Scalar, Scalar)> combine) {
  input = b.pad(input, /*firstAxis=*/1, op.getPad(),
                b.constant(input.getType().getElementType(), filler));
  SmallVector<AffineExpr> indices = b.loops(0, 4);
  for (unsigned axis : {0, 1})
    indices[1 + axis] =
        indices[1 + axis] * op.getStride()[axis] + b.loop(4 + axis);
  return b.reduce(
      type, initial, 2, {{input, indices}, b.loopBounds(4, op.getKernel())},
      [&](Scalar x, Scalar, Scalar acc) { return combine(acc, x); });
}

static StoredTensor lower(MaxPool2dOp op, TensorBuilder &b) {
  Type type = op.getType().getElementType();
  OnNaN onNaN = getOnNaN(op.getNanMode());
  Term identity = getIdentity(type, /*isMax=*/true, onNaN);
  StoredTensor maxima =
      reduceWindows(op, b, getAccumulators(op.getType()),
                    b.widenFP8(b[op.getInput()]), identity, identity,
                    [&](Scalar acc, Scalar x) { return max(acc, x, onNaN); });
  return b.convert(maxima, type);
}

/// Returns a table [OH, OW, 1] of `function` of the number of inputs in each
/// window. It has one row or column where that number is the same in all.
template <typename T>
static StoredTensor tabulateCounts(AvgPool2dOp op, TensorBuilder &b,
                                   function_ref<T(int64_t)> function) {
  Shape counts[2];
  for (unsigned axis : {0, 1}) {
    int64_t size = op.getInput().getType().getDimSize(1 + axis);
    for (int64_t i : llvm::seq(op.getType().getDimSize(1 + axis))) {
      int64_t start = i * op.getStride()[axis] - op.getPad()[2 * axis];
      counts[axis].push_back(std::min(start + op.getKernel()[axis], size) -
                             std::max<int64_t>(start, 0));
    }
    if (llvm::all_equal(counts[axis]))
      counts[axis].resize(1);
  }
  SmallVector<T> values;
  for (int64_t rows : counts[0])
    for (int64_t columns : counts[1])
      values.push_back(function(rows * columns));
  return b.table<T>({std::ssize(counts[0]), std::ssize(counts[1]), 1}, values);
}

/// The two halves of the specification's reciprocal_scale.
static int32_t getReciprocalShift(int64_t count) {
  return 30 + static_cast<int32_t>(std::min(llvm::Log2_64_Ceil(count), 32u));
}
static int32_t getReciprocalMultiplier(int64_t count) {
  int64_t numerator = int64_t((1 << 30) + 1)
                      << (getReciprocalShift(count) - 30);
  return static_cast<int32_t>(numerator / count);
}

static StoredTensor lower(AvgPool2dOp op, TensorBuilder &b) {
  RankedTensorType type = op.getType();
  bool isFloat = isa<FloatType>(type.getElementType());

  int64_t windowSize = op.getKernel()[0] * op.getKernel()[1];
  Centred input = centre(b, op.getInput(), op.getInputZp());
  bool isBounded = windowSize <= INT32_MAX / input.bound;
  Type sumType =
      isFloat ? b.getF32Type()
              : getNarrowestInteger(
                    b, isBounded ? windowSize * input.bound : INT32_MAX, 16);
  StoredTensor sums = reduceWindows(
      op, b, type.clone(sumType), input.tensor, input.zeroPoint, 0,
      [&](Scalar acc, Scalar x) {
        return b.accumulate(acc, input.getValue(x, sumType), 32, isBounded);
      });

  StoredTensor outputZp = b.zeroPoint(op.getOutputZp());
  if (isFloat) {
    StoredTensor counts = tabulateCounts<float>(
        op, b, [](int64_t count) { return static_cast<float>(count); });
    return b.map(type, {sums, counts},
                 [](Scalar sum, Scalar count) { return sum / count; });
  }
  StoredTensor multipliers =
      tabulateCounts<int32_t>(op, b, getReciprocalMultiplier);
  StoredTensor shifts = tabulateCounts<int32_t>(op, b, getReciprocalShift);
  return b.map(
      type, {sums, multipliers, shifts, outputZp},
      [&](Scalar sum, Scalar multiplier, Scalar shift, Scalar zp) {
        Scalar mean = applyScale(
            sum.toInt(32), multiplier, shift, /*doubleRound=*/false,
            shifts.getSplatInt().value_or(getReciprocalShift(1)),
            shifts.getSplatInt().value_or(getReciprocalShift(windowSize)));
        return saturate(mean + zp.toInt(32), zp.getWidth());
      });
}

FamilyResult tosaic::lowerReduction(Operation *op, TensorBuilder &b) {
  return dispatch<ArgMaxOp, AvgPool2dOp, MaxPool2dOp, ReduceAllOp, ReduceAnyOp,
                  ReduceMaxOp, ReduceMinOp, ReduceProductOp, ReduceSumOp>(
      op, [&](auto typed) { return lower(typed, b); });
}

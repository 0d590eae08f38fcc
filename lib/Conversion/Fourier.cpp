//===- Fourier.cpp - Lowers FFT2D and RFFT2D ------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Here a complex tensor has a leading axis of its parts: real, then imaginary
// unless it has none. A complex product is then a sum over that axis too, and
// every step is one real sum of products.

#include "Lowerings.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::tosaic;

/// This many transforms side by side fill vectors.
static constexpr int64_t kWide = 8;

/// Returns the most transforms of `length` that one pass merges. More make for
/// fewer passes over memory, but a larger table of factors.
static int64_t getMaxRadix(int64_t length, int64_t inner) {
  return length >= 4096 ? 2 : inner >= kWide ? 4 : 16;
}

/// Returns the cosine of `step` / `period` of a turn, and an exact 0 at right
/// angles.
static float cosOfTurns(int64_t step, int64_t period) {
  step = llvm::mod(step, period);
  if (4 * step == period || 4 * step == 3 * period)
    return 0;
  return static_cast<float>(
      std::cos(2 * std::numbers::pi * static_cast<double>(step) /
               static_cast<double>(period)));
}

/// Transforms `data` [parts, outer, size, inner] along its third axis, with
/// Stockham's algorithm. `direction` is 1 for forward and -1 for inverse.
static StoredTensor transformAxis(TensorBuilder &b, StoredTensor data,
                                  int64_t direction) {
  int64_t outer = data.getShape()[1];
  int64_t size = data.getShape()[2];
  int64_t inner = data.getShape()[3];
  // The axis holds transforms of `length`, which each pass merges `radix` at a
  // time. A first pass is always made, so that the result has both parts.
  int64_t length = 1;
  do {
    int64_t parts = data.getShape()[0];
    int64_t radix = std::min(size / length, getMaxRadix(length, inner));
    int64_t merged = length * radix;

    SmallVector<float> factors;
    for (int64_t to : llvm::seq(2))
      for (int64_t from : llvm::seq(parts))
        for (int64_t source : llvm::seq(radix))
          for (int64_t frequency : llvm::seq(merged))
            factors.push_back(cosOfTurns(4 * direction * source * frequency +
                                             (to - from) * merged,
                                         4 * merged));

    // The frequency in a merged transform is `high * length + low`. Vectors run
    // along the last loop, so that must not be one of a single step.
    int64_t groups = size / merged;
    Shape shape = {2, outer, groups, radix, length, inner};
    while (shape.back() == 1)
      shape.pop_back();
    auto loop = [&](unsigned position) {
      return position < shape.size() ? b.loop(position)
                                     : b.getAffineConstantExpr(0);
    };
    AffineExpr to = loop(0), o = loop(1), group = loop(2), high = loop(3),
               low = loop(4), i = loop(5);
    AffineExpr from = b.loop(shape.size()), source = b.loop(shape.size() + 1);
    data = b.reduce(
        data.getType().clone(shape), 0, 2,
        {{b.reshape(data, {parts, outer, radix, groups, length, inner}),
          {from, o, source, group, low, i}},
         {b.table<float>({2, parts, radix, radix, length}, factors),
          {to, from, source, high, low}}},
        [](Scalar x, Scalar factor, Scalar acc) { return acc + x * factor; });
    length = merged;
  } while (length < size);
  return data;
}

/// Sees `data` as `shape`, and swaps the last two of its four axes.
static StoredTensor transpose(TensorBuilder &b, StoredTensor data,
                              ArrayRef<int64_t> shape) {
  Shape swapped = {shape[0], shape[1], shape[3], shape[2]};
  if (shape[2] == 1 || shape[3] == 1)
    return b.reshape(data, swapped);
  return b.copy(swapped, {b.reshape(data, shape),
                          {b.loop(0), b.loop(1), b.loop(3), b.loop(2)}});
}

/// Returns the first `columns` of the transform of `data` [parts, N, H, W].
static StoredTensor transformFast(TensorBuilder &b, StoredTensor data,
                                  int64_t direction, int64_t columns) {
  ArrayRef<int64_t> shape = data.getShape();
  int64_t batch = shape[1], height = shape[2], width = shape[3];
  // Rows are transformed as columns if there are enough to fill vectors: an
  // image's at a time, or else all.
  int64_t rows = height >= kWide           ? height
                 : batch * height >= kWide ? batch * height
                                           : 1;
  int64_t outer = batch * height / rows;
  data = transformAxis(b, transpose(b, data, {shape[0], outer, rows, width}),
                       direction);
  data = b.slice(b.reshape(data, {2, outer, width, rows}), Shape(4, 0),
                 {2, outer, columns, rows});
  data = b.reshape(transpose(b, data, data.getShape()),
                   {2, batch, height, columns});
  if (height > 1)
    data = transformAxis(b, data, direction);
  return b.reshape(data, {2, batch, height, columns});
}

/// As `transformFast`, but by the definition. Only then is the error of each
/// output bounded by the terms that reach it, as `local_bound` asks.
static StoredTensor transformDirectly(TensorBuilder &b, StoredTensor data,
                                      int64_t direction, int64_t columns) {
  ArrayRef<int64_t> shape = data.getShape();
  int64_t height = shape[2], width = shape[3];
  int64_t period = std::max<int64_t>({height, width, 4});
  SmallVector<float> values;
  for (int64_t step : llvm::seq(period))
    values.push_back(cosOfTurns(step, period));
  StoredTensor cosines = b.table<float>(period, values);

  AffineExpr to, n, oy, ox, from, iy, ix;
  bindDims(b.getContext(), to, n, oy, ox, from, iy, ix);
  auto counter = [&](AffineExpr loop) {
    return b.index(cast<AffineDimExpr>(loop).getPosition()).toInt(32);
  };
  return b.reduce(data.getType().clone({2, shape[1], height, columns}), 0, 3,
                  {{data, {from, n, iy, ix}}}, [&](Scalar x, Scalar acc) {
                    Scalar angle =
                        counter(iy) * counter(oy) * (period / height) +
                        counter(ix) * counter(ox) * (period / width);
                    Scalar step = angle * direction +
                                  (counter(to) - counter(from)) * (period / 4);
                    return acc + x * b.extract(cosines, step & (period - 1));
                  });
}

/// Lowers `op`, whose operands are the parts of its input.
template <typename OpT>
static SmallVector<Value> transform(OpT op, TensorBuilder &b,
                                    int64_t direction) {
  SmallVector<Value> parts = b.lookup(op->getOperands());
  Shape shape = {std::ssize(parts)};
  llvm::append_range(shape, op.getInputReal().getType().getShape());
  StoredTensor data = b.reshape(
      {b.createOrFold<tensor::ConcatOp>(0, parts), b.getF32Type()}, shape);

  ArrayRef<int64_t> result = op.getOutputReal().getType().getShape();
  data = (op.getLocalBound() ? transformDirectly
                             : transformFast)(b, data, direction, result[2]);
  data = b.reshape(data, {2 * result[0], result[1], result[2]});
  return {b.slice(data, Shape(3, 0), result).value,
          b.slice(data, Shape{result[0], 0, 0}, result).value};
}

static SmallVector<Value> lower(FFT2dOp op, TensorBuilder &b) {
  return transform(op, b, op.getInverse() ? -1 : 1);
}

static SmallVector<Value> lower(RFFT2dOp op, TensorBuilder &b) {
  return transform(op, b, 1);
}

FamilyResult tosaic::lowerFourier(Operation *op, TensorBuilder &b) {
  return dispatch<FFT2dOp, RFFT2dOp>(
      op, [&](auto typed) { return lower(typed, b); });
}

//===- Indexing.cpp - Padding, gathering and scattering -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Indexing.h"

#include "tosaic/Frontend/Elementwise.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Quantization.h"
#include "tosaic/Support/Limits.h"

namespace mlir::tosaic::frontend {

using enum ElementType;

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

static bool checkPadding(const Expr &x, ArrayRef<int64_t> before,
                         ArrayRef<int64_t> after) {
  if (!x.expectRank(std::ssize(before)) || !x.expectRank(std::ssize(after)))
    return false;
  for (int64_t amount : llvm::concat<const int64_t>(before, after))
    if (amount < -limits::maxElements || amount > limits::maxElements)
      x.getBuilder().refuse("padding of {0} is past the size limit", amount);
  return static_cast<bool>(x);
}

/// Applies the amounts that are negative.
static Expr crop(Expr x, ArrayRef<int64_t> before, ArrayRef<int64_t> after) {
  for (int64_t axis : llvm::seq(x.getRank())) {
    int64_t start = std::max<int64_t>(-before[axis], 0);
    x = slice(x, axis, start,
              x.dim(axis) - start + std::min<int64_t>(after[axis], 0));
  }
  return x;
}

/// Applies the amounts that are positive.
static Expr surround(Expr x, ArrayRef<int64_t> before, ArrayRef<int64_t> after,
                     const Expr &value) {
  Shape shape = x.getShape(), padding;
  for (auto [size, low, high] : llvm::zip_equal(shape, before, after)) {
    padding.append({std::max<int64_t>(low, 0), std::max<int64_t>(high, 0)});
    size += padding.end()[-2] + padding.back();
  }
  if (shape == x.getShape())
    return x;

  GraphBuilder &builder = x.getBuilder();
  Expr fill = reshape(value, 1);
  if (x.getNumElements() == 0)
    return broadcastTo(fill, shape);
  if (!builder.shouldFold(shape, {x, fill}))
    return builder.create<PadOp>(x.getType(), shape, x, padding, fill);
  // A step that passes a limit leaves `x` without its axes.
  for (int64_t axis = 0; axis < x.getRank(); ++axis) {
    auto getMargin = [&](int64_t size) {
      Shape margin = x.getShape();
      margin[axis] = size;
      return broadcastTo(fill, margin);
    };
    x = concat(
        {getMargin(padding[2 * axis]), x, getMargin(padding[2 * axis + 1])},
        axis);
  }
  return x;
}

Expr pad(const Expr &x, ArrayRef<int64_t> before, ArrayRef<int64_t> after,
         const Expr &value) {
  if (!checkPadding(x, before, after) || !expectSameType(x, value))
    return {};
  // A real zero is the zero point, so quantised values stay integers.
  const Scaled *scaled = x.getScaled();
  if (scaled && scaled->scale.getNumElements() == 1 &&
      scaled->zeroPoint.getNumElements() == 1 && scaled->low <= 0 &&
      scaled->high >= 0 && value.isConstant() && value.getNumElements() == 1 &&
      value.getFloat() == 0)
    return moveScaled(x, [&](const Expr &v) {
      return pad(v, before, after, scaled->zeroPoint);
    });
  return crop(surround(x, before, after, value), before, after);
}

Expr padAxis(const Expr &x, int64_t axis, int64_t before, int64_t after,
             const Expr &value) {
  if (!x.resolveAxis(axis))
    return {};
  Shape low(x.getRank(), 0), high(x.getRank(), 0);
  low[axis] = before;
  high[axis] = after;
  return pad(x, low, high, value);
}

/// The index of an axis of `size` that stands in for any `index`.
static int64_t getPaddedIndex(int64_t index, int64_t size, PadMode mode) {
  if (mode == PadMode::Edge || size == 1)
    return std::clamp<int64_t>(index, 0, size - 1);
  if (mode == PadMode::Wrap)
    return llvm::mod(index, size);
  int64_t repeated = mode == PadMode::Symmetric;
  int64_t period = 2 * (size - 1 + repeated);
  index = llvm::mod(index, period);
  return index < size ? index : period - repeated - index;
}

Expr pad(const Expr &input, ArrayRef<int64_t> before, ArrayRef<int64_t> after,
         PadMode mode) {
  if (!checkPadding(input, before, after))
    return {};
  Expr x = crop(input, before, after);
  for (int64_t axis = 0; x && axis < x.getRank(); ++axis) {
    int64_t size = x.dim(axis), low = std::max<int64_t>(before[axis], 0);
    int64_t total = low + size + std::max<int64_t>(after[axis], 0);
    if (total == size)
      continue;
    if (size == 0)
      return x.getBuilder().invalid(Rule::DimensionSmallerOne,
                                    "{0} has no elements to pad with", x.str());
    x = gather(x, axis, x.getBuilder().generate(I32, total, [&](int64_t i) {
      return getPaddedIndex(i - low, size, mode);
    }));
  }
  return x;
}

Expr dilate(const Expr &x, int64_t axis, int64_t factor, const Expr &value) {
  if (!x.resolveAxis(axis) || factor == 1)
    return x;
  Shape shape = x.getShape();
  shape[axis] *= factor;
  Expr spread = padAxis(unsqueeze(x, axis + 1), axis + 1, 0, factor - 1, value);
  return slice(reshape(spread, shape), axis, 0, shape[axis] - factor + 1);
}

//===----------------------------------------------------------------------===//
// Gathering and scattering
//===----------------------------------------------------------------------===//

Expr resolveIndices(const Expr &indices, int64_t size) {
  if (indices && getCarrierType(indices.getType()) != I32)
    return indices.getBuilder().invalid(
        Rule::WrongInputType, "indices {0} must be i32 or i64", indices.str());
  auto bound = static_cast<double>(size);
  Expr checked = convert(
      require(indices, greaterEqual(indices, -bound) & less(indices, bound),
              "an index is outside an axis of size " + Twine(size)),
      I32);
  return select(less(checked, 0), checked + bound, checked);
}

Expr gatherRows(const Expr &x, const Expr &indices) {
  if (!x || !indices)
    return {};
  GraphBuilder &builder = x.getBuilder();
  Shape shape = {x.dim(0), indices.dim(1), x.dim(2)};
  if (builder.shouldFold(shape, {x, indices}))
    return builder.compute(x.getType(), shape, [&](Tensor &result) {
      ArrayRef<char> bytes = x.getElements().getBytes();
      size_t size = shape[2] * getStorageSize(result.getType());
      for (auto [i, index] : llvm::enumerate(indices.getInts())) {
        size_t row = i / shape[1] * x.dim(1) + index;
        llvm::copy(bytes.slice(row * size, size), result.getData() + i * size);
      }
    });
  if (x.isBool())
    return convert(gatherRows(convert(x, I8), indices), Bool);
  return builder.create<GatherOp>(x.getType(), shape, x, indices);
}

Expr scatterRows(const Expr &x, const Expr &indices, const Expr &rows) {
  if (!expectSameType(x, rows) || rows.getNumElements() == 0)
    return x;
  GraphBuilder &builder = x.getBuilder();
  if (builder.shouldFold(x.getShape(), {x, indices, rows}) &&
      rows.getShape() == Shape{x.dim(0), indices.dim(1), x.dim(2)})
    return builder.compute(x.getType(), x.getShape(), [&](Tensor &result) {
      llvm::copy(x.getElements().getBytes(), result.getData());
      ArrayRef<char> bytes = rows.getElements().getBytes();
      size_t size = x.dim(2) * getStorageSize(result.getType());
      for (auto [i, index] : llvm::enumerate(indices.getInts())) {
        size_t row = i / indices.dim(1) * x.dim(1) + index;
        llvm::copy(bytes.slice(i * size, size), result.getData() + row * size);
      }
    });
  if (x.isBool())
    return convert(scatterRows(convert(x, I8), indices, convert(rows, I8)),
                   Bool);
  return builder.create<ScatterOp>(x.getType(), x.getShape(), x, indices, rows);
}

/// Gathers with slices, if `indices` is a few runs that rise, fall or stay.
/// Slices keep the axes of `x` as they are, so layout changes pass through.
static Expr gatherRuns(const Expr &x, int64_t axis, ArrayRef<int64_t> indices) {
  constexpr size_t maxRuns = 4;
  SmallVector<ArrayRef<int64_t>> runs;
  while (!indices.empty()) {
    int64_t step = indices.size() > 1 ? indices[1] - indices[0] : 0;
    size_t size = 1;
    while (size < indices.size() && std::abs(step) <= 1 &&
           indices[size] - indices[size - 1] == step)
      ++size;
    runs.push_back(indices.take_front(size));
    indices = indices.drop_front(size);
    if (runs.size() > maxRuns)
      return {};
  }

  Exprs parts;
  for (ArrayRef<int64_t> run : runs) {
    Shape multiples(x.getRank(), 1);
    multiples[axis] = std::ssize(run);
    parts.push_back(
        run.front() == run.back()
            ? tile(slice(x, axis, run[0], 1), multiples)
            : slice(x, axis, run[0], std::ssize(run), run[1] - run[0]));
  }
  return concat(parts, axis);
}

Expr gather(const Expr &x, int64_t axis, const Expr &indices) {
  if (!x.resolveAxis(axis) || !indices)
    return {};
  if (x.getScaled())
    return moveScaled(x,
                      [&](const Expr &v) { return gather(v, axis, indices); });
  if (indices.isConstant() && !x.isConstant())
    if (Expr runs = gatherRuns(x, axis, indices.getInts()))
      return splitAxis(runs, axis, indices.getShape());

  ArrayRef<int64_t> sizes = x.getShape();
  int64_t outer = llvm::product_of(sizes.take_front(axis));
  int64_t inner = llvm::product_of(sizes.drop_front(axis + 1));
  int64_t count = indices.getNumElements();
  Shape shape(sizes.take_front(axis));
  shape.append(indices.getShape());
  llvm::append_range(shape, sizes.drop_front(axis + 1));
  return reshape(
      gatherRows(reshape(x, {outer, sizes[axis], inner}),
                 broadcastTo(reshape(indices, count), {outer, count})),
      shape);
}

Expr gatherElements(const Expr &input, int64_t axis, const Expr &indices) {
  if (!input.resolveAxis(axis) || !indices.expectRank(input.getRank()))
    return {};
  Expr x = input;
  for (int64_t other : llvm::seq(x.getRank()))
    if (other != axis)
      x = slice(x, other, 0, indices.dim(other));
  Expr positions = moveAxis(indices, axis, -1);
  Expr rows = gatherRows(unsqueeze(flatten(moveAxis(x, axis, -1), -1), 2),
                         flatten(positions, -1));
  return moveAxis(reshape(rows, positions.getShape()), -1, axis);
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static bool checkBlockSize(const Expr &x, int64_t size) {
  if (x.expectRank(4) && size < 1)
    x.getBuilder().invalid(Rule::KernelSmallerOne,
                           "the block size is {0}, must be at least 1", size);
  return x && x.getBuilder().admit({size, size});
}

Expr depthToSpace(const Expr &x, int64_t size, bool blocksFirst) {
  if (!checkBlockSize(x, size))
    return {};
  Expr blocks = blocksFirst
                    ? splitAxis(x, 3, {size, size, -1})
                    : moveAxis(splitAxis(x, 3, {-1, size, size}), 3, -1);
  return reshape(moveAxis(blocks, 3, 2),
                 {x.dim(0), x.dim(1) * size, x.dim(2) * size, -1});
}

Expr spaceToDepth(const Expr &x, int64_t size, bool blocksFirst) {
  if (!checkBlockSize(x, size))
    return {};
  Expr blocks =
      moveAxis(splitAxis(splitAxis(x, 2, {-1, size}), 1, {-1, size}), 2, 3);
  return reshape(blocksFirst ? blocks : moveAxis(blocks, -1, 3),
                 {x.dim(0), x.dim(1) / size, x.dim(2) / size, -1});
}

} // namespace mlir::tosaic::frontend

//===- MovementOps.cpp - Rearranging elements -----------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Most of these operations keep the quantisation of their input, and so move
// the stored values.
//
//===----------------------------------------------------------------------===//

#include "Call.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Reduction.h"

namespace mlir::tosaic::frontend::nnapi {

using enum ElementType;

/// Reads the amounts before and after each axis from a matrix of two columns.
static std::pair<Shape, Shape> getPadding(const Call &call) {
  Expr amounts = reshape(call.getRequired(1), {-1, 2});
  return {pick(amounts, 1, 0).getInts(), pick(amounts, 1, 1).getInts()};
}

static Expr translatePad(const Call &call) {
  auto [before, after] = getPadding(call);
  Expr x = call.getStored(0);
  return pad(x, before, after,
             call[2] ? convert(call[2], x.getType()) : call.getZero(0));
}

static Expr translateMirrorPad(const Call &call) {
  auto [before, after] = getPadding(call);
  return pad(call.getStored(0), before, after,
             call.getInt(2) ? PadMode::Symmetric : PadMode::Reflect);
}

static Expr translateConcatenation(const Call &call) {
  Exprs inputs;
  for (size_t index = 0; index + 1 < call.stored.size(); ++index)
    inputs.push_back(call.getRequired(index));
  if (inputs.empty() || !inputs[0].expectRank(1, 4))
    return {};
  return concat(inputs, call.getInt(inputs.size()));
}

static Expr translatePack(const Call &call) {
  int64_t axis = call.getInt(0);
  return call.builder.ok() ? stack(ArrayRef(call.stored).drop_front(), axis)
                           : Expr();
}

static Results translateSplit(const Call &call) {
  auto count = static_cast<int64_t>(call.getNumOutputs());
  if (call.getInt(2) != count)
    return call.builder.invalid(Rule::WrongOutputList, "must have {0} outputs",
                                call.getInt(2));
  return split(call.getStored(0), call.getInt(1), count);
}

static Expr lookUp(const Expr &x, int64_t axis, const Expr &indices) {
  return gather(x, axis, resolveIndices(indices, x.dim(axis)));
}

/// Only the sizes decide the shape, so the start may vary.
static Expr translateSlice(const Call &call) {
  Expr x = call.getStored(0);
  Shape sizes = call.getInts(2);
  if (!x.expectRank(std::ssize(sizes)))
    return {};
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    Expr start = pick(call.getRequired(1), 0, axis);
    x = size == -1 ? sliceRange(x, axis, start.getInt(), x.dim(axis), 1)
                   : lookUp(x, axis, start + call.builder.iota(size));
  }
  return x;
}

static Expr translateStridedSlice(const Call &call) {
  Expr x = call.getStored(0);
  Shape starts = call.getInts(1), stops = call.getInts(2),
        steps = call.getInts(3);
  Shape dropped;
  for (const Shape &values : {starts, stops, steps})
    if (!x.expectRank(std::ssize(values)))
      return {};
  for (auto [axis, start, stop, step] : llvm::enumerate(starts, stops, steps)) {
    auto isMasked = [&](size_t mask) { return call.getInt(mask) >> axis & 1; };
    int64_t far = step > 0 ? INT32_MAX : INT32_MIN;
    x = sliceRange(x, axis, isMasked(4) ? -far : start,
                   isMasked(5) ? far : stop, step);
    if (!isMasked(6))
      continue;
    dropped.push_back(static_cast<int64_t>(axis));
    if (step < 0)
      return call.builder.invalid(Rule::StrideSmallerOne,
                                  "the step of dropped axis {0} is {1}", axis,
                                  step);
  }
  return squeeze(x, dropped);
}

static Expr translateSqueeze(const Call &call) {
  Expr x = call.getStored(0);
  return squeeze(x, call[1] ? call.getInts(1) : getUnitAxes(x));
}

static Expr translateTranspose(const Call &call) {
  Expr x = call.getStored(0);
  return call[1] ? transpose(x, call.getInts(1)) : reverseAxes(x);
}

static Expr translateChannelShuffle(const Call &call) {
  Expr x = call.getStored(0);
  int64_t axis = call.getInt(2);
  if (!x.resolveAxis(axis))
    return {};
  return reshape(
      moveAxis(splitAxis(x, axis, {call.getInt(1), -1}), axis, axis + 1),
      x.getShape());
}

/// A key that is missing gives a row of stored zeros.
static Results translateHashtableLookup(const Call &call) {
  Expr values = call.getStored(2);
  Expr matches = equal(unsqueeze(call[0], 1), call[1]);
  Expr hits = squeeze(reduceMax(matches, 1), 1);
  Expr rows = lookUp(values, 0, argMax(convert(matches, I8), 1));
  return {select(alongAxis(hits, rows, 0), rows, 0), convert(hits, U8)};
}

/// Returns the row-major positions that a sparse tensor stores, in order. Each
/// level is dense, or else lists indices in a segment for each entry above it.
static Expr getStoredPositions(const Call &call, ArrayRef<int64_t> sizes) {
  GraphBuilder &builder = call.builder;
  Expr positions = builder.vector(I32, 0);
  for (auto [level, size] : llvm::enumerate(sizes)) {
    positions = positions * static_cast<double>(size);
    if (pick(call[3], 0, level).getInt() == 0) {
      positions = reshape(unsqueeze(positions, 1) + builder.iota(size), -1);
      continue;
    }
    Shape starts = call.getInts(5 + 2 * level);
    Expr indices = resolveIndices(call[6 + 2 * level], size);
    Expr parents = builder.generate(I32, indices.getShape(), [&](int64_t i) {
      return llvm::upper_bound(starts, i) - starts.begin() - 1;
    });
    positions =
        gather(positions, 0, resolveIndices(parents, positions.dim(0))) +
        indices;
  }
  return positions;
}

/// The levels are the axes in `order`. An axis past the result's rank runs
/// within the blocks of the axis that input 2 names.
static Expr translateDensify(const Call &call) {
  Shape order = call.getInts(1), blocked = call[2].getInts(),
        sizes = call.getInts(4);
  Expr zeros = broadcastTo(reshape(call.getZero(0), {}), sizes);
  Expr dense = scatterRows(reshape(zeros, {1, -1, 1}),
                           unsqueeze(getStoredPositions(call, sizes), 0),
                           reshape(call.getStored(0), {1, -1, 1}));
  int64_t rank = std::ssize(order) - std::ssize(blocked);
  Shape levels;
  auto append = [&](int64_t axis) {
    levels.push_back(llvm::find(order, axis) - order.begin());
  };
  for (int64_t axis = 0; axis < rank; ++axis) {
    append(axis);
    if (auto *block = llvm::find(blocked, axis); block != blocked.end())
      append(rank + (block - blocked.begin()));
  }
  return reshape(transpose(reshape(dense, sizes), levels),
                 call.getOutput(0).shape);
}

static Expr translateFill(const Call &call) {
  return broadcastTo(reshape(call[1], {}), call.getInts(0));
}

static Expr translateRank(const Call &call) {
  return call.builder.scalar(
      I32, static_cast<double>(call.getRequired(0).getRank()));
}

OperationTable getMovementOperations() {
  return {
      {"CHANNEL_SHUFFLE", translateChannelShuffle},
      {"CONCATENATION", translateConcatenation},
      {"DENSIFY", translateDensify},
      {"EMBEDDING_LOOKUP",
       [](const Call &call) { return lookUp(call.getStored(1), 0, call[0]); }},
      {"EXPAND_DIMS",
       [](const Call &call) {
         return unsqueeze(call.getStored(0), call.getInt(1));
       }},
      {"FILL", translateFill},
      {"GATHER",
       [](const Call &call) {
         return lookUp(call.getStored(0), call.getInt(1), call[2]);
       }},
      {"HASHTABLE_LOOKUP", translateHashtableLookup},
      {"MIRROR_PAD", translateMirrorPad},
      {"PACK", translatePack},
      {"PAD", translatePad},
      {"PAD_V2", translatePad},
      {"RANK", translateRank},
      {"RESHAPE",
       [](const Call &call) {
         return reshape(call.getStored(0), call.getInts(1));
       }},
      {"REVERSE",
       [](const Call &call) {
         return reverse(call.getStored(0), call.getInt(1));
       }},
      {"SLICE", translateSlice},
      {"SPLIT", translateSplit},
      {"SQUEEZE", translateSqueeze},
      {"STRIDED_SLICE", translateStridedSlice},
      {"TILE",
       [](const Call &call) {
         return tile(call.getStored(0), call.getInts(1));
       }},
      {"TRANSPOSE", translateTranspose},
  };
}

} // namespace mlir::tosaic::frontend::nnapi

//===- Indexing.cpp - Lowers GATHER, SCATTER and RESIZE -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tosaic;

//===----------------------------------------------------------------------===//
// GATHER and SCATTER
//===----------------------------------------------------------------------===//

/// Requires that `index` is a row of `values` [N, K, C], and returns the
/// nearest that is.
static Scalar requireRow(TensorBuilder &b, Scalar index, StoredTensor values) {
  int64_t last = std::min<int64_t>(values.getShape()[1] - 1, INT32_MAX);
  b.require(isBetween(index, 0, last),
            "an index is outside 0 to " + Twine(last));
  return clamp(index, 0, last);
}

static StoredTensor lower(GatherOp op, TensorBuilder &b) {
  StoredTensor values = b[op.getValues()].raw();
  return b.map(
      op.getType(), {{b[op.getIndices()], b.loops(0, 2)}}, [&](Scalar index) {
        return b.extract(
            values, {b.index(0), requireRow(b, index, values), b.index(2)});
      });
}

/// Writes the rows of `input` [N, W, C] into `values` at `rows` [N, W], in
/// order.
static StoredTensor scatter(TensorBuilder &b, StoredTensor values,
                            StoredTensor rows, StoredTensor input) {
  auto getIndex = [&](int64_t number) -> Value {
    return b.constant(b.getIndexType(), number);
  };
  Value zero = getIndex(0), one = getIndex(1);
  ArrayRef<int64_t> shape = input.getShape();
  auto buildBody = [&](OpBuilder &nested, Location, ValueRange counters,
                       ValueRange carried) -> scf::ValueVector {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(nested.getBlock());
    Scalar n(b, counters[0]), w(b, counters[1]);
    Value k = b.extract(rows, {n, w}).to(b.getIndexType());
    StoredTensor row = b.slice(input, {Value(n), Value(w), b.getIndexAttr(0)},
                               {1, 1, shape[2]});
    return {b.insert(row, {carried[0], values.elementType},
                     {Value(n), k, b.getIndexAttr(0)})
                .value};
  };
  scf::LoopNest nest = scf::buildLoopNest(
      b, b.getLoc(), {zero, zero}, {getIndex(shape[0]), getIndex(shape[1])},
      {one, one}, values.value, buildBody);
  return {nest.results[0], values.elementType};
}

/// Returns `rows`, after requiring that no two of a batch are equal. Each
/// writes its position to its row, and must then find it there.
static StoredTensor requireDistinct(TensorBuilder &b, StoredTensor rows,
                                    int64_t numRows) {
  RankedTensorType type = rows.getType();
  int64_t batch = type.getDimSize(0);
  StoredTensor positions = b.map(type.clone({batch, type.getDimSize(1), 1}),
                                 [&] { return b.index(1).toInt(32); });
  StoredTensor writers =
      scatter(b, b.fill(type.clone({batch, numRows, 1}), 0), rows, positions);
  return b.map(type, {rows}, [&](Scalar row) {
    Scalar writer = b.extract(writers, {b.index(0), row, row.like(0)});
    b.require(writer == b.index(1).toInt(32), "an index is repeated");
    return row;
  });
}

static StoredTensor lower(ScatterOp op, TensorBuilder &b) {
  StoredTensor values = b[op.getValuesIn()];
  StoredTensor rows =
      b.map(op.getIndices().getType(), {b[op.getIndices()]},
            [&](Scalar index) { return requireRow(b, index, values); });
  if (b.isChecked())
    rows = requireDistinct(b, rows, values.getShape()[1]);
  return scatter(b, values, rows, b[op.getInput()]);
}

//===----------------------------------------------------------------------===//
// RESIZE
//===----------------------------------------------------------------------===//

namespace {
/// Where the outputs along one axis sample the input. Each lies between two
/// inputs, at a distance from the first that is a fraction of `unit`.
class Samples {
public:
  Samples(ResizeOp op, TensorBuilder &b, unsigned axis)
      : unit(op.getScale()[2 * axis]), b(b), loop(1 + axis),
        last(op.getInput().getType().getDimSize(loop) - 1) {
    for (int64_t i : llvm::seq(op.getType().getDimSize(loop)))
      positions.push_back(i * op.getScale()[2 * axis + 1] +
                          op.getOffset()[axis]);
  }

  Read getBefore() const { return getInputsAt(0); }
  Read getAfter() const { return getInputsAt(unit); }
  Read getNearest() const { return getInputsAt(unit / 2); }

  Read getDistance() const {
    return tabulate(
        [&](int64_t position) { return llvm::mod(position, unit); });
  }

  const int64_t unit;

private:
  /// The inputs at or before each position plus `offset`.
  Read getInputsAt(int64_t offset) const {
    return tabulate([&](int64_t position) {
      return std::clamp<int64_t>(
          llvm::divideFloorSigned(position + offset, unit), 0, last);
    });
  }

  Read tabulate(function_ref<int64_t(int64_t)> function) const {
    SmallVector<int32_t> values;
    for (int64_t position : positions)
      values.push_back(static_cast<int32_t>(function(position)));
    return {b.table<int32_t>(std::ssize(values), values), b.loop(loop)};
  }

  TensorBuilder &b;
  unsigned loop;
  int64_t last;
  /// In units of 1 / `unit` inputs.
  Shape positions;
};
} // namespace

/// Mixes two values, at `distance` / `unit` of the way from `first` to
/// `second`. An integer result is `unit` times too large.
static Scalar interpolate(Scalar first, Scalar second, Scalar distance,
                          int64_t unit) {
  Scalar weight = distance.to(first.getType());
  if (!first.isFloat())
    return first * unit + (second - first) * weight;
  weight = weight * (1.0 / static_cast<double>(unit));
  return first * (1 - weight) + second * weight;
}

static StoredTensor lower(ResizeOp op, TensorBuilder &b) {
  Samples rows(op, b, 0), columns(op, b, 1);
  bool isNearest = op.getMode() == ResizeMode::NearestNeighbor;
  StoredTensor input = isNearest ? b[op.getInput()].raw() : b[op.getInput()];
  auto read = [&](Scalar y, Scalar x) {
    return b.extract(input, {b.index(0), y, x, b.index(3)});
  };
  if (isNearest)
    return b.map(op.getType(), {rows.getNearest(), columns.getNearest()}, read);

  // 16 bits times a unit of at most 2^11 still fit in 32.
  Type type = getAccumulatorType(op.getType().getElementType());
  Type rowType = isa<FloatType>(type) ? type : b.getI32Type();
  return b.map(
      op.getType(),
      {rows.getBefore(), rows.getAfter(), rows.getDistance(),
       columns.getBefore(), columns.getAfter(), columns.getDistance()},
      [&](Scalar y0, Scalar y1, Scalar dy, Scalar x0, Scalar x1, Scalar dx) {
        auto readRow = [&](Scalar y) {
          return interpolate(read(y, x0).to(rowType), read(y, x1).to(rowType),
                             dx, columns.unit)
              .to(type);
        };
        return interpolate(readRow(y0), readRow(y1), dy, rows.unit);
      });
}

FamilyResult tosaic::lowerIndexing(Operation *op, TensorBuilder &b) {
  return dispatch<GatherOp, ResizeOp, ScatterOp>(
      op, [&](auto typed) { return lower(typed, b); });
}

//===- IndexingOps.cpp - Operators that select by position ----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Support/Limits.h"

namespace mlir::tosaic::frontend::onnx_import {

using enum ElementType;

static Definition gatherWith(Expr (*apply)(const Expr &, int64_t,
                                           const Expr &)) {
  return {2, [=](Node &node) {
            int64_t axis = node.getInt("axis", 0);
            if (!node[0].resolveAxis(axis))
              return Expr();
            return apply(node[0], axis,
                         resolveIndices(node[1], node[0].dim(axis)));
          }};
}

namespace {
/// GatherND's and ScatterND's operands, as `gatherRows` takes them.
struct Rows {
  Expr data;
  Expr indices;
  /// The shape that ONNX gives the selected rows.
  Shape shape;
};
} // namespace

/// The last axis of `tuples` indexes the axes of `x` after the first `batch`.
static Rows getRows(const Expr &x, const Expr &tuples, int64_t batch) {
  GraphBuilder &builder = x.getBuilder();
  ArrayRef<int64_t> sizes = x.getShape(), leading = tuples.getShape();
  int64_t depth = tuples.dim(-1);
  if (batch < 0 || batch >= tuples.getRank() || depth < 1 ||
      batch + depth > x.getRank() ||
      sizes.take_front(batch) != leading.take_front(batch)) {
    builder.invalid(Rule::DimensionMismatch,
                    "{0} cannot index {1} with {2} batch axes", tuples.str(),
                    x.str(), batch);
    return {};
  }
  Expr index = builder.scalar(I32, 0);
  for (auto [i, size] : llvm::enumerate(sizes.slice(batch, depth)))
    index = index * static_cast<double>(size) +
            resolveIndices(pick(tuples, -1, i), size);

  ArrayRef<int64_t> row = sizes.drop_front(batch + depth);
  Shape shape(leading.drop_back());
  llvm::append_range(shape, row);
  return {reshape(x, {llvm::product_of(sizes.take_front(batch)),
                      llvm::product_of(sizes.slice(batch, depth)),
                      llvm::product_of(row)}),
          flatten(index, batch), shape};
}

static Expr translateGatherND(Node &node) {
  Rows rows = getRows(node[0], node[1], node.getInt("batch_dims", 0));
  return reshape(gatherRows(rows.data, rows.indices), rows.shape);
}

static void checkUpdates(Node &node, ArrayRef<int64_t> shape) {
  node.getChoice<bool>("reduction", {{"none", true}});
  if (ArrayRef(node[2].getShape()) != shape)
    node.builder.invalid(Rule::DimensionMismatch,
                         "the updates are {0}, must have shape [{1}]",
                         node[2].str(), llvm::iterator_range(shape));
}

static Expr translateScatterND(Node &node) {
  Rows rows = getRows(node[0], node[1], 0);
  checkUpdates(node, rows.shape);
  Expr updates = reshape(node[2], {1, rows.indices.dim(1), rows.data.dim(2)});
  return reshape(scatterRows(rows.data, rows.indices, updates),
                 node[0].getShape());
}

/// Finds the row-major position of each target by gathering from the positions.
static Expr translateScatterElements(Node &node) {
  Expr x = node[0];
  int64_t axis = node.getInt("axis", 0);
  checkUpdates(node, node[1].getShape());
  Expr positions = reshape(node.builder.iota(x.getNumElements()), x.getShape());
  Expr targets =
      gatherElements(positions, axis, resolveIndices(node[1], x.dim(axis)));
  return reshape(scatterRows(reshape(x, {1, -1, 1}), reshape(targets, {1, -1}),
                             reshape(node[2], {1, -1, 1})),
                 x.getShape());
}

static Expr translateOneHot(Node &node) {
  GraphBuilder &builder = node.builder;
  int64_t axis = node.getInt("axis", -1),
          depth = convert(node[1], I64).getInt();
  Expr indices = unsqueeze(convert(node[0], I64), axis);
  if (!indices.resolveAxis(axis))
    return {};
  Shape shape(indices.getRank(), 1);
  shape[axis] = depth;
  Expr positions = convert(reshape(builder.iota(depth), shape), I64);
  Expr isHot = equal(indices, positions);
  if (node.getOpset() >= 11)
    isHot = isHot | equal(indices, positions - static_cast<double>(depth));
  return select(isHot, pick(node[2], 0, 1), pick(node[2], 0, 0));
}

/// How far each element of the matrices in `x` lies above the main diagonal.
static Expr getDiagonals(const Expr &x) {
  if (!x.expectRank(2, limits::maxRank))
    return {};
  GraphBuilder &builder = x.getBuilder();
  return convert(
      builder.iota(x.dim(-1)) - unsqueeze(builder.iota(x.dim(-2)), 1), I64);
}

static Expr translateTrilu(Node &node) {
  Expr diagonals = getDiagonals(node[0]);
  Expr k = node[1] ? reshape(node[1], {}) : node.builder.scalar(I64, 0);
  return select(node.getFlag("upper", true) ? greaterEqual(diagonals, k)
                                            : lessEqual(diagonals, k),
                node[0], 0);
}

static Expr translateEyeLike(Node &node) {
  Expr k = node.builder.vector(I64, node.getInt("k", 0));
  return convert(equal(getDiagonals(node[0]), k),
                 node.getType("dtype", node[0].getType()));
}

OperatorTable getIndexingOperators() {
  return {
      {"EyeLike", {1, translateEyeLike}},
      {"Gather", gatherWith(gather)},
      {"GatherElements", gatherWith(gatherElements)},
      {"GatherND", {2, translateGatherND}},
      {"OneHot", {3, translateOneHot}},
      {"Scatter", {3, translateScatterElements}},
      {"ScatterElements", {3, translateScatterElements}},
      {"ScatterND", {3, translateScatterND}},
      {"Trilu", {{1, 2}, translateTrilu}},
  };
}

} // namespace mlir::tosaic::frontend::onnx_import

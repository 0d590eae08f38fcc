//===- ReductionOps.cpp - Reductions and normalisations -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Reduction.h"
#include "tosaic/Support/Limits.h"

namespace mlir::tosaic::frontend::onnx_import {

using enum ElementType;

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static Expr reduceL1(const Expr &x, ArrayRef<int64_t> axes) {
  return reduceSum(abs(x), axes);
}

static Expr reduceSumSquare(const Expr &x, ArrayRef<int64_t> axes) {
  return reduceSum(x * x, axes);
}

static Expr reduceL2(const Expr &x, ArrayRef<int64_t> axes) {
  return sqrt(reduceSumSquare(x, axes));
}

static Expr reduceLogSum(const Expr &x, ArrayRef<int64_t> axes) {
  return log(reduceSum(x, axes));
}

static Expr reduceLogSumExp(const Expr &x, ArrayRef<int64_t> axes) {
  Expr largest = reduceMax(x, axes);
  Expr shift = select(less(abs(largest), infinity), largest, 0);
  return reduceLogSum(exp(x - shift), axes) + shift;
}

static Definition reduction(Reducer reduce) {
  return {{1, 2}, [=](Node &node) {
            Shape axes = node.getIntsOrInput("axes", 1);
            if (!node.getFlag("noop_with_empty_axes") && axes.empty())
              axes = getAxesFrom(node[0], 0);
            Expr result = reduce(node[0], axes);
            return node.getFlag("keepdims", true) ? result
                                                  : squeeze(result, axes);
          }};
}

static Definition globalPool(Reducer reduce) {
  return {1,
          [=](Node &node) { return reduce(node[0], getAxesFrom(node[0], 2)); }};
}

static Expr translateGlobalLpPool(Node &node) {
  auto p = static_cast<double>(node.getInt("p", 2));
  return pow(reduceSum(pow(abs(node[0]), p), getAxesFrom(node[0], 2)), 1 / p);
}

static Expr findMaximum(Node &node, const Expr &x) {
  int64_t axis = node.getInt("axis", 0);
  Expr index = node.getFlag("select_last_index")
                   ? static_cast<double>(x.dim(axis) - 1) -
                         argMax(reverse(x, axis), axis)
                   : argMax(x, axis);
  return convert(
      node.getFlag("keepdims", true) ? unsqueeze(index, axis) : index, I64);
}

static Results translateTopK(Node &node) {
  node.ignore({"sorted"});
  Expr x = node[0];
  int64_t axis = node.getInt("axis", -1);
  Expr indices = argTop(node.getFlag("largest", true) ? x : reverseOrder(x),
                        axis, node[1] ? node[1].getInt() : node.getInt("k"));
  return {gatherElements(x, axis, indices), convert(indices, I64)};
}

static Expr translateCumSum(Node &node) {
  int64_t axis = node[1].getInt();
  bool reversed = node.getFlag("reverse");
  Expr x = reversed ? reverse(node[0], axis) : node[0];
  if (node.getFlag("exclusive") && x.dim(axis) > 0)
    x = padAxis(x, axis, 1, -1, node.builder.scalar(x.getType(), 0));
  x = cumulativeSum(x, axis);
  return reversed ? reverse(x, axis) : x;
}

//===----------------------------------------------------------------------===//
// Softmax
//===----------------------------------------------------------------------===//

static Expr hardmax(const Expr &x, int64_t axis) {
  if (!x)
    return {};
  Expr positions = alongAxis(x.getBuilder().iota(x.dim(axis)), x, axis);
  return convert(equal(unsqueeze(argMax(x, axis), axis), positions),
                 x.getType());
}

/// Before opset 13, the axes from `axis` on count as one.
static Definition alongOneAxis(Expr (*apply)(const Expr &, int64_t)) {
  return {1, [=](Node &node) {
            Expr x = node[0];
            if (node.getOpset() >= 13)
              return apply(x, node.getInt("axis", -1));
            int64_t axis = node.getInt("axis", 1);
            if (axis == -1 || axis == x.getRank() - 1)
              return apply(x, axis);
            return reshape(apply(flatten(x, axis), 1), x.getShape());
          }};
}

//===----------------------------------------------------------------------===//
// Normalisations
//===----------------------------------------------------------------------===//

static double getEpsilon(Node &node) {
  // Every float is computed as f32, the type that statistics are asked in.
  node.ignore({"stash_type"});
  return node.getFloat("epsilon", 1e-5);
}

/// Lays an input that has a value for each channel along the channels of the
/// first, in that one's type.
static Expr getChannelValues(Node &node, size_t index) {
  return alongAxis(convert(node[index], node[0].getType()), node[0], 1);
}

static Expr translateBatchNormalization(Node &node) {
  node.ignore({"momentum"});
  if (node.getFlag("training_mode") || !node.getFlag("spatial", true))
    return node.builder.refuse("only inference by channel is supported");
  Expr factor = getChannelValues(node, 1) *
                rsqrt(getChannelValues(node, 4) + getEpsilon(node));
  return node[0] * factor +
         (getChannelValues(node, 2) - getChannelValues(node, 3) * factor);
}

static Expr translateInstanceNormalization(Node &node) {
  Expr x = node[0];
  return normalize(x, getAxesFrom(x, 2), getEpsilon(node)).values *
             getChannelValues(node, 1) +
         getChannelValues(node, 2);
}

static Expr translateGroupNormalization(Node &node) {
  Expr x = node[0];
  Expr groups = splitAxis(x, 1, {node.getInt("num_groups"), -1});
  // Before opset 21, the scale and bias have a value for each group.
  if (node.getOpset() < 21)
    for (size_t index : {1, 2})
      node.inputs[index] = repeatEach(node[index], 0, groups.dim(2));
  groups = normalize(groups, getAxesFrom(groups, 2), getEpsilon(node)).values;
  return reshape(groups, x.getShape()) * getChannelValues(node, 1) +
         getChannelValues(node, 2);
}

static Shape getTrailingAxes(Node &node) {
  int64_t axis = node.getInt("axis", -1);
  return node[0].resolveAxis(axis) ? getAxesFrom(node[0], axis) : Shape();
}

static Results translateLayerNormalization(Node &node) {
  auto [values, mean, inverseDeviation] =
      normalize(node[0], getTrailingAxes(node), getEpsilon(node));
  values = values * node[1];
  ElementType stash = node.getType("stash_type", F32);
  return {node[2] ? values + node[2] : values, convert(mean, stash),
          convert(inverseDeviation, stash)};
}

static Expr translateRMSNormalization(Node &node) {
  Expr x = node[0];
  x = x * rsqrt(reduceMean(x * x, getTrailingAxes(node)) + getEpsilon(node));
  return convert(x, node[1].getType()) * node[1];
}

static Expr translateMeanVarianceNormalization(Node &node) {
  Shape axes = node.has("axes") ? node.getInts("axes") : Shape{0, 2, 3};
  Expr centered = node[0] - reduceMean(node[0], axes);
  return centered / (sqrt(reduceMean(centered * centered, axes)) +
                     node.getFloat("epsilon", 1e-9));
}

static Expr translateLpNormalization(Node &node) {
  int64_t p = node.getInt("p", 2);
  if (p != 1 && p != 2)
    return node.builder.invalid(Rule::WrongAttribute,
                                "p is {0}, must be 1 or 2", p);
  Expr norm = (p == 1 ? reduceL1 : reduceL2)(node[0], node.getInt("axis", -1));
  return select(equal(norm, 0), 0, node[0] / norm);
}

static Expr translateLRN(Node &node) {
  int64_t size = std::max<int64_t>(node.getInt("size"), 0);
  return normalizeLocalResponse(
      node[0], 1, llvm::divideFloorSigned(size - 1, 2), size / 2,
      node.getFloat("bias", 1),
      node.getFloat("alpha", 1e-4) / static_cast<double>(size),
      node.getFloat("beta", 0.75));
}

OperatorTable getReductionOperators() {
  return {
      {"ArgMax", {1, [](Node &node) { return findMaximum(node, node[0]); }}},
      {"ArgMin",
       {1,
        [](Node &node) { return findMaximum(node, reverseOrder(node[0])); }}},
      {"BatchNormalization", {5, translateBatchNormalization}},
      {"CumSum", {2, translateCumSum}},
      {"GlobalAveragePool", globalPool(reduceMean)},
      {"GlobalLpPool", {1, translateGlobalLpPool}},
      {"GlobalMaxPool", globalPool(reduceMax)},
      {"GroupNormalization", {3, translateGroupNormalization}},
      {"Hardmax", alongOneAxis(hardmax)},
      {"InstanceNormalization", {3, translateInstanceNormalization}},
      {"LRN", {1, translateLRN}},
      {"LayerNormalization", {{2, 3}, translateLayerNormalization}},
      {"LogSoftmax", alongOneAxis(logSoftmax)},
      {"LpNormalization", {1, translateLpNormalization}},
      {"MeanVarianceNormalization", {1, translateMeanVarianceNormalization}},
      {"RMSNormalization", {2, translateRMSNormalization}},
      {"ReduceL1", reduction(reduceL1)},
      {"ReduceL2", reduction(reduceL2)},
      {"ReduceLogSum", reduction(reduceLogSum)},
      {"ReduceLogSumExp", reduction(reduceLogSumExp)},
      {"ReduceMax", reduction(reduceMax)},
      {"ReduceMean", reduction(reduceMean)},
      {"ReduceMin", reduction(reduceMin)},
      {"ReduceProd", reduction(reduceProduct)},
      {"ReduceSum", reduction(reduceSum)},
      {"ReduceSumSquare", reduction(reduceSumSquare)},
      {"Softmax", alongOneAxis(softmax)},
      {"TopK", {{1, 2}, translateTopK}},
  };
}

} // namespace mlir::tosaic::frontend::onnx_import

//===- ShapeOps.cpp - Constants, shapes and data movement -----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Reduction.h"

#include <cmath>

namespace mlir::tosaic::frontend::onnx_import {

using enum ElementType;

static Expr translateConstant(Node &node) {
  GraphBuilder &builder = node.builder;
  if (node.has("value_int"))
    return reshape(builder.vector(I64, node.getInt("value_int")), {});
  if (node.has("value_ints"))
    return builder.vector(I64, node.getInts("value_ints"));
  if (node.has("value_float"))
    return builder.scalar(F32, node.getFloat("value_float"));
  if (!node.has("value_floats"))
    return node.getTensor("value");
  SmallVector<double> values = node.getFloats("value_floats");
  return builder.generate(F32, std::ssize(values),
                          [&](int64_t i) { return values[i]; });
}

static Expr translateConstantOfShape(Node &node) {
  Expr value = node.has("value") ? reshape(node.getTensor("value"), {})
                                 : node.builder.scalar(F32, 0);
  return broadcastTo(value, node[0].getInts());
}

static Expr translateRange(Node &node) {
  node.ignore({"stash_type"});
  if (!expectSameType(node[0], node[1]) || !expectSameType(node[0], node[2]))
    return {};
  double start = node[0].getFloat(), step = node[2].getFloat();
  double count = std::ceil((node[1].getFloat() - start) / step);
  if (!(count < 0x1p31 && step != 0) ||
      (!node[0].isFloat() && std::abs(start) + count * std::abs(step) > 0x1p53))
    return node.builder.refuse("a range from {0} in steps of {1} is past the "
                               "size limit",
                               start, step);
  return node.builder.generate(
      node[0].getType(), static_cast<int64_t>(std::max(count, 0.0)),
      [&](int64_t i) { return start + static_cast<double>(i) * step; });
}

static Expr translateShape(Node &node) {
  return sliceRange(node.builder.vector(I64, node[0].getShape()), 0,
                    node.getInt("start", 0), node.getInt("end", INT64_MAX), 1);
}

static Expr translateSize(Node &node) {
  return reshape(node.builder.vector(I64, node[0].getNumElements()), {});
}

static Expr translateReshape(Node &node) {
  Expr x = node[0];
  Shape shape = node[1].getInts();
  if (!node.getFlag("allowzero"))
    for (auto [size, old] : llvm::zip(shape, x.getShape()))
      if (size == 0)
        size = old;
  return reshape(x, shape);
}

static Expr translateSqueeze(Node &node) {
  return squeeze(node[0], node.has("axes") || node[1]
                              ? node.getIntsOrInput("axes", 1)
                              : getUnitAxes(node[0]));
}

static Expr translateTranspose(Node &node) {
  return node.has("perm") ? transpose(node[0], node.getInts("perm"))
                          : reverseAxes(node[0]);
}

static Expr translateExpand(Node &node) {
  return broadcastTo(node[0], broadcastShapes(node.builder, node[0].getShape(),
                                              node[1].getInts()));
}

static Expr translateSlice(Node &node) {
  Shape starts = node.getIntsOrInput("starts", 1);
  Shape ends = node.getIntsOrInput("ends", 2);
  Shape axes = node.getIntsOrInput("axes", 3), steps = node[4].getInts();
  if (axes.empty())
    axes = llvm::to_vector(llvm::seq(std::ssize(starts)));
  if (steps.empty())
    steps.assign(starts.size(), 1);
  if (!llvm::all_equal({starts.size(), ends.size(), axes.size(), steps.size()}))
    return node.builder.invalid(
        Rule::InputSizeStartLengthMismatch,
        "starts, ends, axes and steps must be equally long");
  Expr x = node[0];
  for (auto [axis, start, end, step] : llvm::zip(axes, starts, ends, steps))
    // Unlike Python's, a start before the first index is moved to it.
    x = sliceRange(x, axis, std::max(start, -x.dim(axis)), end, step);
  return x;
}

static Results translateSplit(Node &node) {
  Expr x = node[0];
  int64_t axis = node.getInt("axis", 0), length = x.dim(axis);
  auto count = static_cast<int64_t>(node.getNumOutputs());
  Shape sizes = node.getIntsOrInput("split", 1);
  if (sizes.empty() && count > 0) {
    sizes.assign(count, llvm::divideCeilSigned(length, count));
    sizes.back() = length - (count - 1) * sizes.front();
  }
  Results parts;
  int64_t start = 0;
  for (int64_t size : sizes) {
    parts.push_back(slice(x, axis, start, size));
    start += parts.back().dim(axis);
  }
  if (start != length || std::ssize(sizes) != node.getInt("num_outputs", count))
    return node.builder.invalid(Rule::DimensionMismatch,
                                "sizes [{0}] do not split {1} into {2} outputs",
                                llvm::iterator_range(sizes), x.str(), count);
  return parts;
}

static Expr translatePad(Node &node) {
  Expr x = node[0];
  Shape amounts = node.getIntsOrInput("pads", 1);
  Shape axes = node[3] ? node[3].getInts() : getAxesFrom(x, 0);
  if (amounts.size() != 2 * axes.size())
    return node.builder.invalid(Rule::WrongParameterShape,
                                "has {0} pads, must have {1}", amounts.size(),
                                2 * axes.size());
  Shape before(x.getRank(), 0), after(x.getRank(), 0);
  for (auto [i, axis] : llvm::enumerate(axes)) {
    if (!x.resolveAxis(axis))
      return {};
    before[axis] = amounts[i];
    after[axis] = amounts[i + axes.size()];
  }
  Expr value =
      node[2] ? node[2]
              : node.builder.scalar(x.getType(), node.getFloat("value", 0));
  auto mode = node.getChoice<std::optional<PadMode>>(
      "mode", {{"constant", std::nullopt},
               {"edge", PadMode::Edge},
               {"reflect", PadMode::Reflect},
               {"wrap", PadMode::Wrap}});
  return mode ? pad(x, before, after, *mode) : pad(x, before, after, value);
}

/// `border` is left, top, right and bottom. `scale` is the height and width to
/// keep, and overrides the last two.
static Expr translateCrop(Node &node) {
  Expr x = node[0];
  Shape border = node.getInts("border", 4, 0),
        size = node.getInts("scale", 2, 0);
  if (!x.expectRank(4) || !node.builder.admit(border))
    return {};
  for (int64_t i : {0, 1})
    x = slice(x, 2 + i, border[1 - i],
              size[i] ? size[i] : x.dim(2 + i) - border[1 - i] - border[3 - i]);
  return x;
}

static Definition moveBlocks(Expr (*move)(const Expr &, int64_t, bool)) {
  return {1, [=](Node &node) {
            return toChannelsFirst(move(
                toChannelsLast(node[0]), node.getInt("blocksize"),
                node.getChoice<bool>("mode", {{"DCR", true}, {"CRD", false}})));
          }};
}

static Results translateIf(Node &node) {
  node.ignore({"then_branch", "else_branch"});
  return node.builder.createIf(
      node[0], [&] { return node.evaluate("then_branch"); },
      [&] { return node.evaluate("else_branch"); });
}

OperatorTable getShapeOperators() {
  return {
      {"Concat",
       {variadic,
        [](Node &node) { return concat(node.inputs, node.getInt("axis")); }}},
      {"Constant", {0, translateConstant}},
      {"ConstantOfShape", {1, translateConstantOfShape}},
      {"Crop", {1, translateCrop}},
      {"DepthToSpace", moveBlocks(depthToSpace)},
      {"Expand", {2, translateExpand}},
      {"Flatten",
       {1,
        [](Node &node) { return flatten(node[0], node.getInt("axis", 1)); }}},
      {"If", {1, translateIf}},
      {"Pad", {{1, 4}, translatePad}},
      {"Range", {3, translateRange}},
      {"Reshape", {2, translateReshape}},
      {"Shape", {1, translateShape}},
      {"Size", {1, translateSize}},
      {"Slice", {{1, 5}, translateSlice}},
      {"SpaceToDepth", moveBlocks(spaceToDepth)},
      {"Split", {{1, 2}, translateSplit}},
      {"Squeeze", {{1, 2}, translateSqueeze}},
      {"Tile",
       {2, [](Node &node) { return tile(node[0], node[1].getInts()); }}},
      {"Transpose", {1, translateTranspose}},
      {"Unsqueeze",
       {{1, 2},
        [](Node &node) {
          return unsqueeze(node[0], node.getIntsOrInput("axes", 1));
        }}},
  };
}

} // namespace mlir::tosaic::frontend::onnx_import

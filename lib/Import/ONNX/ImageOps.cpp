//===- ImageOps.cpp - Convolution, pooling and resizing -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ONNX has its channels first and TOSA last. Each operator here transposes in
// and out, and simplification cancels the transposes between layers.
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Product.h"
#include "tosaic/Frontend/Reduction.h"
#include "tosaic/Frontend/Resize.h"

#include <cmath>

namespace mlir::tosaic::frontend::onnx_import {

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

namespace {
enum class AutoPad { Explicit, Valid, SameUpper, SameLower };
} // namespace

static AutoPad getAutoPad(Node &node) {
  return node.getChoice<AutoPad>("auto_pad",
                                 {{"NOTSET", AutoPad::Explicit},
                                  {"", AutoPad::Explicit},
                                  {"VALID", AutoPad::Valid},
                                  {"SAME_UPPER", AutoPad::SameUpper},
                                  {"SAME_LOWER", AutoPad::SameLower}});
}

static bool isSame(AutoPad mode) {
  return mode == AutoPad::SameUpper || mode == AutoPad::SameLower;
}

/// Reads a window over the first input, with its explicit padding. The kernel
/// defaults to that of the second input. The result is empty after an error.
static Window getExplicitWindow(Node &node) {
  size_t rank = std::max<int64_t>(node[0].getRank() - 2, 1);
  Shape kernel = node.getInts("kernel_shape", rank, 0);
  Shape strides = node.getInts("strides", rank, 1);
  Shape dilations = node.getInts("dilations", rank, 1);
  Shape pads = node.getInts("pads", 2 * rank, 0);
  if (getAutoPad(node) != AutoPad::Explicit)
    llvm::fill(pads, 0);
  Window window;
  for (size_t i : llvm::seq(rank))
    window.push_back(
        {node[1] && !node.has("kernel_shape") ? node[1].dim(i + 2) : kernel[i],
         strides[i], dilations[i], pads[i], pads[i + rank]});
  return checkWindow(node[0], window) ? window : Window();
}

static Window getWindow(Node &node) {
  Window window = getExplicitWindow(node);
  if (AutoPad mode = getAutoPad(node); isSame(mode))
    for (auto [i, axis] : llvm::enumerate(window))
      axis.padSame(node[0].dim(i + 2), mode == AutoPad::SameLower);
  return window;
}

//===----------------------------------------------------------------------===//
// Convolution
//===----------------------------------------------------------------------===//

static Expr translateConv(Node &node) {
  Expr x = toChannelsLast(node[0]);
  return toChannelsFirst(convolve(x, toChannelsLast(node[1]), node[2],
                                  getWindow(node), node.getInt("group", 1)));
}

static Expr translateConvTranspose(Node &node) {
  Window window = getExplicitWindow(node);
  AutoPad mode = getAutoPad(node);
  Shape extra = node.getInts("output_padding", window.size(), 0);
  Shape sizes = node.getInts("output_shape", window.size(), 0);
  if (!node.builder.admit(extra) || !node.builder.admit(sizes))
    return {};
  for (auto [i, axis] : llvm::enumerate(window)) {
    int64_t length = node[0].dim(i + 2);
    int64_t full = (length - 1) * axis.stride + axis.getExtent() + extra[i];
    if (sizes[i] || isSame(mode)) {
      int64_t excess = full - (sizes[i] ? sizes[i] : length * axis.stride);
      axis.sharePadding(std::max<int64_t>(excess, 0),
                        mode != AutoPad::SameUpper);
      axis.after += std::min<int64_t>(excess, 0);
    }
    axis.after -= extra[i];
  }

  // From [groups * inputs, outputs, ...] to [groups * outputs, ..., inputs].
  int64_t groups = node.getInt("group", 1);
  Expr weights = node[1];
  if (groups == 1) {
    weights = moveAxis(weights, 0, -1);
  } else {
    weights = moveAxis(splitAxis(weights, 0, {groups, -1}), 1, -1);
    Shape shape = weights.getShape();
    if (!weights.expectRank(node[0].getRank() + 1))
      return {};
    shape[1] *= shape[0];
    weights = reshape(weights, ArrayRef(shape).drop_front());
  }
  return toChannelsFirst(convolveTransposed(toChannelsLast(node[0]), weights,
                                            node[2], window, groups));
}

//===----------------------------------------------------------------------===//
// Pooling
//===----------------------------------------------------------------------===//

/// Pools with `pool`. If `countsPadding` is set, the padding that the model
/// asks for is made of zeros. What `ceil_mode` adds to it never counts.
static Expr translatePool(Node &node, const Expr &input,
                          Expr (*pool)(const Expr &, Window),
                          bool countsPadding = false) {
  Expr x = toChannelsLast(input);
  Window window = getWindow(node);
  // With `auto_pad`, the specification gives the same sizes in either mode.
  bool roundsUp =
      node.getFlag("ceil_mode") && getAutoPad(node) == AutoPad::Explicit;
  for (auto [i, axis] : llvm::enumerate(window)) {
    int64_t end = axis.before + input.dim(i + 2);
    int64_t travel = end + axis.after - axis.getExtent();
    int64_t lastStart =
        llvm::divideCeilSigned(travel, axis.stride) * axis.stride;
    if (countsPadding && axis.before >= 0 && axis.after >= 0)
      x = padAxis(x, i + 1, std::exchange(axis.before, 0),
                  std::exchange(axis.after, 0),
                  node.builder.scalar(x.getType(), 0));
    // A window must start before the padding at the end.
    if (roundsUp && lastStart >= 0 && lastStart < end)
      axis.after += lastStart - travel;
  }
  return toChannelsFirst(pool(x, window));
}

static Expr translateMaxPool(Node &node) {
  // It orders the indices, which are not supported.
  node.ignore({"storage_order"});
  return translatePool(node, node[0], maxPool);
}

static Expr translateAveragePool(Node &node) {
  return translatePool(node, node[0], averagePool,
                       node.getFlag("count_include_pad"));
}

static Expr translateLpPool(Node &node) {
  auto p = static_cast<double>(node.getInt("p", 2));
  return pow(translatePool(node, pow(abs(node[0]), p), sumPool), 1 / p);
}

//===----------------------------------------------------------------------===//
// Resizing
//===----------------------------------------------------------------------===//

namespace {
enum class Coordinates {
  HalfPixel,
  Symmetric,
  PyTorch,
  Corners,
  Asymmetric,
  Centers
};

/// An axis of the result, whose size is `scale` times the input's, rounded.
struct Target {
  int64_t axis;
  int64_t size;
  double scale;
};
} // namespace

static SmallVector<Target> getTargets(Node &node, SmallVector<double> scales,
                                      const Shape &sizes) {
  Expr x = node[0];
  Shape axes = node.has("axes") ? node.getInts("axes") : getAxesFrom(x, 0);
  using Pick = double (*)(double, double);
  Pick pickScale = node.getChoice<Pick>("keep_aspect_ratio_policy",
                                        {{"stretch", nullptr},
                                         {"not_larger", std::fmin},
                                         {"not_smaller", std::fmax}});
  if (scales.empty() == sizes.empty() ||
      scales.size() + sizes.size() != axes.size()) {
    node.builder.invalid(Rule::WrongParameterShape,
                         "needs either {0} scales or {0} sizes", axes.size());
    return {};
  }

  for (auto [axis, size] : llvm::zip(axes, sizes))
    scales.push_back(static_cast<double>(size) /
                     static_cast<double>(x.dim(axis)));
  if (pickScale && !sizes.empty())
    llvm::fill(scales, std::accumulate(scales.begin(), scales.end(), scales[0],
                                       pickScale));
  SmallVector<Target> targets;
  for (auto [axis, scale] : llvm::zip(axes, scales)) {
    double size = scale * static_cast<double>(x.dim(axis));
    // A scale is an f32, and so is its product with the size.
    size = sizes.empty() ? static_cast<float>(size) : size + 0.5;
    targets.push_back(
        {axis, static_cast<int64_t>(std::fmin(std::fmax(size, 0), 0x1p31)),
         scale});
  }
  return targets;
}

static Sampling getSampling(const Expr &x, const Target &target,
                            Coordinates coordinates) {
  using enum Coordinates;
  Alignment alignment = Alignment::HalfPixel;
  if (coordinates == Corners)
    alignment = Alignment::Corners;
  if (coordinates == Asymmetric || (coordinates == PyTorch && target.size == 1))
    alignment = Alignment::Origin;
  Sampling sampling = frontend::getSampling(x, target.axis, target.size,
                                            1 / target.scale, alignment);
  if (coordinates == Symmetric)
    sampling.offset += (static_cast<double>(x.dim(target.axis)) -
                        static_cast<double>(target.size) * sampling.step) /
                       2;
  if (coordinates == Centers && target.scale != 1)
    sampling.offset += 0.5;
  return sampling;
}

/// Also Upsample and opset 10's Resize, which take scales only, and sample from
/// the origin.
static Expr translateResize(Node &node) {
  using enum Coordinates;
  // It is for tf_crop_and_resize, which is not supported.
  node.ignore({"extrapolation_value"});
  bool isOld = node.getOpset() < 11;
  Shape sizes = node[3].getInts();
  SmallVector<Target> targets =
      getTargets(node,
                 node.has("scales") ? node.getFloats("scales")
                                    : node[isOld ? 1 : 2].getFloats(),
                 sizes);
  Coordinates coordinates =
      isOld ? Asymmetric
            : node.getChoice<Coordinates>("coordinate_transformation_mode",
                                          {{"half_pixel", HalfPixel},
                                           {"half_pixel_symmetric", Symmetric},
                                           {"pytorch_half_pixel", PyTorch},
                                           {"align_corners", Corners},
                                           {"asymmetric", Asymmetric},
                                           {"tf_half_pixel_for_nn", Centers}});
  Rounding rounding = node.getChoice<Rounding>(
      "nearest_mode", {{"round_prefer_floor", Rounding::HalfDown},
                       {"round_prefer_ceil", Rounding::HalfUp},
                       {"floor", Rounding::Down},
                       {"ceil", Rounding::Up}});
  Filter filter = {node.getFloat("cubic_coeff_a", -0.75),
                   node.getFlag("exclude_outside")};
  int degree = node.getChoice<int>(
      "mode", {{"nearest", 0}, {"linear", 1}, {"bilinear", 1}, {"cubic", 3}});
  bool antialias = node.getFlag("antialias") && degree > 0;

  SmallVector<Sampling> samplings;
  for (const Target &target : targets) {
    samplings.push_back(getSampling(node[0], target, coordinates));
    if (degree == 0 && sizes.empty() && coordinates != Corners)
      samplings.back().floatOrigin =
          coordinates == Asymmetric || coordinates == Centers ? 0 : -0.5;
    if (antialias && target.scale < 1)
      samplings.back().blur = 1 / target.scale;
    if (isOld && degree == 0 && target.scale < 1)
      return node.builder.refuse("shrinking to the nearest element is not "
                                 "defined before opset 11");
  }
  if (degree == 0)
    return resizeNearest(node[0], samplings, isOld ? Rounding::Down : rounding);
  if (degree == 1)
    filter.cubic.reset();
  return resizeFiltered(node[0], samplings, filter);
}

OperatorTable getImageOperators() {
  return {
      {"AveragePool", {1, translateAveragePool}},
      {"Conv", {{2, 3}, translateConv}},
      {"ConvTranspose", {{2, 3}, translateConvTranspose}},
      {"LpPool", {1, translateLpPool}},
      {"MaxPool", {1, translateMaxPool}},
      {"Resize", {{1, 4}, translateResize}},
      {"Upsample", {{1, 2}, translateResize}},
  };
}

} // namespace mlir::tosaic::frontend::onnx_import

//===- Window.cpp - Sliding windows and pooling ---------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Window.h"

#include "tosaic/Frontend/Elementwise.h"
#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Quantization.h"
#include "tosaic/Support/Limits.h"

namespace mlir::tosaic::frontend {

void WindowAxis::sharePadding(int64_t total, bool oddBefore) {
  int64_t half = llvm::divideFloorSigned(total, 2);
  before = oddBefore ? total - half : half;
  after = total - before;
}

void WindowAxis::padSame(int64_t size, bool oddBefore) {
  int64_t lastStart = (llvm::divideCeilSigned(size, stride) - 1) * stride;
  sharePadding(std::max<int64_t>(lastStart + getExtent() - size, 0), oddBefore);
}

bool checkWindow(const Expr &x, const Window &window) {
  if (!x.expectRank(std::ssize(window) + 2))
    return false;
  GraphBuilder &builder = x.getBuilder();
  for (auto [i, axis] : llvm::enumerate(window)) {
    for (auto [rule, name, value] :
         {std::tuple(Rule::KernelSmallerOne, "kernel", axis.kernel),
          {Rule::StrideSmallerOne, "stride", axis.stride},
          {Rule::DilationSmallerOne, "dilation", axis.dilation}})
      if (value < 1)
        builder.invalid(rule, "{0}[{1}] is {2}, must be at least 1", name, i,
                        value);
    for (int64_t value :
         {axis.kernel, axis.stride, axis.dilation, axis.before, axis.after})
      if (value < -limits::maxElements || value > limits::maxElements)
        builder.refuse("{0} is past the size limit for a window", value);
  }
  return builder.ok();
}

Expr fitWindow(const Expr &input, Window &window) {
  if (!checkWindow(input, window))
    return {};
  GraphBuilder &builder = input.getBuilder();
  Expr x = input;
  for (int64_t i : llvm::seq(std::ssize(window))) {
    WindowAxis &axis = window[i];
    if (axis.before < 0 || axis.after < 0)
      return builder.invalid(Rule::PadSmallerZero,
                             "padding is {0}, must be at least 0",
                             std::min(axis.before, axis.after));
    int64_t size = input.dim(i + 1);
    int64_t travel = size + axis.before + axis.after - axis.getExtent();
    if (travel < 0)
      return builder.invalid(
          Rule::DimensionSmallerOne,
          "a window of {0} does not fit in a padded size of {1}",
          axis.getExtent(), travel + axis.getExtent());
    int64_t after = axis.after - travel % axis.stride;
    axis.after = std::max<int64_t>(after, 0);
    x = slice(x, i + 1, 0, std::max<int64_t>(size + after - axis.after, 0));
  }
  return x;
}

Shape getField(const Window &window, int64_t WindowAxis::*field) {
  return llvm::map_to_vector(
      window, [&](const WindowAxis &axis) { return axis.*field; });
}

Shape getPadding(const Window &window) {
  Shape padding;
  for (const WindowAxis &axis : window)
    padding.append({axis.before, axis.after});
  return padding;
}

/// Combines the elements of each window along `axis`, a strided slice for each
/// element of the kernel. The padding holds `identity`.
static Expr combineWindows(const Expr &x, int64_t axis,
                           const WindowAxis &window,
                           Expr (*combine)(const Operand &, const Operand &),
                           double identity) {
  if (!x)
    return {};
  Expr padded = padAxis(x, axis, window.before, window.after,
                        x.getBuilder().scalar(x.getType(), identity));
  int64_t count = window.countWindows(x.dim(axis));
  Expr result = slice(padded, axis, 0, count, window.stride);
  x.getBuilder().unroll(window.kernel - 1, [&](int64_t k) {
    result = combine(result, slice(padded, axis, (k + 1) * window.dilation,
                                   count, window.stride));
  });
  return result;
}

Expr sumWindows(const Expr &x, int64_t axis, const WindowAxis &window) {
  return combineWindows(x, axis, window, operator+, 0);
}

/// Whether TOSA's pooling operators can take `window`.
static bool hasPoolOp(const Window &window) {
  return window.size() <= 2 && llvm::all_of(window, [](const WindowAxis &axis) {
           return axis.dilation == 1 &&
                  std::max(axis.before, axis.after) < axis.kernel;
         });
}

/// Emits `Op` for a fitted window of one or two axes.
template <typename Op>
static Expr emitPool(const Expr &x, Window window) {
  if (window.size() == 1)
    return squeeze(emitPool<Op>(unsqueeze(x, 1), {{}, window[0]}), 1);
  if (!x)
    return {};
  GraphBuilder &builder = x.getBuilder();
  Shape shape = {x.dim(0), window[0].countWindows(x.dim(1)),
                 window[1].countWindows(x.dim(2)), x.dim(3)};
  Shape kernel = getField(window, &WindowAxis::kernel);
  Shape stride = getField(window, &WindowAxis::stride);
  if constexpr (std::is_same_v<Op, MaxPool2dOp>) {
    return builder.create<Op>(x.getType(), shape, x, kernel, stride,
                              getPadding(window));
  } else {
    Expr zero = builder.vector(x.getType(), 0);
    return builder.create<Op>(x.getType(), shape, x, zero, zero, kernel, stride,
                              getPadding(window),
                              Type(Float32Type::get(builder.getContext())));
  }
}

Expr maxPool(const Expr &input, Window window) {
  // A positive scale keeps the order of the integers.
  if (const Scaled *scaled = input.getScaled();
      scaled && scaled->scale.isConstant() &&
      llvm::all_of(scaled->scale.getFloats(), [](double s) { return s > 0; }))
    return moveScaled(input, [&](const Expr &v) { return maxPool(v, window); });

  Expr x = fitWindow(input, window);
  if (x && hasPoolOp(window) &&
      (x.isFloat() || getStorageSize(x.getType()) < 4))
    return emitPool<MaxPool2dOp>(x, window);
  for (auto [i, axis] : llvm::enumerate(window))
    x = combineWindows(x, i + 1, axis, maximum, getLowest(x.getType()));
  return x;
}

Expr sumPool(const Expr &input, Window window) {
  Expr x = fitWindow(input, window);
  for (auto [i, axis] : llvm::enumerate(window))
    x = sumWindows(x, i + 1, axis);
  return x;
}

Expr averagePool(const Expr &input, Window window) {
  Expr x = fitWindow(input, window);
  if (!x.expectFloat())
    return {};
  if (hasPoolOp(window))
    return emitPool<AvgPool2dOp>(x, window);
  Shape image = x.getShape();
  image.front() = image.back() = 1;
  Expr ones = broadcastTo(x.getBuilder().scalar(x.getType(), 1), image);
  return sumPool(x, window) / sumPool(ones, window);
}

} // namespace mlir::tosaic::frontend

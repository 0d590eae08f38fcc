//===- Window.h - Sliding windows and pooling -------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_WINDOW_H
#define TOSAIC_FRONTEND_WINDOW_H

#include "tosaic/Frontend/GraphBuilder.h"

/// Images have their channels last: [N, spatial axes..., C].
namespace mlir::tosaic::frontend {

/// How a window moves along one spatial axis.
struct WindowAxis {
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;

  /// The span from the first element of a window to its last.
  int64_t getExtent() const { return (kernel - 1) * dilation + 1; }

  /// The number of whole windows in `size` elements and the padding.
  int64_t countWindows(int64_t size) const {
    return (size + before + after - getExtent()) / stride + 1;
  }

  /// Divides `total` between the ends. An odd element goes after, unless
  /// `oddBefore` is set.
  void sharePadding(int64_t total, bool oddBefore = false);

  /// Pads so that there are `ceil(size / stride)` windows.
  void padSame(int64_t size, bool oddBefore = false);
};

using Window = SmallVector<WindowAxis, 3>;

/// Reports unless `window` has an axis for each spatial axis of `x`, with a
/// kernel, stride and dilation of at least 1 and no value past the size limit.
/// The methods of `WindowAxis` may be used once this has returned true.
bool checkWindow(const Expr &x, const Window &window);

/// TOSA asks that the last window end where the padded image does. Takes what
/// no window reaches off the padding, then off the image that it returns.
Expr fitWindow(const Expr &x, Window &window);

/// One field of each axis, as a TOSA attribute.
Shape getField(const Window &window, int64_t WindowAxis::*field);
Shape getPadding(const Window &window);

/// Padding counts towards none of these.
Expr maxPool(const Expr &x, Window window);
Expr averagePool(const Expr &x, Window window);
Expr sumPool(const Expr &x, Window window);

/// Sums the windows along any one axis of `x`.
Expr sumWindows(const Expr &x, int64_t axis, const WindowAxis &window);

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_WINDOW_H

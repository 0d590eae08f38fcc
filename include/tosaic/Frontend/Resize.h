//===- Resize.h - Resampling ------------------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_RESIZE_H
#define TOSAIC_FRONTEND_RESIZE_H

#include "tosaic/Frontend/GraphBuilder.h"

namespace mlir::tosaic::frontend {

/// One axis of a result, whose index `i` samples the input at
/// `offset + i * step`. Samples beyond the ends take the nearest element.
struct Sampling {
  int64_t axis;
  int64_t size;
  double step;
  double offset = 0;
  /// How much a filter is widened, to remove aliasing.
  double blur = 1;
  /// If set, each position's distance from here is rounded to f32, as when an
  /// index is divided by an f32 scale. So 1 over the f32 nearest to 1/3 is 3.
  std::optional<double> floatOrigin = std::nullopt;
};

/// How to map the indices of a result onto those of its input.
enum class Alignment {
  /// The first elements coincide.
  Origin,
  /// The first and the last elements coincide.
  Corners,
  /// The outer edges coincide.
  HalfPixel,
};

/// The sampling that makes `size` elements of `axis`, `step` apart unless the
/// alignment decides the step.
Sampling getSampling(const Expr &x, int64_t axis, int64_t size, double step,
                     Alignment alignment);

enum class Rounding { Down, Up, HalfDown, HalfUp };

Expr resizeNearest(const Expr &x, ArrayRef<Sampling> samplings,
                   Rounding rounding);

/// An interpolating filter.
struct Filter {
  /// The coefficient of a Keys cubic. Without one the filter is linear.
  std::optional<double> cubic;
  /// Gives no weight to samples beyond the ends.
  bool excludeOutside = false;
};

Expr resizeFiltered(const Expr &x, ArrayRef<Sampling> samplings,
                    const Filter &filter = {});

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_RESIZE_H

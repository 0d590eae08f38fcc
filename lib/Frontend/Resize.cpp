//===- Resize.cpp - Resampling --------------------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Resize.h"

#include "tosaic/Frontend/Elementwise.h"
#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Quantization.h"
#include "tosaic/Frontend/Reduction.h"

#include <cmath>

namespace mlir::tosaic::frontend {

using enum ElementType;

/// Positions are fractions held in doubles. Two that are this close are equal.
static constexpr double tolerance = 1e-9;

Sampling getSampling(const Expr &x, int64_t axis, int64_t size, double step,
                     Alignment alignment) {
  if (alignment == Alignment::Corners)
    step = size > 1 ? static_cast<double>(x.dim(axis) - 1) /
                          static_cast<double>(size - 1)
                    : 0;
  return {axis, size, step,
          alignment == Alignment::HalfPixel ? (step - 1) / 2 : 0};
}

/// Returns the samplings that change `x`, or reports one that is unusable.
static SmallVector<Sampling> checkSamplings(const Expr &x,
                                            ArrayRef<Sampling> samplings) {
  SmallVector<Sampling> changes;
  for (Sampling sampling : samplings) {
    if (!x.resolveAxis(sampling.axis))
      return {};
    if (sampling.size < 1 || x.dim(sampling.axis) < 1 ||
        !(std::abs(sampling.step) + std::abs(sampling.offset) < 0x1p31))
      x.getBuilder().invalid(Rule::ScaleSmallerEqualZero,
                             "axis {0} of {1} cannot be resized to {2}",
                             sampling.axis, x.str(), sampling.size);
    bool isIdentity = sampling.size == x.dim(sampling.axis) &&
                      sampling.offset == 0 &&
                      (sampling.step == 1 || sampling.size == 1);
    if (!isIdentity)
      changes.push_back(sampling);
  }
  return changes;
}

//===----------------------------------------------------------------------===//
// TOSA's RESIZE
//===----------------------------------------------------------------------===//

namespace {
/// The attributes of RESIZE.
struct ResizeAttributes {
  /// Adds an axis of `length`, if `sampling` is a fraction that RESIZE allows.
  /// `nudge` moves every sample back by less than the fraction can tell.
  bool append(int64_t length, const Sampling &sampling, bool nudge);

  Shape scale;
  Shape offset;
  Shape border;
};
} // namespace

bool ResizeAttributes::append(int64_t length, const Sampling &sampling,
                              bool nudge) {
  constexpr int64_t maxNumerator = 2048, maxSize = 16383, maxRatio = 16;
  if (std::max(length, sampling.size) > maxSize)
    return false;
  // A nudge must not cross the half-way points, so they must be fractions too.
  int64_t increment = nudge ? 2 : 1;
  for (int64_t n = increment; n <= maxNumerator; n += increment) {
    double step = sampling.step * static_cast<double>(n);
    double start = sampling.offset * static_cast<double>(n);
    if (std::abs(step - std::round(step)) > tolerance ||
        std::abs(start - std::round(start)) > tolerance)
      continue;
    int64_t d = std::llround(step), first = std::llround(start) - nudge;
    int64_t last = (sampling.size - 1) * d + first - (length - 1) * n;
    scale.append({n, d});
    offset.push_back(first);
    border.push_back(last);
    return d > 0 && d < maxRatio * n && first >= -n && first < maxRatio * n &&
           last >= -maxRatio * n && last < n;
  }
  return false;
}

/// Emits RESIZE if `x` is an image, in either layout, and the samplings allow.
/// They are moved by `shift` first. Returns nothing otherwise.
static Expr emitResize(const Expr &x, ArrayRef<Sampling> samplings,
                       ResizeMode mode, double shift = 0, bool nudge = false) {
  if (!x || x.getRank() != 4 || samplings.size() != 2 ||
      !(x.isFloat() || getBitWidth(x.getType()) == 8))
    return {};
  int64_t height = samplings[0].axis;
  if (height == 0 || samplings[1].axis != height + 1)
    return {};
  ResizeAttributes attributes;
  for (Sampling sampling : samplings) {
    sampling.offset += shift;
    if (sampling.blur != 1 ||
        !attributes.append(x.dim(sampling.axis), sampling, nudge))
      return {};
  }
  Expr image = height == 2 ? toChannelsLast(x) : x;
  image = x.getBuilder().create<ResizeOp>(
      x.getType(),
      {image.dim(0), samplings[0].size, samplings[1].size, image.dim(3)}, image,
      attributes.scale, attributes.offset, attributes.border, mode);
  return height == 2 ? toChannelsFirst(image) : image;
}

//===----------------------------------------------------------------------===//
// Any other sampling, one axis at a time
//===----------------------------------------------------------------------===//

static double getPosition(const Sampling &sampling, int64_t index) {
  double position =
      sampling.offset + static_cast<double>(index) * sampling.step;
  if (std::optional<double> origin = sampling.floatOrigin)
    return *origin + static_cast<float>(position - *origin);
  return position;
}

/// Takes the element at the floor of each position plus `shift`.
static Expr takeSamples(const Expr &x, const Sampling &sampling, double shift) {
  if (!x)
    return {};
  auto last = static_cast<double>(x.dim(sampling.axis) - 1);
  return gather(x, sampling.axis,
                x.getBuilder().generate(I32, sampling.size, [&](int64_t i) {
                  return std::clamp(getPosition(sampling, i) + shift, 0.0,
                                    last);
                }));
}

Expr resizeNearest(const Expr &input, ArrayRef<Sampling> given,
                   Rounding rounding) {
  if (input.getScaled())
    return moveScaled(input, [&](const Expr &values) {
      return resizeNearest(values, given, rounding);
    });
  SmallVector<Sampling> samplings = checkSamplings(input, given);

  // Every rounding is a floor, of a position that is shifted and then nudged.
  bool nudge = rounding == Rounding::Up || rounding == Rounding::HalfDown;
  double shift = rounding == Rounding::Down ? 0
                 : rounding == Rounding::Up ? 1
                                            : 0.5;
  if (Expr image = emitResize(input, samplings, ResizeMode::NearestNeighbor,
                              shift - 0.5, nudge))
    return image;
  Expr x = input;
  for (const Sampling &sampling : samplings)
    x = takeSamples(x, sampling, shift + (nudge ? -tolerance : tolerance));
  return x;
}

/// The weight of a sample at `distance` from the position.
static double getWeight(const Filter &filter, double distance) {
  double d = std::abs(distance);
  if (!filter.cubic)
    return std::max(1 - d, 0.0);
  double a = *filter.cubic;
  if (d <= 1)
    return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? a * (d - 1) * (d - 2) * (d - 2) : 0;
}

static Expr filterAxis(const Expr &x, const Sampling &sampling,
                       const Filter &filter) {
  if (!x.expectFloat())
    return {};
  auto radius =
      static_cast<int64_t>(std::ceil((filter.cubic ? 2 : 1) * sampling.blur));
  auto length = static_cast<double>(x.dim(sampling.axis));
  auto getTap = [&](int64_t row) {
    return static_cast<double>(row + 1 - radius);
  };
  Expr weights = x.getBuilder().generate(
      x.getType(), {2 * radius, sampling.size}, [&](int64_t i) {
        double position = getPosition(sampling, i % sampling.size);
        double index = std::floor(position) + getTap(i / sampling.size);
        if (filter.excludeOutside && (index < 0 || index >= length))
          return 0.0;
        return getWeight(filter, (index - position) / sampling.blur);
      });
  weights = weights / reduceSum(weights, 0);

  Expr sum;
  x.getBuilder().unroll(2 * radius, [&](int64_t row) {
    Expr samples = takeSamples(x, sampling, getTap(row));
    Expr term =
        samples * alongAxis(pick(weights, 0, row), samples, sampling.axis);
    sum = row == 0 ? term : sum + term;
  });
  return sum;
}

Expr resizeFiltered(const Expr &input, ArrayRef<Sampling> given,
                    const Filter &filter) {
  SmallVector<Sampling> samplings = checkSamplings(input, given);
  if (!filter.cubic && input.isFloat())
    if (Expr image = emitResize(input, samplings, ResizeMode::Bilinear))
      return image;
  Expr x = expandScaled(input);
  for (const Sampling &sampling : samplings)
    x = filterAxis(x, sampling, filter);
  return x;
}

} // namespace mlir::tosaic::frontend

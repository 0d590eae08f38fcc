//===- RegionOps.cpp - Operations on boxes in an image --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A box is `x1, y1, x2, y2`. Boxes are data, so every index of the image takes
// part, with a weight or a mask that is computed from them.
//
//===----------------------------------------------------------------------===//

#include "Call.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Product.h"
#include "tosaic/Frontend/Reduction.h"

namespace mlir::tosaic::frontend::nnapi {

using enum ElementType;

/// An input as f32, since the inputs of one operation differ in type.
static Expr getReals(const Call &call, size_t index) {
  return convert(call.getRequired(index), F32);
}

/// Returns the two corners of each box, as [boxes, 1, 2] each.
static Exprs getCorners(const Call &call, size_t index) {
  return split(reshape(getReals(call, index), {-1, 2, 2}), 1, 2);
}

/// Returns the entry of the batch `x` that each box belongs to.
static Expr getForEachBox(const Call &call, const Expr &x) {
  return gather(x, 0, resolveIndices(call[2], x.dim(0)));
}

static Expr translateBoxTransform(const Call &call) {
  Exprs corners = getCorners(call, 0);
  Exprs changes = split(splitAxis(getReals(call, 1), 1, {-1, 4}), 2, 2);
  Expr size = corners[1] - corners[0];
  Expr center = corners[0] + size * (0.5 + changes[0]);
  Expr radius = 0.5 * size * exp(changes[1]);
  Expr limit = tile(reverse(getForEachBox(call, getReals(call, 3)), 1), {1, 2});
  Expr boxes = concat({center - radius, center + radius}, 2);
  return flatten(minimum(relu(boxes), unsqueeze(limit, 1)), 1);
}

namespace {
/// The bins of all boxes along one axis of the image. Each expression
/// broadcasts to [boxes, bins, indices].
struct Bins {
  /// `axis` is 1 for the height and 2 for the width.
  Bins(const Call &call, const Expr &image, int64_t axis)
      : count(call.getInt(2 + axis)),
        bin(unsqueeze(call.builder.iota(count), 1)),
        index(call.builder.iota(image.dim(axis))) {
    Exprs corners = getCorners(call, 1);
    start = slice(corners[0], 2, 2 - axis, 1) / call.getFloat(4 + axis);
    end = slice(corners[1], 2, 2 - axis, 1) / call.getFloat(4 + axis);
  }

  int64_t count;
  Expr bin;
  Expr index;
  Expr start;
  Expr end;
};
} // namespace

/// The weight of each index in the mean of the bilinear samples of each bin.
static Expr getAlignWeights(const Call &call, const Expr &image, int64_t axis) {
  Bins bins(call, image, axis);
  Expr step =
      maximum(bins.end - bins.start, 1) / static_cast<double>(bins.count);
  // By default samples are at most 1 apart. A box lies within the image.
  int64_t given = call.getInt(6 + axis);
  int64_t limit = given > 0
                      ? given
                      : image.dim(axis) / std::max<int64_t>(bins.count, 1) + 1;
  Expr samples = given > 0
                     ? call.builder.scalar(F32, static_cast<double>(given))
                     : ceil(step * (1 - 0x1p-22));
  Expr sample = reshape(convert(call.builder.iota(limit), F32), {-1, 1, 1, 1});
  Expr position =
      bins.start + step * (convert(bins.bin, F32) + (sample + 0.5) / samples);
  Expr distance =
      abs(clamp(position, 0, static_cast<double>(image.dim(axis) - 1)) -
          convert(bins.index, F32));
  return squeeze(
             reduceSum(select(less(sample, samples), relu(1 - distance), 0), 0),
             0) /
         samples;
}

static Expr translateRoiAlign(const Call &call) {
  return call.onImage(9, [&](const Expr &image) {
    Expr x = getForEachBox(call, convert(image, F32));
    Expr rows = matmul(getAlignWeights(call, x, 1),
                       reshape(x, {x.dim(0), x.dim(1), -1}));
    return matmul(unsqueeze(getAlignWeights(call, x, 2), 1),
                  splitAxis(rows, 2, {x.dim(2), -1}));
  });
}

static Expr translateRoiPooling(const Call &call) {
  return call.onImage(7, [&](const Expr &image) {
    Expr x = getForEachBox(call, image);
    for (int64_t axis : {1, 2}) {
      Bins bins(call, x, axis);
      Expr start = convert(bins.start + 0.5, I32);
      Expr size = maximum(convert(bins.end + 0.5, I32) - start + 1, 1);
      // A bin takes every index that it overlaps.
      auto count = static_cast<double>(bins.count);
      Expr first = bins.bin * size, offset = (bins.index - start) * count;
      Expr overlaps =
          greater(offset + count, first) & less(offset, first + size);
      Expr candidates = select(unsqueeze(overlaps, {3, 4}),
                               unsqueeze(moveAxis(x, axis, 1), 1), -infinity);
      x = moveAxis(squeeze(reduceMax(candidates, 2), 2), 1, axis);
    }
    // A bin outside the image gives 0.
    return select(equal(x, -infinity), 0, x);
  });
}

/// Finds the top of the quadratic that fits the maximum and its neighbours.
static Results translateHeatmapMaxKeypoint(const Call &call) {
  Expr maps =
      call.getFlag(2) ? getReals(call, 0) : toChannelsFirst(getReals(call, 0));
  auto side = static_cast<double>(maps.dim(3));
  Expr peak =
      unsqueeze(argMax(reshape(maps, {maps.dim(0), maps.dim(1), -1}), 2), 2);
  Expr row = peak / side, column = peak - row * side;
  Expr padded = reshape(pad(maps, {0, 0, 1, 1}, {0, 0, 1, 1}, PadMode::Reflect),
                        {maps.dim(0), maps.dim(1), -1});
  auto at = [&](int y, int x) {
    return gatherElements(padded, 2,
                          (row + (y + 1)) * (side + 2) + column + (x + 1));
  };

  Expr dx = (at(0, 1) - at(0, -1)) / 2, dy = (at(1, 0) - at(-1, 0)) / 2;
  Expr dxx = at(0, -1) - 2 * at(0, 0) + at(0, 1);
  Expr dyy = at(-1, 0) - 2 * at(0, 0) + at(1, 0);
  Expr dxy = (at(-1, -1) - at(-1, 1) - at(1, -1) + at(1, 1)) / 4;
  Expr determinant = dxx * dyy - dxy * dxy;
  Expr shift = select(less(abs(determinant), 1e-5 * (1 + dxx * dyy)), 0,
                      concat({dxy * dy - dyy * dx, dxy * dx - dxx * dy}, 2) /
                          determinant);
  // The top is at most a pixel and a half away.
  shift = shift * minimum(1.5 / reduceMax(abs(shift), 2), 1);

  Exprs s = split(shift, 2, 2), corners = getCorners(call, 1);
  Expr score = at(0, 0) + s[0] * (dx + dxx * s[0] / 2 + dxy * s[1]) +
               s[1] * (dy + dyy * s[1] / 2);
  Expr place = (convert(concat({column, row}, 2), F32) + shift + 0.5) / side;
  return {squeeze(score, 2), corners[0] + place * (corners[1] - corners[0])};
}

OperationTable getRegionOperations() {
  return {
      {"AXIS_ALIGNED_BBOX_TRANSFORM", translateBoxTransform},
      {"HEATMAP_MAX_KEYPOINT", translateHeatmapMaxKeypoint},
      {"ROI_ALIGN", translateRoiAlign},
      {"ROI_POOLING", translateRoiPooling},
  };
}

} // namespace mlir::tosaic::frontend::nnapi

//===- Band.cpp - The pixels that AMX sums at once ------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Band.h"

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

/// A register has up to this many rows, of as many sums or groups of inputs.
static constexpr int64_t kSide = 16;
/// The sums of a band take up to 16 KiB, and stay in the first cache.
static constexpr int64_t kMaxSums = 4096;

Band::Band(const ContractionShape &shape, const RegisterTile &tile)
    : pitch(shape.pitch), length((tile.rows - 1) * pitch + tile.columns),
      paddedChannels(padChannels(tile.channels, kSide)),
      width(std::min(paddedChannels, kSide)),
      depth(kSide * cpu::getGroupSize(shape.form)),
      numWeights(paddedChannels / width),
      numInputs(length > kSide && numWeights <= 2 ? 2 : 1),
      numStrips(divideCeilSigned(length, numInputs * kSide)) {
  // Registers keep one shape throughout a kernel.
  height = divideCeilSigned(length, numStrips * numInputs);
  while (shape.run % depth != 0)
    depth -= cpu::getGroupSize(shape.form);
}

/// Returns the cost of one band, in vector multiplies: about half a cycle each.
static int64_t getBandCost(const ContractionShape &shape, const Band &band) {
  // The vector unit waits this long for the last sums of a band.
  constexpr int64_t latency = 400;
  int64_t group = cpu::getGroupSize(shape.form);
  int64_t sums = band.numInputs * band.numWeights;
  int64_t loads =
      band.numInputs * band.height + band.numWeights * band.depth / group;
  int64_t step = std::max({2 * sums * band.height, 5 * loads / 2, 3 * kSide});
  int64_t steps = shape.steps * group / band.depth;
  return latency + band.numStrips * (steps * step + 4 * sums * band.height);
}

RegisterTile tosaic::chooseBand(const ContractionShape &shape,
                                std::optional<int64_t> channelTile) {
  // A kernel pays once to configure the registers.
  constexpr int64_t setUp = 2000;
  RegisterTile best{1, 1, 1, std::numeric_limits<double>::max()};
  // Returns whether the tile fits.
  auto consider = [&](RegisterTile tile) {
    Band band(shape, tile);
    if (band.length * band.paddedChannels > kMaxSums)
      return false;
    int64_t finish =
        tile.rows * tile.columns * band.numWeights * (shape.finishCost + 1);
    tile.cost = static_cast<double>(
        setUp + (getBandCost(shape, band) + finish) * countTiles(shape, tile));
    if (tile.cost < best.cost)
      best = tile;
    return true;
  };
  // Two registers of weights, or three beside one of inputs.
  for (int64_t widest : {2 * kSide, 3 * kSide}) {
    int64_t channels = channelTile.value_or(std::min(shape.channels, widest));
    int64_t rows = 2, columns = 1;
    while (columns <= shape.columns && consider({1, columns, channels, 0}))
      ++columns;
    while (shape.pitch > 0 && rows <= shape.rows &&
           consider({rows, shape.columns, channels, 0}))
      ++rows;
  }
  return best;
}

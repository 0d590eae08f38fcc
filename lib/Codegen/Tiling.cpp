//===- Tiling.cpp - Chooses the register tile of a contraction ------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"

#include "Band.h"
#include "Sparse.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

/// The cost of entering and leaving a tile.
static constexpr int64_t kTileOverhead = 12;

int64_t tosaic::countTiles(const ContractionShape &shape,
                           const RegisterTile &tile) {
  return divideCeilSigned(shape.rows, tile.rows) *
         divideCeilSigned(shape.columns, tile.columns) *
         divideCeilSigned(shape.channels, tile.channels);
}

int64_t tosaic::getPitch(const Access &input, std::array<int, 2> pixelLoops) {
  if (pixelLoops[0] < 0)
    return 0;
  int64_t row = input.strides[pixelLoops[0]],
          column = input.strides[pixelLoops[1]];
  return row > 0 && column > 0 && row % column == 0 ? row / column : 0;
}

int64_t tosaic::padChannels(int64_t channels, int64_t lanes) {
  return static_cast<int64_t>(channels < lanes
                                  ? llvm::PowerOf2Ceil(channels)
                                  : llvm::alignTo(channels, lanes));
}

int64_t tosaic::chooseSpread(const CPUModel &model,
                             const ContractionShape &shape) {
  if (shape.isDepthwise || shape.form == model.matrixForm ||
      cpu::isTwoByTwo(shape.form))
    return 1;
  int64_t lanes = model.getLanes(shape.form, shape.accumulator);
  int64_t spread = lanes / std::min(padChannels(shape.channels, lanes), lanes);
  int64_t group = spread * cpu::getGroupSize(shape.form);
  // The zero weights of a partial group would turn an infinity into a NaN.
  if (isa<FloatType>(shape.accumulator) && shape.run % group != 0)
    return 1;
  // Adding the lanes up takes longer than a short run does.
  return shape.run >= std::max<int64_t>(2 * group, 16) ? spread : 1;
}

double tosaic::addStreamingCost(const CPUModel &model, double work,
                                int64_t weightBytes, int64_t passes,
                                int64_t graphWeightBytes) {
  // Weights come from the level of memory that holds all of the graph's. These
  // are the multiplies that a core could do while it waits for one register.
  constexpr double fromL2 = 3, fromL3 = 5, fromMemory = 12;
  double first = graphWeightBytes <= model.l2Bytes        ? fromL2
                 : graphWeightBytes <= 24 * model.l2Bytes ? fromL3
                                                          : fromMemory;
  double waiting = static_cast<double>(weightBytes) /
                   static_cast<double>(model.vectorBytes) *
                   (first + static_cast<double>(passes - 1) * fromL3);
  // Prefetching hides much of the shorter behind the longer.
  return std::max(work, waiting) + 0.3 * std::min(work, waiting);
}

bool tosaic::isStreamed(const CPUModel &model, ShapedType type) {
  return type.getNumElements() * getElementBytes(type) > model.l2Bytes / 4;
}

std::array<int, 2> tosaic::getPixelLoops(ArrayRef<int64_t> sizes,
                                         ArrayRef<int64_t> batchLoops) {
  std::array<int, 2> loops = {-1, -1};
  for (auto [loop, size] : llvm::enumerate(sizes))
    if (size > 1 && !llvm::is_contained(batchLoops, loop))
      loops = {loops[1], static_cast<int>(loop)};
  return loops;
}

/// Returns the time that a depthwise `tile` of floats waits for the second
/// cache. Pixels that lie a large power of two apart fall in a few sets of the
/// first, and evict each other before the next tile takes the rest of their
/// lines.
static double getConflictCost(const CPUModel &model,
                              const ContractionShape &shape,
                              const RegisterTile &tile) {
  int64_t bytes = getElementBytes(shape.accumulator);
  int64_t period = std::gcd(shape.channels * bytes, int64_t{4096});
  int64_t pixels =
      (tile.rows + 2) * (tile.columns + 2) + tile.rows * tile.columns;
  if (pixels * period <= model.l1Bytes)
    return 0;
  return static_cast<double>(
      4 * pixels * divideCeilSigned(tile.channels * bytes, kCacheLineBytes));
}

/// Returns the cost of one tile, or nothing if it does not fit the registers.
static std::optional<double> getTileCost(const CPUModel &model,
                                         const ContractionShape &shape,
                                         const RegisterTile &tile) {
  int64_t lanes = model.getLanes(shape.form, shape.accumulator);
  int64_t padded = padChannels(tile.channels, lanes) * shape.spread;
  int64_t inputs = divideCeilSigned(tile.rows * tile.columns,
                                    std::max<int64_t>(lanes / padded, 1));
  int64_t weights = divideCeilSigned(padded, lanes);
  int64_t sums = inputs * weights * CPUModel::getRegistersPerDot(shape.form);
  int64_t group = cpu::getGroupSize(shape.form);
  bool isTwoByTwo = cpu::isTwoByTwo(shape.form);
  if (isTwoByTwo) {
    inputs = divideCeilSigned(inputs, 2);
    weights *= 2;
    sums = inputs * weights;
  }
  bool isFloat = isa<FloatType>(shape.accumulator);
  auto finish = static_cast<double>(sums * shape.finishCost + kTileOverhead);
  // Pieces of under eight bytes are slow to narrow and store.
  if (!isFloat && tile.channels % 8 != 0 && tile.channels < shape.channels)
    finish *= 1.5;
  auto steps = static_cast<double>(shape.steps);

  if (shape.isDepthwise) {
    // One permutation gathers the taps of two registers at most.
    if (sums > model.numRegisters / 2 ||
        (group == 4 && model.permutesBytes() && weights > 2))
      return std::nullopt;
    // Weights that do not stay in registers are loaded for every multiply.
    if (group == 2 && shape.steps * weights > model.numRegisters / 2)
      finish += steps * static_cast<double>(sums) / 4;
    if (isFloat)
      finish += getConflictCost(model, shape, tile);
    // Neighbours in a row share their inputs. Each row of the window costs a
    // load however few bytes it brings, and each register a shuffle.
    int64_t loads = divideCeilSigned(
        padded * (isFloat ? getElementBytes(shape.accumulator) : 1),
        model.vectorBytes);
    int64_t perInput = loads * group + (isFloat ? 0 : weights);
    return finish +
           steps * static_cast<double>(std::max(sums, kMinAccumulators)) +
           steps * static_cast<double>(weights) / 2 +
           steps * static_cast<double>((inputs + 2 * tile.rows) * perInput) / 6;
  }

  // By lane, every pixel's inputs stay in a register while weights stream past.
  // Otherwise the fewer of the two stay. Cores that load weights in pairs, and
  // so do not unroll, need a register more.
  int64_t spare = model.unroll == 1 && !isTwoByTwo ? 3 : 2;
  int64_t operands = model.multipliesByLane
                         ? inputs * (isTwoByTwo ? 3 : 1) + spare
                         : std::min(inputs, weights) + (group == 2 ? 2 : 1);
  if (sums + operands > model.numRegisters)
    return std::nullopt;

  // Weights that outgrow a cache arrive more slowly.
  int64_t blockBytes = shape.steps * weights * model.vectorBytes;
  int64_t streaming = blockBytes > model.l2Bytes / 2   ? 10
                      : blockBytes > model.l1Bytes / 2 ? 4
                                                       : 1;
  double loads = static_cast<double>(weights) +
                 static_cast<double>(inputs) / (model.multipliesByLane ? 4 : 1);
  // The rows of a matrix are zipped together on the multipliers' pipelines.
  int64_t zips = isTwoByTwo ? inputs : 0;
  auto dots = static_cast<double>(
      std::max({sums + zips, kMinAccumulators, weights * streaming}));
  loads *= model.getLoadCost();
  // Small Arm cores issue a load in place of a multiply, not beside it.
  double loadCost = model.multipliesByLane && !model.matrixForm ? 1 : 0.15;
  return finish + steps * (std::max(dots, loads) + loadCost * loads + 0.25);
}

RegisterTile tosaic::chooseRegisterTile(const CPUModel &model,
                                        const ContractionShape &shape,
                                        std::optional<int64_t> channelTile) {
  if (shape.form == cpu::DotForm::UnsignedByteTile)
    return chooseBand(shape, channelTile);
  if (shape.form == cpu::DotForm::SparseFloat)
    return chooseSparseTile(model, shape, channelTile);
  int64_t lanes = model.getLanes(shape.form, shape.accumulator);
  int64_t limit = model.numRegisters;
  SmallVector<int64_t> widths;
  if (channelTile)
    widths.push_back(*channelTile);
  else
    for (int64_t dots = 1;
         dots <= std::min(divideCeilSigned(shape.channels, lanes), limit / 2);
         ++dots)
      if (!shape.isDepthwise || llvm::is_contained({1, 2, 4}, dots))
        widths.push_back(std::min(dots * lanes, shape.channels));

  RegisterTile best{1, 1, channelTile.value_or(std::min(lanes, shape.channels)),
                    std::numeric_limits<double>::max()};
  for (int64_t channels : widths) {
    for (int64_t rows = 1; rows <= std::min(shape.rows, limit); ++rows) {
      for (int64_t columns = 1; columns <= std::min(shape.columns, limit);
           ++columns) {
        RegisterTile tile{rows, columns, channels, 0};
        std::optional<double> cost = getTileCost(model, shape, tile);
        if (!cost || rows * columns > limit)
          break;
        // Of equal tiles, prefer the one along a row.
        tile.cost = (*cost + static_cast<double>(rows)) *
                    static_cast<double>(countTiles(shape, tile));
        if (tile.cost < best.cost)
          best = tile;
      }
    }
  }
  return best;
}

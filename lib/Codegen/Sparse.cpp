//===- Sparse.cpp - The tiles of a kernel that skips zeros ----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

#include "tosaic/Codegen/Passes.h"

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

static constexpr int64_t kMaxPixels = 64;
/// A mask has a bit for each input of a chunk.
static constexpr int64_t kMaxDepth = 64;
static constexpr int64_t kFloatBytes = sizeof(float);

SparseLayout::SparseLayout(const CPUModel &model, const ContractionShape &shape,
                           int64_t channelTile)
    : paddedChannels(padChannels(
          channelTile, model.getLanes(shape.form, shape.accumulator))),
      maxPixels(std::min(shape.rows * shape.columns, kMaxPixels)),
      depth(std::min(kMaxDepth,
                     model.l1Bytes * 3 / 4 / (paddedChannels * kFloatBytes))) {
  while (shape.run % depth != 0)
    --depth;
}

int64_t SparseLayout::getMasksOffset() const {
  return maxPixels * paddedChannels * kFloatBytes;
}

int64_t SparseLayout::getScratchBytes() const {
  return static_cast<int64_t>(llvm::alignTo(
      getMasksOffset() + maxPixels * kMaxDepth / 8, kBufferAlignment));
}

/// Returns the size of equal parts of `size` that are at most `limit`.
static int64_t divideEvenly(int64_t size, int64_t limit) {
  return divideCeilSigned(size, divideCeilSigned(size, limit));
}

RegisterTile tosaic::chooseSparseTile(const CPUModel &model,
                                      const ContractionShape &shape,
                                      std::optional<int64_t> channelTile) {
  // A ReLU leaves about this share of its inputs.
  constexpr double density = 0.5;
  int64_t lanes = model.getLanes(shape.form, shape.accumulator);
  int64_t columns = divideEvenly(shape.columns, kMaxPixels);
  int64_t rows = divideEvenly(shape.rows, kMaxPixels / columns);

  RegisterTile best{rows, columns, 1, std::numeric_limits<double>::max()};
  for (int64_t sums = 1; sums <= model.numRegisters * 3 / 4; ++sums) {
    RegisterTile tile{
        rows, columns,
        channelTile.value_or(std::min(sums * lanes, shape.channels)), 0};
    SparseLayout layout(model, shape, tile.channels);
    int64_t registers = divideCeilSigned(tile.channels, lanes);
    double input =
        model.getLoadCost() *
        static_cast<double>(std::max(registers, kMinAccumulators) + 1);
    // A chunk makes a mask, loads and stores its sums, and leaves its loop at a
    // time that cannot be predicted.
    int64_t overhead = 2 * layout.depth / lanes + 8 * registers + 32;
    double chunk = density * input * static_cast<double>(layout.depth) +
                   static_cast<double>(overhead);
    int64_t chunks = shape.steps / layout.depth;
    tile.cost = (static_cast<double>(chunks) * chunk +
                 static_cast<double>(registers * shape.finishCost)) *
                static_cast<double>(rows * columns * countTiles(shape, tile));
    if (tile.cost < best.cost)
      best = tile;
  }
  return best;
}

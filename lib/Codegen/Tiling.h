//===- Tiling.h - Chooses the register tile of a contraction ----*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_TILING_H
#define TOSAIC_LIB_CODEGEN_TILING_H

#include "CPUModel.h"
#include "tosaic/Conversion/Access.h"

namespace mlir::tosaic {

/// Independent sums that keep two multipliers of four cycles busy.
constexpr int64_t kMinAccumulators = 8;

/// What decides how a contraction is best tiled.
struct ContractionShape {
  cpu::DotForm form;
  Type accumulator;
  bool isDepthwise;
  /// The two innermost loops over pixels that share their weights.
  int64_t rows;
  int64_t columns;
  int64_t channels;
  /// The dots that each accumulator takes.
  int64_t steps;
  /// The cost of storing each register of sums.
  int64_t finishCost;
  /// The length of the run.
  int64_t run = 1;
  /// The distance between rows of the input in columns, or 0 if that is not a
  /// positive whole number.
  int64_t pitch = 0;
  /// The lanes that share each sum; see `tosaic_cpu.contract`.
  int64_t spread = 1;
};

/// The outputs that a kernel keeps in registers while it sums.
struct RegisterTile {
  int64_t rows;
  int64_t columns;
  int64_t channels;
  /// An estimate of the whole contraction's time, in multiply instructions.
  double cost;
};

/// Returns how many of `tile` cover `shape`.
int64_t countTiles(const ContractionShape &shape, const RegisterTile &tile);

/// Returns the `pitch` of an `input` whose rows and columns are `pixelLoops`.
int64_t getPitch(const Access &input, std::array<int, 2> pixelLoops);

/// Returns `channels` rounded up to whole dots of `lanes`, or to a power of two
/// if several pixels can share a dot.
int64_t padChannels(int64_t channels, int64_t lanes);

/// Returns the best `spread` for `shape`.
int64_t chooseSpread(const CPUModel &model, const ContractionShape &shape);

/// Returns the cheapest tile that fits the registers, among those that have
/// `channelTile` channels if that is given.
RegisterTile chooseRegisterTile(const CPUModel &model,
                                const ContractionShape &shape,
                                std::optional<int64_t> channelTile = {});

/// Returns the typical cost of the operators that follow a contraction, for
/// each register of `accumulator`s.
inline int64_t getFinishCost(Type accumulator) {
  return isa<FloatType>(accumulator) ? 2 : 6;
}

/// Returns the cost of a kernel that does `work` while it reads `weightBytes`
/// in each of `passes`, in a graph whose weights take `graphWeightBytes`.
double addStreamingCost(const CPUModel &model, double work, int64_t weightBytes,
                        int64_t passes, int64_t graphWeightBytes);

/// Whether weights of `type` come from so far that a kernel should prefetch.
bool isStreamed(const CPUModel &model, ShapedType type);

/// Returns the two innermost loops that have more than one step and are not
/// among `batchLoops`, outer first. A missing one is -1.
std::array<int, 2> getPixelLoops(ArrayRef<int64_t> sizes,
                                 ArrayRef<int64_t> batchLoops);

/// Returns the size of one of those loops.
inline int64_t getSize(ArrayRef<int64_t> sizes, int loop) {
  return loop < 0 ? 1 : sizes[loop];
}

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_TILING_H

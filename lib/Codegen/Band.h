//===- Band.h - The pixels that AMX sums at once ----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_BAND_H
#define TOSAIC_LIB_CODEGEN_BAND_H

#include "Tiling.h"

namespace mlir::tosaic {

/// The tile of a contraction in the form `unsigned_byte_tile`.
///
/// An AMX register holds pixels at equal distances. A band of several rows is
/// therefore summed as one line, with the border pixels that lie between its
/// rows, whose sums are dropped.
struct Band {
  Band(const ContractionShape &shape, const RegisterTile &tile);

  /// The distance from one row to the next, in pixels.
  int64_t pitch;
  /// The pixels from the first to the last.
  int64_t length;
  int64_t paddedChannels;
  /// A register of sums has `height` pixels and `width` channels, and a
  /// multiply adds `depth` inputs to each.
  int64_t height;
  int64_t width;
  int64_t depth;
  /// The band takes `numStrips` turns, each with `numInputs` by `numWeights`
  /// registers of sums.
  int64_t numWeights;
  int64_t numInputs;
  int64_t numStrips;
};

/// Returns the cheapest band, among those that have `channelTile` channels if
/// that is given. `shape` has a run of whole groups.
RegisterTile chooseBand(const ContractionShape &shape,
                        std::optional<int64_t> channelTile);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_BAND_H

//===- Sparse.h - The tiles of a kernel that skips zeros --------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_SPARSE_H
#define TOSAIC_LIB_CODEGEN_SPARSE_H

#include "Tiling.h"

namespace mlir::tosaic {

/// The tile of a contraction in the form `sparse_float`.
///
/// Each pixel has its own zeros, so each multiply loads a weight. The run is
/// therefore taken in chunks, whose weights stay in the first cache for all the
/// pixels of a tile. A thread's scratch holds their sums between chunks, then a
/// mask of each one's inputs.
struct SparseLayout {
  SparseLayout(const CPUModel &model, const ContractionShape &shape,
               int64_t channelTile);

  int64_t getMasksOffset() const;
  int64_t getScratchBytes() const;

  int64_t paddedChannels;
  /// No tile has more pixels.
  int64_t maxPixels;
  /// The inputs of a chunk.
  int64_t depth;
};

/// Returns the cheapest tile for the form `sparse_float`, among those that have
/// `channelTile` channels if that is given.
RegisterTile chooseSparseTile(const CPUModel &model,
                              const ContractionShape &shape,
                              std::optional<int64_t> channelTile);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_SPARSE_H

//===- TileOperands.h - A tile's place in its operands ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_TILEOPERANDS_H
#define TOSAIC_LIB_CODEGEN_VECTOR_TILEOPERANDS_H

#include "Vector/KernelBuilder.h"

namespace mlir::tosaic {

/// Where the operands of one tile lie.
struct TileOperands {
  /// Has tile `number`, of `numTiles` that share `count` weights, prefetch its
  /// share of the `count` that follow. Memory is then busy all the time, not
  /// only during the first tile.
  void prefetchNext(KernelBuilder &b, int64_t count, Offset number,
                    int64_t numTiles);

  /// Prefetches the share that goes with reading `count` weights, less the
  /// cache lines that `turn` such reads before it have asked for.
  void prefetch(KernelBuilder &b, int64_t count, int64_t turn = 0) const;

  /// Returns the operands at `indices` of `window`, whose innermost loop passes
  /// `weightsPerStep` weights a step.
  TileOperands advance(KernelBuilder &b, ArrayRef<StridedLoop> window,
                       ArrayRef<Offset> indices, int64_t weightsPerStep) const;

  Value input;
  Offset inputStart;
  Value weights;
  Offset weightStart;
  /// Moves one element for every `prefetchDivisor` weights, unless that is 0.
  Offset prefetchStart = 0;
  int64_t prefetchDivisor = 0;
  /// The weights between the starts of one tile and the next.
  int64_t prefetchShare = 0;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_TILEOPERANDS_H

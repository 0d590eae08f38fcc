//===- StoredSums.h - Sums that wait in memory ------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_STOREDSUMS_H
#define TOSAIC_LIB_CODEGEN_VECTOR_STOREDSUMS_H

#include "Vector/KernelBuilder.h"

namespace mlir::tosaic {

/// The sums of a tile, where it is too large for vector registers.
struct StoredSums {
  /// Returns `numChannels` sums of each of `numPixels` pixels, as one vector.
  Value get(KernelBuilder &b, Offset row, Offset firstColumn, int64_t numPixels,
            int64_t firstChannel, int64_t numChannels) const {
    Offset pixel = b.add(b.scale(row, pitch), firstColumn);
    Value sums =
        b.load(buffer, b.scale(pixel, paddedChannels) + firstChannel,
               enumerateOffsets({numPixels, numChannels}, {paddedChannels, 1}));
    return b.broadcast(sums, numPixels * numChannels);
  }

  Value buffer;
  /// The distance from one row to the next, in pixels.
  int64_t pitch;
  int64_t paddedChannels;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_STOREDSUMS_H

//===- WinogradLayout.h - The scratch of a Winograd kernel ------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_WINOGRADLAYOUT_H
#define TOSAIC_LIB_CODEGEN_WINOGRADLAYOUT_H

#include "tosaic/Codegen/Passes.h"

namespace mlir::tosaic {

/// F(mxm, 3x3) computes a tile of mxm outputs from (m+2)x(m+2) inputs, with one
/// product at each of those positions. For each position, a thread's scratch
/// holds the transformed inputs of the tiles of one pass, then their sums for
/// one block of channels.
struct WinogradLayout {
  int64_t tilesPerPass;
  int64_t inputBytesPerTile;
  int64_t sumBytesPerTile;

  int64_t getSumsOffset() const {
    return static_cast<int64_t>(
        llvm::alignTo(tilesPerPass * inputBytesPerTile, kBufferAlignment));
  }

  /// An odd number of cache lines, so that positions fall in different sets.
  int64_t getBytesPerPosition() const {
    int64_t lines = llvm::divideCeilSigned(
        getSumsOffset() + tilesPerPass * sumBytesPerTile, kBufferAlignment);
    return (lines | 1) * kBufferAlignment;
  }
};

/// The factor by which each axis of the weight transform is scaled, to keep it
/// in integers. Integer kernels divide the square out of their results.
inline int64_t getWinogradScale(int64_t tileSize) {
  return tileSize == 2 ? 2 : 24;
}

/// A transformed input is up to 100 times the largest input, and a partial
/// result up to 860 times the largest sum. Floats are scaled down by these
/// powers of two on the way in, so that they overflow only where a direct sum
/// might.
constexpr int64_t kWinogradInputHeadroom = 128;
constexpr int64_t kWinogradWeightHeadroom = 8;

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_WINOGRADLAYOUT_H

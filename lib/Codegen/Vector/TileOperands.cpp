//===- TileOperands.cpp - A tile's place in its operands ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vector/TileOperands.h"

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

void TileOperands::prefetchNext(KernelBuilder &b, int64_t count, Offset number,
                                int64_t numTiles) {
  // Stay a few pages ahead even of a small block.
  int64_t ahead = std::max(count, 8192 / getElementBytes(weights.getType()));
  prefetchDivisor = std::min<int64_t>(
      static_cast<int64_t>(llvm::bit_floor<uint64_t>(numTiles)), 16);
  prefetchShare = count / numTiles;
  prefetchStart = b.add(weightStart + ahead, b.scale(number, prefetchShare));
}

void TileOperands::prefetch(KernelBuilder &b, int64_t count,
                            int64_t turn) const {
  if (prefetchDivisor == 0)
    return;
  auto first = static_cast<int64_t>(
      llvm::alignTo(divideCeilSigned(turn * count, prefetchDivisor),
                    kCacheLineBytes / getElementBytes(weights.getType())));
  b.prefetch(weights, prefetchStart + first,
             divideCeilSigned((turn + 1) * count, prefetchDivisor) - first);
}

TileOperands TileOperands::advance(KernelBuilder &b,
                                   ArrayRef<StridedLoop> window,
                                   ArrayRef<Offset> indices,
                                   int64_t weightsPerStep) const {
  TileOperands operands = *this;
  SmallVector<int64_t> strides(window.size());
  for (auto [loop, stride] : llvm::reverse(llvm::zip_equal(window, strides)))
    stride = std::exchange(weightsPerStep, weightsPerStep * loop.size);
  operands.weightStart = b.add(operands.weightStart, b.dot(indices, strides));
  if (operands.prefetchDivisor > 0) {
    for (int64_t &stride : strides)
      stride = divideCeilSigned(stride, operands.prefetchDivisor);
    operands.prefetchStart =
        b.add(operands.prefetchStart, b.dot(indices, strides));
  }
  for (auto [loop, index] : llvm::zip(window, indices))
    operands.inputStart =
        b.add(operands.inputStart, b.scale(index, loop.stride));
  return operands;
}

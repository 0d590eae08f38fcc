//===- BandSums.h - Sums a band with AMX ------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_BANDSUMS_H
#define TOSAIC_LIB_CODEGEN_VECTOR_BANDSUMS_H

#include "Band.h"
#include "Vector/StoredSums.h"
#include "Vector/TileOperands.h"

namespace mlir::tosaic {

/// The sums of a band. Vector instructions cannot read tile registers, so these
/// pass through the stack.
class BandSums {
public:
  /// Neighbouring pixels lie `pixelStride` apart in the input.
  BandSums(KernelBuilder &b, const Band &band, int64_t pixelStride);

  /// Sums the products of `window`, at each step of which lies a run.
  StoredSums compute(const TileOperands &operands, ArrayRef<StridedLoop> window,
                     int64_t runLength);

private:
  /// Adds `band.depth` inputs of the pixels from each of `starts`.
  Values multiply(ValueRange before, const TileOperands &at,
                  ArrayRef<Offset> starts);

  KernelBuilder &b;
  Band band;
  int64_t pixelStride;
  Value buffer;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_BANDSUMS_H

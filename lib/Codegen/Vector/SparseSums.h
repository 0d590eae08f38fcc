//===- SparseSums.h - Sums that skip inputs of zero -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_SPARSESUMS_H
#define TOSAIC_LIB_CODEGEN_VECTOR_SPARSESUMS_H

#include "Sparse.h"
#include "Vector/StoredSums.h"
#include "Vector/TileOperands.h"

namespace mlir::tosaic {

/// The sums of a tile in the form `sparse_float`, which wait in the scratch.
class SparseSums {
public:
  /// The tile's pixels are the steps of `rows` and `columns` in the input.
  SparseSums(KernelBuilder &b, const SparseLayout &layout, Value scratch,
             StridedLoop rows, StridedLoop columns);

  using PixelAction = function_ref<void(Offset row, Offset column)>;

  /// Sums the products of `window`, at each step of which lies a run. `prepare`
  /// runs beside each pixel's last chunk.
  StoredSums compute(const TileOperands &operands, ArrayRef<StridedLoop> window,
                     int64_t runLength, PixelAction prepare);

private:
  struct Pixel {
    Offset row;
    Offset column;
    Offset number;
    /// From the first pixel, in the input.
    Offset distance;
  };
  void forEachPixel(function_ref<void(const Pixel &)> body);

  /// Returns a bit for each input of the chunk at `start`: whether it counts.
  Value findNonzeros(Value input, Offset start);
  void addChunk(const TileOperands &operands, const Pixel &pixel);

  KernelBuilder &b;
  SparseLayout layout;
  StridedLoop rows;
  StridedLoop columns;
  Value sums;
  Value masks;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_SPARSESUMS_H

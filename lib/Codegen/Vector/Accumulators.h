//===- Accumulators.h - The register tile of a contraction ------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_ACCUMULATORS_H
#define TOSAIC_LIB_CODEGEN_VECTOR_ACCUMULATORS_H

#include "Vector/TileOperands.h"

namespace mlir::tosaic {

/// Sums a tile of pixels by channels in registers, as `tosaic_cpu.contract`
/// describes. All convolutions and matrix products come down to this.
class Accumulators {
public:
  /// `pixels` holds the distance of each pixel's input from the first one's.
  Accumulators(KernelBuilder &b, cpu::DotForm form, Type element,
               ArrayRef<int64_t> pixels, int64_t channels, int64_t spread = 1);

  /// Starts every pixel from `bias`: a scalar, a vector of the channels, or
  /// null for zero.
  void start(Value bias);

  /// Adds the products of a window in which all channels read the same input.
  void addDense(const TileOperands &operands, ArrayRef<StridedLoop> window,
                int64_t runLength);

  /// Adds the products of those inputs of a run whose bits are set in `mask`.
  void addChosen(const TileOperands &operands, Value mask);

  /// Adds the products of a window in which each channel reads its own.
  void addDepthwise(const TileOperands &operands, ArrayRef<StridedLoop> window,
                    StridedLoop run);

  /// Returns `numChannels` sums of each of `numPixels` pixels, as one vector.
  Value get(int64_t firstPixel, int64_t numPixels, int64_t firstChannel,
            int64_t numChannels);

private:
  /// Where a sum is held: in which of `sums`, and in which lane.
  std::pair<int64_t, int64_t> locate(int64_t pixel, int64_t channel) const;

  /// The distance of the input of the `i`-th pixel of a row of `sums`. Spare
  /// places repeat the last pixel.
  int64_t getPixel(int64_t row, int64_t i) const;

  Value loadWeights(Value weights, Offset step, int64_t column);
  Value loadGroups(Value input, Offset start, int64_t length);
  /// Loads one group of taps for each channel of the pixels at `distances`.
  Value loadTaps(const TileOperands &at, ArrayRef<int64_t> distances,
                 StridedLoop run);
  void multiply(Value &sum, Value input, Value weights);

  /// Splits a run into equal taps in which a pixel reads what its neighbour
  /// reads in another, if summing them side by side would save the CPU time.
  /// Returns their starts. Each is a whole number of loads of `stride` inputs.
  SmallVector<int64_t> findSharedTaps(int64_t runLength, int64_t stride) const;

  /// Adds `length` consecutive inputs of each pixel: whole groups, or one part.
  Values addRun(ValueRange before, const TileOperands &at, int64_t length);

  KernelBuilder &b;
  cpu::DotForm form;
  Type element;
  Type operandType;
  SmallVector<int64_t> pixels;
  int64_t channels;
  int64_t spread;
  int64_t groupSize;
  int64_t lanes;
  int64_t paddedChannels;
  /// A dot covers this many pixels and channels.
  int64_t pixelsPerDot;
  int64_t channelsPerDot;
  int64_t numRows;
  int64_t numColumns;
  /// One value a dot, in row-major order.
  Values sums;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_ACCUMULATORS_H

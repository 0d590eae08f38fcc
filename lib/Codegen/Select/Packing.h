//===- Packing.h - Lays weights out as a kernel reads them ------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_SELECT_PACKING_H
#define TOSAIC_LIB_CODEGEN_SELECT_PACKING_H

#include "Select/Contraction.h"
#include "tosaic/Support/Tensor.h"

namespace mlir::tosaic {

/// The layout that `tosaic_cpu.contract` describes.
struct Packing {
  /// Describes the weights of `contraction`, whose last `runLoops` loops must
  /// step through them as one.
  Packing(const Contraction &contraction, unsigned runLoops);
  Packing() = default;

  bool operator==(const Packing &) const = default;

  /// [batch..., channel block, window..., group, lane, element]
  SmallVector<int64_t> getShape() const;

  /// The number of dots that each sum takes.
  int64_t getNumSteps() const;

  int64_t offset = 0;
  SmallVector<StridedLoop> batch;
  StridedLoop channel = {1, 0};
  SmallVector<StridedLoop> window;
  StridedLoop run = {1, 0};

  int64_t groupSize = 1;
  int64_t channelTile = 1;
  int64_t paddedChannels = 1;
  Type elementType;
  /// Subtracted from each weight.
  int64_t zeroPoint = 0;
};

/// Packs weights that are known now.
Value packConstant(ImplicitLocOpBuilder &b, const Packing &packing,
                   const TensorRef &weights);

/// Packs weights at run time.
Value packTensor(ImplicitLocOpBuilder &b, const Packing &packing,
                 Value weights);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_SELECT_PACKING_H

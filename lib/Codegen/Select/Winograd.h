//===- Winograd.h - Convolutions with fewer multiplies ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_SELECT_WINOGRAD_H
#define TOSAIC_LIB_CODEGEN_SELECT_WINOGRAD_H

#include "CPUModel.h"
#include "Select/Contraction.h"

namespace mlir::tosaic {

/// How a 3x3 convolution is computed by Winograd's method.
struct WinogradPlan {
  /// The absolute values of one output channel's weights.
  struct Magnitude {
    double largest = 0;
    double sum = 0;
  };

  int64_t tileSize;
  int64_t tilesPerPass;
  int64_t channelTile;
  /// Comparable to that of a `RegisterTile`.
  double cost;
  SmallVector<Magnitude> magnitudes = {};
};

/// Returns the cheapest plan for `contraction`, if there is one that is exact
/// for integers or that the specification allows for floats. All the weights of
/// the graph take `graphWeightBytes` before any transform.
std::optional<WinogradPlan> planWinograd(const Contraction &contraction,
                                         const CPUModel &model,
                                         int64_t graphWeightBytes);

/// Creates the contraction that follows `plan`, with scratch for `threads`. Its
/// weights are less their zero point.
Value createWinograd(ImplicitLocOpBuilder &b, const Contraction &contraction,
                     const WinogradPlan &plan, const CPUModel &model,
                     unsigned threads);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_SELECT_WINOGRAD_H

//===- MathExpansion.h - Math without a library -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONVERSION_MATHEXPANSION_H
#define TOSAIC_CONVERSION_MATHEXPANSION_H

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::tosaic {

/// The floating-point instructions that not every CPU has.
struct MathFeatures {
  /// Fused multiply-add.
  bool fma = false;
  /// Floor, ceiling and rounding to nearest.
  bool roundingInstructions = false;
  /// Conversions between f16 and f32.
  bool f16Conversions = false;
};

/// Adds patterns that rewrite, into plain arithmetic, every operation of
/// `tosaic-to-linalg` that LLVM would turn into a call on a CPU with just
/// `features`. They apply to scalars and to vectors, and keep to TOSA's error
/// bounds for every input.
void populateMathExpansionPatterns(RewritePatternSet &patterns,
                                   MathFeatures features);

} // namespace mlir::tosaic

#endif // TOSAIC_CONVERSION_MATHEXPANSION_H

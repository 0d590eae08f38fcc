//===- Elementary.h - Elementary functions of f32 ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CONVERSION_ELEMENTARY_H
#define TOSAIC_LIB_CONVERSION_ELEMENTARY_H

#include "tosaic/Conversion/Scalar.h"

namespace mlir::tosaic {

/// Builds branch-free approximations of functions on f32. Infinities, NaNs and
/// zeros give what they give in C.
class Elementary {
public:
  explicit Elementary(bool hasFMA) : hasFMA(hasFMA) {}

  /// A result below the least normal number is zero.
  Scalar exp(Scalar x) const;
  Scalar log(Scalar x) const;
  Scalar pow(Scalar x, Scalar y) const;
  Scalar tanh(Scalar x) const;
  Scalar erf(Scalar x) const;
  Scalar sin(Scalar x) const { return sinOfQuadrant(x, 0); }
  Scalar cos(Scalar x) const { return sinOfQuadrant(x, 1); }

  static Scalar roundEven(Scalar x);
  static Scalar floor(Scalar x);
  static Scalar ceil(Scalar x) { return -floor(-x); }

private:
  /// Returns `x * y + z`.
  Scalar mulAdd(Scalar x, Term y, Term z) const;

  /// Evaluates the polynomial with `coefficients`, lowest degree first.
  Scalar polynomial(Scalar x, ArrayRef<double> coefficients) const;

  /// `exp`, for an `x` whose result is normal.
  Scalar expInRange(Scalar x) const;

  /// Returns the sine of `x` plus `quadrants` right angles.
  Scalar sinOfQuadrant(Scalar x, int quadrants) const;

  bool hasFMA;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CONVERSION_ELEMENTARY_H

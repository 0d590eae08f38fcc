//===- Elementary.cpp - Elementary functions of f32 -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The fitted coefficients are the output of utils/fit_polynomials.py.

#include "Elementary.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/bit.h"

#include <limits>
#include <numbers>

using namespace mlir;
using namespace mlir::tosaic;

static constexpr double infinity = std::numeric_limits<double>::infinity();
static constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// Adding one of these to a small number rounds it to an integer, which is
/// then also the low bits of the sum.
static constexpr double f32Rounder = 0x1.8p23;
static constexpr double f64Rounder = 0x1.8p52;

/// ln 2 in two parts. The first is so short that its product with any f32's
/// exponent is exact.
static constexpr double ln2High = 0x1.62e4p-1;
static constexpr double ln2Low = std::numbers::ln2 - ln2High;

/// Returns `magnitude`, whose sign bit is clear, with the sign of `x`.
static Scalar withSignOf(Scalar magnitude, Scalar x) {
  return (magnitude.bits() | (x.bits() & INT32_MIN)).bitcast(x.getType());
}

/// Limits `x` to [-limit, limit], and keeps a NaN.
static Scalar limitTo(Scalar x, double limit) {
  Scalar capped = select(x > limit, limit, x);
  return select(capped < -limit, -limit, capped);
}

/// Splits a positive `x` into a fraction between the square roots of 1/2 and 2,
/// and the power of two that scales it.
static std::pair<Scalar, Scalar> splitExponent(Scalar x) {
  Scalar isSubnormal = x < 0x1p-126;
  Scalar bits = select(isSubnormal, x * 0x1p23, x).bits();
  Scalar exponent =
      (bits - llvm::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  return {(bits - (exponent << 23)).bitcast(x.getType()),
          select(isSubnormal, exponent - 23, exponent)};
}

/// Returns `result`, a logarithm of `x`, unless `x` is not a positive number.
static Scalar withLogLimits(Scalar result, Scalar x) {
  Scalar limit = select(x == 0, -infinity, select(x < 0, notANumber, x));
  return select((x > 0) & (x < infinity), result, limit);
}

Scalar Elementary::mulAdd(Scalar x, Term y, Term z) const {
  if (hasFMA)
    return x.apply<math::FmaOp>(Value(x.like(y)), Value(x.like(z)));
  return x * y + z;
}

Scalar Elementary::polynomial(Scalar x, ArrayRef<double> coefficients) const {
  Scalar sum = x.like(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(sum, x, coefficient);
  return sum;
}

Scalar Elementary::expInRange(Scalar x) const {
  // exp(x) = 2^n exp(r), where x = n ln 2 + r.
  Scalar rounded = mulAdd(x, std::numbers::log2e, f32Rounder);
  Scalar n = rounded - f32Rounder;
  Scalar r = mulAdd(n, -ln2Low, mulAdd(n, -ln2High, x));
  Scalar y = polynomial(r, {1, 0.999999702, 0.499991477, 0.166676372,
                            0.0418980978, 0.00829028338});
  return (y.bits() + (rounded.bits() << 23)).bitcast(x.getType());
}

Scalar Elementary::exp(Scalar x) const {
  // The sum is infinite for a large `x`, and keeps a NaN.
  Scalar y = select(x <= 88.722832, expInRange(x), x + infinity);
  return select(x < -87.33654, 0, y);
}

Scalar Elementary::log(Scalar x) const {
  auto [fraction, exponent] = splitExponent(x);
  Scalar f = fraction - 1;
  Scalar n = exponent.toF32();
  Scalar tail =
      polynomial(f, {-0.499999911, 0.333339512, -0.250017554, 0.199620724,
                     -0.165705085, 0.149179742, -0.143075213, 0.087348409});
  return withLogLimits(mulAdd(n, ln2High, f + mulAdd(f * f, tail, n * ln2Low)),
                       x);
}

Scalar Elementary::pow(Scalar x, Scalar y) const {
  // exp(y log |x|) multiplies the logarithm's error by up to 88. Taylor series
  // in f64 leave so little that results which an f32 can hold are exact.
  Scalar magnitude = abs(x);
  auto [fraction, exponent] = splitExponent(magnitude);
  Scalar s = (fraction.toF64() - 1) / (fraction.toF64() + 1);
  Scalar series =
      polynomial(s * s, {2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13});
  Scalar log2 = mulAdd(s * std::numbers::log2e, series, exponent.toF64());
  Scalar t = limitTo(y.toF64() * withLogLimits(log2, magnitude.toF64()), 200);

  Scalar rounded = t + f64Rounder;
  Scalar r = (t - (rounded - f64Rounder)) * std::numbers::ln2;
  Scalar scale = ((rounded.bits() + 1023) << 52).bitcast(t.getType());
  Scalar power =
      (scale * polynomial(r, {1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720,
                              1. / 5040, 1. / 40320}))
          .toF32();

  // TOSA leaves a negative base undefined, but models rely on C's rules.
  power = select((y == 0) | (magnitude == 1), 1, power);
  Scalar isInteger = roundEven(y) == y;
  Scalar isOdd = isInteger & (roundEven(y * 0.5) * 2 != y);
  power = select(isOdd, withSignOf(power, x), power);
  return select((x < 0) & (x > -infinity) & ~isInteger, notANumber, power);
}

Scalar Elementary::tanh(Scalar x) const {
  Scalar a = abs(x);
  Scalar s = a * a;
  Scalar y = a *
             polynomial(s, {1, 0.133839801, 0.00349899661, 2.06612713e-05,
                            1.34198332e-08}) /
             polynomial(s, {1, 0.46717301, 0.0258902088, 0.000329103932,
                            7.80473385e-07});
  return withSignOf(select((a > 9) | (y > 1), 1, y), x);
}

Scalar Elementary::erf(Scalar x) const {
  Scalar a = abs(x);
  Scalar near =
      polynomial(a * a, {0.128379121, -0.37612325, 0.112801805, -0.0267113186,
                         0.00491755968, -0.000563145149});
  // From 4 on the result rounds to 1.
  Scalar logOfRest =
      polynomial(select(a < 4, a, 4),
                 {-0.000353719312, -1.12704003, -0.638225675, -0.103037372,
                  0.0218053181, -0.00293960748, 0.000185574027});
  return withSignOf(
      select(a >= 1, 1 - expInRange(logOfRest), mulAdd(a, near, a)), x);
}

Scalar Elementary::sinOfQuadrant(Scalar x, int quadrants) const {
  // x = n pi/2 + r. In f64 the error in r is below 2^-50 |x|. Past 2^51 the
  // limit alone keeps the result within [-1, 1].
  Scalar turns = x.toF64() * (2 * std::numbers::inv_pi);
  Scalar rounded = turns + f64Rounder;
  Scalar rest = limitTo(turns - (rounded - f64Rounder), 0.5);
  Scalar r = (rest * (std::numbers::pi / 2)).toF32();
  Scalar n = rounded.bits().toInt(32) + quadrants;

  Scalar s = r * r;
  Scalar sine =
      r * polynomial(s, {1, -0.166666552, 0.0083321603, -0.000195152839});
  Scalar cosine =
      polynomial(s, {1, -0.5, 0.0416666195, -0.0013886682, 2.43835675e-05});
  Scalar y = select((n & 1) == 0, sine, cosine);
  return (y.bits() ^ (n & 2) << 30).bitcast(x.getType());
}

Scalar Elementary::roundEven(Scalar x) {
  // From 2^23 on every f32 is an integer.
  Scalar a = abs(x);
  return withSignOf(select(a < 0x1p23, a + 0x1p23 - 0x1p23, a), x);
}

Scalar Elementary::floor(Scalar x) {
  Scalar nearest = roundEven(x);
  return select(nearest > x, nearest - 1, nearest);
}

//===- Math.cpp - Functions that TOSA lacks -------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Math.h"

#include "tosaic/Frontend/Movement.h"

#include <cmath>
#include <numbers>

namespace mlir::tosaic::frontend {

static constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

Expr isNaN(const Expr &x) { return ~equal(x, x); }

Expr sign(const Expr &x) {
  return select(greater(x, 0), 1, select(less(x, 0), -1, x));
}

Expr round(const Expr &x) {
  // Floats from 2^23 up are whole already.
  Expr rounded = convert(roundToInt(x), ElementType::F32).withType(x.getType());
  return select(less(abs(x), 0x1p23), rounded, x);
}

static Expr powBySquaring(const Expr &base, unsigned exponent) {
  if (exponent == 1)
    return base;
  Expr root = powBySquaring(base * base, exponent / 2);
  return exponent % 2 ? root * base : root;
}

static Expr powOfFloats(const Expr &base, const Expr &exponent) {
  Expr magnitude = powOfMagnitude(abs(base), exponent);
  Expr half = exponent * 0.5;
  Expr ofNegative =
      select(equal(floor(half), half), magnitude,
             select(equal(floor(exponent), exponent), -magnitude, notANumber));
  return select(equal(exponent, 0), 1,
                select(less(base, 0), ofNegative, magnitude));
}

Expr pow(const Expr &base, const Operand &operand) {
  if (!base)
    return {};
  GraphBuilder &builder = base.getBuilder();
  Expr exponent = operand.number
                      ? builder.scalar(ElementType::F32, *operand.number)
                      : operand.expr;
  if (!exponent)
    return {};

  if (exponent.getNumElements() == 1 &&
      (exponent.isConstant() || !base.isFloat())) {
    Expr x = expandRank(base, exponent.getRank());
    double power = exponent.getFloat();
    // Each squaring doubles the rounding error of a float.
    double maxPower = base.isFloat() ? 4 : 64;
    if (power >= 1 && power <= maxPower && power == std::floor(power))
      return powBySquaring(x, static_cast<unsigned>(power));
    if (std::abs(power) == 0.5)
      return power > 0 ? sqrt(x) : rsqrt(x);
  }
  if (!base.isFloat() && base.isConstant() && exponent.isConstant()) {
    Expr power = powOfFloats(convert(base, ElementType::F64),
                             convert(exponent, ElementType::F64));
    return require(convert(power, base.getType()), less(abs(power), 0x1p53),
                   "a power of integers is past 2^53");
  }
  if (!base.isFloat())
    return builder.refuse(
        "an integer base needs one whole exponent, from 1 to 64");
  return powOfFloats(
      base, exponent.isFloat()
                ? convert(exponent, ElementType::F32).withType(base.getType())
                : convert(exponent, base.getType()));
}

/// Sums the first `terms` terms of `coefficient(n) * x^n`.
static Expr sumSeries(const Expr &x, int terms, double (*coefficient)(int)) {
  Expr sum = x * coefficient(terms - 1);
  for (int n = terms - 2; n > 0; --n)
    sum = (sum + coefficient(n)) * x;
  return sum + coefficient(0);
}

/// `atanh(x) / x` for `square = x^2`, or `atan(x) / x` for `square = -x^2`.
/// Nine terms reach f32's precision for `|x|` up to 0.42.
static Expr sumArcSeries(const Expr &square) {
  return sumSeries(square, 9, [](int n) { return 1.0 / (2 * n + 1); });
}

Expr log1p(const Expr &x) {
  Expr ratio = x / (x + 2);
  return select(less(abs(x), 0.5), 2 * ratio * sumArcSeries(ratio * ratio),
                log(x + 1));
}

Expr expm1(const Expr &x) {
  Expr series = sumSeries(x, 8, [](int n) { return 1 / std::tgamma(n + 2); });
  return select(less(abs(x), 0.5), x * series, exp(x) - 1);
}

/// Gives `magnitude` the sign of `x`.
static Expr withSignOf(const Expr &magnitude, const Expr &x) {
  return select(less(x, 0), -magnitude, magnitude);
}

Expr tan(const Expr &x) { return sin(x) / cos(x); }

Expr atan(const Expr &x) {
  // Reduce to [0, 1], then halve the angle.
  Expr size = abs(x);
  Expr reduced = minimum(size, reciprocal(size));
  Expr half = reduced / (1 + sqrt(1 + reduced * reduced));
  Expr angle = 2 * half * sumArcSeries(-(half * half));
  return withSignOf(
      select(greater(size, 1), std::numbers::pi / 2 - angle, angle), x);
}

Expr asin(const Expr &x) { return atan(x * rsqrt((1 - x) * (1 + x))); }
Expr acos(const Expr &x) { return 2 * atan(sqrt((1 - x) / (1 + x))); }

Expr cosh(const Expr &x) {
  // The result is finite a little beyond where exp(x) overflows.
  Expr root = exp(0.5 * abs(x));
  return 0.5 * root * root + 0.5 * exp(-abs(x));
}

Expr sinh(const Expr &x) {
  return select(less(abs(x), 1), 0.5 * (expm1(x) - expm1(-x)),
                tanh(x) * cosh(x));
}

/// From here up, `x^2 + 1` and `x^2 - 1` are both `x^2` in f32.
static constexpr double hugeArgument = 0x1p16;

Expr asinh(const Expr &x) {
  Expr size = abs(x), square = x * x;
  return withSignOf(select(greater(size, hugeArgument),
                           log(size) + std::numbers::ln2,
                           log1p(size + square / (1 + sqrt(1 + square)))),
                    x);
}

Expr acosh(const Expr &x) {
  Expr excess = x - 1;
  return select(greater(x, hugeArgument), log(x) + std::numbers::ln2,
                log1p(excess + sqrt(excess) * sqrt(x + 1)));
}

Expr atanh(const Expr &x) { return 0.5 * (log1p(x) - log1p(-x)); }

Expr relu(const Expr &x) {
  return x.isFloat() ? clamp(x, 0, infinity) : maximum(x, 0);
}

Expr leakyRelu(const Expr &x, const Operand &slope) {
  return select(less(x, 0), x * slope, x);
}

Expr elu(const Expr &x, double alpha) {
  return select(less(x, 0), alpha * expm1(x), x);
}

Expr softplus(const Expr &x) { return relu(x) + log1p(exp(-abs(x))); }

Expr hardSwish(const Expr &x) { return x * clamp(x * (1.0 / 6) + 0.5, 0, 1); }

} // namespace mlir::tosaic::frontend

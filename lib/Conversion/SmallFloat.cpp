//===- SmallFloat.cpp - Small floats as integer arithmetic ----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SmallFloat.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tosaic;

static constexpr int f32FractionBits = 23;
static constexpr int f32MinExponent = -126;
static constexpr int64_t f32Infinity = 0x7f800000;

namespace {
/// How a format's bits line up with those of an f32.
struct Layout {
  explicit Layout(FloatType format) : width(format.getWidth()) {
    const llvm::fltSemantics &semantics = format.getFloatSemantics();
    fractionBits = static_cast<int>(APFloat::semanticsPrecision(semantics)) - 1;
    minExponent = APFloat::semanticsMinExponent(semantics);
    overflow =
        APFloat::getLargest(semantics).bitcastToAPInt().getSExtValue() + 1;
    nan = APFloat::getQNaN(semantics).bitcastToAPInt().getSExtValue();
  }

  int getShift() const { return f32FractionBits - fractionBits; }
  int64_t getSignBit() const { return int64_t(1) << (width - 1); }

  /// The difference between the two biases, placed in an f32's exponent.
  int64_t getRebias() const {
    return int64_t(minExponent - f32MinExponent) << f32FractionBits;
  }

  unsigned width;
  int fractionBits;
  int minExponent;
  /// The first magnitude that is not finite.
  int64_t overflow;
  int64_t nan;
};
} // namespace

Scalar tosaic::decodeFloat(Scalar bits, FloatType format) {
  Layout layout(format);
  Type f32 = bits.getBuilder().getF32Type();
  Scalar wide = bits.zeroExtend(32);
  if (layout.getRebias() == 0)
    return (wide << layout.getShift()).bitcast(f32);

  Scalar magnitude = wide & (layout.getSignBit() - 1);
  Scalar aligned = magnitude << layout.getShift();
  Scalar subnormal = magnitude.toF32() *
                     std::ldexp(1.0, layout.minExponent - layout.fractionBits);
  Scalar finite = select(magnitude < (1 << layout.fractionBits),
                         subnormal.bits(), aligned + layout.getRebias());
  Scalar result =
      select(magnitude < layout.overflow, finite, aligned | f32Infinity);
  return (result | (wide ^ magnitude) << (32 - layout.width)).bitcast(f32);
}

Scalar tosaic::encodeFloat(Scalar value, FloatType format) {
  Layout layout(format);
  int shift = layout.getShift();
  Scalar magnitude = abs(value);
  Scalar bits = magnitude.bits();

  // Just under a half, and the lowest bit that is kept, carry into the result
  // exactly when it rounds up. The carry may run on into the exponent.
  int64_t almostHalf = (1 << (shift - 1)) - 1;
  Scalar result =
      (bits + (almostHalf - layout.getRebias()) + (bits >> shift & 1)) >> shift;
  if (layout.getRebias() != 0) {
    // A sum with `anchor` is rounded to a multiple of the least subnormal.
    Scalar anchor = value.like(std::ldexp(1.0, layout.minExponent + shift));
    result = select(magnitude < std::ldexp(1.0, layout.minExponent),
                    (magnitude + anchor).bits() - anchor.bits(),
                    min(result, layout.overflow));
  }
  result = select(isNaN(value), layout.nan, result);
  Scalar sign = value.bits() >> (32 - layout.width) & layout.getSignBit();
  return (result | sign).toInt(layout.width);
}

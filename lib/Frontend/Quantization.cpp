//===- Quantization.cpp - Integers that stand for reals -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Quantization.h"

#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"

#include <cmath>

namespace mlir::tosaic::frontend {

using enum ElementType;

/// Gives a parameter the rank of `values`, and one element if all are equal.
static Expr alignParameter(const Expr &parameter, const Expr &values) {
  if (!parameter || !values)
    return {};
  if (broadcastShapes(values.getBuilder(), parameter.getShape(),
                      values.getShape()) != values.getShape())
    return values.getBuilder().invalid(Rule::WrongParameterShape,
                                       "{0} does not broadcast to {1}",
                                       parameter.str(), values.str());
  bool isUniform = parameter.isConstant() && parameter.getNumElements() > 1 &&
                   llvm::all_equal(parameter.getFloats());
  return expandRank(isUniform ? pick(reshape(parameter, -1), 0, 0)
                              : expandScaled(parameter),
                    values.getRank());
}

Expr dequantize(const Expr &values, const Expr &scale, const Expr &zeroPoint) {
  if (!expectSameType(values, zeroPoint) || !scale.expectFloat())
    return {};
  return values.getBuilder().defer(scale.getType(),
                                   {expandScaled(values),
                                    alignParameter(convert(scale, F32), values),
                                    alignParameter(zeroPoint, values)});
}

/// Takes the offset off unsigned integers, which costs nothing at run time and
/// keeps their differences.
static Expr toSigned(const Expr &x) {
  auto offset = static_cast<double>(getCarrierOffset(x.getType()));
  if (offset == 0)
    return x;
  ElementType type = getCarrierType(x.getType());
  return x.isConstant() ? convert(convert(x, I32) - offset, type)
                        : x.withType(type);
}

/// Adds or subtracts a zero point, unless it is known to be 0.
static Expr shift(const Expr &x, const Expr &zeroPoint,
                  Expr (*apply)(const Operand &, const Operand &)) {
  bool isZero = zeroPoint.isConstant() && zeroPoint.getNumElements() == 1 &&
                zeroPoint.getFloat() == 0;
  return isZero ? x : apply(x, convert(zeroPoint, x.getType()));
}

Expr expandScaled(const Expr &x) {
  const Scaled *scaled = x.getScaled();
  if (!scaled)
    return x;
  Expr values =
      convert(toSigned(scaled->values), scaled->values.isFloat() ? F32 : I32);
  Expr real =
      convert(shift(values, toSigned(scaled->zeroPoint), operator-), F32) *
      scaled->scale;
  return clamp(real, scaled->low, scaled->high).withType(x.getType());
}

Expr moveScaled(const Expr &x, function_ref<Expr(const Expr &)> move) {
  Scaled moved = *x.getScaled();
  if (moved.scale.getNumElements() != 1 ||
      moved.zeroPoint.getNumElements() != 1)
    return move(expandScaled(x));
  moved.values = move(moved.values);
  Shape unit(moved.values.getRank(), 1);
  moved.scale = reshape(moved.scale, unit);
  moved.zeroPoint = reshape(moved.zeroPoint, unit);
  return x.getBuilder().defer(x.getType(), moved);
}

static bool isConstantScalar(const Expr &x) {
  return x && x.isConstant() && x.getNumElements() == 1;
}

/// Multiplies i32 sums by `ratios`, which are along one axis, with RESCALE.
/// Returns nothing for a ratio that RESCALE cannot apply to every sum.
static Expr rescale(const Expr &sums, const Expr &ratios,
                    const Expr &zeroPoint) {
  Shape multipliers, shifts;
  for (double ratio : ratios.getFloats()) {
    if (!(ratio >= 0x1p-32 && ratio < 1))
      return {};
    int exponent = 0;
    double fraction = std::frexp(ratio, &exponent);
    multipliers.push_back(
        std::min<int64_t>(std::llround(std::ldexp(fraction, 31)), INT32_MAX));
    shifts.push_back(31 - exponent);
  }

  GraphBuilder &builder = sums.getBuilder();
  bool perChannel = multipliers.size() > 1;
  int64_t axis = llvm::find(ratios.getShape(), std::ssize(multipliers)) -
                 ratios.getShape().begin();
  if (perChannel && axis == ratios.getRank())
    return {};
  Expr input = perChannel ? moveAxis(sums, axis, -1) : sums;
  Expr result = builder.create<RescaleOp>(
      zeroPoint.getType(), input.getShape(), input,
      builder.vector(I32, multipliers), builder.vector(I8, shifts),
      builder.vector(I32, 0), reshape(zeroPoint, 1), /*scale32=*/true,
      RoundingMode::SingleRound, perChannel);
  return perChannel ? moveAxis(result, -1, axis) : result;
}

/// Quantises without computing floats, or returns nothing.
static Expr requantize(const Scaled &source, const Expr &scale,
                       const Expr &zeroPoint) {
  if (!isConstantScalar(scale) || !isConstantScalar(zeroPoint) ||
      !source.scale.isConstant() || !isConstantScalar(source.zeroPoint) ||
      !(scale.getFloat() > 0))
    return {};
  double zero = zeroPoint.getFloat();
  ElementType from = source.values.getType(), to = zeroPoint.getType();
  Expr result;
  if (from == to && isConstantScalar(source.scale) &&
      source.scale.getFloat() == scale.getFloat() &&
      source.zeroPoint.getFloat() == zero)
    result = source.values;
  else if (from == I32 && getBitWidth(to) == 8 &&
           source.zeroPoint.getFloat() == 0)
    result = rescale(source.values,
                     convert(source.scale, F64) / scale.getFloat(), zeroPoint);
  return clamp(result, std::nearbyint(source.low / scale.getFloat()) + zero,
               std::nearbyint(source.high / scale.getFloat()) + zero);
}

Expr quantize(const Expr &x, const Expr &givenScale,
              const Expr &givenZeroPoint) {
  Expr scale = alignParameter(convert(givenScale, F32), x);
  Expr zeroPoint = alignParameter(givenZeroPoint, x);
  if (!scale || !zeroPoint)
    return {};
  ElementType type = zeroPoint.getType();
  if (isFloat(type) || (getBitWidth(type) != 8 && getBitWidth(type) != 16))
    return x.getBuilder().refuse("quantising to {0} is not supported",
                                 getName(type));
  if (const Scaled *scaled = x.getScaled())
    if (Expr result = requantize(*scaled, scale, zeroPoint))
      return result;

  Expr ratio = scale.isConstant() ? convert(x, F32) / scale
                                  : divideExactly(convert(x, F32), scale);
  Expr zero = convert(zeroPoint, F32);
  // Saturating before the rounding spares the integers a clamp.
  Expr low = getLowest(type) - zero, high = getHighest(type) - zero;
  ratio = isConstantScalar(zero) ? clamp(ratio, low.getFloat(), high.getFloat())
                                 : minimum(maximum(ratio, low), high);
  if (ratio.isConstant())
    return convert(shift(roundToInt(ratio), zeroPoint, operator+), type);
  return convert(shift(roundToInt(ratio), toSigned(zeroPoint), operator+),
                 getCarrierType(type))
      .withType(type);
}

} // namespace mlir::tosaic::frontend

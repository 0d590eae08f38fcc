//===- TypeConversion.cpp - Lowers CAST and RESCALE -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Support/Constant.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tosaic;

Scalar tosaic::saturate(Scalar value, unsigned width, bool isUnsigned) {
  if (width == value.getWidth())
    return value;
  if (isUnsigned)
    return clamp(value, 0, llvm::maxUIntN(width)).toInt(width);
  return clamp(value, llvm::minIntN(width), llvm::maxIntN(width)).toInt(width);
}

//===----------------------------------------------------------------------===//
// CAST
//===----------------------------------------------------------------------===//

static Scalar castToInt(TensorBuilder &b, Scalar x, unsigned width) {
  b.require(~isNaN(x), "NaN has no integer value");
  // The greatest i32 is not an f32; the next f32 down is 127 less.
  int64_t high = llvm::maxIntN(width);
  Scalar limited = clamp(x, llvm::minIntN(width),
                         width == 32 ? high - 127 : high, OnNaN::Ignore);
  Scalar result = limited.apply<math::RoundEvenOp>().toInt(32);
  return width == 32 ? select(x >= 0x1p31, high, result) : result.toInt(width);
}

static Scalar castToFloat(Scalar x, Type type) {
  if (x.getWidth() < 32 || !type.isBF16())
    return x.toF32();
  // Rounding to f32 first could make a false tie. Gathering the bits that it
  // would drop into the lowest that it keeps makes that step exact.
  Scalar sticky = (x | ((x & 0xff) + 0xff)) & ~0xff;
  return select(fitsIn(x, 25), x, sticky).toF32();
}

static StoredTensor lower(CastOp op, TensorBuilder &b) {
  Type type = op.getType().getElementType();
  return b.map(op.getType(), {b[op.getInput()]}, [&](Scalar x) {
    if (type.isInteger(1))
      return x != 0;
    if (isa<FloatType>(type))
      return x.isFloat() ? x : castToFloat(x, type);
    return x.isFloat() ? castToInt(b, x, type.getIntOrFloatBitWidth())
                       : x.to(type);
  });
}

static StoredTensor lower(NarrowOp op, TensorBuilder &b) {
  return b.map(op.getType(), {b[op.getInput()]}, [&](Scalar x) {
    b.enforce(fitsIn(x, 32), "a 64-bit value does not fit in 32 bits");
    return x.toInt(32);
  });
}

static StoredTensor lower(WidenOp op, TensorBuilder &b) {
  return b.convert(b[op.getInput()], b.getI64Type());
}

//===----------------------------------------------------------------------===//
// RESCALE
//===----------------------------------------------------------------------===//

static constexpr int64_t leastShift = 2;
static constexpr int64_t greatestShift = 62;

Scalar tosaic::applyScale(Scalar value, Scalar multiplier, Scalar shift,
                          bool doubleRound, int64_t minShift,
                          int64_t maxShift) {
  return value.apply<cpu::ApplyScaleOp>(Value(multiplier), Value(shift),
                                        doubleRound, minShift, maxShift);
}

namespace {
/// The multipliers or the shifts, with bounds on their values.
struct ScaleOperand {
  ScaleOperand(TensorBuilder &b, Value operand) : tensor(b[operand]) {
    ElementsAttr attr = tensor.getConstant();
    if (!attr)
      return;
    SmallVector<int64_t> values = getIntValues(attr);
    low = *llvm::min_element(values);
    high = *llvm::max_element(values);
    tensor = b.table<int32_t>(tensor.getShape(),
                              SmallVector<int32_t>(ArrayRef(values)));
  }

  StoredTensor tensor;
  int64_t low = INT32_MIN;
  int64_t high = INT32_MAX;
};
} // namespace

/// Requires that `value`, which fits in `width` bits, is small enough for
/// apply_scale_32 with `shift`, which is at least `minShift`.
static void requireScalable(TensorBuilder &b, Scalar value, unsigned width,
                            Scalar shift, int64_t minShift) {
  if (minShift >= width)
    return;
  Scalar top = value >> min(shift - 1, 31);
  b.require(isBetween(top, -1, 0), "a value is too large for its shift");
}

/// The specification's apply_scale_16, for a `value` made from `inputWidth`
/// bits. The result may be wider than 32 bits.
static Scalar applyScale16(TensorBuilder &b, Scalar value, unsigned inputWidth,
                           Scalar multiplier, Scalar shift) {
  if (inputWidth <= 16)
    return roundingShift(value * multiplier, shift);
  Scalar result =
      roundingShift(value.toInt(64) * multiplier.toInt(64), shift.toInt(64));
  b.require(fitsIn(result, 32), "a scaled value overflows 32 bits");
  return result;
}

static StoredTensor lower(RescaleOp op, TensorBuilder &b) {
  unsigned inputWidth = op.getInput().getType().getElementTypeBitWidth();
  unsigned outputWidth = op.getType().getElementTypeBitWidth();
  ScaleOperand multipliers(b, op.getMultiplier());
  ScaleOperand shifts(b, op.getShift());
  int64_t minShift = std::clamp(shifts.low, leastShift, greatestShift);
  int64_t maxShift = std::clamp(shifts.high, leastShift, greatestShift);
  auto widen = [](Scalar x, bool isUnsigned) {
    unsigned width = std::max(x.getWidth(), 32u);
    return isUnsigned ? x.zeroExtend(width) : x.toInt(width);
  };

  auto body = [&](Scalar input, Scalar multiplier, Scalar shift, Scalar inputZp,
                  Scalar outputZp) {
    multiplier = multiplier.toInt(32);
    if (multipliers.low < 0) {
      b.require(multiplier >= 0, "a multiplier is negative");
      multiplier = max(multiplier, 0);
    }
    shift = shift.toInt(32);
    if (shifts.low != minShift || shifts.high != maxShift) {
      b.require(isBetween(shift, leastShift, greatestShift),
                "a shift is outside 2 to 62");
      shift = clamp(shift, leastShift, greatestShift);
    }

    Scalar value = widen(input, op.getInputUnsigned()) -
                   widen(inputZp, op.getInputUnsigned());
    Scalar offset = widen(outputZp, op.getOutputUnsigned());
    if (op.getScale32()) {
      // A value in range scales to less than 2^30, so the sum cannot overflow.
      requireScalable(b, value, std::min(inputWidth + 1, 32u), shift, minShift);
      // INEXACT_ROUND allows the result of SINGLE_ROUND.
      bool doubleRound = op.getRoundingMode() == RoundingMode::DoubleRound;
      value = applyScale(value, multiplier, shift, doubleRound, minShift,
                         maxShift) +
              offset;
    } else {
      value = applyScale16(b, value, inputWidth, multiplier, shift);
      value = b.add(value, offset.to(value.getType()), 32);
    }
    return saturate(value, outputWidth, op.getOutputUnsigned());
  };
  return b.map(op.getType(),
               {b[op.getInput()], multipliers.tensor, shifts.tensor,
                b.zeroPoint(op.getInputZp(), op.getInputUnsigned()),
                b.zeroPoint(op.getOutputZp(), op.getOutputUnsigned())},
               body);
}

FamilyResult tosaic::lowerTypeConversion(Operation *op, TensorBuilder &b) {
  return dispatch<CastOp, NarrowOp, RescaleOp, WidenOp>(
      op, [&](auto typed) { return lower(typed, b); });
}

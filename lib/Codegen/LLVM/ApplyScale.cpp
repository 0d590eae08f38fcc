//===- ApplyScale.cpp - Exact RESCALE in few instructions -----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conversion/Scalar.h"
#include "LLVM/Instructions.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tosaic;

/// From this shift up, the result depends only on the high half of the rounded
/// product, and double rounding differs from single.
static constexpr int64_t kHighShift = 32;

namespace {
/// The ways to compute one `apply_scale`.
class ScaleBuilder {
public:
  ScaleBuilder(VectorBuilder &b, cpu::ApplyScaleOp op)
      : b(b), op(op), isHigh(op.getMinShift() >= kHighShift),
        roundsTwice(op.getDoubleRound() && op.getMaxShift() >= kHighShift),
        roundsBySign(roundsTwice && !op.getIgnoreSign()) {}

  /// Extends each lane to 64 bits.
  Value buildWide();
  /// Keeps the high halves of doubled products, as NEON can.
  Value buildHighHalves();
  /// Multiplies even and odd lanes apart, as x86 does, and adds `zeroPoint`.
  Value buildEvenOdd(int64_t zeroPoint);

private:
  /// Returns what is then shifted right, on 64-bit lanes.
  Scalar multiplyAndRound(Scalar value, Scalar multiplier, Scalar shift,
                          int64_t zeroPoint) const;

  VectorBuilder &b;
  cpu::ApplyScaleOp op;
  bool isHigh;
  bool roundsTwice;
  bool roundsBySign;
};
} // namespace

Scalar ScaleBuilder::multiplyAndRound(Scalar value, Scalar multiplier,
                                      Scalar shift, int64_t zeroPoint) const {
  // These are the same for every pixel, and leave the loops.
  Scalar round = ((2 * zeroPoint + 1) << shift) >> 1;
  Scalar twice = !roundsTwice ? shift.like(0)
                 : isHigh     ? shift.like(int64_t{1} << 31)
                              : (shift & kHighShift) << (31 - 5);
  round = round + (twice >> 1);

  // Bit 31 of a value is its sign.
  Scalar sum = value * multiplier + round;
  return roundsBySign ? sum - (value & twice) : sum;
}

Value ScaleBuilder::buildWide() {
  auto widen = [&](Value value) { return Scalar(b, value).toInt(64); };
  Scalar value = widen(op.getValue()), multiplier = widen(op.getMultiplier());
  Scalar shift = widen(op.getShift()) & 63;
  return (multiplyAndRound(value, multiplier, shift, 0) >> shift).toInt(32);
}

Value ScaleBuilder::buildHighHalves() {
  Value leftShift = 31 - Scalar(b, op.getShift());
  StringRef multiply =
      roundsTwice ? "llvm.aarch64.neon.sqrdmulh" : "llvm.aarch64.neon.sqdmulh";
  return b.mapSlices(
      {op.getValue(), op.getMultiplier(), leftShift}, 4,
      [&](ArrayRef<Value> in) {
        Type type = in[0].getType();
        Scalar high(b, callIntrinsic(b, multiply, type, in.take_front(2)));
        if (roundsBySign)
          high = high + (Scalar(b, in[0]) >> 31);
        return callIntrinsic(b, "llvm.aarch64.neon.srshl", type, {high, in[2]});
      });
}

Value ScaleBuilder::buildEvenOdd(int64_t zeroPoint) {
  int64_t lanes = getLanes(op);
  auto buildHalf = [&](bool odd) {
    auto pick = [&](Value vector) {
      if (odd)
        vector =
            b.shuffle(vector, lanes, [](int64_t lane) { return lane | 1; });
      return Scalar(b, b.bitcast(vector, b.getI64Type()));
    };
    Scalar value = pick(op.getValue()) << 32 >> 32;
    Scalar multiplier = pick(op.getMultiplier()) << 32 >> 32;
    Scalar shift = pick(op.getShift()) & 63;
    Scalar sum = multiplyAndRound(value, multiplier, shift, zeroPoint);
    // Up to a shift of 32 the sign does not reach the bits that are kept, and
    // AVX2 has only the logical shift.
    if (!isHigh)
      sum = op.getMaxShift() <= kHighShift
                ? sum.apply<arith::ShRUIOp>(Value(shift))
                : sum >> shift;
    return b.bitcast(sum, b.getI32Type());
  };
  Value even = buildHalf(false);
  Scalar merged(b, b.shuffle(even, buildHalf(true), lanes, [&](int64_t lane) {
    return (lane & 1) * lanes + (lane & ~1) + (isHigh ? 1 : 0);
  }));
  return isHigh ? merged >> (Scalar(b, op.getShift()) & 31) : merged;
}

/// Returns the addition of a constant that alone uses `op`, if that constant
/// can join the rounding term without leaving 64 bits.
static arith::AddIOp matchZeroPoint(cpu::ApplyScaleOp op, APInt &zeroPoint) {
  auto add =
      op->hasOneUse() ? dyn_cast<arith::AddIOp>(*op->user_begin()) : nullptr;
  return add && matchPattern(add.getRhs(), m_ConstantInt(&zeroPoint)) &&
                 zeroPoint.getSignificantBits() + op.getMaxShift() <= 62
             ? add
             : nullptr;
}

void tosaic::lowerApplyScale(VectorBuilder &b, cpu::ApplyScaleOp op,
                             const Target &target) {
  ScaleBuilder scale(b, op);
  bool isVector = getLanes(op) % 2 == 0;
  APInt zeroPoint;
  if (!isVector || !target.getTriple().isX86())
    op.replaceAllUsesWith(isVector && op.getMinShift() >= kHighShift
                              ? scale.buildHighHalves()
                              : scale.buildWide());
  else if (arith::AddIOp add = matchZeroPoint(op, zeroPoint))
    add.replaceAllUsesWith(scale.buildEvenOdd(zeroPoint.getSExtValue()));
  else
    op.replaceAllUsesWith(scale.buildEvenOdd(0));
}

//===- ApplyScale.cpp - Exact RESCALE in few instructions -----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LLVM/Instructions.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tosaic;

/// From this shift up, the result depends only on the high half of the rounded
/// product, and double rounding differs from single.
static constexpr unsigned kHighShift = 32;

/// Returns the constant that `value`'s only user, an `Op`, combines it with.
template <typename Op>
static std::optional<int64_t> matchOnlyUse(Value value) {
  APInt constant;
  if (value.hasOneUse() &&
      matchPattern(*value.user_begin(),
                   m_Op<Op>(matchers::m_Val(value), m_ConstantInt(&constant))))
    return constant.getSExtValue();
  return std::nullopt;
}

static Value getOnlyUser(Value value) {
  return (*value.user_begin())->getResult(0);
}

/// Whether the users of `result` treat all values up to zero alike, as a ReLU
/// does. A negative input never scales to more than zero, however it rounds.
static bool ignoresNegatives(Value result) {
  int64_t zero = 0;
  if (std::optional<int64_t> zeroPoint = matchOnlyUse<arith::AddIOp>(result)) {
    zero = *zeroPoint;
    result = getOnlyUser(result);
  }
  std::optional<int64_t> low = matchOnlyUse<arith::MaxSIOp>(result);
  if (!low || *low >= zero)
    return low.has_value();

  // A CLAMP may follow the saturation to a narrower type.
  result = getOnlyUser(result);
  std::optional<int64_t> high = matchOnlyUse<arith::MinSIOp>(result);
  if (!high || !getOnlyUser(result).hasOneUse())
    return false;
  auto narrow =
      getOnlyUser(getOnlyUser(result)).getDefiningOp<arith::TruncIOp>();
  if (!narrow)
    return false;
  unsigned bits =
      getElementTypeOrSelf(narrow.getType()).getIntOrFloatBitWidth();
  std::optional<int64_t> clamp = matchOnlyUse<arith::MaxSIOp>(narrow);
  return llvm::isIntN(bits, *low) && llvm::isIntN(bits, *high) && clamp &&
         *clamp >= zero;
}

namespace {
/// The ways to compute one `apply_scale`.
class ScaleBuilder {
public:
  ScaleBuilder(VectorBuilder &b, cpu::ApplyScaleOp op)
      : b(b), op(op), isHigh(op.getMinShift() >= kHighShift),
        roundsTwice(op.getDoubleRound() && op.getMaxShift() >= kHighShift),
        roundsBySign(roundsTwice && !ignoresNegatives(op)) {}

  /// Extends each lane to 64 bits.
  Value buildWide();
  /// Keeps the high halves of doubled products, which NEON multiplies to.
  Value buildHighHalves();
  /// Multiplies even and odd lanes apart, as x86 does, and adds `zeroPoint`.
  Value buildEvenOdd(int64_t zeroPoint);

private:
  Value constant(Value like, int64_t value) {
    return b.constant(like.getType(), value);
  }
  template <typename Op>
  Value with(Value value, int64_t operand) {
    return b.make<Op>(value, constant(value, operand));
  }

  /// Returns `value * multiplier` plus the rounding term and `zeroPoint` before
  /// the shift, on 64-bit lanes.
  Value multiplyAndRound(Value value, Value multiplier, Value shift,
                         int64_t zeroPoint);

  VectorBuilder &b;
  cpu::ApplyScaleOp op;
  bool isHigh;
  bool roundsTwice;
  bool roundsBySign;
};
} // namespace

Value ScaleBuilder::multiplyAndRound(Value value, Value multiplier, Value shift,
                                     int64_t zeroPoint) {
  // All but the last steps are the same for every pixel, and leave the loops.
  Value round = with<arith::ShRSIOp>(
      b.make<arith::ShLIOp>(constant(shift, 2 * zeroPoint + 1), shift), 1);
  Value negative = constant(shift, int64_t{1} << 31);
  if (roundsTwice) {
    // 2^31 if this lane rounds twice, and 0 if not.
    if (!isHigh)
      negative =
          with<arith::ShLIOp>(with<arith::AndIOp>(shift, kHighShift), 26);
    round = b.make<arith::AddIOp>(round, with<arith::ShRUIOp>(negative, 1));
  }
  Value sum =
      b.make<arith::AddIOp>(b.make<arith::MulIOp>(value, multiplier), round);
  // Bit 31 of a value is its sign.
  return roundsBySign ? b.make<arith::SubIOp>(
                            sum, b.make<arith::AndIOp>(value, negative))
                      : sum;
}

Value ScaleBuilder::buildWide() {
  auto widen = [&](Value value) { return b.convert(value, b.getI64Type()); };
  Value value = widen(op.getValue());
  Value multiplier = widen(op.getMultiplier());
  Value shift = with<arith::AndIOp>(widen(op.getShift()), 63);
  return b.convert(b.make<arith::ShRSIOp>(
                       multiplyAndRound(value, multiplier, shift, 0), shift),
                   b.getI32Type());
}

Value ScaleBuilder::buildHighHalves() {
  Value shift = b.make<arith::SubIOp>(constant(op, 31), op.getShift());
  return b.mapSlices(
      {op.getValue(), op.getMultiplier(), shift}, 4, [&](ArrayRef<Value> in) {
        Value high = callIntrinsic(b,
                                   roundsTwice ? "llvm.aarch64.neon.sqrdmulh"
                                               : "llvm.aarch64.neon.sqdmulh",
                                   in[0], in.take_front(2));
        if (roundsBySign)
          high = b.make<arith::AddIOp>(high, with<arith::ShRSIOp>(in[0], 31));
        return callIntrinsic(b, "llvm.aarch64.neon.srshl", high, {high, in[2]});
      });
}

Value ScaleBuilder::buildEvenOdd(int64_t zeroPoint) {
  int64_t lanes = getLanes(op);
  auto buildHalf = [&](bool odd) {
    auto pick = [&](Value vector) {
      if (odd)
        vector =
            b.shuffle(vector, lanes, [](int64_t lane) { return lane | 1; });
      return b.bitcast(vector, b.getI64Type());
    };
    auto extend = [&](Value pairs) {
      return with<arith::ShRSIOp>(with<arith::ShLIOp>(pairs, 32), 32);
    };
    Value value = extend(pick(op.getValue()));
    Value multiplier = extend(pick(op.getMultiplier()));
    Value shift = with<arith::AndIOp>(pick(op.getShift()), 63);
    Value sum = multiplyAndRound(value, multiplier, shift, zeroPoint);
    // Up to a shift of 32 the sign does not reach the bits that are kept, and
    // AVX2 has only the logical shift.
    if (!isHigh)
      sum = op.getMaxShift() <= kHighShift ? b.make<arith::ShRUIOp>(sum, shift)
                                           : b.make<arith::ShRSIOp>(sum, shift);
    return b.bitcast(sum, b.getI32Type());
  };
  Value even = buildHalf(false);
  Value merged = b.shuffle(even, buildHalf(true), lanes, [&](int64_t lane) {
    return (lane & 1) * lanes + (lane & ~1) + (isHigh ? 1 : 0);
  });
  return isHigh ? b.make<arith::ShRSIOp>(merged,
                                         with<arith::AndIOp>(op.getShift(), 31))
                : merged;
}

void tosaic::lowerApplyScale(VectorBuilder &b, cpu::ApplyScaleOp op,
                             const Target &target) {
  ScaleBuilder scale(b, op);
  bool isVector = getLanes(op) % 2 == 0;
  Value replaced = op, result;
  if (isVector && target.getTriple().isX86()) {
    // The zero point joins the rounding term if the sum stays within 64 bits.
    std::optional<int64_t> zeroPoint = matchOnlyUse<arith::AddIOp>(op);
    if (zeroPoint &&
        llvm::isIntN(62 - std::min(op.getMaxShift(), 61U), *zeroPoint))
      replaced = getOnlyUser(op);
    result = scale.buildEvenOdd(replaced == op ? 0 : *zeroPoint);
  } else if (isVector && op.getMinShift() >= kHighShift) {
    result = scale.buildHighHalves();
  } else {
    result = scale.buildWide();
  }
  replaced.replaceAllUsesWith(result);
  if (replaced != op)
    replaced.getDefiningOp()->erase();
  op.erase();
}

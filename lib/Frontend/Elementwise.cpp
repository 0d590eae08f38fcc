//===- Elementwise.cpp - Broadcasting arithmetic --------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Elementwise.h"

#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Quantization.h"

#include <cmath>
#include <functional>

namespace mlir::tosaic::frontend {

using enum ElementType;

/// Holds any sum or product of two elements, which is wrapped when stored.
using WideInt = __int128;

static constexpr StringLiteral overflowMessage =
    "an int64 result does not fit in 32 bits";

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

/// Emits TOSA's CAST between two carriers.
static Expr castCarrier(const Expr &x, ElementType type) {
  if (!x)
    return {};
  if (getCarrierType(x.getType()) == getCarrierType(type))
    return x.withType(type);
  return x.getBuilder().create<CastOp>(type, x.getShape(), x);
}

static Expr convertConstant(const Expr &x, ElementType type) {
  GraphBuilder &builder = x.getBuilder();
  TensorRef source = x.getElements();
  if (type == Bool)
    return builder.generate(type, x.getShape(), [&](int64_t i) {
      return source.getDouble(i) != 0;
    });
  if (isFloat(type)) {
    Tensor rounded = cantFail(Tensor::create(type, {}));
    return builder.generate(type, x.getShape(), [&](int64_t i) {
      rounded.setDouble(0, source.getDouble(i));
      return rounded.getDouble(0);
    });
  }
  return builder.generate(type, x.getShape(), [&](int64_t i) {
    if (!x.isFloat())
      return source.getInt(i);
    return static_cast<int64_t>(
        std::fmin(std::fmax(source.getDouble(i), -0x1p62), 0x1p62));
  });
}

Expr convert(const Expr &input, ElementType type) {
  if (input.getType() == type)
    return input;
  Expr x = expandScaled(input);
  if (!x)
    return {};
  if (x.isConstant())
    return convertConstant(x, type);
  if (int64_t offset = getCarrierOffset(x.getType()))
    return convert(castCarrier(x, I32) + static_cast<double>(offset), type);
  if (int64_t offset = getCarrierOffset(type))
    return castCarrier(convert(x, I32) ^ static_cast<double>(offset), type);
  if (isFloat(type))
    return x.getBuilder().roundTo(
        castCarrier(x.isBool() ? castCarrier(x, I8) : x, F32), type);
  if (!x.isFloat())
    return castCarrier(x, type);
  if (type == Bool)
    return ~equal(x, 0);
  Expr result = castCarrier(roundToInt(truncate(x)), type);
  if (type != I64)
    return result;
  return require(result, greaterEqual(x, -0x1p31) & less(x, 0x1p31),
                 overflowMessage);
}

Expr roundToInt(const Expr &x) {
  if (!x.expectFloat())
    return {};
  if (!x.isConstant())
    return x.getBuilder().create<CastOp>(I32, x.getShape(), x);
  TensorRef source = x.getElements();
  return x.getBuilder().generate(I32, x.getShape(), [&](int64_t i) {
    return std::fmin(std::fmax(std::nearbyint(source.getDouble(i)), -0x1p31),
                     0x1p31 - 1);
  });
}

Expr require(const Expr &x, const Expr &condition, const Twine &message) {
  if (!x || !condition)
    return {};
  GraphBuilder &builder = x.getBuilder();
  if (condition.isConstant())
    return llvm::is_contained(condition.getElements().getBytes(), 0)
               ? builder.refuse("{0}", message.str())
               : x;
  if (getCarrierType(x.getType()) != I32)
    return convert(require(convert(x, I32), condition, message), x.getType());
  return builder.create<RequireOp>(
      x.getType(), x.getShape(), x, expandRank(condition, x.getRank()),
      StringAttr::get(builder.getContext(), message));
}

//===----------------------------------------------------------------------===//
// Binary operations
//===----------------------------------------------------------------------===//

namespace {
/// Two operands of one type and rank.
struct Pair {
  Pair(const Operand &first, const Operand &second);

  explicit operator bool() const { return a && b; }
  ElementType getType() const { return a.getType(); }
  bool shouldFold() const { return a.getBuilder().shouldFold(shape, {a, b}); }

  /// Whether the type is one that TOSA computes with only as i32.
  bool isNarrow() const { return !a.isFloat() && getBitWidth(getType()) < 32; }

  /// Applies `fn` to the elements of two constants.
  template <typename Fn>
  Expr fold(ElementType type, Fn fn) const {
    Expr left = copyBroadcast(a, shape), right = copyBroadcast(b, shape);
    if (!left || !right)
      return {};
    TensorRef x = left.getElements(), y = right.getElements();
    if constexpr (std::is_invocable_v<Fn, double, double>)
      if (a.isFloat())
        return a.getBuilder().generate(type, shape, [&](int64_t i) {
          return fn(x.getDouble(i), y.getDouble(i));
        });
    return a.getBuilder().generate(type, shape, [&](int64_t i) {
      return fn(WideInt{x.getInt(i)}, WideInt{y.getInt(i)});
    });
  }

  template <typename Op>
  Expr emit(ElementType type) const {
    GraphBuilder &builder = a.getBuilder();
    if constexpr (std::is_same_v<Op, MulOp>)
      return builder.create<Op>(type, shape, a, b, builder.vector(I8, 0));
    else
      return builder.create<Op>(type, shape, a, b);
  }

  Expr a;
  Expr b;
  Shape shape;
};
} // namespace

static Expr resolve(const Operand &operand, const Expr &other) {
  if (!operand.number)
    return expandScaled(operand.expr);
  return other ? other.getBuilder().scalar(other.getType(), *operand.number)
               : Expr();
}

Pair::Pair(const Operand &first, const Operand &second)
    : a(resolve(first, second.expr)), b(resolve(second, first.expr)) {
  if (!expectSameType(a, b))
    return;
  shape = broadcastShapes(a.getBuilder(), a.getShape(), b.getShape());
  a = expandRank(a, std::ssize(shape));
  b = expandRank(b, std::ssize(shape));
}

/// Folds with `fn` or emits `Op`, on i32 if the operands are narrower.
template <typename Op, typename Fn>
static Expr compute(const Pair &pair, Fn fn) {
  if (!pair)
    return {};
  constexpr bool compares = std::is_same_v<decltype(fn(0, 0)), bool>;
  ElementType type = compares ? Bool : pair.getType();
  if (pair.shouldFold())
    return pair.fold(type, fn);
  if (!pair.isNarrow())
    return pair.emit<Op>(type);
  return convert(compute<Op>({convert(pair.a, I32), convert(pair.b, I32)}, fn),
                 type);
}

/// As `compute`, for an operation that can overflow. An i64 result that has
/// wrapped in its carrier is at least 2^32 from its estimate in floats.
template <typename Op, typename Fn>
static Expr computeChecked(const Pair &pair, Fn fn) {
  Expr result = compute<Op>(pair, fn);
  if (result.getType() != I64 || result.isConstant())
    return result;
  Expr estimate = fn(convert(pair.a, F32), convert(pair.b, F32));
  return require(result, less(abs(estimate - convert(result, F32)), 0x1p31),
                 overflowMessage);
}

Expr operator+(const Operand &a, const Operand &b) {
  return computeChecked<AddOp>({a, b}, std::plus());
}

Expr operator-(const Operand &a, const Operand &b) {
  return computeChecked<SubOp>({a, b}, std::minus());
}

Expr operator*(const Operand &a, const Operand &b) {
  return computeChecked<MulOp>({a, b}, std::multiplies());
}

/// Splits floats into two halves of 12 bits, whose products are exact.
static std::pair<Expr, Expr> splitBits(const Expr &x) {
  Expr scaled = x * 4097;
  Expr high = scaled - (scaled - x);
  return {high, x - high};
}

static Expr getNearestQuotient(const Expr &a, const Expr &b) {
  Expr inverse = reciprocal(b), quotient = a * inverse;
  // Dekker's product gives the exact remainder.
  auto [qHigh, qLow] = splitBits(quotient);
  auto [bHigh, bLow] = splitBits(b);
  Expr remainder =
      a - qHigh * bHigh - qHigh * bLow - qLow * bHigh - qLow * bLow;
  Expr correction = remainder * inverse;
  return select(less(abs(correction), abs(quotient)), quotient + correction,
                quotient);
}

static Expr divide(Pair pair, bool isExact) {
  if (!pair)
    return {};
  if (!pair.a.isFloat()) {
    pair.b =
        require(pair.b, ~equal(pair.b, 0), "an integer is divided by zero");
    return computeChecked<IntDivOp>(pair, std::divides());
  }
  if (pair.shouldFold())
    return pair.fold(pair.getType(), std::divides());
  return isExact || pair.a.getBuilder().feedsRounding
             ? getNearestQuotient(pair.a, pair.b)
             : pair.a * reciprocal(pair.b);
}

Expr operator/(const Operand &a, const Operand &b) {
  return divide({a, b}, /*isExact=*/false);
}

Expr divideExactly(const Expr &a, const Expr &b) {
  return divide({a, b}, /*isExact=*/true);
}

/// Models write "no bound" as an end of i64's range. Beside a value that is
/// carried in 32 bits, the carrier's own `end` has the same effect.
static Pair narrowBound(Pair pair,
                        Expr (*choose)(const Operand &, const Operand &),
                        double end) {
  if (pair && pair.getType() == I64 &&
      pair.a.isConstant() != pair.b.isConstant()) {
    Expr &bound = pair.a.isConstant() ? pair.a : pair.b;
    bound = choose(bound, end);
  }
  return pair;
}

Expr minimum(const Operand &a, const Operand &b) {
  return compute<MinimumOp>(
      narrowBound({a, b}, minimum, INT32_MAX),
      [](auto x, auto y) { return x != x || x < y ? x : y; });
}

Expr maximum(const Operand &a, const Operand &b) {
  return compute<MaximumOp>(
      narrowBound({a, b}, maximum, INT32_MIN),
      [](auto x, auto y) { return x != x || x > y ? x : y; });
}

Expr equal(const Operand &a, const Operand &b) {
  return compute<EqualOp>({a, b}, std::equal_to());
}

Expr greater(const Operand &a, const Operand &b) {
  return compute<GreaterOp>({a, b}, std::greater());
}

Expr greaterEqual(const Operand &a, const Operand &b) {
  return compute<GreaterEqualOp>({a, b}, std::greater_equal());
}

template <typename LogicalOp, typename BitwiseOp, typename Fn>
static Expr computeBits(const Pair &pair, Fn fn) {
  if (!pair)
    return {};
  if (pair.a.isFloat())
    return pair.a.getBuilder().invalid(Rule::WrongInputType,
                                       "{0} must hold integers or booleans",
                                       pair.a.str());
  if (pair.a.isBool() && !pair.shouldFold())
    return pair.emit<LogicalOp>(Bool);
  return compute<BitwiseOp>(pair, fn);
}

Expr operator&(const Operand &a, const Operand &b) {
  return computeBits<LogicalAndOp, BitwiseAndOp>({a, b}, std::bit_and());
}

Expr operator|(const Operand &a, const Operand &b) {
  return computeBits<LogicalOrOp, BitwiseOrOp>({a, b}, std::bit_or());
}

Expr operator^(const Operand &a, const Operand &b) {
  return computeBits<LogicalXorOp, BitwiseXorOp>({a, b}, std::bit_xor());
}

Expr powOfMagnitude(const Expr &base, const Expr &exponent) {
  Pair pair(base, exponent);
  if (!pair)
    return {};
  if (!pair.shouldFold())
    return pair.emit<PowOp>(pair.getType());
  return pair.fold(pair.getType(),
                   [](double x, double y) { return std::pow(x, y); });
}

Expr select(const Expr &condition, const Operand &a, const Operand &b) {
  Pair pair(a, b);
  if (!condition || !pair)
    return {};
  GraphBuilder &builder = condition.getBuilder();
  if (!condition.isBool())
    return builder.invalid(Rule::WrongInputType, "{0} must hold booleans",
                           condition.str());
  Shape shape = broadcastShapes(builder, condition.getShape(), pair.shape);
  if (!builder.shouldFold(shape, {condition, pair.a, pair.b})) {
    int64_t rank = std::ssize(shape);
    return builder.create<SelectOp>(
        pair.getType(), shape, expandRank(condition, rank),
        expandRank(pair.a, rank), expandRank(pair.b, rank));
  }

  Expr test = copyBroadcast(condition, shape);
  Expr x = copyBroadcast(pair.a, shape), y = copyBroadcast(pair.b, shape);
  return builder.compute(pair.getType(), shape, [&](Tensor &result) {
    TensorRef onTrue = x.getElements(), onFalse = y.getElements();
    for (auto [i, holds] : llvm::enumerate(test.getElements().getBytes()))
      result.setInt(i, (holds ? onTrue : onFalse).getInt(i));
  });
}

//===----------------------------------------------------------------------===//
// Unary operations
//===----------------------------------------------------------------------===//

Expr operator-(const Expr &x) { return x.isFloat() ? x * -1 : 0 - x; }

Expr operator~(const Expr &x) {
  return x ^ (isUnsigned(x.getType()) ? getHighest(x.getType()) : -1);
}

Expr clamp(const Expr &x, double low, double high) {
  if (!x)
    return {};
  GraphBuilder &builder = x.getBuilder();
  if (const Scaled *scaled = x.getScaled(); scaled && low <= high) {
    Scaled clamped = *scaled;
    clamped.low = std::clamp(scaled->low, low, high);
    clamped.high = std::clamp(scaled->high, low, high);
    return builder.defer(x.getType(), clamped);
  }

  ElementType type = x.getType();
  if (low <= getLowest(type) && high >= getHighest(type))
    return x;
  bool hasClampOp = x.isFloat() || getStorageSize(type) < 4;
  if (x.isConstant() || x.isBool() || !hasClampOp || !(low <= high))
    return minimum(maximum(x, low), high);

  Type carrier = getIRType(getCarrierType(type), builder.getContext());
  auto getBound = [&](double bound) -> TypedAttr {
    if (x.isFloat())
      return FloatAttr::get(carrier, bound);
    return IntegerAttr::get(carrier, builder.scalar(type, bound).getInt() -
                                         getCarrierOffset(type));
  };
  return builder.create<ClampOp>(type, x.getShape(), x, getBound(low),
                                 getBound(high));
}

/// Emits `Op` on floats, or folds a constant if there is an `exact` function.
template <typename Op>
static Expr computeFloats(const Expr &input,
                          double (*exact)(double) = nullptr) {
  Expr x = expandScaled(input);
  if (!x.expectFloat())
    return {};
  if (!exact || !x.isConstant())
    return x.getBuilder().create<Op>(x.getType(), x.getShape(), x);
  TensorRef source = x.getElements();
  return x.getBuilder().generate(x.getType(), x.getShape(), [&](int64_t i) {
    return exact(source.getDouble(i));
  });
}

Expr abs(const Expr &x) {
  if (x.isFloat())
    return computeFloats<AbsOp>(x, std::fabs);
  return isUnsigned(x.getType()) ? x : maximum(x, -x);
}

Expr floor(const Expr &x) { return computeFloats<FloorOp>(x, std::floor); }
Expr ceil(const Expr &x) { return computeFloats<CeilOp>(x, std::ceil); }
Expr truncate(const Expr &x) { return select(less(x, 0), ceil(x), floor(x)); }

Expr reciprocal(const Expr &x) {
  return computeFloats<ReciprocalOp>(x, [](double v) { return 1 / v; });
}

Expr rsqrt(const Expr &x) {
  return computeFloats<RsqrtOp>(x, [](double v) { return 1 / std::sqrt(v); });
}

Expr sqrt(const Expr &x) {
  if (x.isConstant())
    return computeFloats<RsqrtOp>(x, std::sqrt);
  Expr root = reciprocal(rsqrt(x));
  if (!root || !root.getBuilder().feedsRounding)
    return root;
  // One of Newton's steps makes the root of a square exact.
  Expr quotient = x / root;
  return select(less(abs(quotient - root), root), (root + quotient) * 0.5,
                root);
}

Expr exp(const Expr &x) { return computeFloats<ExpOp>(x, std::exp); }
Expr log(const Expr &x) { return computeFloats<LogOp>(x, std::log); }
Expr sin(const Expr &x) { return computeFloats<SinOp>(x); }
Expr cos(const Expr &x) { return computeFloats<CosOp>(x); }
Expr tanh(const Expr &x) { return computeFloats<TanhOp>(x); }
Expr sigmoid(const Expr &x) { return computeFloats<SigmoidOp>(x); }
Expr erf(const Expr &x) { return computeFloats<ErfOp>(x); }

} // namespace mlir::tosaic::frontend

//===- Elementwise.cpp - Lowers elementwise operators ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <limits>

using namespace mlir;
using namespace mlir::tosaic;

//===----------------------------------------------------------------------===//
// Unary operators
//===----------------------------------------------------------------------===//

static Scalar compute(AbsOp, TensorBuilder &b, Scalar x) {
  if (!x.isFloat())
    b.require(x != INT32_MIN, "the result overflows 32 bits");
  return abs(x);
}
static Scalar compute(BitwiseNotOp, TensorBuilder &, Scalar x) { return ~x; }
static Scalar compute(CeilOp, TensorBuilder &, Scalar x) {
  return x.apply<math::CeilOp>();
}
static Scalar compute(ClzOp, TensorBuilder &, Scalar x) {
  return x.apply<math::CountLeadingZerosOp>();
}
static Scalar compute(CosOp, TensorBuilder &, Scalar x) {
  return x.apply<math::CosOp>();
}
static Scalar compute(ErfOp, TensorBuilder &, Scalar x) {
  return x.apply<math::ErfOp>();
}
static Scalar compute(ExpOp, TensorBuilder &, Scalar x) {
  return x.apply<math::ExpOp>();
}
static Scalar compute(FloorOp, TensorBuilder &, Scalar x) {
  return x.apply<math::FloorOp>();
}
static Scalar compute(LogOp, TensorBuilder &, Scalar x) {
  return x.apply<math::LogOp>();
}
static Scalar compute(LogicalNotOp, TensorBuilder &, Scalar x) { return x ^ 1; }
static Scalar compute(ReciprocalOp, TensorBuilder &, Scalar x) { return 1 / x; }
static Scalar compute(RsqrtOp, TensorBuilder &, Scalar x) {
  return 1 / x.apply<math::SqrtOp>();
}
static Scalar compute(SigmoidOp, TensorBuilder &, Scalar x) {
  return 1 / (1 + (-x).apply<math::ExpOp>());
}
static Scalar compute(SinOp, TensorBuilder &, Scalar x) {
  return x.apply<math::SinOp>();
}
static Scalar compute(TanhOp, TensorBuilder &, Scalar x) {
  return x.apply<math::TanhOp>();
}

static Scalar compute(ClampOp op, TensorBuilder &, Scalar x) {
  auto getBound = [](TypedAttr attr) -> Term {
    if (auto number = dyn_cast<FloatAttr>(attr))
      return number.getValueAsDouble();
    return cast<IntegerAttr>(attr).getInt();
  };
  return clamp(x, getBound(op.getMinVal()), getBound(op.getMaxVal()),
               getOnNaN(op.getNanMode()));
}

static StoredTensor lower(NegateOp op, TensorBuilder &b) {
  return b.map(op.getType(),
               {b[op.getInput1()], b.zeroPoint(op.getInput1Zp()),
                b.zeroPoint(op.getOutputZp())},
               [&](Scalar x, Scalar inputZp, Scalar outputZp) {
                 if (x.isFloat())
                   return -x;
                 if (x.getWidth() == 32)
                   return b.subtract(x.like(0), x);
                 unsigned wide = 2 * x.getWidth();
                 Scalar bias = inputZp.toInt(wide) + outputZp.toInt(wide);
                 return saturate(bias - x.toInt(wide), x.getWidth());
               });
}

static StoredTensor lower(TableOp op, TensorBuilder &b) {
  StoredTensor table = b[op.getTable()];
  if (table.elementType.isInteger(8))
    return b.map(op.getType(), {b[op.getInput1()]}, [&](Scalar input) {
      return b.extract(table, input.toInt(32) + 128);
    });

  // Each entry is paired with the next, so that one lookup finds both.
  int64_t size = table.getShape().front() - 1;
  StoredTensor pairs =
      b.map(RankedTensorType::get(size, b.getI32Type()),
            {b.slice(table, Shape{0}, size), b.slice(table, Shape{1}, size)},
            [](Scalar entry, Scalar next) {
              return entry.zeroExtend(32) | next.toInt(32) << 16;
            });
  return b.map(op.getType(), {b[op.getInput1()]}, [&](Scalar input) {
    Scalar x = input.toInt(32);
    Scalar pair = b.extract(pairs, (x >> 7) + 256);
    Scalar base = pair << 16 >> 16;
    Scalar slope = (pair >> 16) - base;
    b.require(fitsIn(slope, 16), "a step of the table overflows 16 bits");
    return (base << 7) + slope * (x & 127);
  });
}

//===----------------------------------------------------------------------===//
// Binary operators
//===----------------------------------------------------------------------===//

static Scalar compute(AddOp, TensorBuilder &b, Scalar x, Scalar y) {
  return b.add(x, y);
}
static Scalar compute(SubOp, TensorBuilder &b, Scalar x, Scalar y) {
  return b.subtract(x, y);
}
static Scalar compute(MaximumOp op, TensorBuilder &, Scalar x, Scalar y) {
  return max(x, y, getOnNaN(op.getNanMode()));
}
static Scalar compute(MinimumOp op, TensorBuilder &, Scalar x, Scalar y) {
  return min(x, y, getOnNaN(op.getNanMode()));
}
static Scalar compute(EqualOp, TensorBuilder &, Scalar x, Scalar y) {
  return x == y;
}
static Scalar compute(GreaterOp, TensorBuilder &, Scalar x, Scalar y) {
  return x > y;
}
static Scalar compute(GreaterEqualOp, TensorBuilder &, Scalar x, Scalar y) {
  return x >= y;
}

template <typename T, typename... Ts>
concept OneOf = llvm::is_one_of<T, Ts...>::value;

static Scalar compute(OneOf<BitwiseAndOp, LogicalAndOp> auto, TensorBuilder &,
                      Scalar x, Scalar y) {
  return x & y;
}
static Scalar compute(OneOf<BitwiseOrOp, LogicalOrOp> auto, TensorBuilder &,
                      Scalar x, Scalar y) {
  return x | y;
}
static Scalar compute(OneOf<BitwiseXorOp, LogicalXorOp> auto, TensorBuilder &,
                      Scalar x, Scalar y) {
  return x ^ y;
}

static Scalar compute(IntDivOp op, TensorBuilder &b, Scalar x, Scalar y) {
  Scalar isDefined = y != 0;
  Scalar fits = (x != INT32_MIN) | (y != -1);
  b.require(isDefined, "division by zero");
  b.require(fits, "a quotient overflows 32 bits");
  Scalar divisor = select(isDefined & fits, y, 1);
  if (b[op.getInput2()].getSplat())
    return x / divisor;
  // CPUs divide vectors only of floats. An f64 has too many bits to round a
  // quotient of 32-bit integers up to the next whole number.
  return (x.toF64() / divisor.toF64()).toInt(32);
}

/// Requires that `amount` can shift its own type, and returns whether it can.
static Scalar requireShift(TensorBuilder &b, Scalar amount) {
  unsigned last = amount.getWidth() - 1;
  Scalar isValid = (amount & ~int64_t(last)) == 0;
  b.require(isValid, "a shift is outside 0 to " + Twine(last));
  return isValid;
}

/// Shifts with a `ShiftOpT`. An amount out of range shifts every bit out.
template <typename ShiftOpT>
static Scalar shiftInZeros(TensorBuilder &b, Scalar x, Scalar amount) {
  Scalar shifted = x.apply<ShiftOpT>(Value(amount & (x.getWidth() - 1)));
  return select(requireShift(b, amount), shifted, 0);
}

static Scalar compute(LogicalLeftShiftOp, TensorBuilder &b, Scalar x,
                      Scalar y) {
  return shiftInZeros<arith::ShLIOp>(b, x, y);
}
static Scalar compute(LogicalRightShiftOp, TensorBuilder &b, Scalar x,
                      Scalar y) {
  return shiftInZeros<arith::ShRUIOp>(b, x, y);
}
static Scalar compute(ArithmeticRightShiftOp op, TensorBuilder &b, Scalar x,
                      Scalar y) {
  requireShift(b, y);
  return op.getRound() ? roundingShift(x, y)
                       : x >> clamp(y, 0, x.getWidth() - 1);
}

static Scalar compute(PowOp op, TensorBuilder &b, Scalar x, Scalar y) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  b.require((abs(x) < infinity) & (abs(y) < infinity),
            "an operand is infinite or NaN");
  b.require(x >= 0, "the base is negative");
  b.require((x > 0) | (y > 0), "the base is 0 and the exponent not positive");

  // Variances and GELU are written with small powers.
  if (auto exponent =
          dyn_cast_if_present<FloatAttr>(b[op.getInput2()].getSplat())) {
    if (exponent.getValueAsDouble() == 2)
      return x * x;
    if (exponent.getValueAsDouble() == 3)
      return x * x * x;
    if (exponent.getValueAsDouble() == 0.5)
      return select(x == -infinity, infinity, abs(x.apply<math::SqrtOp>()));
  }
  return x.apply<math::PowFOp>(Value(y));
}

static StoredTensor lower(MulOp op, TensorBuilder &b) {
  StoredTensor shifts = b[op.getShift()];
  return b.map(op.getType(), {b[op.getInput1()], b[op.getInput2()], shifts},
               [&](Scalar x, Scalar y, Scalar shift) {
                 if (!x.getType().isInteger(32) || shifts.getSplatInt() == 0) {
                   b.require(shift == 0, "only an i32 product may be shifted");
                   return x.isFloat() ? x * y : x.toInt(32) * y.toInt(32);
                 }
                 b.require(isBetween(shift, 0, 63),
                           "the shift is outside 0 to 63");
                 Scalar product =
                     roundingShift(x.toInt(64) * y.toInt(64), shift.toInt(64));
                 b.require((shift == 0) | fitsIn(product, 32),
                           "a product overflows 32 bits");
                 return product.toInt(32);
               });
}

//===----------------------------------------------------------------------===//
// Other operators
//===----------------------------------------------------------------------===//

static StoredTensor lower(SelectOp op, TensorBuilder &b) {
  return b.map(
      op.getType(),
      {b[op.getInput1()], b[op.getInput2()].raw(), b[op.getInput3()].raw()},
      [](Scalar condition, Scalar x, Scalar y) {
        return select(condition != 0, x, y);
      });
}

static StoredTensor lower(RequireOp op, TensorBuilder &b) {
  return b.map(op.getType(), {b[op.getValue()].raw(), b[op.getCondition()]},
               [&](Scalar x, Scalar condition) {
                 b.enforce(condition != 0, op.getMessage());
                 return x;
               });
}

/// Lowers an operator that has a `compute`.
template <typename OpT>
static StoredTensor lower(OpT op, TensorBuilder &b) {
  auto body = [&](auto... operands) { return compute(op, b, operands...); };
  if constexpr (OpT::template hasTrait<OpTrait::OneOperand>())
    return b.map(op.getType(), {b[op.getOperand()]}, body);
  else
    return b.map(op.getType(), {b[op.getInput1()], b[op.getInput2()]}, body);
}

FamilyResult tosaic::lowerElementwise(Operation *op, TensorBuilder &b) {
  return dispatch<
      AbsOp, AddOp, ArithmeticRightShiftOp, BitwiseAndOp, BitwiseNotOp,
      BitwiseOrOp, BitwiseXorOp, CeilOp, ClampOp, ClzOp, CosOp, EqualOp, ErfOp,
      ExpOp, FloorOp, GreaterEqualOp, GreaterOp, IntDivOp, LogOp, LogicalAndOp,
      LogicalLeftShiftOp, LogicalNotOp, LogicalOrOp, LogicalRightShiftOp,
      LogicalXorOp, MaximumOp, MinimumOp, MulOp, NegateOp, PowOp, ReciprocalOp,
      RequireOp, RsqrtOp, SelectOp, SigmoidOp, SinOp, SubOp, TableOp, TanhOp>(
      op, [&](auto typed) { return lower(typed, b); });
}

//===- Scalar.h - Arithmetic that builds its own IR -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONVERSION_SCALAR_H
#define TOSAIC_CONVERSION_SCALAR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <concepts>
#include <variant>

namespace mlir::tosaic {

class Term;

/// A value in straight-line code, with operators that emit `arith` operations,
/// so that an operator's arithmetic is written the way that it is specified.
///
/// Integers are signed and wrap; i1 is the type of conditions. If the value is
/// a vector, everything applies to each lane. Operations on constants fold as
/// they are built.
///
/// C++ leaves the order of a call's arguments to the compiler, and so the order
/// of independent operations too.
class Scalar {
public:
  Scalar(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}

  /// Returns `number` as a constant of `type`, which may be a vector.
  static Scalar constant(ImplicitLocOpBuilder &builder, Type type, Term number);

  operator Value() const { return value; }
  ImplicitLocOpBuilder &getBuilder() const { return *builder; }

  /// The type of one lane.
  Type getType() const;
  unsigned getWidth() const { return getType().getIntOrFloatBitWidth(); }
  bool isFloat() const { return isa<FloatType>(getType()); }

  /// Returns `term`, as a constant of this value's type if it is a number.
  Scalar like(Term term) const;

  /// Returns the result of an `OpT` on this value and `arguments`.
  template <typename OpT, typename... Args>
  Scalar apply(Args... arguments) const {
    return {*builder, builder->createOrFold<OpT>(value, arguments...)};
  }

  /// Converts as C++ would, except that a float must fit its integer type.
  Scalar to(Type type) const;
  Scalar toInt(unsigned width) const;
  Scalar toF32() const { return to(builder->getF32Type()); }
  Scalar toF64() const { return to(builder->getF64Type()); }
  Scalar zeroExtend(unsigned width) const;

  Scalar bitcast(Type type) const;
  /// The integer with the bits of this float.
  Scalar bits() const;

  friend Scalar operator+(Term lhs, Term rhs);
  friend Scalar operator-(Term lhs, Term rhs);
  friend Scalar operator*(Term lhs, Term rhs);
  /// An integer division truncates, and must neither overflow nor divide by 0.
  friend Scalar operator/(Term lhs, Term rhs);
  friend Scalar operator&(Term lhs, Term rhs);
  friend Scalar operator|(Term lhs, Term rhs);
  friend Scalar operator^(Term lhs, Term rhs);
  /// The amount of a shift must be less than the width.
  friend Scalar operator<<(Term lhs, Term rhs);
  friend Scalar operator>>(Term lhs, Term rhs);
  /// As in C++, only `!=` is true of a NaN.
  friend Scalar operator==(Term lhs, Term rhs);
  friend Scalar operator!=(Term lhs, Term rhs);
  friend Scalar operator<(Term lhs, Term rhs);
  friend Scalar operator<=(Term lhs, Term rhs);
  friend Scalar operator>(Term lhs, Term rhs);
  friend Scalar operator>=(Term lhs, Term rhs);
  Scalar operator-() const;
  Scalar operator~() const;

private:
  /// Returns `type` with as many lanes as this value.
  Type withLanes(Type type) const;

  ImplicitLocOpBuilder *builder;
  Value value;
};

/// An operand: a Scalar, or a number that takes its type from the other one.
class Term {
public:
  Term(Scalar scalar) : storage(scalar) {}
  Term(std::integral auto number) : storage(static_cast<int64_t>(number)) {}
  Term(double number) : storage(number) {}

  /// Returns two terms, at least one of them a Scalar, as Scalars.
  static std::pair<Scalar, Scalar> unify(Term lhs, Term rhs);

private:
  friend class Scalar;
  std::variant<Scalar, int64_t, double> storage;
};

Scalar select(Scalar condition, Term ifTrue, Term ifFalse);

/// What `min` and `max` return when just one operand is a NaN.
enum class OnNaN { Propagate, Ignore };

/// Zeros of either sign are equal, and either may be returned.
Scalar min(Term lhs, Term rhs, OnNaN onNaN = OnNaN::Propagate);
Scalar max(Term lhs, Term rhs, OnNaN onNaN = OnNaN::Propagate);
Scalar clamp(Scalar value, Term low, Term high, OnNaN onNaN = OnNaN::Propagate);

Scalar abs(Scalar value);
Scalar isNaN(Scalar value);
Scalar isBetween(Scalar value, Term low, Term high);

/// Whether an integer is in the range of a signed integer of `width` bits.
Scalar fitsIn(Scalar value, unsigned width);

/// Divides an integer by 2 to the power `amount`, rounding halves upward. The
/// amount may pass the width, and nothing overflows.
Scalar roundingShift(Scalar value, Scalar amount);

} // namespace mlir::tosaic

#endif // TOSAIC_CONVERSION_SCALAR_H

//===- Elementwise.h - Broadcasting arithmetic ------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_ELEMENTWISE_H
#define TOSAIC_FRONTEND_ELEMENTWISE_H

#include "tosaic/Frontend/GraphBuilder.h"

/// Operands broadcast as in NumPy, and must have the same type. Operations that
/// shapes are computed with are evaluated at once on constants.
namespace mlir::tosaic::frontend {

/// An expression, or a number that takes the type of the operand beside it.
struct Operand {
  Operand(Expr expr) : expr(std::move(expr)) {}
  Operand(double number) : number(number) {}

  Expr expr;
  std::optional<double> number;
};

/// Converts as C does: floats are truncated and integers wrap.
Expr convert(const Expr &x, ElementType type);

/// Rounds floats to i32, with ties to even and saturation.
Expr roundToInt(const Expr &x);

/// Returns the integers `x`, and stops the run with `message` unless
/// `condition` holds everywhere. A constant condition is checked now.
Expr require(const Expr &x, const Expr &condition, const Twine &message);

/// Integers wrap, except that an i64 result must fit its carrier. Integer
/// division truncates, and floats are multiplied by a reciprocal.
Expr operator+(const Operand &a, const Operand &b);
Expr operator-(const Operand &a, const Operand &b);
Expr operator*(const Operand &a, const Operand &b);
Expr operator/(const Operand &a, const Operand &b);
/// Corrects the quotient of floats, which can be off in its last bits.
Expr divideExactly(const Expr &a, const Expr &b);
Expr operator-(const Expr &x);
Expr abs(const Expr &x);
Expr minimum(const Operand &a, const Operand &b);
Expr maximum(const Operand &a, const Operand &b);
Expr clamp(const Expr &x, double low, double high);

/// Logical on booleans, and bitwise on integers.
Expr operator&(const Operand &a, const Operand &b);
Expr operator|(const Operand &a, const Operand &b);
Expr operator^(const Operand &a, const Operand &b);
Expr operator~(const Expr &x);

Expr equal(const Operand &a, const Operand &b);
Expr greater(const Operand &a, const Operand &b);
Expr greaterEqual(const Operand &a, const Operand &b);
inline Expr less(const Operand &a, const Operand &b) { return greater(b, a); }
inline Expr lessEqual(const Operand &a, const Operand &b) {
  return greaterEqual(b, a);
}
Expr select(const Expr &condition, const Operand &a, const Operand &b);

/// These take floats.
Expr floor(const Expr &x);
Expr ceil(const Expr &x);
Expr truncate(const Expr &x);
Expr reciprocal(const Expr &x);
Expr sqrt(const Expr &x);
Expr rsqrt(const Expr &x);
Expr exp(const Expr &x);
Expr log(const Expr &x);
Expr sin(const Expr &x);
Expr cos(const Expr &x);
Expr tanh(const Expr &x);
Expr sigmoid(const Expr &x);
Expr erf(const Expr &x);
/// TOSA's POW, whose base must not be negative.
Expr powOfMagnitude(const Expr &base, const Expr &exponent);

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_ELEMENTWISE_H

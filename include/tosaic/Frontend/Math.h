//===- Math.h - Functions that TOSA lacks -----------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_MATH_H
#define TOSAIC_FRONTEND_MATH_H

#include "tosaic/Frontend/Elementwise.h"

namespace mlir::tosaic::frontend {

Expr isNaN(const Expr &x);
Expr sign(const Expr &x);
/// Rounds to the nearest whole number, with ties to even.
Expr round(const Expr &x);

/// As C's `pow`. An integer base needs one constant, whole exponent, unless it
/// is a constant too.
Expr pow(const Expr &base, const Operand &exponent);

/// These keep their relative accuracy near zero.
Expr log1p(const Expr &x);
Expr expm1(const Expr &x);
Expr tan(const Expr &x);
Expr asin(const Expr &x);
Expr acos(const Expr &x);
Expr atan(const Expr &x);
Expr sinh(const Expr &x);
Expr cosh(const Expr &x);
Expr asinh(const Expr &x);
Expr acosh(const Expr &x);
Expr atanh(const Expr &x);

Expr relu(const Expr &x);
Expr leakyRelu(const Expr &x, const Operand &slope);
Expr elu(const Expr &x, double alpha);
Expr softplus(const Expr &x);
Expr hardSwish(const Expr &x);

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_MATH_H

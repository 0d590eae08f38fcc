//===- Quantization.h - Integers that stand for reals -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_QUANTIZATION_H
#define TOSAIC_FRONTEND_QUANTIZATION_H

#include "tosaic/Frontend/GraphBuilder.h"

/// An importer dequantises the inputs of a quantised operator, applies the
/// helper for floats, and quantises the result. Dequantising is deferred, so
/// the helpers that can work on integers do, and no float is ever computed
/// between two of them.
namespace mlir::tosaic::frontend {

/// Returns `scale * (values - zeroPoint)`, in the scale's type. The parameters
/// broadcast against the values, and the zero point has their type.
Expr dequantize(const Expr &values, const Expr &scale, const Expr &zeroPoint);

/// Returns `round(x / scale) + zeroPoint`, saturated to the zero point's type.
/// Ties round to even, except in the sums of a convolution or matrix product,
/// which RESCALE rounds up.
Expr quantize(const Expr &x, const Expr &scale, const Expr &zeroPoint);

/// Computes the floats that `Scaled` integers stand for. Returns any other
/// expression as it is.
Expr expandScaled(const Expr &x);

/// If `x` is integers with one scale and one zero point, returns the same with
/// `move` applied to the integers. Otherwise applies `move` to the floats.
Expr moveScaled(const Expr &x, function_ref<Expr(const Expr &)> move);

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_QUANTIZATION_H

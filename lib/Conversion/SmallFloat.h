//===- SmallFloat.h - Small floats as integer arithmetic --------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CONVERSION_SMALLFLOAT_H
#define TOSAIC_LIB_CONVERSION_SMALLFLOAT_H

#include "tosaic/Conversion/Scalar.h"

namespace mlir::tosaic {

/// Returns the f32 equal to `bits`, an integer that holds a float of the
/// narrower `format`.
Scalar decodeFloat(Scalar bits, FloatType format);

/// Returns the bits of the float of `format` that is nearest to the f32
/// `value`, with ties to even. What is too large becomes infinite, or a NaN if
/// the format has no infinity.
Scalar encodeFloat(Scalar value, FloatType format);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CONVERSION_SMALLFLOAT_H

//===- ZeroPoints.h - Takes zero points out of the inner loop ---*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_SELECT_ZEROPOINTS_H
#define TOSAIC_LIB_CODEGEN_SELECT_ZEROPOINTS_H

#include "Select/Contraction.h"

namespace mlir::tosaic {

/// Returns `sums`, the products of the operands of `contraction` as they are,
/// corrected for its zero points by
///
///   sum((a - za) * (w - zw)) = sum(a * w') - za * sum(w') - r * sum(a - za)
///
/// where the packed weights are w' = w - `packedZp`, and r = zw - `packedZp`.
/// The sums may wrap on the way; the result is the same.
Value correctForZeroPoints(ImplicitLocOpBuilder &b,
                           const Contraction &contraction, Value sums,
                           int64_t packedZp, bool isInputUnsigned);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_SELECT_ZEROPOINTS_H

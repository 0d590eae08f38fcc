//===- Product.h - Convolutions and matrix products -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_PRODUCT_H
#define TOSAIC_FRONTEND_PRODUCT_H

#include "tosaic/Frontend/Window.h"

/// When both factors are dequantised 8-bit integers the product is computed on
/// them, and the result is `Scaled` i32 sums. A bias may be absent.
namespace mlir::tosaic::frontend {

/// Convolves an image of one to three spatial axes with `weights`
/// [output channels, kernel..., input channels of a group].
Expr convolve(const Expr &x, const Expr &weights, const Expr &bias,
              Window window, int64_t groups = 1);

/// The transposed convolution, with weights laid out as above. The window's
/// padding is cropped from the result, or added to it where it is negative.
Expr convolveTransposed(const Expr &x, const Expr &weights, const Expr &bias,
                        Window window, int64_t groups = 1);

/// NumPy's `matmul`, plus a bias that broadcasts against the result.
Expr matmul(const Expr &a, const Expr &b, const Expr &bias = {});

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_PRODUCT_H

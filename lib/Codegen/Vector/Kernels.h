//===- Kernels.h - The loops of each kind of kernel -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_KERNELS_H
#define TOSAIC_LIB_CODEGEN_VECTOR_KERNELS_H

#include "Vector/Body.h"

namespace mlir::tosaic {

void emitFill(KernelBuilder &b, linalg::FillOp op);

/// Emits an elementwise operation, or a reduction that starts from `initial`.
/// A `consumer`, if not null, takes the results in place of their buffer.
void emitGeneric(KernelBuilder &b, linalg::GenericOp op, ValueRange initial,
                 linalg::GenericOp consumer);

/// Emits a contraction whose results `consumer` takes.
void emitContraction(KernelBuilder &b, cpu::ContractOp op,
                     linalg::GenericOp consumer);

/// Emits one that has the `winograd` attribute.
void emitWinograd(KernelBuilder &b, cpu::ContractOp op,
                  linalg::GenericOp consumer);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_KERNELS_H

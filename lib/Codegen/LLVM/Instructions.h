//===- Instructions.h - Lowers tosaic_cpu's arithmetic ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_LLVM_INSTRUCTIONS_H
#define TOSAIC_LIB_CODEGEN_LLVM_INSTRUCTIONS_H

#include "CPUModel.h"
#include "VectorBuilder.h"

namespace mlir::tosaic {

/// Calls the LLVM intrinsic `name`, whose result has `type`.
Value callIntrinsic(VectorBuilder &b, StringRef name, Type type,
                    ValueRange arguments);

/// Replaces the uses of `op`, or of the addition of a zero point that follows
/// it.
void lowerApplyScale(VectorBuilder &b, cpu::ApplyScaleOp op,
                     const Target &target);

/// If `op` ends a saturation from words to bytes, gives its users the result of
/// the CPU's narrowing instructions.
void lowerNarrowing(VectorBuilder &b, arith::TruncIOp op,
                    const CPUModel &model);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_LLVM_INSTRUCTIONS_H

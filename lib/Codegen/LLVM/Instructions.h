//===- Instructions.h - The instructions for tosaic_cpu's arithmetic -*- C++
//-*-===//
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

/// Calls the LLVM intrinsic `name`, whose result has the type of `like`.
Value callIntrinsic(VectorBuilder &b, StringRef name, Value like,
                    ValueRange arguments);

/// Replaces `op`, and may absorb the addition of a zero point that follows it.
void lowerApplyScale(VectorBuilder &b, cpu::ApplyScaleOp op,
                     const Target &target);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_LLVM_INSTRUCTIONS_H

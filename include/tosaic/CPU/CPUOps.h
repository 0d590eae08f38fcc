//===- CPUOps.h - Operations of the code generator --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CPU_CPUOPS_H
#define TOSAIC_CPU_CPUOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "tosaic/CPU/CPUDialect.h.inc"
#include "tosaic/CPU/CPUEnums.h.inc"

#define GET_OP_CLASSES
#include "tosaic/CPU/CPUOps.h.inc"

namespace mlir::tosaic::cpu {

/// The number of products that `form` adds to each lane.
int64_t getGroupSize(DotForm form);

/// Whether `form` multiplies two pixels by two channels.
inline bool isTwoByTwo(DotForm form) {
  return form == DotForm::ByteMatrix || form == DotForm::BFloatMatrix;
}

} // namespace mlir::tosaic::cpu

#endif // TOSAIC_CPU_CPUOPS_H

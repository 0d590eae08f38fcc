//===- CPUSelector.h - Picks code for the CPU at run time -------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_EMIT_CPUSELECTOR_H
#define TOSAIC_LIB_EMIT_CPUSELECTOR_H

#include "tosaic/Codegen/Target.h"

#include "llvm/IR/Module.h"

namespace mlir::tosaic {

/// Confines the functions of `module` to the features of `target` that a
/// selector tests for. They stay tuned for its CPU.
void keepDetectableFeatures(llvm::Module &module, const Target &target);

/// Defines `int32_t ()`, which returns the index of the one of `targets` that
/// makes the most of the CPU it runs on, or -1 if that can run none of them.
llvm::Expected<llvm::Function *> defineCPUSelector(llvm::Module &module,
                                                   ArrayRef<Target> targets);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_EMIT_CPUSELECTOR_H

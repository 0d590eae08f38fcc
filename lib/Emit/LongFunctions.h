//===- LongFunctions.h - Divides long runs of calls -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_EMIT_LONGFUNCTIONS_H
#define TOSAIC_LIB_EMIT_LONGFUNCTIONS_H

#include "llvm/IR/Module.h"

namespace mlir::tosaic {

/// Moves long runs of calls, as the function of a large graph has, into
/// functions of their own. LLVM's register allocator takes quadratic time over
/// them.
void divideLongFunctions(llvm::Module &module);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_EMIT_LONGFUNCTIONS_H

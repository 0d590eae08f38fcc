//===- Entry.h - The graph's function in the LLVM dialect -------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_EMIT_ENTRY_H
#define TOSAIC_LIB_EMIT_ENTRY_H

#include "tosaic/Codegen/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tosaic {

/// Returns the function of the graph, or null if `module` is not lowered yet.
inline LLVM::LLVMFuncOp findEntry(ModuleOp module) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function->hasAttr(kArenaBytesAttr))
      return function;
  return nullptr;
}

/// Gives the graph's `function` one more pointer argument, and returns it.
inline Value appendPointerArgument(LLVM::LLVMFuncOp function) {
  unsigned index = function.getNumArguments();
  // This fails only for a function with no result, and a graph has its status.
  (void)function.insertArgument(
      index, LLVM::LLVMPointerType::get(function.getContext()), {},
      function.getLoc());
  return function.getArgument(index);
}

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_EMIT_ENTRY_H

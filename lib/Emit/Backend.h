//===- Backend.h - The steps that LLVM performs -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_EMIT_BACKEND_H
#define TOSAIC_LIB_EMIT_BACKEND_H

#include "tosaic/Emit/Program.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/CodeGen.h"

namespace mlir::tosaic {

/// A graph as LLVM IR. Every function in it is internal and carries its target
/// as attributes, and every weight is an external declaration.
struct Translation {
  Target target;
  std::unique_ptr<llvm::Module> module;
  llvm::Function *entry;
  /// Null unless the graph has variables.
  llvm::Function *reset;
  EntryInfo info;
  WeightSet weights;
};

/// Translates a module of the LLVM dialect, after moving its weights out.
llvm::Expected<Translation> translate(ModuleOp module,
                                      llvm::LLVMContext &context);

/// Cleans up after the lowering.
void optimize(llvm::Module &module, llvm::TargetMachine &machine);

/// Generates an object or assembly.
llvm::Error generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type,
                         llvm::raw_pwrite_stream &os);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_EMIT_BACKEND_H

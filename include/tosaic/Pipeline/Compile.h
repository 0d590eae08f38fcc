//===- Compile.h - From a graph to a model that runs ------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These functions lower the module that they are given in place. They turn
// diagnostics into the error that they return: a GraphError for a broken rule.
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_PIPELINE_COMPILE_H
#define TOSAIC_PIPELINE_COMPILE_H

#include "tosaic/Codegen/Target.h"
#include "tosaic/Emit/Emit.h"
#include "tosaic/Emit/Standalone.h"
#include "tosaic/Pipeline/Pipeline.h"
#include "tosaic/Runtime/Model.h"

namespace mlir::tosaic {

struct CompileOptions {
  TargetOptions target;
  PipelineOptions pipeline;
  RuntimeOptions runtime;
  /// `compileToFiles` always makes the full effort.
  Effort effort = Effort::Full;
  /// Promises that nothing in the context but this compilation needs the
  /// module's weights, so that each can be freed once it is packed. Neither the
  /// module nor a copy of it can then be compiled again.
  bool ownsContext = false;
};

/// Returns the target that `options` name, or says what is wrong with them.
llvm::Expected<Target> checkOptions(const CompileOptions &options);

/// Creates a context that can import and compile any model.
std::unique_ptr<MLIRContext> createContext();

/// Returns the inputs and outputs of the graph in `module`, which must not be
/// lowered yet and stays as it is.
llvm::Expected<Signature> getSignature(ModuleOp module);

/// Runs the stages up to and including `last`, and returns the graph's inputs
/// and outputs with the types that they had before lowering.
llvm::Expected<Signature> lower(ModuleOp module, Stage last,
                                const CompileOptions &options);

/// Compiles `module` to machine code. The program's weights stay where they
/// are, so the module's context must outlive it. The module need not.
llvm::Expected<Program> compileToProgram(ModuleOp module,
                                         const CompileOptions &options);

/// Compiles and loads `module`, whose context must outlive the model.
llvm::Expected<Model> compile(ModuleOp module, const CompileOptions &options);

/// Compiles a copy of `module` for each of `variants`, which differ only in
/// their CPU, and writes them out as `writeStandalone` does.
llvm::Error compileToFiles(ModuleOp module, ArrayRef<CompileOptions> variants,
                           StringRef path, const StandaloneOptions &options);

/// The forms that a graph can be printed in: the IR after each stage, in the
/// order of `Stage`, and then what LLVM makes of it.
enum class Listing : uint8_t { Tosaic, Linalg, Vector, LLVM, LLVMIR, Assembly };

/// Compiles `module` as far as `listing`, and prints it.
llvm::Error print(ModuleOp module, Listing listing,
                  const CompileOptions &options, raw_ostream &os);

} // namespace mlir::tosaic

#endif // TOSAIC_PIPELINE_COMPILE_H

//===- Options.h - The options that the tools share -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_TOOLS_COMMON_OPTIONS_H
#define TOSAIC_TOOLS_COMMON_OPTIONS_H

#include "Exit.h"

#include "tosaic/Pipeline/Compile.h"
#include "tosaic/Support/ImportOptions.h"

#include "llvm/Support/CommandLine.h"

namespace mlir::tosaic {

/// Forgets the thousands of options that LLVM's libraries register, some under
/// names that we use. A tool calls this before it makes its own.
void resetOptions();

/// Parses the command line, and returns false after reporting a mistake in it.
/// It calls `handleFailures` first.
bool parseOptions(int argc, char **argv, StringRef overview);

/// The options that say how to read a model, and what it must keep to.
class ReaderOptions {
public:
  ReaderOptions();

  /// Reads the model at `path`. `shapes` fix the open dimensions that
  /// `--input-shape` does not.
  llvm::Expected<OwningOpRef<ModuleOp>>
  import(StringRef path, MLIRContext &context,
         decltype(ImportOptions::inputShapes) shapes = {}) const;

  /// Checks the rules that no op can check alone, and changes nothing.
  llvm::Error validate(ModuleOp module) const;

  /// Has the options that only serve a model named on the command line.
  llvm::cl::OptionCategory modelCategory{"Model options"};

protected:
  llvm::cl::OptionCategory checks{"Validation options"};
  llvm::cl::opt<std::string> entry, level;
  llvm::cl::list<std::string> inputShapes, profiles, extensions;
};

/// Adds those that say how to compile it.
class CompilerOptions : public ReaderOptions {
public:
  CompilerOptions();

  /// Returns the options for each `--cpu`, or for the default CPU.
  llvm::Expected<SmallVector<CompileOptions, 1>> getCompileOptions() const;

  std::optional<Listing> getListing() const;

private:
  llvm::cl::OptionCategory category{"Compiler options"};
  llvm::cl::opt<std::string> target, triple, features;
  llvm::cl::list<std::string> cpus;
  llvm::cl::opt<Lowering> lowering;
  llvm::cl::opt<Listing> emit;
  llvm::cl::opt<bool> noFold, checked;
  llvm::cl::opt<unsigned> threads;
};

} // namespace mlir::tosaic

#endif // TOSAIC_TOOLS_COMMON_OPTIONS_H

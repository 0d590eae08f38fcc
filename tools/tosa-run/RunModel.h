//===- RunModel.h - Runs one model ------------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_TOOLS_TOSA_RUN_RUNMODEL_H
#define TOSAIC_TOOLS_TOSA_RUN_RUNMODEL_H

#include "Common/Options.h"

namespace mlir::tosaic {

/// The options of a run of one model.
struct ModelOptions {
  ModelOptions();

  llvm::cl::OptionCategory category{"Options for one model"};
  llvm::cl::list<std::string> inputs, customLibraries;
  llvm::cl::opt<std::string> outputDir, intermediatesDir;
  llvm::cl::opt<bool> randomInputs, print, bench, profile, json;
  llvm::cl::opt<unsigned> seed, repeat;
  llvm::cl::opt<double> benchSeconds;
};

/// Compiles the model at `path`, and does with it what the options ask.
llvm::Error runModel(StringRef path, const CompilerOptions &compiler,
                     CompileOptions compileOptions,
                     const ModelOptions &options);

} // namespace mlir::tosaic

#endif // TOSAIC_TOOLS_TOSA_RUN_RUNMODEL_H

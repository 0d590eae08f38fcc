//===- ReferenceFlags.h - The flags of Arm's reference model ----*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_TOOLS_TOSA_RUN_REFERENCEFLAGS_H
#define TOSAIC_TOOLS_TOSA_RUN_REFERENCEFLAGS_H

#include "tosaic/Pipeline/Compile.h"

#include "llvm/Support/CommandLine.h"

namespace mlir::tosaic {

/// The flags with which tosa-run stands in for `tosa_reference_model`.
class ReferenceFlags {
public:
  ReferenceFlags();

  /// Whether the command line names a test in this way.
  bool namesTest() const;

  /// Runs that test, and returns the status to exit with. The effort in
  /// `compileOptions` counts unless `choosesEffort` is set.
  int run(CompileOptions compileOptions, bool choosesEffort) const;

  llvm::cl::OptionCategory category{"Options of Arm's reference model"};

private:
  llvm::Error runTest(CompileOptions compileOptions, bool choosesEffort) const;

  llvm::cl::opt<std::string> description, graphFolder, outputFolder, graphFile,
      level;
  llvm::cl::list<std::string> inputNames, inputFiles, outputNames, outputFiles,
      variableNames, variableFiles;
  llvm::cl::opt<unsigned> evaluate, validateOnly, writeOutputs,
      dumpIntermediates, readVariables, preciseMode;

  // These change nothing here.
  llvm::cl::opt<std::string> schema, floatFormat, logLevel, debugMask;
  llvm::cl::alias shortLogLevel, shortDebugMask;
  llvm::cl::opt<bool> terminateEarly;
};

} // namespace mlir::tosaic

#endif // TOSAIC_TOOLS_TOSA_RUN_REFERENCEFLAGS_H

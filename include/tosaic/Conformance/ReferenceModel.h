//===- ReferenceModel.h - Runs as Arm's model does --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONFORMANCE_REFERENCEMODEL_H
#define TOSAIC_CONFORMANCE_REFERENCEMODEL_H

#include "tosaic/Conformance/TestCase.h"
#include "tosaic/Pipeline/Compile.h"

namespace mlir::tosaic {

struct ReferenceModelOptions {
  /// The folder that the outputs' files are relative to. Nothing is written if
  /// there is none.
  std::optional<std::string> outputFolder;
  /// Stops once the graph is known to break no rule.
  bool validateOnly = false;
  /// Writes every operator's result beside the outputs.
  bool dumpIntermediates = false;
  /// Takes the variables' initial values from their files.
  bool readVariables = false;
  /// Compiles with the effort that gives the one result soonest.
  bool choosesEffort = false;
};

/// Runs `test` checked, and writes its outputs' and its variables' files. A
/// file that would lie outside its folder is refused before any is written.
llvm::Error runAsReferenceModel(const TestCase &test,
                                CompileOptions compileOptions,
                                const ReferenceModelOptions &options);

} // namespace mlir::tosaic

#endif // TOSAIC_CONFORMANCE_REFERENCEMODEL_H

//===- Judge.h - Runs one case and judges it --------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CONFORMANCE_JUDGE_H
#define TOSAIC_LIB_CONFORMANCE_JUDGE_H

#include "tosaic/Conformance/TestCase.h"
#include "tosaic/Pipeline/Compile.h"

namespace mlir::tosaic {

/// Runs the case that the `desc.json` at `path` describes. If it fails, the
/// error says why. If it passes by being refused, the result does.
llvm::Expected<std::string> judgeCase(StringRef path, CompileOptions options,
                                      StringRef referenceFolder);

/// Has Arm's reference model compute the case's results in high precision, and
/// Arm's verifier judge `outputs` against them. The tensors are in the order of
/// the case's names. Both are programs of the `tosa-tools` package, found on
/// the search path. The results are kept in `referenceFolder` unless that is
/// empty.
llvm::Error judgeByCompliance(const TestCase &test,
                              ArrayRef<const Tensor *> inputs,
                              ArrayRef<const Tensor *> outputs,
                              StringRef referenceFolder);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CONFORMANCE_JUDGE_H

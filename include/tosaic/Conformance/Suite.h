//===- Suite.h - Runs folders of test cases ---------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONFORMANCE_SUITE_H
#define TOSAIC_CONFORMANCE_SUITE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <chrono>
#include <string>

namespace mlir::tosaic {

struct CompileOptions;

struct SuiteOptions {
  /// How many cases run side by side.
  unsigned jobs = 1;
  /// A case that takes longer fails. Zero sets no limit.
  std::chrono::seconds timeout{600};
  /// Where to write a JUnit report, if anywhere.
  std::string junitPath;
  /// Lists the cases that pass too, each refused graph with its rule.
  bool verbose = false;
  /// Where to keep the reference model's results for later runs, if anywhere.
  /// It takes many seconds over a large FFT.
  std::string referenceFolder;
};

/// Whether `path` names test cases, as a folder or a `desc.json` does, rather
/// than a model.
bool isSuitePath(StringRef path);

/// Runs every case under `paths` and reports to `os`, ending with the line
/// `N passed, N failed`. Returns whether there were cases and all passed. It
/// stops with an error as soon as `os` has one.
///
/// Cases run in forks of this process, which must have no other threads.
llvm::Expected<bool> runSuite(ArrayRef<std::string> paths,
                              const CompileOptions &compileOptions,
                              const SuiteOptions &options,
                              llvm::raw_fd_ostream &os);

} // namespace mlir::tosaic

#endif // TOSAIC_CONFORMANCE_SUITE_H

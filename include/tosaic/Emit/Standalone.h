//===- Standalone.h - An object and a header to deploy ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_EMIT_STANDALONE_H
#define TOSAIC_EMIT_STANDALONE_H

#include "tosaic/Emit/Program.h"

namespace mlir::tosaic {

struct StandaloneOptions {
  /// Marks the targets of indirect branches, for AArch64's BTI.
  bool branchTargets = false;
  /// Writes a shared library in place of the object.
  bool shared = false;
  /// The C compiler that links a shared library. Empty selects `cc`, or
  /// `<arch>-linux-gnu-gcc` for another architecture.
  std::string linker;
};

/// Writes `<path>.o` or `<path>.so`, and `<path>.h`, whose symbols start with
/// the last part of `path`. That may have either extension already. After an
/// error, older files are as they were.
///
/// `variants` are one graph, lowered to the LLVM dialect for one CPU each. If
/// there are several, the code picks among them when it first runs.
llvm::Error writeStandalone(ArrayRef<ModuleOp> variants,
                            const Signature &signature, StringRef path,
                            const StandaloneOptions &options);

} // namespace mlir::tosaic

#endif // TOSAIC_EMIT_STANDALONE_H

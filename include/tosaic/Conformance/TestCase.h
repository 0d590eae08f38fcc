//===- TestCase.h - What a desc.json describes ------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONFORMANCE_TESTCASE_H
#define TOSAIC_CONFORMANCE_TESTCASE_H

#include "tosaic/Pipeline/Compile.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/TensorFile.h"
#include "tosaic/Support/TestDescription.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::tosaic {

/// A graph with its inputs and what must come of them.
struct TestCase : TestDescription {
  /// Reads a `desc.json`.
  static llvm::Expected<TestCase> read(StringRef path);

  /// Reads the inputs as their files store them.
  llvm::Expected<SmallVector<Tensor, 0>> readInputs() const;

  /// Imports the graph. The shapes of `stored`, which is the result of
  /// `readInputs` or empty, fix its open dimensions.
  llvm::Expected<OwningOpRef<ModuleOp>> import(MLIRContext &context,
                                               ArrayRef<Tensor> stored) const;

  /// Gives `options` the level that the case was made for, unless they have
  /// one.
  void applyLevel(CompileOptions &options) const;

  /// Checks the graph against every rule, and reads no input.
  llvm::Error validate(MLIRContext &context,
                       const CompileOptions &options) const;

  /// Gives the result of `readInputs` the order and the types of `signature`.
  llvm::Expected<SmallVector<Tensor, 0>>
  bindInputs(const Signature &signature, SmallVector<Tensor, 0> stored) const;

  /// Returns the position in `signature` of each output that the case names.
  llvm::Expected<SmallVector<size_t>>
  findOutputs(const Signature &signature) const;
};

/// The status that the reference model gives for `error`, which is left
/// unhandled. It takes a graph past its level for an unpredictable one.
Status getReferenceStatus(const llvm::Error &error);

} // namespace mlir::tosaic

#endif // TOSAIC_CONFORMANCE_TESTCASE_H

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

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::tosaic {

/// Tensors of a graph, and the files that hold them, in the same order.
struct TensorFiles {
  std::vector<std::string> names;
  std::vector<std::string> files;
};

/// A graph with its inputs and what must come of them.
struct TestCase {
  /// Reads a `desc.json`.
  static llvm::Expected<TestCase> read(StringRef path);

  /// Checks that there is a graph, and a file for each name.
  llvm::Error verify() const;

  /// Returns the path of one of the case's files.
  std::string resolve(StringRef file) const;

  /// The same for a tensor, whose data may be in a `.json` beside the `.npy`
  /// that is named.
  std::string resolveTensor(StringRef file) const;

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

  /// Where the case is described, and the folder that its files are relative
  /// to.
  std::string path = "the command line";
  std::string folder = ".";
  std::string graphFile;
  TensorFiles inputs;
  TensorFiles outputs;
  TensorFiles variables;

  Status expectedStatus = Status::Valid;
  /// The files with the outputs' right values, if the case has them.
  std::vector<std::string> expectedFiles;
  /// Whether the case is one of Arm's for 1.0, which are made for level 8K.
  bool isForLevel8K = false;
  /// Whether the case has `compliance` data, for Arm's verifier to judge it by.
  bool hasCompliance = false;
  /// Whether that needs a second reference result, which bounds the error.
  bool needsBounds = false;
};

/// The status that the reference model gives for `error`, which is left
/// unhandled. It takes a graph past its level for an unpredictable one.
Status getReferenceStatus(const llvm::Error &error);

} // namespace mlir::tosaic

#endif // TOSAIC_CONFORMANCE_TESTCASE_H

//===- TestDescription.h - What a desc.json says ----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_TESTDESCRIPTION_H
#define TOSAIC_SUPPORT_TESTDESCRIPTION_H

#include "tosaic/Support/Error.h"

#include <string>
#include <vector>

namespace mlir::tosaic {

/// Tensors of a graph, and the files that hold them, in the same order.
struct TensorFiles {
  std::vector<std::string> names;
  std::vector<std::string> files;
};

/// The files of a test, and what must come of them.
struct TestDescription {
  /// Parses `text`, the contents of the `desc.json` at `path`.
  static llvm::Expected<TestDescription> parse(StringRef text, StringRef path);

  /// Checks that there is a graph, and a file for each name.
  llvm::Error verify() const;

  /// Returns the path of one of the case's files.
  std::string resolve(StringRef file) const;

  /// The same for a tensor, whose data may be in a `.json` beside the `.npy`
  /// that is named.
  std::string resolveTensor(StringRef file) const;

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

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_TESTDESCRIPTION_H

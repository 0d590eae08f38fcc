//===- OwnedProgram.h - A program that needs no context ---------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_PYTHON_NATIVE_OWNEDPROGRAM_H
#define TOSAIC_PYTHON_NATIVE_OWNEDPROGRAM_H

#include "tosaic/Emit/Program.h"

#include "mlir/IR/AsmState.h"

namespace mlir::tosaic::python {

/// A program that depends on neither a context nor a model's files.
struct OwnedProgram {
  explicit OwnedProgram(Program program) : program(std::move(program)) {}
  /// Without this, pybind11 would try to copy one.
  OwnedProgram(OwnedProgram &&) = default;

  /// Calls `compile`, and takes from `context` the weights that it makes there.
  /// Those that were there before may lie in a file, and are copied.
  static OwnedProgram create(MLIRContext &context,
                             function_ref<Program()> compile);

  Program program;
  /// Holds the weights that the program itself does not.
  std::vector<AsmResourceBlob> blobs;
};

} // namespace mlir::tosaic::python

#endif // TOSAIC_PYTHON_NATIVE_OWNEDPROGRAM_H

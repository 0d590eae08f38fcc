//===- Program.h - Machine code, ready to load ------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_EMIT_PROGRAM_H
#define TOSAIC_EMIT_PROGRAM_H

#include "tosaic/Codegen/Passes.h"
#include "tosaic/Codegen/Target.h"
#include "tosaic/Support/Tensor.h"

#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::tosaic {

/// A graph's inputs and outputs, in order.
struct Signature {
  SmallVector<TensorSpec, 0> inputs;
  SmallVector<TensorSpec, 0> outputs;

  /// Returns the position of the input that has `name` as its name or its
  /// position, or an error that lists the inputs.
  llvm::Expected<size_t> findInput(StringRef name) const;

  /// Returns an error unless `name` finds an input that has `shape`.
  llvm::Error checkInputShape(StringRef name, ArrayRef<int64_t> shape) const;
};

/// One timed call of a kernel.
struct KernelInfo {
  std::string name;
  /// The result names of the operators that were fused into it.
  std::vector<std::string> operators;
  int64_t macs = 0;
};

/// What the caller of a graph's entry function has to know about it.
///
/// The function takes only pointers: the inputs, the outputs and the arena;
/// then a parallel-for function and its pool, if `isParallel`; then a function
/// that says whether to stop and its argument, if `isInterruptible`; then an
/// array of one 64-bit tick count for each of `kernels`, if there are any.
struct EntryInfo {
  size_t arenaBytes = 0;
  /// The entry function returns k + 1 when the check at index k fails.
  std::vector<std::string> checks;
  /// Whether the arena holds state, which a reset function initialises.
  bool hasVariables = false;
  bool isParallel = false;
  bool isInterruptible = false;
  /// The symbols of the functions that CUSTOM operators call.
  std::vector<std::string> customFunctions;
  std::vector<KernelInfo> kernels;
};

/// Constant data that the code refers to by name.
struct Weights {
  std::string symbol;
  ArrayRef<char> bytes;
};

/// Weights that were kept out of LLVM, which would hash and copy them.
struct WeightSet {
  std::vector<Weights> entries;
  /// Holds the bytes that no MLIR context does.
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> storage;
};

/// A compiled graph: relocatable objects, and the weights that they lack.
struct Program {
  /// `int32_t (void **arguments)`, which calls the entry function.
  static constexpr StringLiteral invokeSymbol = "tosaic.invoke";
  /// The same for the reset function, whose one argument is the arena.
  static constexpr StringLiteral resetSymbol = "tosaic.reset";

  Target target;
  Signature signature;
  EntryInfo entry;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> objects;
  WeightSet weights;
};

} // namespace mlir::tosaic

#endif // TOSAIC_EMIT_PROGRAM_H

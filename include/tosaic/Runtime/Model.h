//===- Model.h - A loaded graph that can be run -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_RUNTIME_MODEL_H
#define TOSAIC_RUNTIME_MODEL_H

#include "tosaic/Emit/Program.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::tosaic {

struct RuntimeOptions {
  /// The functions that CUSTOM operators call, by symbol. Each takes one
  /// pointer a tensor, inputs then outputs.
  llvm::StringMap<void *> customFunctions;
  /// Runs in a process of its own, with every input, output and arena ending at
  /// an inaccessible page, and again with each starting at one. A stray access
  /// is then an error.
  bool guardPages = false;
};

/// The time that one kernel took, in a program compiled for profiling.
struct KernelTime {
  const KernelInfo *kernel;
  double seconds;
};

/// A program in executable memory. It runs in this process if the host has
/// every feature of its target, and under QEMU otherwise.
///
/// Several threads may run one model at once. They take turns only if the graph
/// has variables, which keep their values from one run to the next.
class Model {
public:
  /// Links `program`, whose kernels will run on `threads` threads.
  static llvm::Expected<Model> load(Program program, unsigned threads,
                                    const RuntimeOptions &options);

  Model(Model &&) noexcept;
  Model &operator=(Model &&) noexcept;
  ~Model();

  const Program &getProgram() const;
  ArrayRef<TensorSpec> getInputs() const {
    return getProgram().signature.inputs;
  }
  ArrayRef<TensorSpec> getOutputs() const {
    return getProgram().signature.outputs;
  }

  /// Whether the code runs in this process, so that its time means something.
  bool isInProcess() const;

  /// Runs the graph on `inputs`, after checking their types and shapes. A
  /// check that fails in the graph gives an UnpredictableError.
  llvm::Expected<SmallVector<Tensor, 0>> run(ArrayRef<Tensor> inputs);

  /// Runs the graph on the caller's memory: one pointer for each input, then
  /// one for each output.
  ///
  /// If `shouldStop` returns true, the run ends with an error. It is called now
  /// and then while the code runs in another process. In this one, each
  /// iteration of a WHILE_LOOP calls it if the graph was compiled to be
  /// `interruptible`.
  llvm::Error runInPlace(ArrayRef<void *> buffers,
                         function_ref<bool()> shouldStop = nullptr);

  /// Gives the graph's variables their initial values again.
  void reset();

  /// Returns the time spent in each kernel since the last call.
  SmallVector<KernelTime> takeProfile();

private:
  class Impl;
  explicit Model(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl;
};

} // namespace mlir::tosaic

#endif // TOSAIC_RUNTIME_MODEL_H

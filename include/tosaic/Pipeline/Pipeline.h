//===- Pipeline.h - The stages of compilation -------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_PIPELINE_PIPELINE_H
#define TOSAIC_PIPELINE_PIPELINE_H

#include "tosaic/Codegen/Passes.h"

#include <functional>
#include <string>
#include <vector>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::tosaic {

/// The stages in order, each named after the IR that it leaves.
enum class Stage : uint8_t { Tosaic, Linalg, Vector, LLVM };
inline constexpr Stage kStages[] = {Stage::Tosaic, Stage::Linalg, Stage::Vector,
                                    Stage::LLVM};

/// Everything but the target that decides which code a graph becomes. Passes
/// find the target on the module.
struct PipelineOptions {
  Lowering lowering = Lowering::Tuned;
  /// Evaluates constant subgraphs at compile time.
  bool fold = true;
  /// Compiles in the REQUIRE conditions of the specification.
  bool checked = false;
  /// Returns every operator's result, after the graph's own outputs.
  bool dumpIntermediates = false;
  /// Has loops ask whether to stop; see `Model::runInPlace`.
  bool interruptible = false;
  /// Times every kernel.
  bool profile = false;
  /// The number of threads that large kernels are divided for.
  unsigned threads = 1;
  /// Verifies the IR after every pass, which tests want and users wait for.
  bool verifyEach = false;

  /// The level, profiles and extensions that the graph must keep to, as
  /// `tosaic-validate` takes them. An empty list allows everything.
  std::string level = "none";
  std::vector<std::string> profiles;
  std::vector<std::string> extensions;

  /// Called at the end of each stage, to add a client's own passes.
  std::function<void(Stage, OpPassManager &)> extendStage;
};

/// Adds the passes of `stage`, which take the IR of the stage before it. The
/// first stage takes the `tosaic` dialect or upstream's `tosa`.
void buildStage(OpPassManager &pm, Stage stage, const PipelineOptions &options);

/// Registers `tosaic-to-llvm` and one pipeline for each stage.
void registerPipelines();

} // namespace mlir::tosaic

#endif // TOSAIC_PIPELINE_PIPELINE_H

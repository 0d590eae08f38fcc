//===- Pipeline.cpp - The stages of compilation ---------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Pipeline/Pipeline.h"

#include "tosaic/Conversion/Passes.h"
#include "tosaic/Dialect/Passes.h"
#include "tosaic/Emit/Passes.h"
#include "tosaic/Pipeline/Passes.h"
#include "tosaic/Transforms/Passes.h"
#include "tosaic/Upstream/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace mlir::tosaic;

static void buildTosaicStage(OpPassManager &pm,
                             const PipelineOptions &options) {
  pm.addPass(createFromTosaPass());
  pm.addPass(
      createValidatePass({options.level, llvm::to_vector(options.profiles),
                          llvm::to_vector(options.extensions)}));
  if (options.dumpIntermediates)
    pm.addPass(createExposeIntermediatesPass());
  // The plain lowering keeps the graph as it is, to be the other side of
  // differential tests.
  if (options.lowering != Lowering::Loops && !options.dumpIntermediates) {
    pm.addPass(createSimplifyPass());
    if (options.fold && !options.checked)
      pm.addPass(createTabulatePass());
  }
  if (options.fold)
    pm.addPass(createFoldConstantsPass({.checked = options.checked}));
}

static void buildLinalgStage(OpPassManager &pm,
                             const PipelineOptions &options) {
  pm.addPass(createTosaicToLinalgPass({.checked = options.checked}));
}

static void buildLLVMStage(OpPassManager &pm, const PipelineOptions &options) {
  if (options.threads > 1)
    pm.addPass(createOutlineParallelPass());
  buildVectorToLLVMPipeline(pm);
  // Each of these appends arguments, in the order that `EntryInfo` gives.
  if (options.threads > 1)
    pm.addPass(createDispatchParallelPass());
  if (options.interruptible)
    pm.addPass(createPollLoopsPass());
  if (options.profile)
    pm.addPass(createTimeKernelsPass());
}

void tosaic::buildStage(OpPassManager &pm, Stage stage,
                        const PipelineOptions &options) {
  switch (stage) {
  case Stage::Tosaic:
    buildTosaicStage(pm, options);
    break;
  case Stage::Linalg:
    buildLinalgStage(pm, options);
    break;
  case Stage::Vector:
    buildLinalgToVectorPipeline(pm, options.lowering, options.threads,
                                options.checked);
    break;
  case Stage::LLVM:
    buildLLVMStage(pm, options);
    break;
  }
  if (options.extendStage)
    options.extendStage(stage, pm);
}

namespace {
/// The options of a textual pipeline, named as the tools name them.
struct TextualOptions : PassPipelineOptions<TextualOptions> {
  Option<std::string> target{*this, "target",
                             llvm::cl::desc("host, aarch64 or x86_64"),
                             llvm::cl::init("host")};
  Option<std::string> cpu{*this, "cpu", llvm::cl::desc("An LLVM CPU name")};
  Option<std::string> triple{*this, "triple", llvm::cl::desc("An LLVM triple")};
  Option<std::string> features{
      *this, "features", llvm::cl::desc("LLVM features to add or remove")};
  Option<Lowering> lowering{
      *this, "lowering", llvm::cl::desc("How operators become loops"),
      llvm::cl::init(Lowering::Tuned),
      llvm::cl::values(clEnumValN(Lowering::Tuned, "tuned", "Tuned kernels"),
                       clEnumValN(Lowering::Compact, "compact",
                                  "Tuned kernels with small weights"),
                       clEnumValN(Lowering::Loops, "loops", "Plain loops"))};
  Option<bool> noFold{
      *this, "no-fold",
      llvm::cl::desc("Do not evaluate constants at compile time")};
  Option<bool> checked{*this, "checked",
                       llvm::cl::desc("Compile in the REQUIRE conditions")};
  Option<unsigned> threads{
      *this, "threads", llvm::cl::desc("The threads that share one inference"),
      llvm::cl::init(1)};
};
} // namespace

/// Registers the stages from `first` to `last` as one pipeline.
static void registerStages(StringRef name, StringRef description, Stage first,
                           Stage last) {
  auto build = [=](OpPassManager &pm, const TextualOptions &text) {
    // A pipeline that names no target keeps the one that an earlier one named.
    if (text.target.hasValue() || text.cpu.hasValue() ||
        text.triple.hasValue() || text.features.hasValue())
      pm.addPass(createAttachTargetPass(
          {text.target, text.cpu, text.triple, text.features}));
    PipelineOptions options;
    options.lowering = text.lowering;
    options.fold = !text.noFold;
    options.checked = text.checked;
    options.threads = text.threads;
    for (Stage stage : kStages)
      if (first <= stage && stage <= last)
        buildStage(pm, stage, options);
  };
  std::ignore =
      PassPipelineRegistration<TextualOptions>(name, description, build);
}

void tosaic::registerPipelines() {
  registerStages("tosaic-to-llvm",
                 "The whole pipeline, from tosaic or tosa to the LLVM dialect",
                 Stage::Tosaic, Stage::LLVM);
  registerStages("tosaic-stage-tosaic", "Validate, simplify and fold a graph",
                 Stage::Tosaic, Stage::Tosaic);
  registerStages("tosaic-stage-linalg", "Lower a graph to linalg on tensors",
                 Stage::Linalg, Stage::Linalg);
  registerStages("tosaic-stage-vector", "Lower linalg to kernels on one arena",
                 Stage::Vector, Stage::Vector);
  registerStages("tosaic-stage-llvm", "Lower kernels to the LLVM dialect",
                 Stage::LLVM, Stage::LLVM);
}

//===- tosa-run.cpp - Runs models and test vectors ------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ReferenceFlags.h"
#include "RunModel.h"

#include "tosaic/Conformance/Suite.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/OutputFiles.h"

#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace cl = llvm::cl;

namespace {
struct Options {
  cl::list<std::string> paths{cl::Positional,
                              cl::desc("<model> | <desc.json or folder>...")};
  CompilerOptions compiler;
  ModelOptions model;
  ReferenceFlags reference;
  cl::opt<bool> guardPages{
      "guard-pages", cl::desc("Set every buffer against an inaccessible page")};

  cl::opt<Effort> effort{
      "effort", cl::desc("How hard LLVM optimises"), cl::init(Effort::Full),
      cl::values(
          clEnumValN(Effort::Quick, "quick",
                     "Not at all, for code that runs once"),
          clEnumValN(Effort::Full, "full", "As for shipping (default)"))};
  cl::opt<unsigned> timeout{
      "timeout", cl::value_desc("seconds"),
      cl::desc("The time that a model, or each case of a suite, may take")};

  cl::OptionCategory suite{"Options for suites"};
  cl::opt<unsigned> jobs{"j", cl::desc("The cases to run side by side"),
                         cl::init(1), cl::Prefix, cl::cat(suite)};
  cl::opt<std::string> junit{"junit", cl::desc("Write a JUnit report"),
                             cl::value_desc("file"), cl::cat(suite)};
  cl::opt<std::string> references{
      "references",
      cl::desc("Keep the reference model's results here, for later runs"),
      cl::value_desc("dir"), cl::cat(suite)};
  cl::opt<bool> verbose{"v", cl::desc("List the cases that pass too"),
                        cl::cat(suite)};
};
} // namespace

/// Refuses the options of `categories`, which would otherwise be ignored.
static llvm::Error
refuseOptions(ArrayRef<const cl::OptionCategory *> categories,
              StringRef subject) {
  for (auto &[name, option] : cl::getRegisteredOptions())
    if (option->getNumOccurrences() &&
        llvm::is_contained(categories, option->Categories.front()))
      return makeError("option '{0}' does not apply to {1}", name, subject);
  return llvm::Error::success();
}

static int runSuites(const Options &options,
                     const CompileOptions &compileOptions) {
  if (llvm::Error error = refuseOptions(
          {&options.model.category, &options.compiler.modelCategory},
          "a suite"))
    return finish(std::move(error));
  if (options.jobs == 0)
    return finish(makeError("-j is 0, must be at least 1"));
  SuiteOptions suite{.jobs = options.jobs,
                     .junitPath = options.junit,
                     .verbose = options.verbose,
                     .referenceFolder = options.references};
  if (options.timeout.getNumOccurrences())
    suite.timeout = std::chrono::seconds(options.timeout.getValue());
  llvm::Expected<bool> passed =
      runSuite(options.paths, compileOptions, suite, llvm::outs());
  if (int status = finish(passed.takeError()))
    return status;
  return *passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int runReferenceTest(const Options &options,
                            const CompileOptions &compileOptions) {
  if (llvm::Error error =
          refuseOptions({&options.model.category,
                         &options.compiler.modelCategory, &options.suite},
                        "--test_desc"))
    return finish(std::move(error));
  if (!options.paths.empty())
    return finish(makeError("--test_desc takes no other model"));
  setTimeLimit(options.timeout);
  return options.reference.run(
      compileOptions,
      /*choosesEffort=*/options.effort.getNumOccurrences() == 0);
}

int main(int argc, char **argv) {
  takeOverSignals();
  llvm::InitLLVM init(argc, argv);
  resetOptions();
  Options options;
  if (!parseOptions(argc, argv, "Runs a TOSA model, or suites of vectors\n"))
    return static_cast<int>(Status::Failure);

  auto variants = options.compiler.getCompileOptions();
  if (!variants)
    return finish(variants.takeError());
  if (variants->size() > 1)
    return finish(makeError("tosa-run takes one --cpu"));
  CompileOptions &compileOptions = variants->front();
  compileOptions.runtime.guardPages = options.guardPages;
  compileOptions.effort = options.effort;

  if (options.reference.namesTest())
    return runReferenceTest(options, compileOptions);
  if (llvm::Error error = refuseOptions(&options.reference.category,
                                        "a run without --test_desc"))
    return finish(std::move(error));
  if (options.paths.empty())
    return finish(makeError("expected a model or a suite; see --help"));
  if (options.paths.size() > 1 || isSuitePath(options.paths.front()))
    return runSuites(options, compileOptions);
  if (llvm::Error error = refuseOptions(&options.suite, "one model"))
    return finish(std::move(error));
  setTimeLimit(options.timeout);
  return finish(runModel(options.paths.front(), options.compiler,
                         compileOptions, options.model));
}

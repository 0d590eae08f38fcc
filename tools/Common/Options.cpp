//===- Options.cpp - The options that the tools share ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"

#include "tosaic/Dialect/Passes.h"
#include "tosaic/Import/Diagnostics.h"
#include "tosaic/Import/Import.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Version.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace cl = llvm::cl;

void tosaic::resetOptions() { cl::ResetCommandLineParser(); }

bool tosaic::parseOptions(int argc, char **argv, StringRef overview) {
  handleFailures();
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "Tosaic " TOSAIC_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  });
  return cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs());
}

ReaderOptions::ReaderOptions()
    : entry("entry", cl::desc("The function to take from a file with several"),
            cl::value_desc("name"), cl::cat(modelCategory)),
      level("level", cl::desc("The TOSA level to keep to (default: none)"),
            cl::value_desc("8k|none"), cl::cat(checks)),
      inputShapes("input-shape", cl::desc("Fix an input's open dimensions"),
                  cl::value_desc("name=1x224x224x3"), cl::cat(modelCategory)),
      profiles("profiles", cl::desc("The TOSA profiles that the graph may use"),
               cl::value_desc("names"), cl::CommaSeparated, cl::cat(checks)),
      extensions("extensions",
                 cl::desc("The TOSA extensions that the graph may use"),
                 cl::value_desc("names"), cl::CommaSeparated, cl::cat(checks)) {
}

llvm::Expected<OwningOpRef<ModuleOp>>
ReaderOptions::import(StringRef path, MLIRContext &context,
                      decltype(ImportOptions::inputShapes) shapes) const {
  ImportOptions options;
  options.entry = entry;
  for (StringRef argument : inputShapes)
    if (llvm::Error error = options.addInputShape(argument))
      return addContext("--input-shape", std::move(error));
  auto stated = options.inputShapes;
  options.inputShapes.merge(shapes);
  llvm::Expected<OwningOpRef<ModuleOp>> module =
      importModel(path, context, options);
  if (!module)
    return module;

  llvm::Expected<Signature> signature = getSignature(**module);
  if (!signature)
    return addContext(path, signature.takeError());
  for (const auto &[name, shape] : stated)
    if (llvm::Error error = signature->checkInputShape(name, shape))
      return addContext("--input-shape", std::move(error));
  return module;
}

llvm::Error ReaderOptions::validate(ModuleOp module) const {
  PassManager pm(module.getContext());
  pm.addPass(createValidatePass(
      {level, llvm::to_vector(profiles), llvm::to_vector(extensions)}));
  return captureErrors(*module.getContext(), [&] { return pm.run(module); });
}

CompilerOptions::CompilerOptions()
    : target("target", cl::desc("The architecture to compile for"),
             cl::value_desc("host|aarch64|x86_64"), cl::init("host"),
             cl::cat(category)),
      triple("triple", cl::desc("An LLVM triple, in place of --target"),
             cl::value_desc("triple"), cl::cat(category)),
      features("features", cl::desc("LLVM features to add or remove"),
               cl::value_desc("+dotprod,-i8mm"), cl::cat(category)),
      cpus("cpu", cl::desc("An LLVM CPU name"), cl::value_desc("name"),
           cl::CommaSeparated, cl::cat(category)),
      lowering(
          "lowering", cl::desc("How operators become loops"),
          cl::values(clEnumValN(Lowering::Tuned, "tuned",
                                "Fused, tiled and vectorised (default)"),
                     clEnumValN(Lowering::Compact, "compact",
                                "As tuned, but the weights keep their size"),
                     clEnumValN(Lowering::Loops, "loops",
                                "One scalar loop nest an operation")),
          cl::init(Lowering::Tuned), cl::cat(category)),
      emit("emit", cl::desc("Print a stage and stop"),
           cl::values(
               clEnumValN(Listing::Tosaic, "tosaic", "The simplified graph"),
               clEnumValN(Listing::Linalg, "linalg", "linalg on tensors"),
               clEnumValN(Listing::Vector, "vector", "Kernels on one arena"),
               clEnumValN(Listing::LLVM, "llvm", "The LLVM dialect"),
               clEnumValN(Listing::LLVMIR, "llvm-ir", "Optimised LLVM IR"),
               clEnumValN(Listing::Assembly, "asm", "Assembly")),
           cl::cat(modelCategory)),
      noFold("no-fold", cl::desc("Do not evaluate constants at compile time"),
             cl::cat(category)),
      checked("checked", cl::desc("Report a REQUIRE that fails at run time"),
              cl::cat(category)),
      threads("threads", cl::desc("The threads that share one inference"),
              cl::init(1), cl::cat(category)) {}

llvm::Expected<SmallVector<CompileOptions, 1>>
CompilerOptions::getCompileOptions() const {
  CompileOptions options;
  options.target = {target, "", triple, features};
  options.ownsContext = true;
  options.pipeline.lowering = lowering;
  options.pipeline.fold = !noFold;
  options.pipeline.checked = checked;
  options.pipeline.threads = threads;
  options.pipeline.verifyEach = std::getenv("TOSAIC_VERIFY_EACH") != nullptr;
  options.pipeline.level = level;
  options.pipeline.profiles.assign(profiles.begin(), profiles.end());
  options.pipeline.extensions.assign(extensions.begin(), extensions.end());

  SmallVector<CompileOptions, 1> all(std::max<size_t>(cpus.size(), 1), options);
  for (auto [variant, cpu] : llvm::zip(all, cpus))
    variant.target.cpu = cpu;
  // Say it once, rather than for every case of a suite.
  for (const CompileOptions &variant : all)
    if (llvm::Error error = checkOptions(variant).takeError())
      return error;
  if (!level.empty() || !profiles.empty() || !extensions.empty()) {
    MLIRContext context(MLIRContext::Threading::DISABLED);
    OwningOpRef<ModuleOp> empty = ModuleOp::create(UnknownLoc::get(&context));
    if (llvm::Error error = validate(*empty))
      return error;
  }
  return all;
}

std::optional<Listing> CompilerOptions::getListing() const {
  return emit.getNumOccurrences() ? std::optional(emit.getValue())
                                  : std::nullopt;
}

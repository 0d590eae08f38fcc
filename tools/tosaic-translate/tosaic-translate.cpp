//===- tosaic-translate.cpp - Converts models -----------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Options.h"

#include "tosaic/Export/TosaFile.h"
#include "tosaic/Import/Diagnostics.h"
#include "tosaic/Import/Import.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/File.h"
#include "tosaic/Support/OutputFiles.h"
#include "tosaic/Upstream/Convert.h"

#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace cl = llvm::cl;

namespace {
enum class Format : uint8_t { Tosaic, Tosa, TosaMLIR };

struct Options {
  cl::opt<std::string> model{cl::Positional, cl::desc("<model>"), cl::Required};
  cl::opt<std::string> output{"o", cl::desc("The file to write"),
                              cl::value_desc("file"), cl::init("-")};
  cl::opt<Format> format{
      "to", cl::desc("The format to write"), cl::init(Format::Tosaic),
      cl::values(
          clEnumValN(Format::Tosaic, "tosaic", "The tosaic dialect (default)"),
          clEnumValN(Format::Tosa, "tosa",
                     "A TOSA 1.0 flatbuffer (default for -o *.tosa)"),
          clEnumValN(Format::TosaMLIR, "tosa-mlir", "MLIR's tosa dialect"))};
  cl::opt<bool> constantsAfter{
      "constants-after",
      cl::desc("Store constants after the flatbuffer, as one over 2 GiB must")};
  ReaderOptions reader;
};
} // namespace

/// Returns the format that `--to` names, or else the output's extension.
static llvm::Expected<Format> getFormat(const Options &options) {
  if (options.format.getNumOccurrences())
    return options.format;
  for (StringRef other : {".json", ".onnx", ".tflite", ".mlirbc"})
    if (hasExtension(options.output, other))
      return makeError(
          "cannot write '{0}': {1} is not among the formats of --to",
          options.output, other);
  return hasExtension(options.output, ".tosa") ? Format::Tosa : Format::Tosaic;
}

static llvm::Error translate(const Options &options) {
  llvm::Expected<Format> chosen = getFormat(options);
  if (!chosen)
    return chosen.takeError();
  Format format = *chosen;
  if (options.constantsAfter && format != Format::Tosa)
    return makeError("--constants-after needs --to tosa");
  std::unique_ptr<MLIRContext> context = createContext();
  auto imported = options.reader.import(options.model, *context);
  if (!imported)
    return imported.takeError();
  ModuleOp module = **imported;
  if (llvm::Error error = options.reader.validate(module))
    return error;

  if (format != Format::Tosaic)
    if (llvm::Error error =
            captureErrors(*context, [&] { return verifyExportable(module); }))
      return error;
  if (format == Format::TosaMLIR) {
    module->removeAttr(kTosaVersionAttr);
    convertToTosa(module);
  }
  return writeFile(options.output, [&](raw_ostream &os) {
    if (format == Format::Tosa)
      exportTosaFile(module, os,
                     options.constantsAfter ? ConstantPlacement::After
                                            : ConstantPlacement::Inside);
    else
      module.print(os);
  });
}

int main(int argc, char **argv) {
  takeOverSignals();
  llvm::InitLLVM init(argc, argv);
  resetOptions();
  Options options;
  if (!parseOptions(argc, argv, "Converts a model to another format\n"))
    return static_cast<int>(Status::Failure);
  return finish(translate(options));
}

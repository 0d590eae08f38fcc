//===- tosaic-opt.cpp - mlir-opt with Tosaic's passes ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Import/MLIRLimits.h"
#include "tosaic/Pipeline/Registration.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/File.h"
#include "tosaic/Support/OutputFiles.h"
#include "tosaic/Support/Text.h"
#include "tosaic/Version.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::tosaic;

static LogicalResult report(llvm::Error error) {
  if (!error)
    return success();
  llvm::WithColor::defaultErrorHandler(std::move(error));
  return failure();
}

/// `MlirOptMain` has no hook between parsing and passes, so this parses the
/// input once before it. Errors of syntax are left for it to report.
static llvm::Error checkLimits(llvm::MemoryBufferRef buffer,
                               const DialectRegistry &registry) {
  if (llvm::Error error = checkMLIRSource(buffer))
    return error;
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  ScopedDiagnosticHandler silence(&context, [](Diagnostic &) {});
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(buffer),
                             llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  return module ? checkAttributeNesting(*module) : llvm::Error::success();
}

/// Does what `mlir-opt` does, but reads and writes as the other tools do.
static LogicalResult optimize(StringRef input, StringRef output,
                              DialectRegistry &registry) {
  auto config = MlirOptMainConfig::createFromCLOptions();
  std::unique_ptr<llvm::MemoryBuffer> buffer;
  if (config.shouldShowDialects() || config.shouldListPasses())
    buffer = llvm::MemoryBuffer::getMemBuffer("");
  else if (failed(report(readFile(input).moveInto(buffer))))
    return failure();
  buffer = dropByteOrderMark(std::move(buffer));
  if (failed(report(addContext(input, checkLimits(*buffer, registry)))))
    return failure();

  std::string result;
  llvm::raw_string_ostream stream(result);
  LogicalResult status =
      MlirOptMain(stream, std::move(buffer), registry, config);
  // With `--split-input-file`, the parts that succeeded are still printed.
  if (failed(status) && output != "-")
    return failure();
  if (failed(report(writeFile(output, [&](raw_ostream &os) { os << result; }))))
    return failure();
  return status;
}

int main(int argc, char **argv) {
  takeOverSignals();
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  tosaic::registerDialects(registry);
  tosaic::registerPasses();
  llvm::cl::AddExtraVersionPrinter(
      [](llvm::raw_ostream &os) { os << "Tosaic " TOSAIC_VERSION "\n"; });
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Tosaic's optimizer driver\n", registry);
  return asMainReturnCode(optimize(input, output, registry));
}

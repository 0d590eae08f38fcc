//===- Import.cpp - Any model to tosaic IR --------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Import/Import.h"

#include "TOSA/Graph.h"

#include "tosaic/Import/Diagnostics.h"
#include "tosaic/Import/MLIRLimits.h"
#include "tosaic/Import/NNAPI.h"
#include "tosaic/Import/ONNX.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/File.h"
#include "tosaic/Support/FloatMode.h"
#include "tosaic/Support/Text.h"
#include "tosaic/Upstream/Convert.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::tosaic;

namespace {
enum class Format : uint8_t { TosaBinary, TosaJSON, MLIR, ONNX, NNAPI };
} // namespace

/// MLIR's metadata starts with a brace too, as `{-#`.
static bool startsAsJSON(StringRef text) {
  Scanner scanner(dropByteOrderMark(text));
  return scanner.next() == "{" && scanner.peek() != '-';
}

/// The contents decide where they can, as a buffer in memory has no extension.
static Format findFormat(llvm::MemoryBufferRef buffer) {
  StringRef name = buffer.getBufferIdentifier();
  if (GraphFile::isBinary(buffer.getBuffer()))
    return Format::TosaBinary;
  if (isBytecode(buffer))
    return Format::MLIR;
  if (isONNX(buffer))
    return Format::ONNX;
  if (isNNAPI(buffer))
    return Format::NNAPI;
  if (hasExtension(name, ".json") || startsAsJSON(buffer.getBuffer()))
    return Format::TosaJSON;
  return hasExtension(name, ".tosa") ? Format::TosaBinary : Format::MLIR;
}

/// Says what is wrong with a file that is left to MLIR's parser, but is neither
/// bytecode nor text.
static llvm::Error checkIsMLIR(llvm::MemoryBufferRef buffer) {
  StringRef contents = buffer.getBuffer();
  if (isBytecode(buffer) || !contents.take_front(256).contains('\0'))
    return llvm::Error::success();
  StringRef identifier = contents.substr(4, 4);
  if (identifier == "TFL3")
    return makeError("this is a TensorFlow Lite model; convert it with "
                     "tosa-converter-for-tflite");
  if (identifier == "ET12")
    return makeError("this is an ExecuTorch program; export its .tosa graph");
  return makeError("not a model: it is neither a TOSA flatbuffer, ONNX, MLIR "
                   "bytecode nor UTF-8 text");
}

/// Reports `error`, if it is one, and returns whether it is.
static bool report(Location loc, llvm::Error error) {
  if (!error)
    return false;
  emitError(loc) << llvm::toString(std::move(error));
  return true;
}

static OwningOpRef<ModuleOp> importTosa(llvm::Expected<GraphFile> file,
                                        Location loc,
                                        const ImportOptions &options) {
  if (report(loc, file.takeError()))
    return nullptr;
  return importTosaGraph(*file, options.entry, loc);
}

static OwningOpRef<ModuleOp>
importMLIR(std::unique_ptr<llvm::MemoryBuffer> buffer, Location loc,
           const ImportOptions &options) {
  buffer = dropByteOrderMark(std::move(buffer));
  if (report(loc, checkIsMLIR(*buffer)) ||
      report(loc, checkMLIRSource(*buffer)))
    return nullptr;
  // Resources in bytecode share the buffer, and keep this alive.
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(buffer), llvm::SMLoc());

  MLIRContext *context = loc.getContext();
  DialectRegistry registry;
  registerUpstreamDialects(registry);
  context->appendDialectRegistry(registry);
  // The conversion names the ops of other dialects, and the rules that upstream
  // would report in its own words.
  bool allowedUnregistered = context->allowsUnregisteredDialects();
  context->allowUnregisteredDialects();
  OwningOpRef<ModuleOp> source = parseSourceFile<ModuleOp>(
      sources, ParserConfig(context, /*verifyAfterParse=*/false));
  context->allowUnregisteredDialects(allowedUnregistered);
  if (!source || report(loc, checkAttributeNesting(*source)))
    return nullptr;
  (*source)->setLoc(loc);
  return convertFromTosa(*source, options);
}

static OwningOpRef<ModuleOp>
importUnverified(std::unique_ptr<llvm::MemoryBuffer> buffer,
                 MLIRContext &context, const ImportOptions &options) {
  Location loc = FileLineColLoc::get(&context, buffer->getBufferIdentifier(),
                                     /*line=*/0, /*column=*/0);
  switch (findFormat(*buffer)) {
  case Format::TosaBinary:
    return importTosa(GraphFile::fromBinary(std::move(buffer)), loc, options);
  case Format::TosaJSON:
    return importTosa(GraphFile::fromJSON(buffer->getBuffer()), loc, options);
  case Format::MLIR:
    return importMLIR(std::move(buffer), loc, options);
  case Format::ONNX:
    return importONNX(*buffer, context, options);
  case Format::NNAPI:
    return importNNAPI(*buffer, context);
  }
  llvm_unreachable("unknown format");
}

llvm::Expected<OwningOpRef<ModuleOp>>
tosaic::importModel(std::unique_ptr<llvm::MemoryBuffer> buffer,
                    MLIRContext &context, const ImportOptions &options) {
  std::string name = buffer->getBufferIdentifier().str();
  if (buffer->getBufferSize() == 0)
    return makeError("{0}: the file is empty", name);
  // The locations in bytecode are those of the source that it was made from.
  bool hasOtherSource = isBytecode(*buffer);
  DefaultFloatMode mode;
  OwningOpRef<ModuleOp> module;
  if (llvm::Error error = captureErrors(context, [&] {
        module = importUnverified(std::move(buffer), context, options);
        return module ? verify(*module) : failure();
      })) {
    if (hasOtherSource &&
        !StringRef(toStringWithoutConsuming(error)).starts_with(name))
      return addContext(name, std::move(error));
    return error;
  }
  return module;
}

llvm::Expected<OwningOpRef<ModuleOp>>
tosaic::importModel(StringRef path, MLIRContext &context,
                    const ImportOptions &options) {
  auto buffer = readFile(path);
  if (!buffer)
    return buffer.takeError();
  return importModel(std::move(*buffer), context, options);
}

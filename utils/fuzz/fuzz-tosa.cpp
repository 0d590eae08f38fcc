//===- fuzz-tosa.cpp - Fuzzes the reader of TOSA files --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "Mutator.h"

#include "tosaic/Serialization/GraphFile.h"

#include "flatbuffers/idl.h"

using namespace mlir;
using namespace mlir::tosaic;
using fuzz::jsonCodec;

static std::optional<llvm::json::Value> decode(StringRef contents) {
  if (!GraphFile::isBinary(contents))
    return jsonCodec.decode(contents);
  std::optional<GraphFile> file = expectedToOptional(
      GraphFile::fromBinary(llvm::MemoryBuffer::getMemBufferCopy(contents)));
  flatbuffers::Parser parser;
  std::string text;
  if (!file || !parser.Deserialize(&getSchema(file->getVersion())) ||
      !flatbuffers::GenerateText(parser, file->getContents().data(), &text))
    return std::nullopt;
  return jsonCodec.decode(text);
}

static std::optional<std::string> encode(const llvm::json::Value &tree,
                                         unsigned choice) {
  std::optional<std::string> text = jsonCodec.encode(tree, choice);
  if (choice % 4 != 0)
    if (auto file = expectedToOptional(GraphFile::fromJSON(*text)))
      return file->getContents().str();
  return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::testModel({data, size}, "graph.tosa");
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                               unsigned seed) {
  return fuzz::mutate({decode, encode}, data, size, maxSize, seed);
}

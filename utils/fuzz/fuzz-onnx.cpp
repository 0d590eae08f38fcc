//===- fuzz-onnx.cpp - Fuzzes the reader of ONNX files --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "Mutator.h"

#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/util/json_util.h>
#include <onnx/onnx_pb.h>

using namespace mlir;
using namespace mlir::tosaic;
using fuzz::jsonCodec;
namespace protobuf = google::protobuf;

static std::optional<llvm::json::Value> decode(StringRef contents) {
  onnx::ModelProto model;
  std::string text;
  if (!model.ParseFromString(contents.str()) ||
      !protobuf::util::MessageToJsonString(model, &text).ok())
    return std::nullopt;
  return jsonCodec.decode(text);
}

static std::optional<std::string> encode(const llvm::json::Value &tree,
                                         unsigned choice) {
  onnx::ModelProto model;
  if (!protobuf::util::JsonStringToMessage(*jsonCodec.encode(tree, choice),
                                           &model)
           .ok())
    return std::nullopt;
  return choice % 64 == 0 ? model.DebugString() : model.SerializeAsString();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::testModel({data, size}, "model.onnx");
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                               unsigned seed) {
  protobuf::LogSilencer silencer;
  return fuzz::mutate({decode, encode}, data, size, maxSize, seed);
}

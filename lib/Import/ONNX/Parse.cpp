//===- Parse.cpp - Reads protobuf's binary and text forms -----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parse.h"

#include "tosaic/Import/ONNX.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/Extent.h"
#include "tosaic/Support/File.h"
#include "tosaic/Support/Limits.h"
#include "tosaic/Support/Text.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/wire_format_lite.h>

using namespace mlir;
using namespace mlir::tosaic;
namespace protobuf = google::protobuf;

/// The text form by its extension, or else by its first field.
static bool isText(llvm::MemoryBufferRef buffer) {
  for (StringRef extension : {".textproto", ".txtpb", ".pbtxt", ".prototxt"})
    if (hasExtension(buffer.getBufferIdentifier(), extension))
      return true;
  StringRef text = dropByteOrderMark(buffer.getBuffer()).ltrim();
  while (text.starts_with('#'))
    text = text.split('\n').second.ltrim();
  return text.starts_with("ir_version");
}

bool tosaic::isONNX(llvm::MemoryBufferRef buffer) {
  // A binary model begins with the tag of `ir_version`, then its value. In a
  // flatbuffer that begins with the same byte, a zero follows.
  StringRef bytes = buffer.getBuffer();
  return hasExtension(buffer.getBufferIdentifier(), ".onnx") ||
         isText(buffer) ||
         (bytes.size() > 1 && bytes[0] == '\x08' && bytes[1] != 0);
}

namespace {
struct FirstError : protobuf::io::ErrorCollector {
  void AddError(int line, int column, const std::string &text) override {
    if (message.empty())
      message = llvm::formatv("line {0}, column {1}: {2}", line + 1, column + 1,
                              text);
  }

  /// The parser warns of each field that it skips. Only those that are newer
  /// than the library's messages may be skipped, as they are in a binary file.
  void AddWarning(int line, int column, const std::string &text) override {
    StringRef field = StringRef(text).split("no field named ").second;
    if (!llvm::is_contained({"attribute_proto", "configuration",
                             "device_configurations", "metadata_props",
                             "overload", "value_info"},
                            field.trim("\".")))
      AddError(line, column, text);
  }

  std::string message;
};
} // namespace

/// Each graph inside another is three messages deeper.
static constexpr int maxDepth = limits::maxBracketNesting;

/// Counts the nodes in a binary message of `type`, up to any damage. Once
/// parsed, a node of two bytes takes a hundred times as many.
static uint64_t countNodes(protobuf::io::CodedInputStream &stream,
                           const protobuf::Descriptor &type) {
  using Wire = protobuf::internal::WireFormatLite;
  static const protobuf::Descriptor *const node = onnx::NodeProto::descriptor();
  uint64_t count = &type == node ? 1 : 0;
  while (uint32_t tag = stream.ReadTag()) {
    const protobuf::FieldDescriptor *field =
        type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    if (!field || !field->message_type() ||
        Wire::GetTagWireType(tag) != Wire::WIRETYPE_LENGTH_DELIMITED) {
      if (!Wire::SkipField(&stream, tag))
        break;
      continue;
    }
    int size = 0;
    if (!stream.ReadVarintSizeAsInt(&size))
      break;
    auto [limit, spareDepth] = stream.IncrementRecursionDepthAndPushLimit(size);
    if (spareDepth >= 0)
      count += countNodes(stream, *field->message_type());
    if (!stream.DecrementRecursionDepthAndPopLimit(limit) || spareDepth < 0)
      break;
  }
  return count;
}

static llvm::Error parseBinary(StringRef bytes, onnx::ModelProto &model) {
  auto size = static_cast<int>(bytes.size());
  protobuf::io::CodedInputStream first(bytes.bytes_begin(), size);
  protobuf::io::CodedInputStream second(bytes.bytes_begin(), size);
  first.SetRecursionLimit(maxDepth);
  second.SetRecursionLimit(maxDepth);
  if (llvm::Error error = checkOperatorCount(
          countNodes(first, *onnx::ModelProto::descriptor())))
    return error;
  if (!model.ParseFromCodedStream(&second) || !second.ConsumedEntireMessage())
    return makeError("the ONNX file is cut short, damaged, or nested more "
                     "than {0} messages deep",
                     maxDepth);
  return llvm::Error::success();
}

static llvm::Error parseText(StringRef text, onnx::ModelProto &model) {
  if (llvm::Error error = checkOperatorKeys(text, "op_type"))
    return error;
  protobuf::io::ArrayInputStream stream(text.data(),
                                        static_cast<int>(text.size()));
  FirstError error;
  protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(maxDepth);
  parser.AllowUnknownField(true);
  if (!parser.Parse(&stream, &model) || !error.message.empty())
    return makeError("{0}", error.message);
  return llvm::Error::success();
}

llvm::Error frontend::onnx_import::parseModel(llvm::MemoryBufferRef buffer,
                                              onnx::ModelProto &model) {
  StringRef bytes = dropByteOrderMark(buffer.getBuffer());
  if (bytes.size() > INT_MAX)
    return makeError("an ONNX file over 2 GiB must use external data");
  if (llvm::Error error =
          isText(buffer) ? parseText(bytes, model) : parseBinary(bytes, model))
    return error;
  if (model.graph().output().empty())
    return makeError("the ONNX model has no graph with outputs");
  return llvm::Error::success();
}

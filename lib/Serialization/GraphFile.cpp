//===- GraphFile.cpp - A TOSA file of any version -------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Serialization/GraphFile.h"

#include "Sharing.h"

#include "tosaic/Serialization/V0_30_bfbs_generated.h"
#include "tosaic/Serialization/V0_30_generated.h"
#include "tosaic/Serialization/V0_41_bfbs_generated.h"
#include "tosaic/Serialization/V0_41_generated.h"
#include "tosaic/Serialization/V0_80_bfbs_generated.h"
#include "tosaic/Serialization/V0_80_generated.h"
#include "tosaic/Serialization/V1_bfbs_generated.h"
#include "tosaic/Serialization/V1_generated.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/Limits.h"
#include "tosaic/Support/Text.h"

#include "flatbuffers/idl.h"
#include "flatbuffers/reflection.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace tosaic_fbs;

namespace {
struct Format {
  StringLiteral name;
  const uint8_t *(*getSchema)();
  bool (*verify)(flatbuffers::Verifier &);
};
} // namespace

static const Format &getFormat(TosaVersion version) {
  using namespace legacy;
  static constexpr Format formats[] = {
      {"0.30", v0_30::GraphBinarySchema::data, v0_30::VerifyGraphBuffer},
      {"0.41", v0_41::GraphBinarySchema::data, v0_41::VerifyGraphBuffer},
      {"0.80", v0_80::GraphBinarySchema::data, v0_80::VerifyGraphBuffer},
      {"1.0", v1::GraphBinarySchema::data, v1::VerifyGraphBuffer},
  };
  return formats[std::to_underlying(version)];
}

StringRef tosaic::getName(TosaVersion version) {
  return getFormat(version).name;
}

const reflection::Schema &tosaic::getSchema(TosaVersion version) {
  return *reflection::GetSchema(getFormat(version).getSchema());
}

/// Returns the version with these numbers, which are -1 where the file leaves
/// them out. The oldest files do, because their schemas had them as defaults.
static llvm::Expected<std::optional<TosaVersion>> findVersion(int64_t major,
                                                              int64_t minor) {
  if (major == 1 && (minor == 0 || minor == 1))
    return TosaVersion::V1;
  if (major == 0 || major == -1) {
    switch (minor) {
    case -1:
      return std::nullopt;
    case 30:
      return TosaVersion::V0_30;
    case 41:
      return TosaVersion::V0_41;
    case 80:
      return TosaVersion::V0_80;
    default:
      break;
    }
  }
  return makeError("TOSA version {0}.{1} is unknown; the known versions are "
                   "0.30, 0.41, 0.80, 1.0 and 1.1",
                   major == -1 ? 0 : major, minor);
}

/// Only constants may lie past the reach of a flatbuffer's offsets.
static StringRef getFlatbuffer(const llvm::MemoryBuffer &file) {
  return file.getBuffer().take_front(FLATBUFFERS_MAX_BUFFER_SIZE - 1);
}

static bool isValid(StringRef contents,
                    bool (*verify)(flatbuffers::Verifier &)) {
  flatbuffers::Verifier::Options options;
  // More tables than fit side by side can only be the same ones over again.
  options.max_tables = contents.size() / sizeof(flatbuffers::soffset_t);
  flatbuffers::Verifier verifier(contents.bytes_begin(), contents.size(),
                                 options);
  return verify(verifier);
}

/// Whether an operator, read as 0.41, was written as 0.30. Only two differ in
/// their meaning, and both differ in their fields too.
static bool isFrom030(Record op) {
  Record attribute = op.getRecord("attribute");
  std::string name = op.getEnumName("op");
  return (name == "RESIZE" && attribute.hasUnknownFields()) ||
         (name == "TRANSPOSE_CONV2D" && attribute.getInt("accum_dtype") == 0);
}

llvm::Expected<GraphFile>
GraphFile::verify(std::shared_ptr<llvm::MemoryBuffer> buffer,
                  std::optional<TosaVersion> version) {
  GraphFile file(buffer, version.value_or(TosaVersion::V0_41));
  Sharing sharing =
      measureSharing(getFlatbuffer(*buffer), getSchema(file.version));
  if (sharing == Sharing::PastLimit)
    return makeError("the TOSA flatbuffer's tables share so much that it is "
                     "past the limit of {0} times its size",
                     limits::maxSharing);
  // The verifier takes fields in another order, and may meet the damage last.
  if (sharing == Sharing::Damaged ||
      !isValid(getFlatbuffer(*buffer), getFormat(file.version).verify))
    return makeError("the TOSA flatbuffer is damaged or cut short");
  if (!version)
    for (Record block : file.getBlocks())
      if (llvm::any_of(block.getRecords("operators"), isFrom030))
        return verify(std::move(buffer), TosaVersion::V0_30);
  return file;
}

bool GraphFile::isBinary(StringRef contents) {
  return contents.substr(sizeof(flatbuffers::uoffset_t))
      .starts_with(v1::GraphIdentifier());
}

llvm::Expected<GraphFile>
GraphFile::fromBinary(std::shared_ptr<llvm::MemoryBuffer> buffer) {
  if (!isBinary(buffer->getBuffer()))
    return makeError("not a TOSA flatbuffer: its identifier is missing");
  if (!isValid(getFlatbuffer(*buffer), VerifyVersionedGraphBuffer))
    return makeError("the TOSA flatbuffer is damaged or cut short");
  const Version *numbers =
      GetVersionedGraph(buffer->getBufferStart())->version();
  if (!numbers)
    return makeError("the graph has no version");
  auto version = findVersion(numbers->_major(), numbers->_minor());
  if (!version)
    return version.takeError();
  return verify(std::move(buffer), *version);
}

/// The parser's `line: column: error: reason` is a place in `text`, which is
/// one line that the user never saw, so this quotes that place instead.
static std::string describeParseError(StringRef error, StringRef text) {
  auto [place, reason] = error.split(": error: ");
  size_t column = 0;
  llvm::to_integer(place.rsplit(": ").second, column);
  return (reason + ", at `..." + text.take_front(column).take_back(60) + "`")
      .str();
}

llvm::Expected<GraphFile> GraphFile::fromJSON(StringRef text) {
  if (llvm::Error error = checkOperatorKeys(text, "op"))
    return error;
  // The flatbuffers parser needs the schema first, and a union's type beside
  // its value. Reading the JSON gives the one, and writing it with sorted keys
  // the other.
  llvm::Expected<llvm::json::Value> json = parseJSON(text);
  if (!json)
    return json.takeError();
  const llvm::json::Object *graph = json->getAsObject();
  const llvm::json::Object *numbers =
      graph ? graph->getObject("version") : nullptr;
  if (!numbers)
    return makeError("not a TOSA graph: it has no version");
  for (StringRef key : {"_major", "_minor"})
    if (const llvm::json::Value *number = numbers->get(key);
        number && !number->getAsInteger())
      return makeError("the version's {0} is {1}, must be an integer", key,
                       *number);
  auto version = findVersion(numbers->getInteger("_major").value_or(-1),
                             numbers->getInteger("_minor").value_or(-1));
  if (!version)
    return version.takeError();
  std::string sorted = llvm::formatv("{0}", *json);
  *json = nullptr;
  if (!*version && StringRef(sorted).contains(R"("output_size":)"))
    *version = TosaVersion::V0_30;

  flatbuffers::Parser parser;
  parser.opts.allow_non_utf8 = true;
  TosaVersion schema = version->value_or(TosaVersion::V0_41);
  if (!parser.Deserialize(&getSchema(schema)) ||
      !parser.ParseJson(sorted.c_str()))
    return makeError("not a TOSA {0} graph: {1}", getName(schema),
                     describeParseError(parser.error_, sorted));
  ArrayRef bytes(parser.builder_.GetBufferPointer(), parser.builder_.GetSize());
  return verify(llvm::MemoryBuffer::getMemBufferCopy(llvm::toStringRef(bytes)),
                *version);
}

SmallVector<Record, 0> GraphFile::getBlocks() const {
  const reflection::Schema &schema = getSchema(version);
  Record graph(schema, *schema.root_table(),
               *flatbuffers::GetAnyRoot(buffer->getBuffer().bytes_begin()));
  SmallVector<Record, 0> blocks = graph.getRecords("blocks");
  for (Record region : graph.getRecords("regions"))
    blocks.append(region.getRecords("blocks"));
  return blocks;
}

llvm::Expected<ArrayRef<char>> GraphFile::getData(Record tensor) const {
  uint64_t offset = tensor.getInt("offset");
  uint64_t size = tensor.getInt("size");
  if (offset <= 1)
    return tensor.getBytes("data");
  size_t fileSize = buffer->getBufferSize();
  if (offset > fileSize || size > fileSize - offset)
    return makeError("its {0} bytes at offset {1} lie outside the file's {2}",
                     size, offset, fileSize);
  return ArrayRef(buffer->getBufferStart() + offset, size);
}

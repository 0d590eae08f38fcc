//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/Error.h"
#include "tosaic/Support/File.h"
#include "tosaic/Support/TensorFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/EndianStream.h"

#include <array>
#include <cstring>

using namespace mlir;
using namespace mlir::tosaic;

static constexpr StringLiteral magic = "\x93NUMPY";

namespace {
struct Header {
  ElementType type = ElementType::F32;
  bool isBigEndian = false;
  bool isFortranOrder = false;
  SmallVector<int64_t> shape;
};

struct Descriptor {
  StringLiteral text;
  ElementType type;
};
} // namespace

/// A type is written as its first row, and a descriptor is read as its first.
/// `V2`, `V1` and `f1` are what NumPy writes for the types of `ml_dtypes`.
static constexpr auto descriptors = std::to_array<Descriptor>({
    {"|b1", ElementType::Bool},
    {"|i1", ElementType::I8},
    {"<i2", ElementType::I16},
    {"<i4", ElementType::I32},
    {"<i8", ElementType::I64},
    {"|u1", ElementType::U8},
    {"<u2", ElementType::U16},
    {"<u4", ElementType::U32},
    {"<u8", ElementType::U64},
    {"<f2", ElementType::F16},
    {"<f4", ElementType::F32},
    {"<f8", ElementType::F64},
    {"<V2", ElementType::BF16},
    {"<V1", ElementType::FP8E4M3},
    {"|i1", ElementType::I4},
    {"<i8", ElementType::I48},
    {"|u1", ElementType::FP8E5M2},
    {"<f1", ElementType::FP8E5M2},
});

/// Returns the text that follows `key` in a Python dictionary.
static StringRef findValue(StringRef dictionary, StringRef key) {
  return dictionary.split(key).second.split(':').second.ltrim();
}

static llvm::Expected<Header> parseHeader(StringRef dictionary) {
  Header header;
  StringRef quoted = findValue(dictionary, "descr");
  if (!quoted.starts_with("'") && !quoted.starts_with("\""))
    return makeError("the header gives no plain element type");
  StringRef descr = quoted.drop_front().split(quoted.front()).first;
  const auto *found = llvm::find_if(descriptors, [&](const Descriptor &row) {
    return row.text.drop_front() == descr.ltrim("<>|=");
  });
  if (found == descriptors.end())
    return makeError("the element type '{0}' is not supported", descr);
  header.type = found->type;
  header.isBigEndian = descr.starts_with(">");

  StringRef order = findValue(dictionary, "fortran_order");
  header.isFortranOrder = order.starts_with("True");
  if (!header.isFortranOrder && !order.starts_with("False"))
    return makeError("the header gives no order");

  StringRef tuple = findValue(dictionary, "shape");
  if (!tuple.consume_front("(") || !tuple.contains(')'))
    return makeError("the header gives no shape");
  for (tuple = tuple.ltrim(); !tuple.starts_with(")");
       tuple = tuple.ltrim("L, \t\r\n"))
    if (tuple.consumeInteger(10, header.shape.emplace_back()))
      return makeError("the header's shape is not a tuple of integers");
  return header;
}

/// Copies elements whose first index varies fastest into `tensor`.
static void copyFromFortranOrder(StringRef data, Tensor &tensor) {
  ArrayRef<int64_t> shape = tensor.getShape();
  size_t size = getStorageSize(tensor.getType());
  for (int64_t index : llvm::seq(tensor.getNumElements())) {
    int64_t source = 0, rest = index;
    for (int64_t extent : llvm::reverse(shape)) {
      source = source * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(tensor.getData() + index * size, data.data() + source * size,
                size);
  }
}

llvm::Expected<Tensor> tosaic::parseNpy(StringRef contents) {
  if (!contents.consume_front(magic))
    return makeError("not a .npy file");
  if (contents.size() < 6)
    return makeError("the header is cut short");
  unsigned version = static_cast<uint8_t>(contents[0]);
  if (version < 1 || version > 3)
    return makeError("version {0} of the .npy format is unknown", version);
  const char *lengthField = contents.data() + 2;
  size_t headerSize = version == 1
                          ? llvm::support::endian::read16le(lengthField)
                          : llvm::support::endian::read32le(lengthField);
  contents = contents.drop_front(version == 1 ? 4 : 6);
  if (contents.size() < headerSize)
    return makeError("the header is cut short");

  llvm::Expected<Header> header = parseHeader(contents.take_front(headerSize));
  if (!header)
    return header.takeError();
  llvm::Expected<int64_t> count = countElements(header->shape);
  if (!count)
    return count.takeError();
  size_t size = getStorageSize(header->type);
  StringRef data = contents.drop_front(headerSize);
  if (data.size() != *count * size)
    return makeError("a tensor of {0} takes {1} bytes, but the file holds {2}",
                     formatType(header->type, header->shape), *count * size,
                     data.size());

  llvm::Expected<Tensor> tensor = Tensor::create(header->type, header->shape);
  if (!tensor)
    return tensor;
  MutableArrayRef<char> bytes(tensor->getData(), data.size());
  if (header->isFortranOrder)
    copyFromFortranOrder(data, *tensor);
  else
    llvm::copy(data, bytes.begin());
  if (header->isBigEndian)
    for (char *element = bytes.begin(); element != bytes.end(); element += size)
      std::reverse(element, element + size);
  // NumPy reads any byte but zero as true.
  if (header->type == ElementType::Bool)
    for (char &byte : bytes)
      byte = static_cast<char>(byte != 0);
  return tensor;
}

void tosaic::printNpy(const TensorRef &tensor, raw_ostream &os) {
  const auto *descriptor =
      llvm::find_if(descriptors, [&](const Descriptor &row) {
        return row.type == tensor.getType();
      });
  ArrayRef<int64_t> shape = tensor.getShape();
  std::string header = llvm::formatv(
      "{{'descr': '{0}', 'fortran_order': False, 'shape': ({1}{2}), }",
      descriptor->text, llvm::iterator_range(shape),
      shape.size() == 1 ? "," : "");
  // The format wants a newline last, and the data at a multiple of 64 bytes.
  size_t used = magic.size() + 4 + header.size() + 1;
  header.append(llvm::offsetToAlignment(used, llvm::Align(64)), ' ');
  header += '\n';

  os << magic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, header.size(),
                                         llvm::endianness::little);
  os << header << llvm::toStringRef(tensor.getBytes());
}

llvm::Error tosaic::writeNpy(StringRef path, const TensorRef &tensor) {
  return writeFile(path, [&](raw_ostream &os) { printNpy(tensor, os); });
}

//===- Encoding.cpp - Types and operands in TOSA files --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Serialization/Encoding.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::tosaic;

/// A type is written as its first row.
static constexpr std::pair<StringLiteral, ElementType> dtypes[] = {
    {"BOOL", ElementType::Bool},       {"INT4", ElementType::I4},
    {"INT8", ElementType::I8},         {"INT16", ElementType::I16},
    {"INT32", ElementType::I32},       {"INT48", ElementType::I48},
    {"UINT8", ElementType::U8},        {"UINT16", ElementType::U16},
    {"FP8E4M3", ElementType::FP8E4M3}, {"FP8E5M2", ElementType::FP8E5M2},
    {"FP16", ElementType::F16},        {"BF16", ElementType::BF16},
    {"FP32", ElementType::F32},        {"FLOAT", ElementType::F32},
};

std::optional<ElementType> tosaic::parseDType(StringRef name) {
  for (auto [rowName, type] : dtypes)
    if (rowName == name)
      return type;
  return std::nullopt;
}

StringRef tosaic::getDTypeName(ElementType type) {
  for (auto [name, rowType] : dtypes)
    if (rowType == type)
      return name;
  return {};
}

size_t tosaic::getPackedSize(ElementType type, size_t count) {
  if (type == ElementType::Bool)
    return count;
  return llvm::divideCeil(count * getBitWidth(type), 8);
}

bool tosaic::isPacked(ElementType type) {
  return getBitWidth(type) != 8 * getStorageSize(type);
}

SmallVector<int64_t> tosaic::unpackElements(ElementType type,
                                            ArrayRef<char> data, size_t count) {
  assert(data.size() >= getPackedSize(type, count) && "too little data");
  size_t size = getPackedSize(type, 1);
  return llvm::map_to_vector(llvm::seq(count), [&](size_t index) -> int64_t {
    if (type == ElementType::Bool)
      return data[index] != 0;
    if (type == ElementType::I4)
      return llvm::SignExtend64<4>(data[index / 2] >> (index % 2 * 4));
    uint64_t bits = 0;
    std::memcpy(&bits, &data[index * size], size);
    return llvm::SignExtend64(bits, getBitWidth(type));
  });
}

std::string tosaic::packElements(const TensorRef &tensor) {
  ElementType type = tensor.getType();
  size_t size = getPackedSize(type, 1);
  std::string data(getPackedSize(type, tensor.getNumElements()), '\0');
  for (int64_t index : llvm::seq(tensor.getNumElements())) {
    int64_t value = tensor.getInt(index);
    if (type == ElementType::I4)
      data[index / 2] |= static_cast<char>((value & 0xF) << (index % 2 * 4));
    else
      std::memcpy(&data[index * size], &value, size);
  }
  return data;
}

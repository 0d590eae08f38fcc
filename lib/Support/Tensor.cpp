//===- Tensor.cpp - Tensors in memory -------------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/Tensor.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Limits.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <random>

using namespace mlir;
using namespace mlir::tosaic;

static_assert(std::endian::native == std::endian::little,
              "an element is the first bytes of a wider integer");

int64_t TensorSpec::getNumElements() const { return llvm::product_of(shape); }

size_t TensorSpec::getSizeInBytes() const {
  return getNumElements() * getStorageSize(type);
}

llvm::Expected<int64_t> tosaic::countElements(ArrayRef<int64_t> shape) {
  if (shape.size() > limits::maxRank)
    return makeError("rank {0} is past the limit of {1}", shape.size(),
                     limits::maxRank);
  // Zeros are left out so that they cannot hide dimensions that overflow.
  int64_t count = 1;
  for (int64_t size : shape) {
    if (size < 0)
      return makeError("shape [{0}] has a negative dimension",
                       llvm::iterator_range(shape));
    if (size > limits::maxElements / count)
      return makeError("shape [{0}] is past the limit of {1} elements",
                       llvm::iterator_range(shape), limits::maxElements);
    count *= std::max<int64_t>(size, 1);
  }
  return llvm::is_contained(shape, 0) ? 0 : count;
}

std::string tosaic::formatType(ElementType type, ArrayRef<int64_t> shape) {
  std::string text;
  for (int64_t size : shape)
    text += std::to_string(size) + "x";
  return text + getName(type).str();
}

std::optional<size_t> tosaic::findTensor(ArrayRef<TensorSpec> specs,
                                         StringRef name) {
  for (auto [position, spec] : llvm::enumerate(specs))
    if (spec.name == name)
      return position;
  size_t position = 0;
  name.consume_front("#");
  if (!name.getAsInteger(10, position) && position < specs.size())
    return position;
  return std::nullopt;
}

/// Keeps the bits of `value` that `type` has, and extends them again.
static int64_t wrap(uint64_t value, ElementType type) {
  unsigned width = getBitWidth(type);
  if (isUnsigned(type) || isFloat(type))
    return static_cast<int64_t>(value &
                                llvm::maskTrailingOnes<uint64_t>(width));
  return llvm::SignExtend64(value, width);
}

int64_t TensorRef::getInt(int64_t index) const {
  // Kernels pack their weights through here, so i8 and f32 have short paths.
  if (type == ElementType::I8)
    return static_cast<int8_t>(bytes[index]);
  size_t size = getStorageSize(type);
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * size], size);
  return wrap(bits, type);
}

double TensorRef::getDouble(int64_t index) const {
  if (type == ElementType::F32) {
    float value;
    std::memcpy(&value, &bytes[index * sizeof(value)], sizeof(value));
    return value;
  }
  int64_t bits = getInt(index);
  if (type == ElementType::I8)
    return static_cast<double>(bits);
  if (isFloat(type))
    return APFloat(getFloatSemantics(type), APInt(getBitWidth(type), bits))
        .convertToDouble();
  return isUnsigned(type) ? static_cast<double>(static_cast<uint64_t>(bits))
                          : static_cast<double>(bits);
}

std::string TensorRef::formatElement(int64_t index) const {
  if (isUnsigned(type))
    return std::to_string(static_cast<uint64_t>(getInt(index)));
  if (!isFloat(type))
    return std::to_string(getInt(index));
  double value = getDouble(index);
  if (std::isnan(value))
    return "nan";
  std::array<char, 32> text{};
  std::to_chars_result result =
      type == ElementType::F64
          ? std::to_chars(text.begin(), text.end(), value)
          : std::to_chars(text.begin(), text.end(), static_cast<float>(value));
  return {text.data(), result.ptr};
}

void TensorRef::printElements(raw_ostream &os) const {
  llvm::interleave(
      llvm::seq(getNumElements()), os,
      [&](int64_t index) { os << formatElement(index); }, " ");
}

Tensor::Tensor(ElementType type, ArrayRef<int64_t> shape,
               std::unique_ptr<llvm::WritableMemoryBuffer> storage)
    : TensorRef(type, shape, storage->getBuffer()),
      storage(std::move(storage)) {}

llvm::Expected<Tensor> Tensor::create(ElementType type,
                                      ArrayRef<int64_t> shape) {
  llvm::Expected<int64_t> count = countElements(shape);
  if (!count)
    return count.takeError();
  size_t size = *count * getStorageSize(type);
  auto storage = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      size, "", llvm::Align(alignment));
  if (!storage)
    return makeError("out of memory for a tensor of {0}",
                     formatType(type, shape));
  std::memset(storage->getBufferStart(), 0, size);
  return Tensor(type, shape, std::move(storage));
}

llvm::Expected<Tensor> Tensor::createRandom(const TensorSpec &spec,
                                            uint64_t seed) {
  llvm::Expected<Tensor> tensor = create(spec);
  if (!tensor)
    return tensor;
  // The standard fixes this engine's output, but not that of distributions.
  std::mt19937_64 engine(seed);
  for (int64_t index : llvm::seq(tensor->getNumElements())) {
    auto bits = static_cast<int64_t>(engine());
    if (isFloat(spec.type))
      tensor->setDouble(index, static_cast<double>(bits) * 0x1p-63);
    else
      tensor->setInt(index, spec.type == ElementType::I64 ? bits & 1 : bits);
  }
  return tensor;
}

void Tensor::setInt(int64_t index, int64_t value) {
  size_t size = getStorageSize(type);
  int64_t bits = wrap(value, type);
  std::memcpy(getData() + index * size, &bits, size);
}

void Tensor::setDouble(int64_t index, double value) {
  if (type == ElementType::F32) {
    setInt(index, std::bit_cast<uint32_t>(static_cast<float>(value)));
    return;
  }
  APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(getFloatSemantics(type), APFloat::rmNearestTiesToEven,
                  &losesInfo);
  setInt(index, rounded.bitcastToAPInt().getSExtValue());
}

//===- Tensor.h - Tensors in memory -----------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_TENSOR_H
#define TOSAIC_SUPPORT_TENSOR_H

#include "tosaic/Support/ElementType.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mlir::tosaic {

/// How integers stand for reals: `real = scale * (integer - zeroPoint)`.
struct Quantization {
  /// One entry each, or one for each index of `axis`.
  std::vector<double> scales;
  std::vector<int64_t> zeroPoints;
  std::optional<int64_t> axis;
};

/// An input or an output of a model.
struct TensorSpec {
  std::string name;
  ElementType type = ElementType::F32;
  SmallVector<int64_t> shape;
  std::optional<Quantization> quantization = std::nullopt;

  int64_t getNumElements() const;
  size_t getSizeInBytes() const;
};

/// Returns the number of elements of `shape`, or an error if it has a negative
/// dimension or passes a limit.
llvm::Expected<int64_t> countElements(ArrayRef<int64_t> shape);

/// Writes a type as in `1x8x8x3xi8`.
std::string formatType(ElementType type, ArrayRef<int64_t> shape);

/// Returns the position of the tensor called `name`. A number that is no
/// tensor's name stands for that position, with or without a `#` before it.
std::optional<size_t> findTensor(ArrayRef<TensorSpec> specs, StringRef name);

/// A view of dense, row-major elements, stored as `ElementType` describes.
class TensorRef {
public:
  TensorRef(ElementType type, ArrayRef<int64_t> shape, ArrayRef<char> bytes)
      : type(type), shape(shape), bytes(bytes) {}

  ElementType getType() const { return type; }
  ArrayRef<int64_t> getShape() const { return shape; }
  ArrayRef<char> getBytes() const { return bytes; }
  int64_t getNumElements() const {
    return static_cast<int64_t>(bytes.size() / getStorageSize(type));
  }

  /// Returns an element of an integer or boolean tensor, or the bits of a
  /// float.
  int64_t getInt(int64_t index) const;

  /// Returns an element of any tensor. Every float is exact.
  double getDouble(int64_t index) const;

  /// Writes an element so that it reads back the same: booleans as 0 and 1,
  /// and the special floats as `inf`, `-inf` and `nan`.
  std::string formatElement(int64_t index) const;

  /// Prints every element, separated by spaces.
  void printElements(raw_ostream &os) const;

protected:
  ElementType type;
  SmallVector<int64_t> shape;
  ArrayRef<char> bytes;
};

/// A tensor that owns its elements.
class Tensor : public TensorRef {
public:
  static constexpr size_t alignment = 64;

  /// Allocates a tensor of zeros.
  static llvm::Expected<Tensor> create(ElementType type,
                                       ArrayRef<int64_t> shape);
  static llvm::Expected<Tensor> create(const TensorSpec &spec) {
    return create(spec.type, spec.shape);
  }

  /// Allocates a tensor whose values depend only on `spec` and `seed`: integers
  /// uniform over their type, and floats uniform in [-1, 1]. An i64 is 0 or 1,
  /// which is valid as an index or a mask.
  static llvm::Expected<Tensor> createRandom(const TensorSpec &spec,
                                             uint64_t seed);

  char *getData() { return storage->getBufferStart(); }
  const char *getData() const { return storage->getBufferStart(); }

  /// Sets an element of an integer tensor to `value`, wrapped to its type, or
  /// the bits of a float.
  void setInt(int64_t index, int64_t value);

  /// Sets an element of a float tensor to `value`, rounded to nearest.
  void setDouble(int64_t index, double value);

private:
  Tensor(ElementType type, ArrayRef<int64_t> shape,
         std::unique_ptr<llvm::WritableMemoryBuffer> storage);

  std::unique_ptr<llvm::WritableMemoryBuffer> storage;
};

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_TENSOR_H

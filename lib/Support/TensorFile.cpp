//===- TensorFile.cpp - Tensors from files, for a model -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/TensorFile.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/File.h"
#include "tosaic/Support/OutputFiles.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tosaic;

llvm::Expected<Tensor> tosaic::readTensor(StringRef path) {
  auto buffer = readFile(path);
  if (!buffer)
    return buffer.takeError();
  StringRef contents = (*buffer)->getBuffer();
  llvm::Expected<Tensor> tensor = hasExtension(path, ".json")
                                      ? parseTensorJSON(contents)
                                      : parseNpy(contents);
  if (!tensor)
    return addContext(path, tensor.takeError());
  return tensor;
}

/// A file may give a scalar the shape `[1]`.
static bool isSameShape(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  auto isScalar = [](ArrayRef<int64_t> shape) {
    return shape.empty() || (shape.size() == 1 && shape.front() == 1);
  };
  return a == b || (isScalar(a) && isScalar(b));
}

static bool isInteger(ElementType type) {
  return !isFloat(type) && type != ElementType::Bool;
}

/// Whether a file of type `stored` holds the bits of a `wanted` tensor.
static bool holdsBitsOf(ElementType stored, ElementType wanted) {
  switch (wanted) {
  case ElementType::BF16:
    return stored == ElementType::BF16 || stored == ElementType::U16;
  case ElementType::FP8E4M3:
  case ElementType::FP8E5M2:
    // Every fp8 type that NumPy saves as one opaque byte is read as E4M3.
    return stored == wanted || stored == ElementType::U8 ||
           stored == ElementType::FP8E4M3;
  default:
    return stored == wanted;
  }
}

/// Whether a file of type `stored` can hold the values of a `wanted` tensor.
static bool holdsValuesOf(ElementType stored, ElementType wanted) {
  if (isFloat(wanted))
    return stored == ElementType::F32 && getBitWidth(wanted) < 32;
  return isInteger(stored) && isInteger(wanted);
}

/// Copies one element, and returns whether it kept its value.
static bool convertElement(const TensorRef &from, Tensor &to, int64_t index) {
  if (isFloat(to.getType())) {
    double value = from.getDouble(index);
    to.setDouble(index, value);
    return to.getDouble(index) == value || std::isnan(value);
  }
  int64_t value = from.getInt(index);
  to.setInt(index, value);
  return to.getInt(index) == value &&
         (value >= 0 || isUnsigned(from.getType()) == isUnsigned(to.getType()));
}

llvm::Expected<Tensor> tosaic::conformTensor(Tensor tensor,
                                             const TensorSpec &spec,
                                             Overflow overflow) {
  ArrayRef<int64_t> shape = tensor.getShape();
  if (shape == ArrayRef(spec.shape) && tensor.getType() == spec.type)
    return tensor;

  bool hasBits = holdsBitsOf(tensor.getType(), spec.type);
  if (!isSameShape(shape, spec.shape) ||
      !(hasBits || holdsValuesOf(tensor.getType(), spec.type)))
    return makeError("the tensor is {0}, but '{1}' is {2}",
                     formatType(tensor.getType(), shape), spec.name,
                     formatType(spec.type, spec.shape));

  llvm::Expected<Tensor> result = Tensor::create(spec);
  if (!result)
    return result;
  if (hasBits) {
    llvm::copy(tensor.getBytes(), result->getData());
    return result;
  }
  bool mayWrap = overflow == Overflow::Wrap && !isFloat(spec.type);
  for (int64_t index : llvm::seq(tensor.getNumElements()))
    if (!convertElement(tensor, *result, index) && !mayWrap)
      return makeError("element {0} is {1}, but '{2}' is {3}, which cannot "
                       "hold that value",
                       index, tensor.formatElement(index), spec.name,
                       formatType(spec.type, spec.shape));
  return result;
}

llvm::Expected<Tensor>
tosaic::readTensor(StringRef path, const TensorSpec &spec, Overflow overflow) {
  llvm::Expected<Tensor> tensor = readTensor(path);
  if (!tensor)
    return tensor;
  tensor = conformTensor(std::move(*tensor), spec, overflow);
  if (!tensor)
    return addContext(path, tensor.takeError());
  return tensor;
}

llvm::Error tosaic::writeTensors(OutputFiles &files, StringRef folder,
                                 ArrayRef<TensorSpec> specs,
                                 ArrayRef<Tensor> tensors) {
  if (std::error_code code = llvm::sys::fs::create_directories(folder))
    return makeError("{0}: {1}", folder, code.message());
  // Different names can have the same safe form.
  llvm::StringMap<unsigned> uses;
  for (auto [spec, tensor] : llvm::zip(specs, tensors)) {
    std::string stem = getSafeFileName(spec.name);
    while (unsigned count = uses[stem]++)
      stem += "." + std::to_string(count);
    SmallString<256> path(folder);
    llvm::sys::path::append(path, stem + ".npy");
    if (llvm::Error error =
            files.write(path, [&](raw_ostream &os) { printNpy(tensor, os); }))
      return error;
  }
  return llvm::Error::success();
}

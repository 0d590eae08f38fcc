//===- Constant.cpp - The elements of attributes --------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/Constant.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::tosaic;

/// Constants up to this size stay in the IR's text, where they can be read.
static constexpr size_t maxInlineBytes = 1024;

static ElementType getElementTypeOf(ShapedType type) {
  std::optional<ElementType> element = getElementType(type.getElementType());
  assert(element && "expected a known element type");
  return *element;
}

/// Whether an element's value fills its storage. MLIR lays out the others in
/// its own way.
static bool fillsStorage(ElementType type) {
  return getBitWidth(type) == 8 * getStorageSize(type);
}

bool Constant::isReadable(ElementsAttr attr) {
  std::optional<ElementType> type = getElementType(attr.getElementType());
  if (!type)
    return false;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr))
    return resource.getData().size() ==
           static_cast<size_t>(attr.getNumElements()) * getStorageSize(*type);
  return isa<DenseIntOrFPElementsAttr>(attr);
}

Constant::Constant(ElementsAttr attr)
    : TensorRef(getElementTypeOf(attr.getShapedType()),
                attr.getShapedType().getShape(), {}) {
  assert(isReadable(attr) && "expected a readable attribute");
  auto dense = dyn_cast<DenseElementsAttr>(attr);
  bytes = dense ? dense.getRawData()
                : cast<DenseResourceElementsAttr>(attr).getData();
  size_t size = getStorageSize(type);
  size_t count = attr.getNumElements();
  if (fillsStorage(type) && bytes.size() == count * size)
    return;

  copy = std::make_unique_for_overwrite<char[]>(count * size);
  for (size_t index = 0; index < count; ++index) {
    int64_t value = 0;
    if (!dense || fillsStorage(type))
      value = getInt(dense ? 0 : static_cast<int64_t>(index));
    else if (type == ElementType::Bool)
      value = dense.getValues<bool>()[index];
    else
      value = dense.getValues<APInt>()[index].getSExtValue();
    std::memcpy(&copy[index * size], &value, size);
  }
  bytes = {copy.get(), count * size};
}

SmallVector<int64_t> tosaic::getIntValues(ElementsAttr attr) {
  Constant constant(attr);
  return llvm::map_to_vector(
      llvm::seq(constant.getNumElements()),
      [&](int64_t index) { return constant.getInt(index); });
}

SmallVector<double> tosaic::getDoubleValues(ElementsAttr attr) {
  Constant constant(attr);
  return llvm::map_to_vector(
      llvm::seq(constant.getNumElements()),
      [&](int64_t index) { return constant.getDouble(index); });
}

/// Returns `name` as a bare identifier, which a resource's key must be, and
/// with a number after it if it is taken.
static std::string getResourceKey(StringRef name, MLIRContext *context) {
  std::string key = !name.empty() && llvm::isAlpha(name.front()) ? "" : "_";
  for (char c : name.take_back(64))
    key += llvm::isAlnum(c) ? c : '_';
  // MLIR would try every number from 1, which takes quadratic time.
  DenseResourceElementsHandle::getManagerInterface(context)
      .getBlobManager()
      .getBlobMap([&](const auto &resources) {
        if (resources.contains(key))
          key += "_" + std::to_string(resources.size());
      });
  return key;
}

ElementsAttr tosaic::makeConstant(ShapedType type, ArrayRef<char> bytes,
                                  StringRef name,
                                  std::shared_ptr<const void> owner) {
  ElementType element = getElementTypeOf(type);
  size_t size = getStorageSize(element);
  assert(bytes.size() == type.getNumElements() * size && "wrong size of data");
  if (!fillsStorage(element)) {
    TensorRef tensor(element, type.getShape(), bytes);
    return makeIntConstant(
        type, llvm::map_to_vector(
                  llvm::seq(tensor.getNumElements()),
                  [&](int64_t index) { return tensor.getInt(index); }));
  }

  bool isSplat =
      !bytes.empty() && bytes.drop_front(size) == bytes.drop_back(size);
  if (isSplat || bytes.size() <= maxInlineBytes)
    return DenseElementsAttr::getFromRawBuffer(
        type, isSplat ? bytes.take_front(size) : bytes);

  bool canShare = owner && llvm::isAddrAligned(llvm::Align(size), bytes.data());
  AsmResourceBlob blob =
      canShare ? UnmanagedAsmResourceBlob::allocateWithAlign(
                     bytes, size,
                     [owner = std::move(owner)](void *, size_t, size_t) {})
               : HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, size);
  return DenseResourceElementsAttr::get(
      type, getResourceKey(name, type.getContext()), std::move(blob));
}

ElementsAttr tosaic::makeIntConstant(ShapedType type,
                                     ArrayRef<int64_t> values) {
  unsigned width = type.getElementTypeBitWidth();
  return DenseElementsAttr::get(
      type, llvm::map_to_vector(values, [&](int64_t value) {
        return APInt(width, value, /*isSigned=*/true, /*implicitTrunc=*/true);
      }));
}

//===- Declaration.cpp - A tensor of a TOSA file --------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Declaration.h"

#include "Operator.h"

#include "tosaic/Serialization/Encoding.h"
#include "tosaic/Support/Constant.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

InFlightDiagnostic Declaration::emitError() const {
  return mlir::emitError(loc) << "tensor '" << getName() << "': ";
}

bool Declaration::isShape() const {
  return record.getKind("rank") != Record::Kind::Absent ||
         record.getEnumName("type") == "SHAPE";
}

bool Declaration::isUnsigned() const {
  return StringRef(record.getEnumName("type")).starts_with("UINT");
}

StringRef Declaration::getVariableName() const {
  StringRef name = record.getString("variable_name");
  return name.empty() ? getName() : name;
}

FailureOr<TensorSpec> Declaration::readSpec() const {
  if (record.getInt("is_unranked"))
    return emitError() << "unranked tensors are not supported";
  if (record.getInt("block_shape") || record.getInt("scale_type"))
    return emitError() << "only the TOSA 1.1 draft has block-scaled "
                          "types, and they are not supported";
  std::string dtype = record.getEnumName("type");
  if (std::optional<ElementType> type = parseDType(dtype))
    return TensorSpec{getName().str(), *type, record.getInts("shape")};
  if (dtype == "UNKNOWN" || llvm::isDigit(dtype.front()))
    return emitError() << "TOSA " << tosaic::getName(file.getVersion())
                       << " has no type " << dtype;
  return emitError() << "only the TOSA 1.1 draft has the type " << dtype
                     << ", and it is not supported";
}

FailureOr<RankedTensorType> Declaration::readType() const {
  FailureOr<TensorSpec> spec = readSpec();
  if (failed(spec) ||
      failed(verifyShape(loc, "tensor '" + spec->name + "'", spec->shape)))
    return failure();
  return getTensorType(*spec, loc.getContext());
}

FailureOr<ArrayRef<char>> Declaration::readData(size_t size) const {
  llvm::Expected<ArrayRef<char>> data = file.getData(record);
  if (!data)
    return emitError() << llvm::toString(data.takeError());
  // Writers may pad the data to a multiple of eight bytes, even where there is
  // none.
  if (data->size() < size ||
      data->size() > llvm::alignTo<8>(std::max<size_t>(size, 1)))
    return emitRuleError(loc, Rule::ConstantShapeMismatch,
                         "tensor '" + getName() + "'")
           << "the data has " << data->size() << " bytes, must have " << size;
  return data->take_front(size);
}

FailureOr<ElementsAttr> Declaration::readElements() const {
  FailureOr<RankedTensorType> type = readType();
  if (failed(type))
    return failure();
  ElementType element = *getElementType(type->getElementType());
  size_t count = type->getNumElements();
  // 0.80 stores a bf16 as the f32 of the same value.
  bool isWidened =
      element == ElementType::BF16 && file.getVersion() < TosaVersion::V1;
  FailureOr<ArrayRef<char>> data =
      readData(getPackedSize(isWidened ? ElementType::F32 : element, count));
  if (failed(data))
    return failure();
  if (isWidened) {
    SmallVector<char> highHalves;
    for (size_t index : llvm::seq(count))
      llvm::append_range(highHalves, data->slice(4 * index + 2, 2));
    return makeConstant(*type, highHalves, getName());
  }
  if (isPacked(element))
    return makeIntConstant(*type, unpackElements(element, *data, count));
  return makeConstant(*type, *data, getName(), file.getOwner());
}

bool Declaration::hasData() const {
  return !record.getBytes("data").empty() || record.getInt("size") != 0;
}

FailureOr<SmallVector<int64_t>> Declaration::readSizes() const {
  // Some files declare a shape as a tensor, whose one size is the rank.
  SmallVector<int64_t> shape = record.getInts("shape");
  auto rank = static_cast<uint32_t>(shape.empty() ? record.getInt("rank")
                                                  : shape.front());
  FailureOr<ArrayRef<char>> data = readData(rank * sizeof(int64_t));
  if (failed(data))
    return failure();
  return unpackElements(ElementType::I64, *data, rank);
}

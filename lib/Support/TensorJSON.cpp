//===- TensorJSON.cpp - Tensors as nested JSON lists ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/Error.h"
#include "tosaic/Support/TensorFile.h"
#include "tosaic/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tosaic;
namespace json = llvm::json;

static std::optional<ElementType> parseNumpyTypeName(StringRef name) {
  return llvm::StringSwitch<std::optional<ElementType>>(name.lower())
      .Case("bool", ElementType::Bool)
      .Case("int8", ElementType::I8)
      .Case("int16", ElementType::I16)
      .Case("int32", ElementType::I32)
      .Case("int64", ElementType::I64)
      .Case("uint8", ElementType::U8)
      .Case("uint16", ElementType::U16)
      .Case("uint32", ElementType::U32)
      .Case("uint64", ElementType::U64)
      .Case("float8_e4m3fn", ElementType::FP8E4M3)
      .Case("float8_e5m2", ElementType::FP8E5M2)
      .Case("float16", ElementType::F16)
      .Case("bfloat16", ElementType::BF16)
      .Case("float32", ElementType::F32)
      .Case("float64", ElementType::F64)
      .Default(std::nullopt);
}

static std::optional<double> getFloat(const json::Value &value) {
  std::optional<StringRef> word = value.getAsString();
  if (!word)
    return value.getAsNumber();
  return llvm::StringSwitch<std::optional<double>>(*word)
      .Case("NaN", NAN)
      .Case("Infinity", INFINITY)
      .Case("-Infinity", -INFINITY)
      .Default(std::nullopt);
}

/// The parser makes a double of a number that is written as one or is past 64
/// bits, and a large double is not the integer that the text had.
static std::optional<int64_t> getInteger(const json::Value &value) {
  if (std::abs(value.getAsNumber().value_or(0)) < 0x1p53)
    return value.getAsInteger();
  int64_t number = 0;
  if (!llvm::to_integer(llvm::formatv("{0}", value).str(), number, 10))
    return std::nullopt;
  return number;
}

/// Stores `value` if it is one of the tensor's type.
static bool setElement(Tensor &tensor, int64_t index,
                       const json::Value &value) {
  ElementType type = tensor.getType();
  if (isFloat(type)) {
    std::optional<double> number = getFloat(value);
    tensor.setDouble(index, number.value_or(0));
    // Decimals are rounded, but not out of the type's range.
    double stored = tensor.getDouble(index);
    return number && std::isnan(stored) == std::isnan(*number) &&
           std::isinf(stored) == std::isinf(*number);
  }
  std::optional<int64_t> number;
  if (type == ElementType::Bool && value.getAsBoolean())
    number = *value.getAsBoolean();
  else if (type == ElementType::U64)
    number = value.getAsUINT64();
  else
    number = getInteger(value);
  tensor.setInt(index, number.value_or(0));
  return tensor.getInt(index) == number;
}

/// Appends the leaves of `value`, which must be nested as `shape` says.
static bool flatten(const json::Value &value, ArrayRef<int64_t> shape,
                    std::vector<const json::Value *> &leaves) {
  const json::Array *list = value.getAsArray();
  if (shape.empty()) {
    leaves.push_back(&value);
    return !list;
  }
  return list && std::ssize(*list) == shape.front() &&
         llvm::all_of(*list, [&](const json::Value &item) {
           return flatten(item, shape.drop_front(), leaves);
         });
}

llvm::Expected<Tensor> tosaic::parseTensorJSON(StringRef text) {
  llvm::Expected<json::Value> root = parseJSON(text);
  if (!root)
    return root.takeError();
  const json::Object *object = root->getAsObject();
  if (!object || !object->getString("type") || !object->get("data"))
    return makeError(R"(a tensor needs a "type" and its "data")");
  StringRef typeName = *object->getString("type");
  std::optional<ElementType> type = parseNumpyTypeName(typeName);
  if (!type)
    return makeError("the element type '{0}' is not supported", typeName);

  const json::Value &data = *object->get("data");
  SmallVector<int64_t> shape;
  for (const json::Array *list = data.getAsArray(); list;
       list = list->empty() ? nullptr : list->front().getAsArray())
    shape.push_back(std::ssize(*list));
  std::vector<const json::Value *> leaves;
  if (!flatten(data, shape, leaves))
    return makeError(
        "the lists are ragged: the first ones make a tensor of {0}",
        formatType(*type, shape));

  llvm::Expected<Tensor> tensor = Tensor::create(*type, shape);
  if (!tensor)
    return tensor;
  for (auto [index, leaf] : llvm::enumerate(leaves))
    if (!setElement(*tensor, static_cast<int64_t>(index), *leaf))
      return makeError("element {0} is {1}, which is no value of {2}", index,
                       *leaf, typeName);
  return tensor;
}

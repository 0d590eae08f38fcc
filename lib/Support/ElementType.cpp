//===- ElementType.cpp - The types of tensor elements ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/ElementType.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/APFloat.h"

#include <array>

using namespace mlir;
using namespace mlir::tosaic;

namespace {
struct TypeInfo {
  StringLiteral name;
  unsigned bitWidth;
  bool isUnsigned = false;
  const llvm::fltSemantics &(*getSemantics)() = nullptr;
};
} // namespace

/// Indexed by `ElementType`.
static constexpr auto typeInfos = std::to_array<TypeInfo>({
    {"i1", 1, true},
    {"i4", 4},
    {"i8", 8},
    {"i16", 16},
    {"i32", 32},
    {"i48", 48},
    {"i64", 64},
    {"ui8", 8, true},
    {"ui16", 16, true},
    {"ui32", 32, true},
    {"ui64", 64, true},
    {"f8E4M3FN", 8, false, APFloat::Float8E4M3FN},
    {"f8E5M2", 8, false, APFloat::Float8E5M2},
    {"f16", 16, false, APFloat::IEEEhalf},
    {"bf16", 16, false, APFloat::BFloat},
    {"f32", 32, false, APFloat::IEEEsingle},
    {"f64", 64, false, APFloat::IEEEdouble},
});

static const TypeInfo &getInfo(ElementType type) {
  return typeInfos[static_cast<size_t>(type)];
}

StringRef tosaic::getName(ElementType type) { return getInfo(type).name; }

unsigned tosaic::getStorageSize(ElementType type) {
  return llvm::bit_ceil(llvm::divideCeil(getBitWidth(type), 8U));
}

unsigned tosaic::getBitWidth(ElementType type) {
  return getInfo(type).bitWidth;
}

bool tosaic::isFloat(ElementType type) {
  return getInfo(type).getSemantics != nullptr;
}

bool tosaic::isUnsigned(ElementType type) { return getInfo(type).isUnsigned; }

const llvm::fltSemantics &tosaic::getFloatSemantics(ElementType type) {
  assert(isFloat(type) && "expected a float type");
  return getInfo(type).getSemantics();
}

std::optional<ElementType> tosaic::getElementType(Type type, bool asUnsigned) {
  auto describes = [&](const TypeInfo &info) {
    if (auto floatType = dyn_cast<FloatType>(type))
      return info.getSemantics &&
             &info.getSemantics() == &floatType.getFloatSemantics();
    bool wantUnsigned =
        asUnsigned || type.isUnsignedInteger() || type.isInteger(1);
    return !info.getSemantics && type.isInteger(info.bitWidth) &&
           info.isUnsigned == wantUnsigned;
  };
  const auto *found = llvm::find_if(typeInfos, describes);
  if (found == typeInfos.end())
    return std::nullopt;
  return static_cast<ElementType>(found - typeInfos.begin());
}

Type tosaic::getIRType(ElementType type, MLIRContext *context) {
  switch (type) {
  case ElementType::FP8E4M3:
    return Float8E4M3FNType::get(context);
  case ElementType::FP8E5M2:
    return Float8E5M2Type::get(context);
  case ElementType::F16:
    return Float16Type::get(context);
  case ElementType::BF16:
    return BFloat16Type::get(context);
  case ElementType::F32:
    return Float32Type::get(context);
  case ElementType::F64:
    return Float64Type::get(context);
  default:
    return IntegerType::get(context, getBitWidth(type));
  }
}

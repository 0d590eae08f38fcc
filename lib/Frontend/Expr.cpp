//===- Expr.cpp - A tensor of a model being imported ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Expr.h"

#include "tosaic/Frontend/GraphBuilder.h"
#include "tosaic/Frontend/Quantization.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::frontend;

Expr::operator bool() const { return builder && builder->ok(); }

int64_t Expr::dim(int64_t axis) const {
  if (axis < -getRank() || axis >= getRank())
    return 1;
  return shape[axis < 0 ? axis + getRank() : axis];
}

bool Expr::resolveAxis(int64_t &axis) const {
  if (*this && (axis < -getRank() || axis >= getRank()))
    builder->invalid(axis < 0 ? Rule::AxisSmallerZero : Rule::AxisLargerRank,
                     "{0} has no axis {1}", str(), axis);
  if (axis < 0)
    axis += getRank();
  return static_cast<bool>(*this);
}

bool Expr::expectRank(int64_t low, int64_t high) const {
  if (*this && (getRank() < low || getRank() > high))
    builder->invalid(Rule::WrongRank, "{0} has rank {1}, must have {2} {3}",
                     str(), getRank(), getRank() < low ? "at least" : "at most",
                     getRank() < low ? low : high);
  return static_cast<bool>(*this);
}

bool Expr::expectFloat() const {
  if (*this && !isFloat())
    builder->refuse("only floats are supported, not {0}", getName(type));
  return static_cast<bool>(*this);
}

bool Expr::expectOneElement() const {
  if (*this && getNumElements() != 1)
    builder->invalid(Rule::WrongParameterShape, "{0} must have one element",
                     str());
  return static_cast<bool>(*this);
}

TensorRef Expr::getElements() const {
  return {getStorageType(type), shape, elements->bytes};
}

Expr Expr::expectConstant() const {
  Expr plain = expandScaled(*this);
  if (!plain || plain.isConstant())
    return plain;
  SmallVector<std::string> inputs = builder->findInputsOf(plain);
  if (inputs.empty())
    return builder->refuse("a parameter must be a constant, but cannot be "
                           "computed at import");
  // A caller that knows their values can import the model again with those.
  ScopedDiagnosticHandler addNames(
      builder->getContext(), [&](Diagnostic &error) {
        error.getMetadata().emplace_back(
            Builder(builder->getContext())
                .getStrArrayAttr(llvm::to_vector_of<StringRef>(inputs)));
        return failure();
      });
  return builder->refuse(
      "a parameter must be a constant, but depends on the inputs '{0:$[', ']}'",
      llvm::iterator_range(inputs));
}

Shape Expr::getInts() const {
  if (*this && isFloat())
    builder->invalid(Rule::WrongInputType, "{0} must hold integers", str());
  Expr constant = expectConstant();
  if (!constant)
    return {};
  TensorRef tensor = constant.getElements();
  return llvm::map_to_vector(llvm::seq(getNumElements()),
                             [&](int64_t i) { return tensor.getInt(i); });
}

SmallVector<double> Expr::getFloats() const {
  Expr constant = expectConstant();
  if (!constant)
    return {};
  TensorRef tensor = constant.getElements();
  return llvm::map_to_vector(llvm::seq(getNumElements()),
                             [&](int64_t i) { return tensor.getDouble(i); });
}

int64_t Expr::getInt() const {
  Shape values = expectOneElement() ? getInts() : Shape();
  return values.empty() ? 0 : values.front();
}

double Expr::getFloat() const {
  auto values = expectOneElement() ? getFloats() : SmallVector<double>();
  return values.empty() ? 0 : values.front();
}

Expr Expr::withType(ElementType newType) const {
  if (*this && type != newType &&
      (type == ElementType::F64 || newType == ElementType::F64))
    return builder->refuse("f64 is not supported here");
  Expr result = *this;
  result.type = newType;
  return result;
}

ElementType frontend::getStorageType(ElementType type) {
  return isFloat(type) && type != ElementType::F64 ? ElementType::F32 : type;
}

ElementType frontend::getCarrierType(ElementType type) {
  switch (type) {
  case ElementType::U8:
    return ElementType::I8;
  case ElementType::U16:
    return ElementType::I16;
  case ElementType::I64:
    return ElementType::I32;
  default:
    return getStorageType(type);
  }
}

int64_t frontend::getCarrierOffset(ElementType type) {
  if (type == ElementType::Bool || !isUnsigned(type))
    return 0;
  return int64_t{1} << (getBitWidth(type) - 1);
}

double frontend::getLowest(ElementType type) {
  if (isFloat(type))
    return -infinity;
  if (isUnsigned(type))
    return 0;
  return static_cast<double>(llvm::minIntN(getBitWidth(getCarrierType(type))));
}

double frontend::getHighest(ElementType type) {
  if (isFloat(type))
    return infinity;
  int width = static_cast<int>(getBitWidth(getCarrierType(type)));
  return getLowest(type) + std::ldexp(1.0, width) - 1;
}

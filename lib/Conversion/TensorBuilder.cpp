//===- TensorBuilder.cpp - Builds the linalg form of operators ------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorBuilder.h"

#include "SmallFloat.h"
#include "tosaic/Dialect/Rules.h"
#include "tosaic/Support/Constant.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tosaic;

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

RankedTensorType tosaic::getStorageType(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  unsigned width = tensor.getElementTypeBitWidth();
  if (isa<FloatType>(tensor.getElementType()) && width > 8)
    return tensor;
  return tensor.clone(
      IntegerType::get(type.getContext(), std::max(8u, llvm::bit_ceil(width))));
}

SmallVector<Type> tosaic::getStorageTypes(TypeRange types) {
  return llvm::map_to_vector(
      types, [](Type type) -> Type { return getStorageType(type); });
}

ElementsAttr tosaic::getStorageAttr(ElementsAttr attr) {
  RankedTensorType type = getStorageType(attr.getType());
  auto splat = dyn_cast<SplatElementsAttr>(attr);
  if (!splat && type.getNumElements() > 1)
    return type == attr.getType()
               ? attr
               : makeConstant(type, Constant(attr).getBytes());
  Constant element(splat ? splat.resizeSplat(splat.getType().clone({1}))
                         : attr);
  return DenseElementsAttr::getFromRawBuffer(type, element.getBytes());
}

ElementsAttr StoredTensor::getConstant() const {
  auto constant = value.getDefiningOp<arith::ConstantOp>();
  return constant ? cast<ElementsAttr>(constant.getValue()) : ElementsAttr();
}

TypedAttr StoredTensor::getSplat() const {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(getConstant());
  return splat ? splat.getSplatValue<TypedAttr>() : TypedAttr();
}

std::optional<int64_t> StoredTensor::getSplatInt() const {
  if (auto integer = dyn_cast_if_present<IntegerAttr>(getSplat()))
    return integer.getInt();
  return std::nullopt;
}

StoredTensor TensorBuilder::operator[](Value operand) const {
  return {state.tensors.lookup(operand), getElementTypeOrSelf(operand)};
}

SmallVector<Value> TensorBuilder::lookup(ValueRange operands) const {
  return llvm::map_to_vector(
      operands, [&](Value operand) { return state.tensors.lookup(operand); });
}

Scalar TensorBuilder::load(Value stored, Type elementType) {
  Scalar value(*this, stored);
  auto format = dyn_cast_if_present<FloatType>(elementType);
  if (!format)
    return value;
  return value.isFloat() ? value.toF32() : decodeFloat(value, format);
}

Scalar TensorBuilder::store(Scalar value, StoredTensor tensor) {
  Type storage = tensor.getType().getElementType();
  if (value.getType().isInteger(1))
    return value.zeroExtend(8);
  if (value.isFloat() && !isa<FloatType>(storage))
    return encodeFloat(value, cast<FloatType>(tensor.elementType));
  return value.to(storage);
}

//===----------------------------------------------------------------------===//
// Loop nests
//===----------------------------------------------------------------------===//

SmallVector<AffineExpr> TensorBuilder::loops(unsigned first, unsigned count) {
  return llvm::map_to_vector(llvm::seq(first, first + count),
                             [&](unsigned position) { return loop(position); });
}

Read TensorBuilder::loopBounds(unsigned first, ArrayRef<int64_t> shape) {
  return {{tensor::EmptyOp::create(*this, shape, getI8Type()), Type()},
          loops(first, shape.size())};
}

/// Returns the indices at which `input` is read for a result of `shape`.
static SmallVector<AffineExpr> getIndices(Builder &builder, const Read &input,
                                          ArrayRef<int64_t> shape) {
  if (!input.indices.empty())
    return input.indices;
  SmallVector<AffineExpr> indices;
  int64_t loop = std::ssize(shape) - input.tensor.getType().getRank();
  for (int64_t size : input.tensor.getShape()) {
    indices.push_back(loop >= 0 && size == shape[loop]
                          ? builder.getAffineDimExpr(loop)
                          : builder.getAffineConstantExpr(0));
    ++loop;
  }
  return indices;
}

StoredTensor TensorBuilder::createGeneric(StoredTensor output,
                                          unsigned numReductionLoops,
                                          ArrayRef<Read> inputs, Body body) {
  ArrayRef<int64_t> shape = output.getShape();
  SmallVector iterators(shape.size(), utils::IteratorType::parallel);
  iterators.append(numReductionLoops, utils::IteratorType::reduction);

  // A uniform input becomes a constant in the body, but not if it bounds a
  // reduction. Nor if all inputs are: MLIR's folders would then compute the
  // result, with the host's libm.
  auto isUniform = [](const Read &input) {
    return static_cast<bool>(input.tensor.getSplat());
  };
  bool allUniform = llvm::all_of(inputs, isUniform);
  auto isInlined = [&](const Read &input) {
    return numReductionLoops == 0 && isUniform(input) &&
           (!allUniform || &input != inputs.begin());
  };

  SmallVector<Value> operands;
  SmallVector<AffineMap> maps;
  auto addMap = [&](const Read &read) {
    maps.push_back(AffineMap::get(iterators.size(), /*symbolCount=*/0,
                                  getIndices(*this, read, shape),
                                  getContext()));
  };
  for (const Read &input : inputs) {
    if (isInlined(input))
      continue;
    operands.push_back(input.tensor.value);
    addMap(input);
  }
  addMap(output);

  auto buildBody = [&](OpBuilder &nested, Location, ValueRange arguments) {
    InsertionGuard guard(*this);
    setInsertionPointToEnd(nested.getBlock());
    SmallVector<Scalar> values;
    auto argument = arguments.begin();
    for (const Read &input : inputs) {
      Value stored =
          isInlined(input)
              ? arith::ConstantOp::create(*this, input.tensor.getSplat())
              : *argument++;
      values.push_back(load(stored, input.tensor.elementType));
    }
    values.emplace_back(*this, *argument);
    linalg::YieldOp::create(*this, Value(store(body(values), output)));
  };
  auto generic =
      linalg::GenericOp::create(*this, output.getType(), operands, output.value,
                                maps, iterators, buildBody);
  return {generic.getResult(0), output.elementType};
}

StoredTensor TensorBuilder::createMap(ShapedType type, ArrayRef<Read> inputs,
                                      Body body) {
  Value empty =
      tensor::EmptyOp::create(*this, getStorageType(type), ValueRange());
  return createGeneric({empty, type.getElementType()}, 0, inputs, body);
}

StoredTensor TensorBuilder::createReduction(ShapedType type, Term initial,
                                            unsigned numLoops,
                                            ArrayRef<Read> inputs, Body body) {
  return createGeneric(fill(type, initial), numLoops, inputs, body);
}

StoredTensor TensorBuilder::convert(StoredTensor tensor, Type elementType) {
  RankedTensorType type = tensor.getType().clone(elementType);
  if (tensor.getType() == getStorageType(type))
    return {tensor.value, elementType};
  return map(type, {tensor}, [](Scalar x) { return x; });
}

StoredTensor TensorBuilder::widenFP8(StoredTensor tensor) {
  bool isFP8 = isa<Float8E4M3FNType, Float8E5M2Type>(tensor.elementType);
  return isFP8 ? convert(tensor, getF32Type()) : tensor;
}

//===----------------------------------------------------------------------===//
// Within a body
//===----------------------------------------------------------------------===//

Scalar TensorBuilder::index(unsigned position) {
  return {*this, linalg::IndexOp::create(*this, position)};
}

Scalar TensorBuilder::extract(StoredTensor tensor, ArrayRef<Scalar> indices) {
  SmallVector<Value> positions = llvm::map_to_vector(
      indices, [&](Scalar index) { return Value(index.to(getIndexType())); });
  return load(tensor::ExtractOp::create(*this, tensor.value, positions),
              tensor.elementType);
}

void TensorBuilder::require(Scalar condition, const Twine &failure) {
  if (isChecked())
    enforce(condition, failure);
}

void TensorBuilder::enforce(Scalar condition, const Twine &failure) {
  if (!matchPattern(Value(condition), m_One()))
    cf::AssertOp::create(*this, condition,
                         (describeOperator(op) + ": " + failure).str());
}

Scalar TensorBuilder::add(Scalar x, Scalar y, unsigned width) {
  if (isChecked() && !x.isFloat() && !matchPattern(Value(y), m_Zero())) {
    width = width ? width : x.getWidth();
    require(fitsIn(x.toInt(64) + y.toInt(64), width),
            "a sum overflows " + Twine(width) + " bits");
  }
  return x + y;
}

Scalar TensorBuilder::subtract(Scalar x, Scalar y) {
  if (isChecked() && !x.isFloat())
    require(fitsIn(x.toInt(64) - y.toInt(64), x.getWidth()),
            "a difference overflows " + Twine(x.getWidth()) + " bits");
  return x - y;
}

Scalar TensorBuilder::accumulate(Scalar sum, Scalar x, unsigned width,
                                 bool isBounded) {
  if (sum.isFloat())
    return sum.apply<arith::AddFOp>(Value(x), arith::FastMathFlags::reassoc);
  return isBounded ? sum + x : add(sum, x, width);
}

//===----------------------------------------------------------------------===//
// Whole tensors
//===----------------------------------------------------------------------===//

StoredTensor TensorBuilder::constant(ElementsAttr attr) {
  return {arith::ConstantOp::create(*this, getStorageAttr(attr)),
          attr.getElementType()};
}

StoredTensor TensorBuilder::zeroPoint(Value operand, bool isUnsigned) {
  StoredTensor zp = (*this)[operand];
  if (zp.elementType.isInteger(8) || matchPattern(zp.value, m_Zero()) ||
      matchPattern(zp.value, m_AnyZeroFloat()) ||
      (isUnsigned && zp.getSplatInt() == INT16_MIN))
    return zp;
  if (isUnsigned)
    return map(zp.getType(), {zp}, [&](Scalar x) {
      require((x & INT16_MAX) == 0, "a zero point is neither 0 nor 32768");
      return x;
    });
  if (isChecked())
    map(zp.getType().clone(zp.elementType), {zp}, [&](Scalar x) {
      require(x == 0, "a zero point is not 0");
      return x;
    });
  return {arith::ConstantOp::create(*this, getZeroAttr(zp.getType())),
          zp.elementType};
}

Scalar TensorBuilder::element(StoredTensor tensor) {
  if (TypedAttr splat = tensor.getSplat())
    return {*this, arith::ConstantOp::create(*this, splat)};
  return extract(tensor.raw(),
                 SmallVector<Scalar>(tensor.getShape().size(),
                                     constant(getIndexType(), 0)));
}

StoredTensor TensorBuilder::fill(ShapedType type, Term number) {
  Value initial = constant(type.getElementType(), number);
  Value empty = tensor::EmptyOp::create(*this, type, ValueRange());
  return {linalg::FillOp::create(*this, initial, empty).getResult(0),
          type.getElementType()};
}

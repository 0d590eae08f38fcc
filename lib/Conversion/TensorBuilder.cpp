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
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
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
  return {mapping.lookup(operand), getElementTypeOrSelf(operand)};
}

SmallVector<Value> TensorBuilder::lookup(ValueRange operands) const {
  return llvm::map_to_vector(
      operands, [&](Value operand) { return mapping.lookup(operand); });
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
           !(allUniform && &input == inputs.begin());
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

StoredTensor TensorBuilder::copy(ArrayRef<int64_t> shape, Read input) {
  if (options.moveConstants && input.tensor.getConstant())
    return rearrange(shape, input);
  StoredTensor result = map(input.tensor.getType().clone(shape),
                            {Read(input.tensor.raw(), input.indices)},
                            [](Scalar x) { return x; });
  return {result.value, input.tensor.elementType};
}

/// Copies a tensor of `shape` to `to`, from elements of `size` bytes that lie
/// `steps` bytes apart. Returns the end of the copy.
static char *copyStrided(char *to, const char *from, size_t size,
                         ArrayRef<int64_t> shape, ArrayRef<int64_t> steps) {
  if (shape.empty())
    return std::copy_n(from, size, to);
  // A size that the compiler knows saves a call for each element.
  auto copyRow = [&](auto bytes) {
    for (int64_t i : llvm::seq(shape[0]))
      to = std::copy_n(from + i * steps[0], bytes(), to);
    return to;
  };
  if (shape.size() == 1 && size == 1)
    return copyRow(std::integral_constant<size_t, 1>());
  if (shape.size() == 1 && size == 4)
    return copyRow(std::integral_constant<size_t, 4>());
  for (int64_t i : llvm::seq(shape[0]))
    to = copyStrided(to, from + i * steps[0], size, shape.drop_front(),
                     steps.drop_front());
  return to;
}

StoredTensor TensorBuilder::rearrange(ArrayRef<int64_t> shape, Read input) {
  ElementsAttr attr = input.tensor.getConstant();
  if (!attr)
    return copy(shape, input);
  RankedTensorType type = input.tensor.getType().clone(shape);
  if (TypedAttr splat = input.tensor.getSplat())
    return {constant(DenseElementsAttr::get(type, splat)).value,
            input.tensor.elementType};

  // The offset that is read is linear in the loops.
  AffineMap indices = AffineMap::get(shape.size(), /*symbolCount=*/0,
                                     input.indices, getContext());
  Shape sourceStrides = computeStrides(input.tensor.getShape());
  int64_t size = type.getElementTypeBitWidth() / 8;
  Shape position(shape.size(), 0), steps;
  auto getOffset = [&] {
    return linearize(indices.compose(position), sourceStrides) * size;
  };
  int64_t start = getOffset();
  for (int64_t &counter : position) {
    counter = 1;
    steps.push_back(getOffset() - start);
    counter = 0;
  }

  auto bytes =
      std::make_shared<std::vector<char>>(type.getNumElements() * size);
  copyStrided(bytes->data(), Constant(attr).getBytes().data() + start, size,
              shape, steps);
  return {constant(makeConstant(type, *bytes, "moved", bytes)).value,
          input.tensor.elementType};
}

/// Collapses or expands `value` to `type`, if one operation can.
static Value regroup(TensorBuilder &builder, Value value,
                     RankedTensorType type) {
  auto from = cast<RankedTensorType>(value.getType());
  if (from == type)
    return value;
  auto groups = getReassociationIndicesForReshape(from, type);
  if (!groups)
    return {};
  if (from.getRank() > type.getRank())
    return tensor::CollapseShapeOp::create(builder, type, value, *groups);
  return tensor::ExpandShapeOp::create(builder, type, value, *groups);
}

StoredTensor TensorBuilder::reshape(StoredTensor tensor,
                                    ArrayRef<int64_t> shape) {
  RankedTensorType type = tensor.getType().clone(shape);
  if (ElementsAttr attr = tensor.getConstant()) {
    if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr))
      attr = DenseResourceElementsAttr::get(type, resource.getRawHandle());
    else
      attr = cast<DenseElementsAttr>(attr).reshape(type);
    return {constant(attr).value, tensor.elementType};
  }
  if (Value result = regroup(*this, tensor.value, type))
    return {result, tensor.elementType};
  Value flat =
      regroup(*this, tensor.value, type.clone({type.getNumElements()}));
  return {regroup(*this, flat, type), tensor.elementType};
}

StoredTensor TensorBuilder::slice(StoredTensor tensor, ArrayRef<int64_t> start,
                                  ArrayRef<int64_t> size) {
  if (size == tensor.getShape())
    return tensor;
  if (!options.moveConstants || !tensor.getConstant())
    return slice(tensor, getAsIndexOpFoldResult(getContext(), start), size);
  SmallVector<AffineExpr> indices;
  for (auto [axis, first] : llvm::enumerate(start))
    indices.push_back(loop(axis) + first);
  return rearrange(size, {tensor, indices});
}

StoredTensor TensorBuilder::slice(StoredTensor tensor,
                                  ArrayRef<OpFoldResult> start,
                                  ArrayRef<int64_t> size) {
  MLIRContext *context = getContext();
  return {tensor::ExtractSliceOp::create(
              *this, tensor.value, start, getAsIndexOpFoldResult(context, size),
              getAsIndexOpFoldResult(context, Shape(size.size(), 1))),
          tensor.elementType};
}

StoredTensor TensorBuilder::insert(StoredTensor part, StoredTensor tensor,
                                   ArrayRef<OpFoldResult> start) {
  MLIRContext *context = getContext();
  return {createOrFold<tensor::InsertSliceOp>(
              part.value, tensor.value, start,
              getAsIndexOpFoldResult(context, part.getShape()),
              getAsIndexOpFoldResult(context, Shape(start.size(), 1))),
          tensor.elementType};
}

StoredTensor TensorBuilder::pad(StoredTensor tensor, unsigned firstAxis,
                                ArrayRef<int64_t> padding, Value filler) {
  if (llvm::all_of(padding, [](int64_t amount) { return amount == 0; }))
    return tensor;
  SmallVector<OpFoldResult> low(tensor.getShape().size(), getIndexAttr(0));
  SmallVector<OpFoldResult> high = low;
  for (size_t axis : llvm::seq(padding.size() / 2)) {
    low[firstAxis + axis] = getIndexAttr(padding[2 * axis]);
    high[firstAxis + axis] = getIndexAttr(padding[2 * axis + 1]);
  }
  return {tensor::PadOp::create(*this, Type(), tensor.value, low, high, filler),
          tensor.elementType};
}

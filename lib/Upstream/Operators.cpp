//===- Operators.cpp - One tosa op to one tosaic op -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Operators.h"

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Rules.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/Limits.h"
#include "tosaic/Support/ShapeOperands.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::upstream;

std::optional<RegisteredOperationName>
upstream::findCounterpart(Operation *op) {
  if (!op->isRegistered() || !isa<tosa::TosaDialect>(op->getDialect()))
    return std::nullopt;
  return RegisteredOperationName::lookup(
      ("tosaic." + op->getName().stripDialect()).str(), op->getContext());
}

//===----------------------------------------------------------------------===//
// Types and values
//===----------------------------------------------------------------------===//

bool upstream::holdsUnsigned(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    return !quantized.isSigned();
  return element.isUnsignedInteger();
}

Type upstream::getStorageType(ShapedType type) {
  Type element = type.getElementType();
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    element = quantized.getStorageType();
  if (auto integer = dyn_cast<IntegerType>(element))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return element;
}

RankedTensorType upstream::refineType(ShapedType declared,
                                      ArrayRef<int64_t> shape) {
  SmallVector<int64_t> sizes(declared.hasRank() ? declared.getShape() : shape);
  for (auto [axis, size] : llvm::enumerate(sizes))
    if (ShapedType::isDynamic(size))
      size = axis < shape.size() ? shape[axis] : 1;
  return RankedTensorType::get(sizes, getStorageType(declared));
}

FailureOr<ElementsAttr> upstream::convertValues(Location loc,
                                                const Twine &subject,
                                                Attribute values,
                                                RankedTensorType type) {
  if (!isa_and_present<DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(
          values))
    return emitRuleError(loc, Rule::WrongAttribute, subject)
           << "the values must be dense or dense_resource";
  ShapedType given = cast<ElementsAttr>(values).getShapedType();
  if (getStorageType(given) != type.getElementType())
    return emitRuleError(loc, Rule::WrongOutputType, subject)
           << "the values are " << given << ", must be " << type;
  if (given.getShape() != type.getShape())
    return emitRuleError(loc, Rule::ConstantShapeMismatch, subject)
           << "the values are " << given << ", must be " << type;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(values))
    return ElementsAttr(
        DenseResourceElementsAttr::get(type, resource.getRawHandle()));
  auto dense = cast<DenseElementsAttr>(values);
  return ElementsAttr(dense.bitcast(type.getElementType()));
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

namespace {
class OperatorConverter {
public:
  OperatorConverter(OpBuilder &builder, Location loc, Operation *source,
                    ValueRange inputs)
      : builder(builder), source(source), state(loc, *findCounterpart(source)),
        mnemonic(source->getName().stripDialect()),
        subject(describeOperator(getOperatorName(source), loc)) {
    state.addOperands(inputs);
  }

  FailureOr<ValueRange> convert();

private:
  InFlightDiagnostic emit(Rule rule) const {
    return emitRuleError(state.location, rule, subject);
  }

  template <typename... Ops>
  bool is() const {
    return ((state.name.getTypeID() == TypeID::get<Ops>()) || ...);
  }

  ArrayRef<int64_t> getInputShape() const {
    return cast<ShapedType>(state.operands.front().getType()).getShape();
  }

  LogicalResult checkCounts() const;
  LogicalResult checkSignedness() const;
  LogicalResult convertShapes();
  LogicalResult resolveOpenSize(MutableArrayRef<int64_t> shape) const;
  LogicalResult convertAttributes();
  Attribute convertAttribute(StringRef name, Attribute value) const;
  FailureOr<SmallVector<int64_t>> inferShape(ShapedType declared);
  void zeroExtendInput();
  void adaptCast();

  OpBuilder &builder;
  Operation *source;
  OperationState state;
  StringRef mnemonic;
  std::string subject;
};
} // namespace

/// Returns the number of operands of an op, unless it takes a list.
static std::optional<size_t> getNumOperands(OperationName name) {
  using namespace OpTrait;
  const bool takes[] = {
      name.hasTrait<ZeroOperands>(),       name.hasTrait<OneOperand>(),
      name.hasTrait<NOperands<2>::Impl>(), name.hasTrait<NOperands<3>::Impl>(),
      name.hasTrait<NOperands<4>::Impl>(), name.hasTrait<NOperands<5>::Impl>()};
  const bool *found = llvm::find(takes, true);
  if (found == std::end(takes))
    return std::nullopt;
  return found - takes;
}

LogicalResult OperatorConverter::checkCounts() const {
  std::optional<size_t> inputs = getNumOperands(source->getName());
  if (inputs && source->getNumOperands() != *inputs)
    return emit(Rule::WrongInputList)
           << "there are " << source->getNumOperands() << " inputs, must be "
           << *inputs;
  if (is<ConcatOp>() && state.operands.empty())
    return emit(Rule::ConcatNoInputList)
           << "there are no inputs, must be at least 1";
  unsigned outputs = is<FFT2dOp, RFFT2dOp>() ? 2 : !is<VariableWriteOp>();
  if (!is<CustomOp>() && source->getNumResults() != outputs)
    return emit(Rule::WrongOutputList)
           << "there are " << source->getNumResults() << " outputs, must be "
           << outputs;

  size_t shapes = getShapeOperands(mnemonic).size();
  for (auto [index, type] : llvm::enumerate(source->getOperandTypes())) {
    bool isShape = index >= 1 && index <= shapes;
    if (isa<tosa::shapeType>(type) != isShape)
      return emit(Rule::WrongInputType)
             << "input " << index << " is " << type << ", must be a "
             << (isShape ? "shape" : "tensor");
  }
  return success();
}

/// Refuses unsigned tensors where reading them as signed would change a result.
LogicalResult OperatorConverter::checkSignedness() const {
  if (is<ConstOp, IdentityOp, ConcatOp, PadOp, ReshapeOp, ReverseOp, SliceOp,
         TileOp, TransposeOp, GatherOp, ScatterOp, SelectOp, BitwiseAndOp,
         BitwiseNotOp, BitwiseOrOp, BitwiseXorOp, VariableReadOp,
         VariableWriteOp, CustomOp>())
    return success();

  bool unsignedInput = state.attributes.get("input_unsigned") != nullptr;
  bool unsignedOutput = state.attributes.get("output_unsigned") != nullptr;
  if (is<CastOp>()) {
    Type input = getElementTypeOrSelf(state.operands.front());
    unsignedInput = input.isInteger(8) || input.isInteger(16);
    unsignedOutput = input.isInteger();
  }
  TypeRange inputs = source->getOperandTypes();
  if (is<RescaleOp>())
    inputs = inputs.take_front();
  for (Type type : inputs)
    if (holdsUnsigned(type) && !unsignedInput)
      return emit(Rule::WrongInputType)
             << "an input is " << type << ", must be signed";
  for (Type type : source->getResultTypes())
    if (holdsUnsigned(type) && !unsignedOutput)
      return emit(Rule::WrongOutputType)
             << "the output is " << type << ", must be signed";
  return success();
}

/// Replaces the -1 that a RESHAPE may have with the size that is left.
LogicalResult
OperatorConverter::resolveOpenSize(MutableArrayRef<int64_t> shape) const {
  auto open = llvm::count(shape, -1);
  if (open > 1)
    return emit(Rule::ReshapeOutputSizeMultiInference)
           << open << " sizes are -1, must be at most 1";
  if (open == 0)
    return success();
  int64_t left = ShapedType::getNumElements(getInputShape());
  for (int64_t size : shape) {
    if (size < 1)
      continue;
    if (left % size != 0)
      return emit(Rule::ReshapeOutputSizeNonInteger)
             << "a size is " << size << ", must divide " << left;
    left /= size;
  }
  *llvm::find(shape, -1) = left;
  return success();
}

LogicalResult OperatorConverter::convertShapes() {
  SmallVector<int64_t> start;
  for (auto [index, name] : llvm::enumerate(getShapeOperands(mnemonic))) {
    auto constant =
        source->getOperand(index + 1).getDefiningOp<tosa::ConstShapeOp>();
    DenseIntElementsAttr values = constant ? constant.getValuesAttr() : nullptr;
    if (!values)
      return emit(Rule::OperandNotConstant) << name << " must be a CONST_SHAPE";
    if (values.size() > 2 * limits::maxRank)
      return emit(Rule::WrongAttribute)
             << "the length of " << name << " is " << values.size()
             << ", must be at most " << 2 * limits::maxRank;
    SmallVector<int64_t> shape(llvm::map_range(values, [](const APInt &value) {
      return value.sextOrTrunc(64).getSExtValue();
    }));

    if (is<ReshapeOp>() && failed(resolveOpenSize(shape)))
      return failure();
    // A slice of size -1 runs to the end of its axis.
    if (name == "size")
      for (auto [size, first, end] : llvm::zip(shape, start, getInputShape()))
        if (size == -1 && first >= 0)
          size = end - first;
    state.addAttribute(name, builder.getDenseI64ArrayAttr(shape));
    start = std::move(shape);
  }
  return success();
}

/// Returns null for a flag that is not set.
Attribute OperatorConverter::convertAttribute(StringRef name,
                                              Attribute value) const {
  // The cases of the enumerations have the same names in both dialects.
  auto convertEnum = [&]<typename Attr>(auto from) -> Attribute {
    return Attr::get(builder.getContext(),
                     *symbolizeEnum<decltype(Attr().getValue())>(
                         tosa::stringifyEnum(from.getValue())));
  };
  if (name == "min_val" || name == "max_val")
    return value;
  return TypeSwitch<Attribute, Attribute>(value)
      .Case([&](BoolAttr flag) {
        return flag.getValue() ? builder.getUnitAttr() : nullptr;
      })
      .Case([&](IntegerAttr axis) {
        return IntegerAttr::get(builder.getIntegerType(64, /*isSigned=*/true),
                                axis.getValue().sextOrTrunc(64));
      })
      .Case([&](DenseI32ArrayAttr perms) {
        return builder.getDenseI64ArrayAttr(
            llvm::to_vector_of<int64_t>(perms.asArrayRef()));
      })
      .Case([&](tosa::NanPropagationModeAttr mode) {
        return convertEnum.operator()<NanModeAttr>(mode);
      })
      .Case([&](tosa::ResizeModeAttr mode) {
        return convertEnum.operator()<ResizeModeAttr>(mode);
      })
      .Case([&](tosa::RoundingModeAttr mode) {
        return convertEnum.operator()<RoundingModeAttr>(mode);
      })
      .Default(value);
}

LogicalResult OperatorConverter::convertAttributes() {
  for (StringAttr name : source->getName().getAttributeNames()) {
    Attribute value = source->getAttr(name);
    if (!value && name != "nan_mode" && name != "local_bound")
      return emit(Rule::WrongAttribute) << name.getValue() << " must be given";
    if (name == "name")
      state.addAttribute("variable",
                         FlatSymbolRefAttr::get(cast<StringAttr>(value)));
    else if (Attribute converted =
                 value ? convertAttribute(name, value) : value)
      state.addAttribute(name, converted);
  }
  if (is<ClampOp>() && !(isa<TypedAttr>(state.attributes.get("min_val")) &&
                         isa<TypedAttr>(state.attributes.get("max_val"))))
    return emit(Rule::WrongAttribute) << "the bounds must be numbers";
  return success();
}

/// Returns the shape of the results, which `declared` may leave open.
FailureOr<SmallVector<int64_t>>
OperatorConverter::inferShape(ShapedType declared) {
  if (declared.hasStaticShape())
    return SmallVector<int64_t>(declared.getShape());
  if (is<ConstOp>())
    return SmallVector<int64_t>(
        cast<ElementsAttr>(state.attributes.get("values"))
            .getShapedType()
            .getShape());
  if (is<CustomOp, VariableReadOp>())
    return emitError(state.location)
           << subject << ": the shape of " << declared << " cannot be inferred";

  SmallVector<int64_t> shape(getInputShape());
  if (is<RFFT2dOp>() && !shape.empty())
    shape.back() = shape.back() / 2 + 1;
  if (!state.name.hasInterface<InferTypeOpInterface>())
    return shape;

  // Inference reads the attributes as properties, which only an op has.
  OwningOpRef<Operation *> probe = Operation::create(state);
  SmallVector<Type, 1> types;
  (void)cast<InferTypeOpInterface>(*probe).inferReturnTypes(
      builder.getContext(), state.location, state.operands, {},
      probe.get()->getPropertiesStorage(), {}, types);
  return SmallVector<int64_t>(cast<ShapedType>(types.front()).getShape());
}

/// Makes the unsigned input of a CAST an i32 of the same value.
void OperatorConverter::zeroExtendInput() {
  Value &input = state.operands.front();
  auto type = cast<RankedTensorType>(input.getType());
  RankedTensorType wide = type.clone(builder.getI32Type());
  Value mask = ConstOp::create(
      builder, state.location,
      makeIntConstant(wide.clone(SmallVector<int64_t>(type.getRank(), 1)),
                      (1 << type.getElementTypeBitWidth()) - 1));
  input = CastOp::create(builder, state.location, wide, input);
  input = BitwiseAndOp::create(builder, state.location, input, mask);
}

/// Upstream casts between more types than TOSA 1.0 does.
void OperatorConverter::adaptCast() {
  Type declared = getElementTypeOrSelf(source->getOperand(0));
  if (holdsUnsigned(declared))
    zeroExtendInput();
  Type from = getElementTypeOrSelf(state.operands.front());
  Type to = getElementTypeOrSelf(state.types.front());
  StringRef name = CastOp::getOperationName();
  // A cast that changes only the sign or the quantisation moves no bits.
  if (from == to && declared != getElementTypeOrSelf(source->getResult(0)))
    name = IdentityOp::getOperationName();
  else if (from.isInteger(64) && to.isInteger(32))
    name = NarrowOp::getOperationName();
  else if (from.isInteger(32) && to.isInteger(64))
    name = WidenOp::getOperationName();
  state.name = OperationName(name, builder.getContext());
}

FailureOr<ValueRange> OperatorConverter::convert() {
  if (failed(checkCounts()) || failed(convertShapes()) ||
      failed(convertAttributes()) || failed(checkSignedness()))
    return failure();

  SmallVector<Type> types;
  for (Type type : source->getResultTypes()) {
    auto declared = dyn_cast<TensorType>(type);
    if (!declared)
      return emit(Rule::WrongOutputType)
             << "the output is " << type << ", must be a tensor";
    FailureOr<SmallVector<int64_t>> shape = inferShape(declared);
    if (failed(shape))
      return failure();
    types.push_back(refineType(declared, *shape));
  }
  state.addTypes(types);

  if (is<ConstOp>()) {
    FailureOr<ElementsAttr> values =
        convertValues(state.location, subject, state.attributes.get("values"),
                      cast<RankedTensorType>(types.front()));
    if (failed(values))
      return failure();
    state.attributes.set("values", *values);
  }
  if (is<CastOp>())
    adaptCast();

  // Verifying at once lets the next op's inference trust its operands.
  Operation *op = builder.create(state);
  if (failed(op->getName().verifyInvariants(op)))
    return failure();
  return ValueRange(op->getResults());
}

FailureOr<ValueRange> upstream::convertOperator(OpBuilder &builder,
                                                Location loc, Operation *source,
                                                ValueRange inputs) {
  return OperatorConverter(builder, loc, source, inputs).convert();
}

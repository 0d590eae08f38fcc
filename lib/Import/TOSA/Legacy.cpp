//===- Legacy.cpp - Upgrades operators from before 1.0 --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Before 1.0, parameters such as zero points were attributes, there were
// unsigned types, and a few operators meant something else. The rules that only
// those versions have are checked here. The others are left to the verifiers.
//
//===----------------------------------------------------------------------===//

#include "Operator.h"

#include "tosaic/Dialect/TypeRows.h"
#include "tosaic/Support/Constant.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// Rewrites one operator, step by step, to the form that it has in 1.0.
class Upgrade {
public:
  Upgrade(OpBuilder &builder, SourceOperator &op) : builder(builder), op(op) {}

  FailureOr<Operation *> build();

private:
  LogicalResult verifyRank(StringRef what, size_t rank, size_t expected) const;

  Value makeInts(Type type, ArrayRef<int64_t> values);
  TypedAttr readScalar(StringRef prefix);
  LogicalResult appendInts(StringRef name, ArrayRef<int64_t> values,
                           ElementType type);
  LogicalResult appendZeroPoint(StringRef name, ElementType type, Rule rule);
  LogicalResult appendInputAndOutputZeroPoints(StringRef input,
                                               ElementType outputType);
  Value reshape(Location loc, Value value, ArrayRef<int64_t> shape);
  Value castTo(Value value, Type elementType);
  LogicalResult upgradeConvolution();

  FailureOr<Operation *> buildUnchanged() { return op.create(builder); }
  FailureOr<Operation *> buildAveragePool();
  FailureOr<Operation *> buildClamp();
  FailureOr<Operation *> buildConvolution();
  FailureOr<Operation *> buildFullyConnected();
  FailureOr<Operation *> buildLogicalShift();
  FailureOr<Operation *> buildMatMul();
  FailureOr<Operation *> buildMul();
  FailureOr<Operation *> buildNegate();
  FailureOr<Operation *> buildPad();
  FailureOr<Operation *> buildRescale();
  FailureOr<Operation *> buildResize();
  FailureOr<Operation *> buildTable();
  FailureOr<Operation *> buildTransposeConvolution();

  /// Builds the operator as it now stands, if the steps before succeeded.
  FailureOr<Operation *> buildAfter(LogicalResult steps) {
    if (failed(steps))
      return failure();
    return buildUnchanged();
  }

  ElementType getInputType() const { return op.operandTypes.front(); }
  ElementType getOutputType() const { return op.results.front().type; }

  OpBuilder &builder;
  SourceOperator &op;
};
} // namespace

static bool isUnsignedInteger(ElementType type) {
  return type == ElementType::U8 || type == ElementType::U16;
}

//===----------------------------------------------------------------------===//
// Rules that 1.0 dropped
//===----------------------------------------------------------------------===//

static LogicalResult verifyRankLimit(const SourceOperator &op) {
  size_t limit = 6;
  if (op.version < TosaVersion::V0_80) {
    if (!StringRef(op.name).starts_with("REDUCE_") && op.name != "ARGMAX" &&
        op.name != "SLICE" &&
        !(op.name == "RESCALE" && op.version == TosaVersion::V0_30))
      return success();
    limit = 4;
  }
  size_t rank = 0;
  for (unsigned index : llvm::seq(op.operands.size()))
    rank = std::max<size_t>(rank, op.getOperandType(index).getRank());
  for (const TensorSpec &result : op.results)
    rank = std::max(rank, result.shape.size());
  if (rank > limit)
    return op.emitError(Rule::WrongRank)
           << "the rank is " << rank << ", must be at most " << limit
           << " in TOSA " << getName(op.version);
  return success();
}

static LogicalResult verifyUnsignedTypes(const SourceOperator &op) {
  if (llvm::is_contained(
          {"RESCALE", "IDENTITY", "CUSTOM", "COND_IF", "WHILE_LOOP"}, op.name))
    return success();
  for (ElementType type : op.operandTypes)
    if (isUnsignedInteger(type))
      return op.emitError(Rule::WrongInputType)
             << "an input is " << getName(type) << ", which only RESCALE takes";
  for (const TensorSpec &result : op.results)
    if (isUnsignedInteger(result.type))
      return op.emitError(Rule::WrongOutputType)
             << "the output is " << getName(result.type)
             << ", which only RESCALE gives";
  return success();
}

LogicalResult tosaic::verifyLegacyRules(const SourceOperator &op) {
  return failed(verifyRankLimit(op)) ? failure() : verifyUnsignedTypes(op);
}

LogicalResult Upgrade::verifyRank(StringRef what, size_t rank,
                                  size_t expected) const {
  if (rank != expected)
    return op.emitError(Rule::WrongRank) << "the " << what << "'s rank is "
                                         << rank << ", must be " << expected;
  return success();
}

//===----------------------------------------------------------------------===//
// Attributes that became operands
//===----------------------------------------------------------------------===//

Value Upgrade::makeInts(Type type, ArrayRef<int64_t> values) {
  return ConstOp::create(
      builder, op.fileLoc,
      makeIntConstant(RankedTensorType::get({std::ssize(values)}, type),
                      values));
}

static bool fits(int64_t value, ElementType type) {
  return isUnsigned(type) ? llvm::isUIntN(getBitWidth(type), value)
                          : llvm::isIntN(getBitWidth(type), value);
}

LogicalResult Upgrade::appendInts(StringRef name, ArrayRef<int64_t> values,
                                  ElementType type) {
  if (values.empty())
    return op.emitError(Rule::WrongParameterShape)
           << name << " is empty, must have a value";
  for (int64_t value : values)
    if (!fits(value, type))
      return op.emitError(Rule::WrongAttribute)
             << name << " holds " << value << ", must fit " << getName(type);
  op.operands.push_back(
      makeInts(getIRType(type, builder.getContext()), values));
  return success();
}

/// `rule` is the one that a type with no zero point breaks by having one.
LogicalResult Upgrade::appendZeroPoint(StringRef name, ElementType type,
                                       Rule rule) {
  int64_t value = op.table.getInt(name);
  if (type == ElementType::U16 && !fits(value, type))
    return op.emitError(rule == Rule::InputZeroPointNotZero
                            ? Rule::U16InputZeroPointNotValid
                            : Rule::U16OutputZeroPointNotValid)
           << name << " is " << value << ", must be 0 or 32768";
  if (type == ElementType::I8 || isUnsignedInteger(type))
    return appendInts(name, value, type);
  if (value != 0)
    return op.emitError(rule)
           << name << " is " << value << ", must be 0 for " << getName(type);
  auto zero = cast<ElementsAttr>(builder.getZeroAttr(
      RankedTensorType::get({1}, getIRType(type, builder.getContext()))));
  op.operands.push_back(ConstOp::create(builder, op.fileLoc, zero));
  return success();
}

LogicalResult Upgrade::appendInputAndOutputZeroPoints(StringRef input,
                                                      ElementType outputType) {
  return success(succeeded(appendZeroPoint(input, getInputType(),
                                           Rule::InputZeroPointNotZero)) &&
                 succeeded(appendZeroPoint("output_zp", outputType,
                                           Rule::OutputZeroPointNotZero)));
}

/// Reads the one of `<prefix>_int` and `<prefix>_fp` that suits the input.
TypedAttr Upgrade::readScalar(StringRef prefix) {
  Type type = op.getOperandType().getElementType();
  if (!isFloat(getInputType())) {
    // A bound past the type's range limits nothing, and neither does its end.
    int64_t value = op.table.getInt((prefix + "_int").str());
    unsigned width = getBitWidth(getInputType());
    return builder.getIntegerAttr(
        type, width == 1 ? value != 0
                         : std::clamp(value, llvm::minIntN(width),
                                      llvm::maxIntN(width)));
  }
  ArrayRef<char> bytes = op.table.getBytes((prefix + "_fp").str());
  float value = 0;
  if (bytes.size() >= sizeof(value))
    std::memcpy(&value, bytes.data(), sizeof(value));
  return builder.getFloatAttr(type, value);
}

FailureOr<Operation *> Upgrade::buildClamp() {
  op.attributes.set("min_val", readScalar("min"));
  op.attributes.set("max_val", readScalar("max"));
  return buildUnchanged();
}

FailureOr<Operation *> Upgrade::buildPad() {
  if (!isFloat(getInputType()) && getInputType() != ElementType::Bool)
    return buildAfter(appendInts(
        "pad_const_int", op.table.getInt("pad_const_int"), getInputType()));
  Attribute value = readScalar("pad_const");
  op.operands.push_back(ConstOp::create(
      builder, op.fileLoc,
      DenseElementsAttr::get(op.getOperandType().clone({1}), value)));
  return buildUnchanged();
}

FailureOr<Operation *> Upgrade::buildMul() {
  return buildAfter(
      appendInts("shift", op.table.getInt("shift"), ElementType::I8));
}

FailureOr<Operation *> Upgrade::buildNegate() {
  return buildAfter(
      appendInputAndOutputZeroPoints("input1_zp", getInputType()));
}

FailureOr<Operation *> Upgrade::buildTable() {
  ElementType type =
      getInputType() == ElementType::I8 ? ElementType::I8 : ElementType::I16;
  return buildAfter(appendInts("table", op.table.getInts("table"), type));
}

FailureOr<Operation *> Upgrade::buildMatMul() {
  if (failed(appendZeroPoint("a_zp", op.operandTypes[0],
                             Rule::InputZeroPointNotZero)))
    return failure();
  return buildAfter(
      appendZeroPoint("b_zp", op.operandTypes[1], Rule::InputZeroPointNotZero));
}

FailureOr<Operation *> Upgrade::buildAveragePool() {
  FailureOr<Type> accumulator = isFloat(getInputType())
                                    ? builder.getF32Type()
                                    : Type(builder.getI32Type());
  if (op.table.getInt("accum_dtype") != 0)
    accumulator = readAccumulatorType(op, "accum_dtype");
  if (failed(accumulator))
    return failure();
  op.attributes.set("acc_type", TypeAttr::get(*accumulator));
  return buildAfter(appendInputAndOutputZeroPoints("input_zp", getInputType()));
}

FailureOr<Operation *> Upgrade::buildRescale() {
  // 0.80 has both the unsigned types and the flags that replaced them.
  auto applyFlag = [&](StringRef flag, ElementType &type) {
    if (op.table.getInt(flag) && type == ElementType::I8)
      type = ElementType::U8;
    if (op.table.getInt(flag) && type == ElementType::I16)
      type = ElementType::U16;
    if (isUnsignedInteger(type))
      op.attributes.set(flag, builder.getUnitAttr());
  };
  applyFlag("input_unsigned", op.operandTypes.front());
  applyFlag("output_unsigned", op.results.front().type);
  if (op.version < TosaVersion::V0_80 &&
      ((getInputType() == ElementType::U16 &&
        getOutputType() != ElementType::I16) ||
       (getOutputType() == ElementType::U16 &&
        getInputType() != ElementType::I16)))
    return op.emitError(Rule::WrongOutputType)
           << getName(getInputType()) << " is rescaled to "
           << getName(getOutputType()) << ", but ui16 pairs only with i16";

  op.attributes.set("rounding_mode",
                    RoundingModeAttr::get(builder.getContext(),
                                          op.table.getInt("double_round")
                                              ? RoundingMode::DoubleRound
                                              : RoundingMode::SingleRound));
  if (failed(appendInputAndOutputZeroPoints("input_zp", getOutputType())) ||
      failed(appendInts("multiplier", op.table.getInts("multiplier"),
                        op.table.getInt("scale32") ? ElementType::I32
                                                   : ElementType::I16)) ||
      failed(appendInts("shift", op.table.getInts("shift"), ElementType::I8)))
    return failure();
  // The zero points come last, but their rules come first.
  std::rotate(op.operands.begin() + 1, op.operands.begin() + 3,
              op.operands.end());
  return buildUnchanged();
}

//===----------------------------------------------------------------------===//
// Operators that changed
//===----------------------------------------------------------------------===//

/// Lets a reshape or a slice that an upgrade needs take the type that it has.
static Operation *allowType(Operation *op) {
  if (!findTypeRow(op->getName().getStringRef(),
                   getElementTypeOrSelf(op->getResult(0))))
    op->setAttr(kAnyTypeAttr, UnitAttr::get(op->getContext()));
  return op;
}

Value Upgrade::reshape(Location loc, Value value, ArrayRef<int64_t> shape) {
  DenseElementsAttr elements;
  if (matchPattern(value, m_Constant(&elements)))
    return ConstOp::create(builder, loc,
                           elements.reshape(elements.getType().clone(shape)));
  return allowType(ReshapeOp::create(builder, loc, value, shape))->getResult(0);
}

Value Upgrade::castTo(Value value, Type elementType) {
  return CastOp::create(
      builder, op.loc,
      cast<RankedTensorType>(value.getType()).clone(elementType), value);
}

LogicalResult Upgrade::upgradeConvolution() {
  // The output was the accumulator. In 1.0 a float output has the input's type,
  // so narrower inputs are widened first, which is exact.
  if (getOutputType() == ElementType::F32 && isFloat(getInputType()) &&
      getInputType() != ElementType::F32 &&
      getInputType() == op.operandTypes[1]) {
    for (unsigned index : {0, 1}) {
      op.operands[index] = castTo(op.operands[index], builder.getF32Type());
      op.operandTypes[index] = ElementType::F32;
    }
  }
  op.attributes.set("acc_type",
                    TypeAttr::get(op.getResultType().getElementType()));
  return success(succeeded(appendZeroPoint("input_zp", op.operandTypes[0],
                                           Rule::InputZeroPointNotZero)) &&
                 succeeded(appendZeroPoint("weight_zp", op.operandTypes[1],
                                           Rule::WeightZeroPointNotZero)));
}

FailureOr<Operation *> Upgrade::buildConvolution() {
  return buildAfter(upgradeConvolution());
}

/// FULLY_CONNECTED is a convolution of one-pixel images.
FailureOr<Operation *> Upgrade::buildFullyConnected() {
  SmallVector<int64_t> shape = op.results.front().shape;
  if (failed(verifyRank("input", op.getOperandType(0).getRank(), 2)) ||
      failed(verifyRank("weight", op.getOperandType(1).getRank(), 2)) ||
      failed(verifyRank("output", shape.size(), 2)) ||
      failed(upgradeConvolution()))
    return failure();

  auto asImages = [](ArrayRef<int64_t> matrix) {
    return SmallVector<int64_t>{matrix[0], 1, 1, matrix[1]};
  };
  for (unsigned index : {0, 1})
    op.operands[index] = reshape(op.fileLoc, op.operands[index],
                                 asImages(op.getOperandType(index).getShape()));
  op.name = "CONV2D";
  op.results.front().shape = asImages(shape);
  op.attributes.set("pad", builder.getDenseI64ArrayAttr({0, 0, 0, 0}));
  op.attributes.set("stride", builder.getDenseI64ArrayAttr({1, 1}));
  op.attributes.set("dilation", builder.getDenseI64ArrayAttr({1, 1}));
  return reshape(op.loc, op.create(builder)->getResult(0), shape)
      .getDefiningOp();
}

FailureOr<Operation *> Upgrade::buildTransposeConvolution() {
  SmallVector<int64_t> size = op.results.front().shape;
  if (failed(verifyRank("weight", op.getOperandType(1).getRank(), 4)) ||
      failed(verifyRank("output", size.size(), 4)) ||
      failed(upgradeConvolution()))
    return failure();
  SmallVector<int64_t> stated = op.table.getInts("output_shape");
  if (stated != size)
    return op.emitError(Rule::ConvOutputShapeMismatch)
           << "output_shape is [" << stated << "], must be the output's, ["
           << size << "]";
  SmallVector<int64_t> pads = op.table.getInts("out_pad");
  if (op.version != TosaVersion::V0_30 || pads.size() != 4)
    return buildUnchanged();

  // 0.30's out_pad crops, by any amount. 1.0 crops with a negative one, by less
  // than the kernel, so a SLICE makes the larger crops.
  SmallVector<int64_t> start(4, 0);
  for (auto [side, pad] : llvm::enumerate(pads)) {
    size_t axis = 1 + side / 2;
    if (pad < 0)
      return op.emitError(Rule::PadSmallerZero)
             << "out_pad[" << side << "] is " << pad << ", must be at least 0";
    int64_t sliced = pad < op.getOperandType(1).getDimSize(axis) ? 0 : pad;
    op.results.front().shape[axis] += sliced;
    if (side % 2 == 0)
      start[axis] = sliced;
    pad = sliced - pad;
  }
  op.attributes.set("out_pad", builder.getDenseI64ArrayAttr(pads));
  Operation *convolution = op.create(builder);
  if (op.results.front().shape == size)
    return convolution;
  return allowType(
      SliceOp::create(builder, op.loc, convolution->getResult(0), start, size));
}

/// Up to 0.41 any integer could be shifted by up to 31, as only i32 can now.
FailureOr<Operation *> Upgrade::buildLogicalShift() {
  ElementType type = getOutputType();
  if (op.version >= TosaVersion::V0_80 ||
      (type != ElementType::I8 && type != ElementType::I16) ||
      llvm::count(op.operandTypes, type) != 2)
    return buildUnchanged();

  RankedTensorType resultType = op.getResultType();
  for (Value &operand : op.operands)
    operand = castTo(operand, builder.getI32Type());
  if (op.name == "LOGICAL_RIGHT_SHIFT") {
    RankedTensorType wide = op.getOperandType();
    Value mask = ConstOp::create(
        builder, op.fileLoc,
        makeIntConstant(
            wide.clone(SmallVector<int64_t>(wide.getRank(), 1)),
            static_cast<int64_t>(llvm::maxUIntN(getBitWidth(type)))));
    op.operands[0] =
        BitwiseAndOp::create(builder, op.loc, op.operands[0], mask);
  }
  op.results.front().type = ElementType::I32;
  return castTo(op.create(builder)->getResult(0), resultType.getElementType())
      .getDefiningOp();
}

FailureOr<Operation *> Upgrade::buildResize() {
  if (op.version != TosaVersion::V0_30)
    return buildUnchanged();
  if (failed(verifyRank("input", op.getOperandType().getRank(), 4)) ||
      failed(verifyRank("output", op.getResultType().getRank(), 4)))
    return failure();
  return buildStridedResize(builder, op);
}

FailureOr<Operation *> Upgrade::build() {
  if (failed(verifyLegacyRules(op)))
    return failure();
  auto method =
      llvm::StringSwitch<FailureOr<Operation *> (Upgrade::*)()>(op.name)
          .Case("AVG_POOL2D", &Upgrade::buildAveragePool)
          .Case("CLAMP", &Upgrade::buildClamp)
          .Cases({"CONV2D", "CONV3D", "DEPTHWISE_CONV2D"},
                 &Upgrade::buildConvolution)
          .Case("FULLY_CONNECTED", &Upgrade::buildFullyConnected)
          .Cases({"LOGICAL_LEFT_SHIFT", "LOGICAL_RIGHT_SHIFT"},
                 &Upgrade::buildLogicalShift)
          .Case("MATMUL", &Upgrade::buildMatMul)
          .Case("MUL", &Upgrade::buildMul)
          .Case("NEGATE", &Upgrade::buildNegate)
          .Case("PAD", &Upgrade::buildPad)
          .Case("RESCALE", &Upgrade::buildRescale)
          .Case("RESIZE", &Upgrade::buildResize)
          .Case("TABLE", &Upgrade::buildTable)
          .Case("TRANSPOSE_CONV2D", &Upgrade::buildTransposeConvolution)
          .Default(&Upgrade::buildUnchanged);
  return (this->*method)();
}

FailureOr<Operation *> tosaic::buildLegacyOperator(OpBuilder &builder,
                                                   SourceOperator &op) {
  return Upgrade(builder, op).build();
}

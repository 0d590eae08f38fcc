//===- ElementwiseOps.cpp - Elementwise operators and reductions ----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Families.h"
#include "tosaic/Dialect/TypeRows.h"

using namespace mlir;
using namespace mlir::tosaic;

Type tosaic::inferElementType(StringRef opName, Value input) {
  Type type = getElementTypeOrSelf(input);
  const TypeRow *row = findTypeRow(opName, type);
  if (!row)
    return type;
  return getIRType(row->types[findTypeTable(opName)->resultColumn],
                   type.getContext());
}

//===----------------------------------------------------------------------===//
// Elementwise operators
//===----------------------------------------------------------------------===//

static Shape getBroadcastShape(ValueRange inputs) {
  Shape shape(getShape(inputs.front()));
  for (Value input : inputs.drop_front())
    for (auto [size, other] : llvm::zip(shape, getShape(input)))
      if (size == 1)
        size = other;
  return shape;
}

RankedTensorType tosaic::inferBroadcastType(ValueRange inputs,
                                            Type elementType) {
  return RankedTensorType::get(getBroadcastShape(inputs), elementType);
}

LogicalResult tosaic::verifyElementwise(ElementwiseOpInterface op) {
  Checks check(op);
  OperandRange inputs = op.getDataOperands();
  Value output = op->getResult(0);
  Shape shape = getBroadcastShape(inputs);
  auto hasRank = [&](size_t i) {
    return check.sameRank("input " + Twine(i), inputs[i]);
  };
  auto broadcasts = [&](size_t i) {
    return forEach(shape.size(), [&](size_t axis) {
      int64_t size = getShape(inputs[i])[axis];
      return check.that(
          size == 1 || size == shape[axis], Rule::BroadcastShapesMismatch,
          "axis " + Twine(axis) + " of input " + Twine(i) + " has size " +
              Twine(size) + ", must have 1 or " + Twine(shape[axis]));
    });
  };
  return success(
      forEach(inputs.size(), hasRank) && check.sameRank("the output", output) &&
      forEach(inputs.size(), broadcasts) &&
      check.shape(Rule::DimensionMismatch, "the output", output, shape));
}

LogicalResult tosaic::verifyParameters(ClampOp op) {
  Type type = op.getType().getElementType();
  for (TypedAttr bound : {op.getMinVal(), op.getMaxVal()}) {
    if (bound.getType() != type || !isa<IntegerAttr, FloatAttr>(bound))
      return emitRuleError(op, Rule::WrongAttribute)
             << "a bound is " << bound << ", must be a number of type " << type;
    if (auto real = dyn_cast<FloatAttr>(bound); real && real.getValue().isNaN())
      return emitRuleError(op, Rule::ClampBoundIsNaN)
             << "a bound is NaN, must be a number";
  }
  auto getValue = [](TypedAttr bound) {
    if (auto real = dyn_cast<FloatAttr>(bound))
      return real.getValueAsDouble();
    return static_cast<double>(cast<IntegerAttr>(bound).getInt());
  };
  if (getValue(op.getMaxVal()) < getValue(op.getMinVal()))
    return emitRuleError(op, Rule::MaxSmallerMin)
           << "max_val is " << op.getMaxVal() << ", must be at least min_val, "
           << op.getMinVal();
  return success();
}

LogicalResult tosaic::verifyParameters(MulOp op) {
  return success(Checks(op).parameter("shift", op.getShift()));
}

LogicalResult tosaic::verifyParameters(NegateOp op) {
  Checks check(op);
  return success(check.parameter("input1_zp", op.getInput1Zp()) &&
                 check.parameter("output_zp", op.getOutputZp()));
}

LogicalResult tosaic::verifyParameters(TableOp op) {
  int64_t length =
      getElementTypeOrSelf(op.getInput1()).isInteger(8) ? 256 : 513;
  return success(Checks(op).parameter("table", op.getTable(), length));
}

LogicalResult CastOp::verify() { return verifyElementwise(*this); }

static bool checkSignedness(RescaleOp op) {
  Checks check(op);
  unsigned inputWidth = op.getInput().getType().getElementTypeBitWidth();
  unsigned outputWidth = op.getType().getElementTypeBitWidth();
  auto input = [&](bool excluded, Rule rule, StringRef reason) {
    return check.that(!excluded || !op.getInputUnsigned(), rule,
                      "input_unsigned is set, must not be with " + reason);
  };
  auto output = [&](bool excluded, Rule rule, StringRef reason) {
    return check.that(!excluded || !op.getOutputUnsigned(), rule,
                      "output_unsigned is set, must not be with " + reason);
  };
  return input(op.getOutputUnsigned(), Rule::RescaleInputUnsignedOutputUnsigned,
               "output_unsigned") &&
         input(inputWidth == 32, Rule::RescaleI32InputUnsigned,
               "an i32 input") &&
         input(inputWidth == 48, Rule::RescaleI48InputUnsigned,
               "an i48 input") &&
         input(outputWidth == 32, Rule::RescaleI32OutputInputUnsigned,
               "an i32 output") &&
         output(outputWidth == 32, Rule::RescaleI32OutputUnsigned,
                "an i32 output") &&
         output(inputWidth == 32, Rule::RescaleI32InputOutputUnsigned,
                "an i32 input") &&
         output(inputWidth == 48, Rule::RescaleI48InputOutputUnsigned,
                "an i48 input");
}

LogicalResult RescaleOp::verify() {
  Checks check(*this);
  RankedTensorType input = getInput().getType();
  if (failed(verifyElementwise(*this)) ||
      !check.that(!getScale32() || input.getElementTypeBitWidth() != 48,
                  Rule::ScaleTrue,
                  "scale32 is set, must not be with an i48 input") ||
      !check.that(getScale32() ||
                      getRoundingMode() != RoundingMode::DoubleRound,
                  Rule::ScaleNotTrue,
                  "scale32 is not set, must be with DOUBLE_ROUND") ||
      !checkSignedness(*this) ||
      !check.that(!getPerChannel() || input.getRank() > 0,
                  Rule::RescalePerChannelRank0,
                  "the rank is 0, must be at least 1 with per_channel"))
    return failure();

  unsigned width = getScale32() ? 32 : 16;
  Type multiplier = getElementTypeOrSelf(getMultiplier());
  if (!multiplier.isSignlessInteger(width))
    return emitRuleError(*this, Rule::WrongInputType)
           << "multiplier is " << multiplier << ", must be i" << width;

  int64_t channels = getPerChannel() ? input.getShape().back() : 1;
  return success(check.parameter("multiplier", getMultiplier(), channels) &&
                 check.parameter("shift", getShift(), channels) &&
                 check.parameter("input_zp", getInputZp()) &&
                 check.parameter("output_zp", getOutputZp()));
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

RankedTensorType tosaic::inferReducedType(Value input, int64_t axis) {
  Shape shape(getShape(input));
  if (axis >= 0 && axis < std::ssize(shape))
    shape[axis] = 1;
  return withShape(input, shape);
}

LogicalResult tosaic::verifyReduction(Operation *op, int64_t axis) {
  Checks check(op);
  Value output = op->getResult(0);
  return success(
      check.axis(axis) && check.sameRank("the output", output) &&
      check.equal(Rule::ShapeOfAxisNotOne,
                  "the output's size on axis " + Twine(axis),
                  getShape(output)[axis], 1) &&
      check.shape(Rule::DimensionMismatch, "the output", output,
                  inferReducedType(op->getOperand(0), axis).getShape()));
}

RankedTensorType ArgMaxOp::inferType(Adaptor op) {
  Shape shape(getShape(op.getInput()));
  if (op.getAxis() >= 0 && op.getAxis() < std::ssize(shape))
    shape.erase(shape.begin() + op.getAxis());
  return RankedTensorType::get(shape,
                               inferElementType<ArgMaxOp>(op.getInput()));
}

LogicalResult ArgMaxOp::verify() {
  Checks check(*this);
  RankedTensorType expected = inferType(*this);
  return success(check.axis(getAxis()) &&
                 check.equal(Rule::ArgmaxOutputRankMismatch,
                             "the rank of the output", getType().getRank(),
                             expected.getRank()) &&
                 check.shape(Rule::ArgmaxOutputShapeMismatch, "the output",
                             getOutput(), expected.getShape()));
}

//===- DataOps.cpp - Constants and data movement --------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Checks that the output of `op` has the shape that its builder would give it.
template <typename Op>
static bool checkOutputShape(Op op, Rule rule) {
  return Checks(op).shape(rule, "the output", op.getResult(),
                          Op::inferType(op).getShape());
}

/// Checks that the first operand has an axis, and the output as many.
static bool checkKeepsRank(Operation *op) {
  Checks check(op);
  return check.hasAxes("input1", op->getOperand(0)) &&
         check.sameRank("the output", op->getResult(0));
}

static bool checkKeepsSize(Operation *op) {
  return Checks(op).equal(
      Rule::TensorSizeInputOutputMismatch, "the output's number of elements",
      ShapedType::getNumElements(getShape(op->getResult(0))),
      ShapedType::getNumElements(getShape(op->getOperand(0))));
}

OpFoldResult ConstOp::fold(FoldAdaptor) { return getValues(); }

LogicalResult ConstOp::verify() {
  return success(Checks(*this).that(
      isa<DenseElementsAttr, DenseResourceElementsAttr>(getValues()),
      Rule::WrongAttribute, "values must be dense or dense_resource"));
}

RankedTensorType IdentityOp::inferType(Adaptor op) {
  return cast<RankedTensorType>(op.getInput1().getType());
}

LogicalResult IdentityOp::verify() {
  return success(checkOutputShape(*this, Rule::DimensionMismatch));
}

RankedTensorType ConcatOp::inferType(Adaptor op) {
  Value first = op.getInput1().front();
  Shape shape(getShape(first));
  auto axis = static_cast<size_t>(op.getAxis());
  for (Value input : op.getInput1().drop_front())
    if (axis < shape.size() && axis < getShape(input).size())
      shape[axis] += getShape(input)[axis];
  return withShape(first, shape);
}

LogicalResult ConcatOp::verify() {
  Checks check(*this);
  OperandRange inputs = getInput1();
  auto hasRank = [&](size_t i) {
    return check.sameRank("input " + Twine(i), inputs[i],
                          Rule::ConcatInputRankMismatch);
  };
  auto agreesOnOtherAxes = [&](size_t i) {
    Shape expected(getShape(inputs.front()));
    expected[getAxis()] = getShape(inputs[i])[getAxis()];
    return check.shape(Rule::ConcatInputDimMismatch, "input " + Twine(i),
                       inputs[i], expected);
  };
  return success(check.that(!inputs.empty(), Rule::ConcatNoInputList,
                            "there are no inputs, must be at least 1") &&
                 forEach(inputs.size(), hasRank) && check.axis(getAxis()) &&
                 forEach(inputs.size(), agreesOnOtherAxes) &&
                 checkKeepsRank(*this) &&
                 checkOutputShape(*this, Rule::ConcatShapeSumMismatch));
}

RankedTensorType PadOp::inferType(Adaptor op) {
  Shape shape(getShape(op.getInput1()));
  ArrayRef<int64_t> padding = op.getPadding();
  if (isWellFormed(padding, 2 * shape.size()))
    for (auto [axis, size] : llvm::enumerate(shape))
      size += padding[2 * axis] + padding[2 * axis + 1];
  return withShape(op.getInput1(), shape);
}

LogicalResult PadOp::verify() {
  Checks check(*this);
  return success(
      checkKeepsRank(*this) && check.parameter("pad_const", getPadConst()) &&
      check.attribute("padding", getPadding(), 2 * getType().getRank()) &&
      check.allAtLeast(Rule::PadSmallerZero, "padding", getPadding(), 0) &&
      checkOutputShape(*this, Rule::PadOutputShapeMismatch));
}

RankedTensorType ReshapeOp::inferType(Adaptor op) {
  return withShape(op.getInput1(), op.getShape());
}

LogicalResult ReshapeOp::verify() {
  return success(checkKeepsSize(*this) &&
                 Checks(*this).shape(Rule::ReshapeNewShapeOutputMismatch,
                                     "the output", getOutput(), getShape()));
}

RankedTensorType ReverseOp::inferType(Adaptor op) {
  return cast<RankedTensorType>(op.getInput1().getType());
}

LogicalResult ReverseOp::verify() {
  return success(Checks(*this).axis(getAxis()) &&
                 checkOutputShape(*this, Rule::DimensionMismatch));
}

RankedTensorType SliceOp::inferType(Adaptor op) {
  return withShape(op.getInput1(), op.getSize());
}

LogicalResult SliceOp::verify() {
  Checks check(*this);
  ArrayRef<int64_t> input = getShape(getInput1());
  auto endsWithinInput = [&](size_t axis) {
    int64_t end = getStart()[axis] + getSize()[axis];
    return check.that(end <= input[axis], Rule::StartSizeOutsideBounds,
                      "start + size is " + Twine(end) + " on axis " +
                          Twine(axis) + ", must be at most " +
                          Twine(input[axis]));
  };
  return success(
      check.attribute("start", getStart(), input.size(),
                      Rule::InputSizeStartLengthMismatch) &&
      check.attribute("size", getSize(), input.size(),
                      Rule::InputSizeStartLengthMismatch) &&
      checkKeepsRank(*this) &&
      check.allAtLeast(Rule::StartSmallerZero, "start", getStart(), 0) &&
      check.allAtLeast(Rule::SizeSmallerEqualZero, "size", getSize(), 1) &&
      forEach(input.size(), endsWithinInput) &&
      checkOutputShape(*this, Rule::SizeOutputShapeMismatch));
}

RankedTensorType TileOp::inferType(Adaptor op) {
  Shape shape(getShape(op.getInput1()));
  if (isWellFormed(op.getMultiples(), shape.size()))
    for (auto [size, multiple] : llvm::zip_equal(shape, op.getMultiples()))
      size *= multiple;
  return withShape(op.getInput1(), shape);
}

LogicalResult TileOp::verify() {
  return success(
      checkKeepsRank(*this) &&
      Checks(*this).attribute("multiples", getMultiples(),
                              getType().getRank()) &&
      checkOutputShape(*this, Rule::TileMultiplesOutputShapeMismatch));
}

RankedTensorType TransposeOp::inferType(Adaptor op) {
  ArrayRef<int64_t> input = getShape(op.getInput1());
  Shape shape(input);
  for (auto [size, axis] : llvm::zip(shape, op.getPerms()))
    if (axis >= 0 && axis < std::ssize(input))
      size = input[axis];
  return withShape(op.getInput1(), shape);
}

LogicalResult TransposeOp::verify() {
  Checks check(*this);
  ArrayRef<int64_t> perms = getPerms();
  int64_t rank = getInput1().getType().getRank();
  auto isAxis = [&](size_t i) {
    return check.atLeast(Rule::IndexOutsideBounds, "perms", perms, i, 0) &&
           check.below(Rule::IndexOutsideBounds, "perms", perms, i, rank);
  };
  auto isNew = [&](size_t i) {
    return check.that(!llvm::is_contained(perms.take_front(i), perms[i]),
                      Rule::IndexUsedTwice,
                      "perms[" + Twine(i) + "] is " + Twine(perms[i]) +
                          ", must differ from those before it");
  };
  return success(
      checkKeepsRank(*this) && check.attribute("perms", perms, rank) &&
      forEach(rank, isAxis) && forEach(rank, isNew) && checkKeepsSize(*this) &&
      checkOutputShape(*this, Rule::TransposePermsOutputShapeMismatch));
}

/// Returns the type of the rows of `values` that `indices` selects.
static RankedTensorType getRowsType(Value values, Value indices) {
  Shape shape(getShape(values));
  if (shape.size() == 3 && getShape(indices).size() == 2)
    shape[1] = getShape(indices)[1];
  return withShape(values, shape);
}

/// Checks what GATHER and SCATTER share: `rows` is read or written by index.
static bool checkIndexing(Operation *op, StringRef name, Value rows) {
  Checks check(op);
  Value values = op->getOperand(0);
  Value indices = op->getOperand(1);
  return check.rank("values", values, 3) && check.rank("indices", indices, 2) &&
         check.rank(name, rows, 3) &&
         check.equal(Rule::BatchMismatch, "the batch size of indices",
                     getShape(indices)[0], getShape(values)[0]) &&
         check.shape(Rule::DimensionMismatch, name, rows,
                     getRowsType(values, indices).getShape());
}

RankedTensorType GatherOp::inferType(Adaptor op) {
  return getRowsType(op.getValues(), op.getIndices());
}

LogicalResult GatherOp::verify() {
  return success(checkIndexing(*this, "the output", getOutput()));
}

RankedTensorType ScatterOp::inferType(Adaptor op) {
  return cast<RankedTensorType>(op.getValuesIn().getType());
}

LogicalResult ScatterOp::verify() {
  return success(checkIndexing(*this, "input", getInput()) &&
                 checkOutputShape(*this, Rule::DimensionMismatch));
}

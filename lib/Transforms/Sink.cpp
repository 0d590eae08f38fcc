//===- Sink.cpp - Moving TRANSPOSE and RESHAPE down -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplifier.h"
#include "tosaic/Dialect/TypeRows.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tosaic;

using Shape = SmallVector<int64_t>;

static ArrayRef<int64_t> getShape(Value value) {
  return getTensorType(value).getShape();
}

static bool isReduction(Operation *op) {
  return isa<ReduceAllOp, ReduceAnyOp, ReduceMaxOp, ReduceMinOp,
             ReduceProductOp, ReduceSumOp>(op);
}

static int64_t getAxis(Operation *op) {
  return op->getAttrOfType<IntegerAttr>("axis").getSInt();
}

static void setAxis(Operation *op, int64_t axis) {
  op->setAttr(
      "axis",
      IntegerAttr::get(op->getAttrOfType<IntegerAttr>("axis").getType(), axis));
}

static bool isPerChannel(Operation *op) {
  auto rescale = dyn_cast<RescaleOp>(op);
  return rescale && rescale.getPerChannel();
}

/// Returns the operands that would move to another layout with `op`. There are
/// none if it cannot move, or if TOSA cannot move one of its tensors.
static ValueRange getMovingOperands(Operation *op) {
  OperandRange operands = op->getOperands();
  if (auto elementwise = dyn_cast<ElementwiseOpInterface>(op))
    operands = elementwise.getDataOperands();
  else if (isReduction(op) || isa<PadOp, ReverseOp, SliceOp>(op))
    operands = operands.take_front();
  else if (!isa<ConcatOp>(op))
    return {};
  if (!findTypeRow(ReshapeOp::getOperationName(),
                   getTensorType(op->getResult(0)).getElementType()))
    return {};
  return operands;
}

/// Returns the op of type `Op` to move below `user`. Only the input whose data
/// is computed last is considered: `user` can be fused there, and two layouts
/// never compete. Constants are folded in any layout, and an input that is
/// broadcast is cheaper to move than `user`.
template <typename Op>
static Op findSinking(Simplifier &simplifier, Operation *user,
                      ValueRange operands) {
  Op found;
  std::optional<unsigned> latest;
  for (Value operand : operands) {
    if (simplifier.isConstant(operand) ||
        (isa<ElementwiseOpInterface>(user) &&
         getShape(operand) != getShape(user->getResult(0))))
      continue;
    auto op = operand.getDefiningOp<Op>();
    unsigned position = simplifier.getPosition(op ? op.getInput1() : operand);
    if (position > latest) {
      found = op;
      latest = position;
    }
  }
  return found;
}

//===----------------------------------------------------------------------===//
// TRANSPOSE
//===----------------------------------------------------------------------===//

/// Restates the attributes of `op` for inputs that have not been transposed by
/// `perms`.
static void undoPermutation(Operation *op, ArrayRef<int64_t> perms) {
  Shape inverse = invertPermutationVector(perms);
  if (auto slice = dyn_cast<SliceOp>(op)) {
    slice.setStart(applyPermutation(slice.getStart(), inverse));
    slice.setSize(applyPermutation(slice.getSize(), inverse));
  } else if (auto pad = dyn_cast<PadOp>(op)) {
    Shape padding;
    for (int64_t axis : inverse)
      llvm::append_range(padding, pad.getPadding().slice(2 * axis, 2));
    pad.setPadding(padding);
  } else if (!isa<ElementwiseOpInterface>(op)) {
    setAxis(op, perms[getAxis(op)]);
  }
}

Value tosaic::sinkTranspose(Simplifier &simplifier, Operation *op) {
  ValueRange operands = getMovingOperands(op);
  auto transpose = findSinking<TransposeOp>(simplifier, op, operands);
  if (!transpose)
    return nullptr;
  ArrayRef<int64_t> perms = transpose.getPerms();
  if (isPerChannel(op) && perms.back() != std::ssize(perms) - 1)
    return nullptr;

  // Every other input must reach the old layout at no cost.
  Shape inverse = invertPermutationVector(perms);
  auto isFree = [&](Value operand) {
    return operand.getDefiningOp<TransposeOp>() ||
           simplifier.isConstant(operand) ||
           movesOnlyUnitAxes(getShape(operand), inverse) ||
           simplifier.hasTranspose(operand, inverse);
  };
  if (!llvm::all_of(operands, isFree))
    return nullptr;

  Location loc = transpose.getLoc();
  SmallVector<Value> inputs;
  for (Value operand : operands)
    inputs.push_back(simplifier.create<TransposeOp>(loc, operand, inverse));
  Value result = simplifier.recreate(
      op, inputs, applyPermutation(getShape(op->getResult(0)), inverse),
      [&](Operation *copy) { undoPermutation(copy, perms); });
  return simplifier.create<TransposeOp>(loc, result, perms);
}

//===----------------------------------------------------------------------===//
// RESHAPE
//===----------------------------------------------------------------------===//

/// `operand` broadcasts to `from`. Returns the shape in which it broadcasts
/// likewise once `from` is reshaped to `to`. There is none if an axis of `to`
/// spans both repeated and distinct elements.
static std::optional<Shape> regroup(ArrayRef<int64_t> operand,
                                    ArrayRef<int64_t> from,
                                    ArrayRef<int64_t> to) {
  // Neighbouring axes that are alike may be divided up in any way.
  struct Run {
    int64_t size;
    bool isBroadcast;
  };
  SmallVector<Run> runs;
  for (auto [own, size] : llvm::zip_equal(operand, from)) {
    if (size == 1)
      continue;
    if (runs.empty() || runs.back().isBroadcast != (own == 1))
      runs.push_back({1, own == 1});
    runs.back().size *= size;
  }

  Shape shape(to);
  Run *run = runs.begin();
  for (int64_t &size : shape) {
    if (size == 1)
      continue;
    if (run->size % size != 0)
      return std::nullopt;
    run->size /= size;
    if (run->isBroadcast)
      size = 1;
    if (run->size == 1)
      ++run;
  }
  return shape;
}

static Value sinkReshapePastReduction(Simplifier &simplifier, Operation *op,
                                      ReshapeOp reshape) {
  Value source = reshape.getInput1();
  ArrayRef<int64_t> result = getShape(op->getResult(0));
  std::optional<Shape> shape =
      regroup(result, reshape.getShape(), getShape(source));
  if (!shape)
    return nullptr;
  // The reduced axis must be exactly one axis of the source.
  SmallVector<int64_t> axes =
      llvm::filter_to_vector(llvm::seq(std::ssize(*shape)), [&](int64_t axis) {
        return (*shape)[axis] != getShape(source)[axis];
      });
  if (axes.size() != 1)
    return nullptr;
  return simplifier.recreate(op, source, *shape, [&](Operation *copy) {
    setAxis(copy, axes.front());
  });
}

static Value sinkReshapePastElementwise(Simplifier &simplifier, Operation *op,
                                        ValueRange operands,
                                        ReshapeOp reshape) {
  ArrayRef<int64_t> from = reshape.getShape();
  ArrayRef<int64_t> to = getShape(reshape.getInput1());
  if (isPerChannel(op) && (to.empty() || to.back() != from.back()))
    return nullptr;
  SmallVector<Shape> shapes;
  for (Value operand : operands) {
    std::optional<Shape> shape = regroup(getShape(operand), from, to);
    if (!shape)
      return nullptr;
    shapes.push_back(std::move(*shape));
  }
  SmallVector<Value> inputs;
  for (auto [operand, shape] : llvm::zip_equal(operands, shapes))
    inputs.push_back(
        simplifier.create<ReshapeOp>(reshape.getLoc(), operand, shape));
  return simplifier.recreate(op, inputs, to);
}

Value tosaic::sinkReshape(Simplifier &simplifier, Operation *op) {
  ValueRange operands = getMovingOperands(op);
  auto reshape = findSinking<ReshapeOp>(simplifier, op, operands);
  // There is nothing to fuse with above an input of the graph.
  if (!reshape || isa<BlockArgument>(reshape.getInput1()))
    return nullptr;
  Value result;
  if (isReduction(op))
    result = sinkReshapePastReduction(simplifier, op, reshape);
  else if (isa<ElementwiseOpInterface>(op))
    result = sinkReshapePastElementwise(simplifier, op, operands, reshape);
  if (!result)
    return nullptr;
  return simplifier.create<ReshapeOp>(reshape.getLoc(), result,
                                      getShape(op->getResult(0)));
}

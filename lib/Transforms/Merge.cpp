//===- Merge.cpp - Rewrites of an op and its input ------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplifier.h"
#include "tosaic/Support/Constant.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::tosaic;

/// Returns the value of a constant with one element. Every such value that
/// these rewrites read is exact as a double.
static std::optional<double> getScalar(Value value) {
  auto constant = value.getDefiningOp<ConstOp>();
  if (!constant || constant.getType().getNumElements() != 1)
    return std::nullopt;
  return getDoubleValues(constant.getValues()).front();
}

//===----------------------------------------------------------------------===//
// Data layout
//===----------------------------------------------------------------------===//

bool tosaic::movesOnlyUnitAxes(ArrayRef<int64_t> shape,
                               ArrayRef<int64_t> perms) {
  return llvm::is_sorted(llvm::filter_to_vector(
      perms, [&](int64_t axis) { return shape[axis] != 1; }));
}

/// Returns the input of an op that can only keep its shape by doing nothing.
static Value getInputIfSameType(Operation *op) {
  Value input = op->getOperand(0);
  return input.getType() == op->getResult(0).getType() ? input : nullptr;
}

static Value merge(Simplifier &simplifier, ReshapeOp op) {
  if (auto inner = op.getInput1().getDefiningOp<ReshapeOp>())
    return simplifier.create<ReshapeOp>(op.getLoc(), inner.getInput1(),
                                        op.getShape());
  return getInputIfSameType(op);
}

static Value merge(Simplifier &simplifier, TransposeOp op) {
  if (auto inner = op.getInput1().getDefiningOp<TransposeOp>())
    return simplifier.create<TransposeOp>(
        op.getLoc(), inner.getInput1(),
        applyPermutation(inner.getPerms(), op.getPerms()));
  if (movesOnlyUnitAxes(op.getInput1().getType().getShape(), op.getPerms()))
    return simplifier.create<ReshapeOp>(op.getLoc(), op.getInput1(),
                                        op.getType().getShape());
  return nullptr;
}

static Value merge(Simplifier &simplifier, SliceOp op) {
  auto inner = op.getInput1().getDefiningOp<SliceOp>();
  if (!inner)
    return getInputIfSameType(op);
  SmallVector<int64_t> start(op.getStart());
  for (auto [offset, innerOffset] : llvm::zip_equal(start, inner.getStart()))
    offset += innerOffset;
  return simplifier.create<SliceOp>(op.getLoc(), inner.getInput1(), start,
                                    op.getSize());
}

static Value merge(Simplifier &, ReverseOp op) {
  if (op.getType().getDimSize(op.getAxis()) == 1)
    return op.getInput1();
  auto inner = op.getInput1().getDefiningOp<ReverseOp>();
  return inner && inner.getAxis() == op.getAxis() ? inner.getInput1() : nullptr;
}

//===----------------------------------------------------------------------===//
// CLAMP and RESCALE
//===----------------------------------------------------------------------===//

static double getValue(TypedAttr bound) {
  if (auto real = dyn_cast<FloatAttr>(bound))
    return real.getValueAsDouble();
  return static_cast<double>(cast<IntegerAttr>(bound).getInt());
}

/// Returns what `op` makes of `value`, which is not NaN.
static TypedAttr applyClamp(ClampOp op, TypedAttr value) {
  if (getValue(value) < getValue(op.getMinVal()))
    return op.getMinVal();
  return getValue(value) > getValue(op.getMaxVal()) ? op.getMaxVal() : value;
}

static Value merge(Simplifier &simplifier, ClampOp op) {
  auto min = dyn_cast<IntegerAttr>(op.getMinVal());
  if (min && min.getValue().isMinSignedValue() &&
      cast<IntegerAttr>(op.getMaxVal()).getValue().isMaxSignedValue())
    return op.getInput();

  auto inner = op.getInput().getDefiningOp<ClampOp>();
  if (!inner)
    return nullptr;
  // A NaN that only the outer clamp ignores becomes the outer lower bound, and
  // the merged clamp may have another.
  if (inner.getNanMode() == NanMode::Propagate &&
      op.getNanMode() == NanMode::Ignore)
    return nullptr;
  return simplifier.create<ClampOp>(
      op.getLoc(), inner.getInput(), applyClamp(op, inner.getMinVal()),
      applyClamp(op, inner.getMaxVal()), inner.getNanMode());
}

/// Removes a RESCALE by exactly one. It is limited to inputs that are too
/// narrow to fail a REQUIRE, so that checked code loses no check.
static Value merge(Simplifier &, RescaleOp op) {
  if (op.getInputUnsigned() || op.getOutputUnsigned())
    return nullptr;
  std::optional<double> shift = getScalar(op.getShift());
  std::optional<double> zeroPoint = getScalar(op.getInputZp());
  if (!shift || *shift <= op.getType().getElementTypeBitWidth() ||
      getScalar(op.getMultiplier()) != std::exp2(*shift) || !zeroPoint ||
      zeroPoint != getScalar(op.getOutputZp()))
    return nullptr;
  return getInputIfSameType(op);
}

//===----------------------------------------------------------------------===//
// PAD into a window's padding
//===----------------------------------------------------------------------===//

/// Adds the padding of a PAD with `neutral`, between the batch and the
/// channels, to that of `op`. `fits` says whether a sum is legal at an index.
template <typename Op>
static Value mergePad(Simplifier &simplifier, Op op,
                      std::optional<double> neutral,
                      function_ref<bool(size_t, int64_t)> fits) {
  auto pad = op.getInput().template getDefiningOp<PadOp>();
  if (!pad || !neutral || getScalar(pad.getPadConst()) != neutral)
    return nullptr;
  ArrayRef<int64_t> padding = pad.getPadding();
  static constexpr int64_t zeros[] = {0, 0};
  ArrayRef<int64_t> none = zeros;
  if (padding.take_front(2) != none || padding.take_back(2) != none)
    return nullptr;
  SmallVector<int64_t> sum(op.getPad());
  for (auto [index, amount] : llvm::enumerate(sum)) {
    amount += padding[index + 2];
    if (!fits(index, amount))
      return nullptr;
  }
  return simplifier.recreate(
      op, pad.getInput1(), op.getType().getShape(),
      [&](Operation *copy) { cast<Op>(copy).setPad(sum); });
}

static Value merge(Simplifier &simplifier, MaxPool2dOp op) {
  Type type = op.getType().getElementType();
  std::optional<double> lowest;
  if (type.isInteger())
    lowest = llvm::minIntN(type.getIntOrFloatBitWidth());
  else if (op.getNanMode() == NanMode::Propagate)
    lowest = -std::numeric_limits<double>::infinity();
  return mergePad(simplifier, op, lowest, [&](size_t index, int64_t amount) {
    return amount < op.getKernel()[index / 2];
  });
}

Value tosaic::mergeWithInput(Simplifier &simplifier, Operation *op) {
  return TypeSwitch<Operation *, Value>(op)
      .Case<IdentityOp, ConcatOp, PadOp, TileOp>(getInputIfSameType)
      .Case<ClampOp, MaxPool2dOp, RescaleOp, ReshapeOp, ReverseOp, SliceOp,
            TransposeOp>([&](auto op) { return merge(simplifier, op); })
      .Case<Conv2DOp, Conv3DOp, DepthwiseConv2DOp>([&](auto op) {
        return mergePad(
            simplifier, op, getScalar(op.getInputZp()),
            [](size_t, int64_t amount) { return llvm::isInt<32>(amount); });
      })
      .Default(Value());
}

//===- SimplifyScales.cpp - Shortens RESCALE where its range allows -------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_SIMPLIFYSCALESPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// The ranges of the integers in straight-line code.
class Ranges {
public:
  ConstantIntRanges get(Value value) const {
    auto found = known.find(value);
    return found != known.end()
               ? found->second
               : ConstantIntRanges::maxRange(
                     ConstantIntRanges::getStorageBitwidth(value.getType()));
  }

  void set(Value value, const ConstantIntRanges &range) {
    known.insert_or_assign(value, range);
  }

  /// Finds the ranges of the results of `op` from those of its operands.
  void infer(Operation *op);

private:
  DenseMap<Value, ConstantIntRanges> known;
};
} // namespace

void Ranges::infer(Operation *op) {
  auto inferable = dyn_cast<InferIntRangeInterface>(op);
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  if (!inferable || !llvm::all_of(op->getOperandTypes(), isInteger) ||
      !llvm::all_of(op->getResultTypes(), isInteger))
    return;
  inferable.inferResultRanges(
      llvm::map_to_vector(op->getOperands(), [&](Value v) { return get(v); }),
      [&](Value result, const ConstantIntRanges &range) {
        set(result, range);
      });
}

static std::optional<int64_t> getConstant(Value value) {
  APInt constant;
  return matchPattern(value, m_ConstantInt(&constant))
             ? std::optional(constant.getSExtValue())
             : std::nullopt;
}

/// Whether the users of `op` treat all its results up to zero alike, as a ReLU
/// does. A negative value never scales to more than zero, however it rounds.
static bool ignoresNegatives(cpu::ApplyScaleOp op) {
  // A shift that rounds twice at least halves the value.
  Ranges ranges;
  ranges.set(op, ConstantIntRanges::fromSigned(
                     APInt::getSignedMinValue(32).ashr(1), APInt::getZero(32)));
  for (Value value = op; value.hasOneUse();) {
    Operation *user = *value.user_begin();
    if (user->getNumResults() != 1 || !user->getResult(0).getType().isInteger())
      return false;
    for (Value operand : user->getOperands())
      if (operand.getDefiningOp<arith::ConstantOp>())
        ranges.infer(operand.getDefiningOp());
    ranges.infer(user);
    value = user->getResult(0);
    if (ranges.get(value).getConstantValue())
      return true;
  }
  return false;
}

/// Returns a left shift that equals `op`, if its factor is a whole power of
/// two.
static Value createShift(cpu::ApplyScaleOp op) {
  std::optional<int64_t> multiplier = getConstant(op.getMultiplier());
  std::optional<int64_t> shift = getConstant(op.getShift());
  if (!multiplier || !shift || *shift < 0 ||
      !llvm::isPowerOf2_64(*multiplier) || llvm::Log2_64(*multiplier) < *shift)
    return nullptr;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  return arith::ShLIOp::create(
      b, op.getValue(),
      arith::ConstantIntOp::create(b, llvm::Log2_64(*multiplier) - *shift, 32));
}

static void simplify(Block &body) {
  Ranges ranges;
  for (Operation &op : llvm::make_early_inc_range(body)) {
    for (Value operand : op.getOperands())
      if (operand.getDefiningOp<arith::ConstantOp>())
        ranges.infer(operand.getDefiningOp());
    ranges.infer(&op);

    auto scale = dyn_cast<cpu::ApplyScaleOp>(op);
    if (!scale)
      continue;
    if (Value shifted = createShift(scale)) {
      ranges.infer(shifted.getDefiningOp()->getOperand(1).getDefiningOp());
      ranges.infer(shifted.getDefiningOp());
      scale.replaceAllUsesWith(shifted);
      scale.erase();
      continue;
    }

    ConstantIntRanges input = ranges.get(scale.getValue());
    if (scale.getDoubleRound() &&
        (input.smin().isNonNegative() || ignoresNegatives(scale)))
      scale.setIgnoreSign(true);
    if (input.smin().isNonNegative() && scale.getMinShift() >= 31)
      ranges.set(scale, ConstantIntRanges::fromSigned(APInt::getZero(32),
                                                      input.smax()));
  }
}

namespace {
struct SimplifyScalesPass
    : tosaic::impl::SimplifyScalesPassBase<SimplifyScalesPass> {
  void runOnOperation() override {
    getOperation().walk([](linalg::GenericOp op) { simplify(*op.getBody()); });
  }
};
} // namespace

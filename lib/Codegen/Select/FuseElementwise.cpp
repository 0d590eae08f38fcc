//===- FuseElementwise.cpp - Merges chains of elementwise operations ------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Preconditions.h"
#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Conversion/Access.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_FUSEELEMENTWISEPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// Larger bodies gain nothing, and would make fusion take quadratic time.
static constexpr size_t kMaxBodySize = 256;
static constexpr size_t kMaxOperands = 24;

/// Returns the contraction on whose accumulators `op` can run, or null.
static cpu::ContractOp getContraction(linalg::GenericOp op) {
  for (Value input : op.getInputs())
    if (auto contract = input.getDefiningOp<cpu::ContractOp>();
        contract && input.hasOneUse())
      return contract;
  return nullptr;
}

/// Returns the size of the input that fusing `operand` keeps alive until its
/// consumer runs, because a contraction moves there too.
static int64_t getDelayedElements(OpOperand *operand) {
  cpu::ContractOp contract =
      getContraction(operand->get().getDefiningOp<linalg::GenericOp>());
  return contract ? contract.getInput().getType().getNumElements() : 0;
}

static bool shouldFuse(OpOperand *input) {
  auto consumer = cast<linalg::GenericOp>(input->getOwner());
  auto producer = input->get().getDefiningOp<linalg::GenericOp>();
  if (!producer || !producer->hasOneUse() ||
      producer->getBlock() != consumer->getBlock() ||
      !linalg::areElementwiseOpsFusable(input))
    return false;
  if (producer.getBody()->getOperations().size() +
              consumer.getBody()->getOperations().size() >
          kMaxBodySize ||
      producer->getNumOperands() + consumer->getNumOperands() > kMaxOperands)
    return false;

  // A consumer that reads only part would skip the producer's checks.
  if (computeProduct(consumer.getStaticLoopRanges()) !=
      computeProduct(producer.getStaticLoopRanges()))
    return false;
  if (consumer.getNumReductionLoops() == 0)
    return !getContraction(producer) || !getContraction(consumer);

  // An input of the producer must take over bounding the reduction's loops.
  return !getContraction(producer) &&
         consumer.getMatchingIndexingMap(input).isProjectedPermutation() &&
         llvm::any_of(producer.getDpsInputOperands(), [&](OpOperand *operand) {
           return producer.getMatchingIndexingMap(operand).isPermutation();
         });
}

/// Whether `op` ends a few cheap steps from one tensor of narrower elements, as
/// a dequantisation does.
static bool isCheapWidening(linalg::GenericOp op) {
  constexpr int kMaxSteps = 4;
  auto type = cast<ShapedType>(op.getOutputs().front().getType());
  auto isLarge = [&](Value input) {
    auto inputType = dyn_cast<ShapedType>(input.getType());
    return inputType && inputType.getNumElements() >= type.getNumElements();
  };
  for (int step = 0; op && step < kMaxSteps; ++step) {
    auto sources = llvm::filter_to_vector(op.getInputs(), isLarge);
    if (sources.size() != 1 || op.getNumResults() != 1 ||
        op.getNumReductionLoops() != 0 ||
        !llvm::all_of(op.getBody()->without_terminator(), [](Operation &inner) {
          return isa<arith::ArithDialect>(inner.getDialect());
        }))
      return false;
    if (getElementBytes(sources.front().getType()) < getElementBytes(type))
      return true;
    op = sources.front().getDefiningOp<linalg::GenericOp>();
  }
  return false;
}

/// Gives each user a copy of `op` to fuse, if storing its result would cost
/// more.
static void unshareWidening(linalg::GenericOp op) {
  auto canFuse = [&](OpOperand &use) {
    auto user = dyn_cast<linalg::GenericOp>(use.getOwner());
    return user && user->getBlock() == op->getBlock() &&
           user.isDpsInput(&use) &&
           user.getMatchingIndexingMap(&use).isPermutation();
  };
  if (!op->getResult(0).hasNUsesOrMore(2) ||
      !llvm::all_of(op->getUses(), canFuse) || !isCheapWidening(op))
    return;
  for (OpOperand &use :
       llvm::make_early_inc_range(llvm::drop_begin(op->getUses())))
    use.set(OpBuilder(op).clone(*op)->getResult(0));
}

static linalg::GenericOp simplifyOperands(RewriterBase &rewriter,
                                          linalg::GenericOp op) {
  rewriter.setInsertionPoint(op);
  // An operation that only checks its inputs keeps its unused result.
  return linalg::deduplicateOperandsAndRemoveDeadResults(
             rewriter, op,
             /*removeOutputs=*/!op->use_empty())
      .value_or(op);
}

/// Fusion maps a producer's loop counters with `affine.apply`, which cannot be
/// replayed on vectors.
static void expandIndexMaps(RewriterBase &rewriter, linalg::GenericOp op) {
  for (auto apply : llvm::make_early_inc_range(
           op.getBody()->getOps<affine::AffineApplyOp>())) {
    rewriter.setInsertionPoint(apply);
    rewriter.replaceOp(apply, *affine::expandAffineMap(rewriter, apply.getLoc(),
                                                       apply.getAffineMap(),
                                                       apply.getMapOperands()));
  }
}

/// Fuses into `op` every producer that it should take, and theirs in turn.
static void fuseProducers(RewriterBase &rewriter, linalg::GenericOp op) {
  while (true) {
    op = simplifyOperands(rewriter, op);
    SmallVector<OpOperand *> inputs =
        llvm::filter_to_vector(op.getDpsInputOperands(), shouldFuse);
    if (inputs.empty())
      return;
    OpOperand *input =
        *std::ranges::min_element(inputs, {}, getDelayedElements);
    Operation *producer = input->get().getDefiningOp();
    Location loc = rewriter.getFusedLoc({producer->getLoc(), op.getLoc()});
    rewriter.setInsertionPoint(op);
    FailureOr<linalg::ElementwiseOpFusionResult> fusion =
        linalg::fuseElementwiseOps(rewriter, input);
    if (failed(fusion))
      return;

    auto fused = cast<linalg::GenericOp>(fusion->fusedOp);
    fused->setLoc(loc);
    expandIndexMaps(rewriter, fused);
    rewriter.replaceOp(op, fused.getResults().take_back(op.getNumResults()));
    rewriter.eraseOp(producer);
    op = fused;
  }
}

namespace {
struct FuseElementwisePass
    : tosaic::impl::FuseElementwisePassBase<FuseElementwisePass> {
  void runOnOperation() override {
    if (failed(checkOnTensors(getOperation(), getArgument())))
      return signalPassFailure();
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(unshareWidening);
    SmallVector<linalg::GenericOp> ops;
    getOperation().walk([&](linalg::GenericOp op) { ops.push_back(op); });
    // Producers come first, so each chain is whole before it meets another.
    IRRewriter rewriter(&getContext());
    for (linalg::GenericOp op : ops)
      fuseProducers(rewriter, op);
  }
};
} // namespace

//===- Simplify.cpp - One sweep over a graph ------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplifier.h"
#include "tosaic/Transforms/Passes.h"

#include "llvm/Support/SaveAndRestore.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "tosaic/Transforms/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// An op rises past at most this many alternating TRANSPOSEs and RESHAPEs,
/// which keeps the sweep linear however long their chain is.
static constexpr unsigned maxSinkings = 2;

unsigned Simplifier::SameValue::getHashValue(const Operation *op) {
  return OperationEquivalence::computeHash(
      const_cast<Operation *>(op), OperationEquivalence::directHashValue,
      OperationEquivalence::ignoreHashValue,
      OperationEquivalence::IgnoreLocations);
}

bool Simplifier::SameValue::isEqual(const Operation *left,
                                    const Operation *right) {
  auto isKey = [](const Operation *op) {
    return op == getEmptyKey() || op == getTombstoneKey();
  };
  if (left == right || isKey(left) || isKey(right))
    return left == right;
  return OperationEquivalence::isEquivalentTo(
      const_cast<Operation *>(left), const_cast<Operation *>(right),
      OperationEquivalence::IgnoreLocations);
}

Value Simplifier::simplify(Operation *op) {
  bool isFolded = llvm::all_of(op->getOperands(),
                               [&](Value value) { return isConstant(value); });
  Value simpler = mergeWithInput(*this, op);
  if (!simpler && !isFolded && depth < maxSinkings) {
    llvm::SaveAndRestore sinking(depth, depth + 1);
    simpler = sinkTranspose(*this, op);
    if (!simpler)
      simpler = sinkReshape(*this, op);
  }
  if (!simpler)
    simpler = (*known.insert(op).first)->getResult(0);

  Value result = op->getResult(0);
  if (simpler != result) {
    result.replaceAllUsesWith(simpler);
    op->erase();
    return simpler;
  }
  if (isFolded)
    constants.insert(result);
  positions.try_emplace(result, positions.size() + 1);
  return result;
}

Value Simplifier::recreate(Operation *op, ValueRange operands,
                           ArrayRef<int64_t> shape,
                           function_ref<void(Operation *)> adjust) {
  Operation *copy = builder.clone(*op);
  copy->setOperands(0, operands.size(), operands);
  Value result = copy->getResult(0);
  result.setType(getTensorType(result).clone(shape));
  if (adjust)
    adjust(copy);
  return simplify(copy);
}

bool Simplifier::hasTranspose(Value input, ArrayRef<int64_t> perms) {
  OpBuilder detached(builder.getContext());
  OwningOpRef<TransposeOp> probe =
      TransposeOp::create(detached, input.getLoc(), input, perms);
  return known.contains(*probe);
}

void Simplifier::run(Block &graph) {
  for (Operation &op : llvm::make_early_inc_range(graph)) {
    if (!op.hasTrait<Operator>() || op.getNumResults() != 1 ||
        op.getNumRegions() != 0 || !isPure(&op))
      continue;
    builder.setInsertionPoint(&op);
    simplify(&op);
  }
  eraseUnused(graph);
}

void tosaic::eraseUnused(Block &graph) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(graph)))
    if (op.hasTrait<Operator>() && op.getNumResults() != 0 &&
        isOpTriviallyDead(&op))
      op.erase();
}

namespace {
struct SimplifyPass : tosaic::impl::SimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    getOperation().walk(
        [&](Block *graph) { Simplifier(&getContext()).run(*graph); });
  }
};
} // namespace

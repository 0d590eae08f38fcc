//===- PollLoops.cpp - Lets the caller stop a graph's loops ---------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Entry.h"

#include "tosaic/Emit/Passes.h"

#include "mlir/IR/Dominance.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_POLLLOOPSPASS
#include "tosaic/Emit/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// Returns the blocks with which the iterations of loops start.
static SmallVector<Block *> findLoopHeaders(LLVM::LLVMFuncOp function) {
  DominanceInfo dominance(function);
  SmallVector<Block *> headers;
  for (Block &block : function.getBody())
    if (llvm::any_of(block.getPredecessors(), [&](Block *predecessor) {
          return dominance.dominates(&block, predecessor);
        }))
      headers.push_back(&block);
  return headers;
}

/// Starts `header` with a call of `shouldStop`, which may end the run.
static void insertPoll(Block *header, Value shouldStop, Value context) {
  ImplicitLocOpBuilder builder(header->front().getLoc(), context.getContext());
  Type i32 = builder.getI32Type();
  auto branchIfSet = [&](Value value, Block *ifSet, Block *otherwise) {
    Value isSet =
        LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, value,
                             LLVM::ZeroOp::create(builder, value.getType()));
    LLVM::CondBrOp::create(builder, isSet, ifSet, otherwise);
  };
  Block *proceed = header->splitBlock(header->begin());

  Block *stop = builder.createBlock(proceed);
  Value status = LLVM::ConstantOp::create(builder, i32, kInterruptedStatus);
  LLVM::ReturnOp::create(builder, status);

  Block *ask = builder.createBlock(stop);
  auto call = LLVM::CallOp::create(
      builder, LLVM::LLVMFunctionType::get(i32, context.getType()),
      ValueRange{shouldStop, context});
  branchIfSet(call.getResult(), stop, proceed);

  builder.setInsertionPointToEnd(header);
  branchIfSet(shouldStop, ask, proceed);
}

namespace {
struct PollLoopsPass : tosaic::impl::PollLoopsPassBase<PollLoopsPass> {
  void runOnOperation() override {
    LLVM::LLVMFuncOp entry = findEntry(getOperation());
    if (!entry)
      return;
    SmallVector<Block *> headers = findLoopHeaders(entry);
    if (headers.empty())
      return;
    entry->setAttr(kInterruptibleAttr, UnitAttr::get(&getContext()));
    Value shouldStop = appendPointerArgument(entry);
    Value context = appendPointerArgument(entry);
    for (Block *header : headers)
      insertPoll(header, shouldStop, context);
  }
};
} // namespace

//===- LongFunctions.cpp - Divides long runs of calls ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LongFunctions.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace mlir;

static constexpr size_t maxCalls = 256;

template <typename Range>
static llvm::SmallVector<llvm::CallInst *> findCalls(Range &&instructions) {
  llvm::SmallVector<llvm::CallInst *> calls;
  for (llvm::Instruction &instruction : instructions)
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        call && !llvm::isa<llvm::IntrinsicInst>(call))
      calls.push_back(call);
  return calls;
}

/// Computes the addresses that `call` takes straight before it, so that none is
/// alive across other calls.
static void recomputeAddresses(llvm::CallInst *call) {
  llvm::IRBuilder<> builder(call);
  for (llvm::Use &argument : call->args()) {
    auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(argument);
    if (!address || !address->hasAllConstantIndices())
      continue;
    llvm::APInt offset(64, 0);
    llvm::Value *base = address->stripAndAccumulateConstantOffsets(
        call->getDataLayout(), offset, /*AllowNonInbounds=*/true);
    argument.set(builder.CreatePtrAdd(base, builder.getInt(offset)));
    llvm::RecursivelyDeleteTriviallyDeadInstructions(address);
  }
}

static void divide(llvm::Function &function) {
  auto allCalls = findCalls(llvm::instructions(function));
  if (allCalls.size() <= maxCalls)
    return;
  llvm::for_each(allCalls, recomputeAddresses);

  // A split moves what comes after it, so blocks are cut from their ends.
  llvm::SmallVector<llvm::BasicBlock *> parts;
  for (llvm::BasicBlock &block : llvm::make_early_inc_range(function)) {
    auto calls = findCalls(block);
    if (calls.size() <= maxCalls)
      continue;
    block.splitBasicBlock(calls.back()->getNextNode());
    while (calls.size() > maxCalls) {
      calls.pop_back_n(maxCalls);
      parts.push_back(block.splitBasicBlock(calls.back()->getNextNode()));
    }
  }
  llvm::CodeExtractorAnalysisCache cache(function);
  for (llvm::BasicBlock *part : parts)
    llvm::CodeExtractor(part).extractCodeRegion(cache);
}

void tosaic::divideLongFunctions(llvm::Module &module) {
  for (llvm::Function *function :
       llvm::to_vector(llvm::make_pointer_range(module)))
    divide(*function);
}

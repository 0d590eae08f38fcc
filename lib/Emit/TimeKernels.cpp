//===- TimeKernels.cpp - Counts the ticks of each kernel ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Entry.h"

#include "tosaic/Emit/Passes.h"

#include "llvm/ADT/SetVector.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_TIMEKERNELSPASS
#include "tosaic/Emit/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// Describes `call` as `KernelInfo` does.
static DictionaryAttr describe(LLVM::CallOp call) {
  Builder builder(call.getContext());
  llvm::SetVector<Attribute> operators;
  call.getLoc()->walk([&](Location loc) {
    auto name = dyn_cast<NameLoc>(loc);
    if (!name)
      return WalkResult::advance();
    operators.insert(name.getName());
    return WalkResult::skip();
  });
  auto macs = call->getAttrOfType<IntegerAttr>(kMacsAttr);
  StringRef name = call.getCallee().value_or("").split('.').first;
  return builder.getDictionaryAttr(
      {{"name", builder.getStringAttr(name)},
       {"operators", builder.getArrayAttr(operators.getArrayRef())},
       {"macs", macs ? macs : builder.getI64IntegerAttr(0)}});
}

/// Adds the ticks that `call` takes to the count at `index` of `counts`.
static void timeCall(LLVM::CallOp call, Value counts, int32_t index) {
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  Type i64 = builder.getI64Type();
  auto readClock = [&] {
    return LLVM::CallIntrinsicOp::create(
               builder, i64, builder.getStringAttr("llvm.readcyclecounter"),
               ValueRange())
        .getResult(0);
  };
  Value start = readClock();
  builder.setInsertionPointAfter(call);
  Value elapsed = LLVM::SubOp::create(builder, readClock(), start);
  Value count = LLVM::GEPOp::create(builder, counts.getType(), i64, counts,
                                    ArrayRef<LLVM::GEPArg>{index});
  Value total = LLVM::AddOp::create(
      builder, LLVM::LoadOp::create(builder, i64, count), elapsed);
  LLVM::StoreOp::create(builder, total, count);
}

namespace {
struct TimeKernelsPass : tosaic::impl::TimeKernelsPassBase<TimeKernelsPass> {
  void runOnOperation() override {
    LLVM::LLVMFuncOp entry = findEntry(getOperation());
    if (!entry)
      return;
    Value counts = appendPointerArgument(entry);
    SmallVector<Attribute> kernels;
    entry.walk([&](LLVM::CallOp call) {
      if (!call.getCallee() || call.getCallee() == kSystemCallSymbol)
        return;
      timeCall(call, counts, static_cast<int32_t>(kernels.size()));
      kernels.push_back(describe(call));
    });
    entry->setAttr(kKernelsAttr, ArrayAttr::get(&getContext(), kernels));
  }
};
} // namespace

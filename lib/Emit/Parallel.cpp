//===- Parallel.cpp - Runs the parts of kernels on a thread pool ----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Entry.h"

#include "tosaic/Emit/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_OUTLINEPARALLELPASS
#define GEN_PASS_DEF_DISPATCHPARALLELPASS
#include "tosaic/Emit/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

//===----------------------------------------------------------------------===//
// OutlineParallelPass
//===----------------------------------------------------------------------===//

/// Creates a function that calls `kernel` for each of its parts.
static func::FuncOp createLoopOverParts(func::FuncOp kernel,
                                        SymbolTable &symbols) {
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel.getContext());
  auto function = func::FuncOp::create(
      builder, (kernel.getName() + ".all").str(),
      builder.getFunctionType(kernel.getArgumentTypes().drop_back(), {}));
  function.setPrivate();
  function->setAttr(kTaskAttr, SymbolRefAttr::get(kernel));
  symbols.insert(function, std::next(kernel->getIterator()));

  builder.setInsertionPointToStart(function.addEntryBlock());
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  Value zero = index(0);
  Value one = index(1);
  Value parts = index(kernel->getAttrOfType<IntegerAttr>(kPartsAttr).getInt());
  auto loop = scf::ForOp::create(builder, zero, parts, one);
  func::ReturnOp::create(builder);

  builder.setInsertionPointToStart(loop.getBody());
  SmallVector<Value> arguments(function.getArguments());
  arguments.push_back(loop.getInductionVar());
  func::CallOp::create(builder, kernel, arguments);
  return function;
}

namespace {
struct OutlineParallelPass
    : tosaic::impl::OutlineParallelPassBase<OutlineParallelPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SmallVector<func::CallOp> calls;
    getOperation().walk([&](func::CallOp call) {
      if (isa<scf::ParallelOp>(call->getParentOp()) &&
          symbols.lookup(call.getCallee())->hasAttr(kPartsAttr))
        calls.push_back(call);
    });

    DenseMap<Operation *, func::FuncOp> loops;
    for (func::CallOp call : calls) {
      auto kernel = symbols.lookup<func::FuncOp>(call.getCallee());
      func::FuncOp &loop = loops[kernel];
      if (!loop)
        loop = createLoopOverParts(kernel, symbols);
      Operation *parallel = call->getParentOp();
      call.setCallee(loop.getName());
      call->eraseOperand(call.getNumOperands() - 1);
      call->moveBefore(parallel);
      parallel->erase();
    }
  }
};
} // namespace

//===----------------------------------------------------------------------===//
// DispatchParallelPass
//===----------------------------------------------------------------------===//

namespace {
/// Builds the functions that run one kernel on a pool. They communicate through
/// a closure, which holds the kernel's arguments.
class Dispatcher {
public:
  Dispatcher(LLVM::LLVMFuncOp loop, SymbolTable &symbols)
      : builder(loop.getLoc(), loop.getContext()), symbols(symbols), loop(loop),
        kernel(symbols.lookup<LLVM::LLVMFuncOp>(
            loop->getAttrOfType<FlatSymbolRefAttr>(kTaskAttr).getAttr())),
        pointer(builder.getType<LLVM::LLVMPointerType>()),
        closureType(LLVM::LLVMStructType::getLiteral(loop.getContext(),
                                                     loop.getArgumentTypes())) {
  }

  /// Creates a function like the loop, which also takes the parallel-for
  /// function and its pool.
  LLVM::LLVMFuncOp createDispatch();

private:
  LLVM::LLVMFuncOp createTask();
  LLVM::LLVMFuncOp createFunction(StringRef suffix, ArrayRef<Type> arguments);

  LLVM::LLVMFunctionType getFunctionType(ArrayRef<Type> arguments) {
    return LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                       arguments);
  }
  Value getField(Value closure, size_t index) {
    return LLVM::GEPOp::create(
        builder, pointer, closureType, closure,
        ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(index)});
  }

  ImplicitLocOpBuilder builder;
  SymbolTable &symbols;
  LLVM::LLVMFuncOp loop, kernel;
  Type pointer, closureType;
};
} // namespace

LLVM::LLVMFuncOp Dispatcher::createFunction(StringRef suffix,
                                            ArrayRef<Type> arguments) {
  builder.clearInsertionPoint();
  auto function = LLVM::LLVMFuncOp::create(
      builder, (kernel.getName() + suffix).str(), getFunctionType(arguments),
      LLVM::Linkage::Internal);
  symbols.insert(function, loop->getIterator());
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  return function;
}

LLVM::LLVMFuncOp Dispatcher::createTask() {
  LLVM::LLVMFuncOp task =
      createFunction(".task", {pointer, builder.getI64Type()});
  Value closure = task.getArgument(0);
  SmallVector<Value> arguments;
  for (auto [index, type] : llvm::enumerate(loop.getArgumentTypes()))
    arguments.push_back(
        LLVM::LoadOp::create(builder, type, getField(closure, index)));
  arguments.push_back(task.getArgument(1));
  LLVM::CallOp::create(builder, kernel, arguments);
  LLVM::ReturnOp::create(builder, ValueRange());
  return task;
}

LLVM::LLVMFuncOp Dispatcher::createDispatch() {
  LLVM::LLVMFuncOp task = createTask();
  SmallVector<Type> types(loop.getArgumentTypes());
  types.append({pointer, pointer});
  LLVM::LLVMFuncOp dispatch = createFunction(".dispatch", types);
  ValueRange arguments = dispatch.getArguments().drop_back(2);
  Value parallelFor = dispatch.getArgument(arguments.size());
  Value pool = dispatch.getArguments().back();

  Type i64 = builder.getI64Type();
  Value closure = LLVM::AllocaOp::create(
      builder, pointer, closureType, LLVM::ConstantOp::create(builder, i64, 1));
  Block *serial = dispatch.addBlock();
  Block *parallel = dispatch.addBlock();
  Value isNull =
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, parallelFor,
                           LLVM::ZeroOp::create(builder, pointer));
  LLVM::CondBrOp::create(builder, isNull, serial, parallel);

  builder.setInsertionPointToStart(serial);
  LLVM::CallOp::create(builder, loop, arguments);
  LLVM::ReturnOp::create(builder, ValueRange());

  builder.setInsertionPointToStart(parallel);
  for (auto [index, argument] : llvm::enumerate(arguments))
    LLVM::StoreOp::create(builder, argument, getField(closure, index));
  Value function = LLVM::AddressOfOp::create(builder, task);
  Value parts = LLVM::ConstantOp::create(
      builder, i64, kernel->getAttrOfType<IntegerAttr>(kPartsAttr).getInt());
  LLVM::CallOp::create(builder,
                       getFunctionType({pointer, pointer, pointer, i64}),
                       ValueRange{parallelFor, pool, function, closure, parts});
  LLVM::ReturnOp::create(builder, ValueRange());
  return dispatch;
}

namespace {
struct DispatchParallelPass
    : tosaic::impl::DispatchParallelPassBase<DispatchParallelPass> {
  void runOnOperation() override {
    LLVM::LLVMFuncOp entry = findEntry(getOperation());
    if (!entry)
      return;
    entry->setAttr(kParallelAttr, UnitAttr::get(&getContext()));
    Value parallelFor = appendPointerArgument(entry);
    Value pool = appendPointerArgument(entry);

    SymbolTable symbols(getOperation());
    DenseMap<Operation *, LLVM::LLVMFuncOp> dispatches;
    entry.walk([&](LLVM::CallOp call) {
      auto loop =
          symbols.lookup<LLVM::LLVMFuncOp>(call.getCallee().value_or(""));
      if (!loop || !loop->hasAttr(kTaskAttr))
        return;
      LLVM::LLVMFuncOp &dispatch = dispatches[loop];
      if (!dispatch)
        dispatch = Dispatcher(loop, symbols).createDispatch();
      call.setCallee(dispatch.getName());
      call.getCalleeOperandsMutable().append({parallelFor, pool});
    });
  }
};
} // namespace

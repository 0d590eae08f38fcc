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
/// a closure, which holds the kernel's arguments and then its status.
class Dispatcher {
public:
  Dispatcher(LLVM::LLVMFuncOp loop, SymbolTable &symbols)
      : builder(loop.getLoc(), loop.getContext()), symbols(symbols), loop(loop),
        kernel(symbols.lookup<LLVM::LLVMFuncOp>(
            loop->getAttrOfType<FlatSymbolRefAttr>(kTaskAttr).getAttr())),
        pointer(builder.getType<LLVM::LLVMPointerType>()),
        none(builder.getType<LLVM::LLVMVoidType>()) {
    SmallVector<Type> fields(loop.getArgumentTypes());
    llvm::append_range(fields, kernel.getResultTypes());
    closureType = LLVM::LLVMStructType::getLiteral(loop.getContext(), fields);
  }

  /// Creates a function like the loop, which also takes the parallel-for
  /// function and its pool.
  LLVM::LLVMFuncOp createDispatch();

private:
  LLVM::LLVMFuncOp createTask();
  LLVM::LLVMFuncOp createFunction(StringRef suffix, Type result,
                                  ArrayRef<Type> arguments);

  Value getField(Value closure, unsigned index) {
    return LLVM::GEPOp::create(
        builder, pointer, closureType, closure,
        ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(index)});
  }
  Value getStatusField(Value closure) {
    return getField(closure, loop.getNumArguments());
  }
  bool hasStatus() { return kernel.getNumResults() != 0; }

  ImplicitLocOpBuilder builder;
  SymbolTable &symbols;
  LLVM::LLVMFuncOp loop, kernel;
  Type pointer, none, closureType;
};
} // namespace

LLVM::LLVMFuncOp Dispatcher::createFunction(StringRef suffix, Type result,
                                            ArrayRef<Type> arguments) {
  builder.clearInsertionPoint();
  auto function = LLVM::LLVMFuncOp::create(
      builder, (kernel.getName() + suffix).str(),
      LLVM::LLVMFunctionType::get(result, arguments), LLVM::Linkage::Internal);
  symbols.insert(function, loop->getIterator());
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  return function;
}

LLVM::LLVMFuncOp Dispatcher::createTask() {
  LLVM::LLVMFuncOp task =
      createFunction(".task", none, {pointer, builder.getI64Type()});
  Value closure = task.getArgument(0);
  SmallVector<Value> arguments;
  for (auto [index, type] : llvm::enumerate(loop.getArgumentTypes()))
    arguments.push_back(
        LLVM::LoadOp::create(builder, type, getField(closure, index)));
  arguments.push_back(task.getArgument(1));
  auto call = LLVM::CallOp::create(builder, kernel, arguments);
  // Whatever the order of the parts, the same failure is reported.
  if (hasStatus())
    LLVM::AtomicRMWOp::create(builder, LLVM::AtomicBinOp::umax,
                              getStatusField(closure), call.getResult(),
                              LLVM::AtomicOrdering::monotonic);
  LLVM::ReturnOp::create(builder, ValueRange());
  return task;
}

LLVM::LLVMFuncOp Dispatcher::createDispatch() {
  LLVM::LLVMFuncOp task = createTask();
  Type i64 = builder.getI64Type();
  Type statusType = loop.getFunctionType().getReturnType();
  LLVM::LLVMFuncOp dispatch =
      createFunction(".dispatch", statusType, loop.getArgumentTypes());
  SmallVector<Value> arguments(dispatch.getArguments());
  Value parallelFor = appendPointerArgument(dispatch);
  Value pool = appendPointerArgument(dispatch);

  Value closure = LLVM::AllocaOp::create(
      builder, pointer, closureType, LLVM::ConstantOp::create(builder, i64, 1));
  Block *serial = dispatch.addBlock();
  Block *parallel = dispatch.addBlock();
  Value isNull =
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, parallelFor,
                           LLVM::ZeroOp::create(builder, pointer));
  LLVM::CondBrOp::create(builder, isNull, serial, parallel);

  builder.setInsertionPointToStart(serial);
  LLVM::ReturnOp::create(
      builder, LLVM::CallOp::create(builder, loop, arguments).getResults());

  builder.setInsertionPointToStart(parallel);
  for (auto [index, argument] : llvm::enumerate(arguments))
    LLVM::StoreOp::create(builder, argument, getField(closure, index));
  if (hasStatus())
    LLVM::StoreOp::create(builder, LLVM::ZeroOp::create(builder, statusType),
                          getStatusField(closure));
  Value function = LLVM::AddressOfOp::create(builder, task);
  Value parts = LLVM::ConstantOp::create(
      builder, i64, kernel->getAttrOfType<IntegerAttr>(kPartsAttr).getInt());
  LLVM::CallOp::create(
      builder,
      LLVM::LLVMFunctionType::get(none, {pointer, pointer, pointer, i64}),
      ValueRange{parallelFor, pool, function, closure, parts});
  SmallVector<Value, 1> status;
  if (hasStatus())
    status.push_back(
        LLVM::LoadOp::create(builder, statusType, getStatusField(closure)));
  LLVM::ReturnOp::create(builder, status);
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

//===- ReturnStatus.cpp - Turns failed assertions into a status -----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Codegen/Passes.h"
#include "tosaic/Codegen/Target.h"
#include "tosaic/Codegen/TilePermission.h"

#include "mlir/Dialect/AMX/AMXDialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_RETURNSTATUSPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// Returns `status` from the function at `b`'s position unless `isFine`.
static void returnUnless(ImplicitLocOpBuilder &b, Value isFine, Value status) {
  Block *before = b.getInsertionBlock();
  Block *after = before->splitBlock(b.getInsertionPoint());
  Block *exit = b.createBlock(after);
  func::ReturnOp::create(b, status);
  b.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(b, isFine, after, exit);
}

static bool usesTileRegisters(ModuleOp module) {
  return module.walk([](amx::TileMulIOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Makes each graph ask for the tile registers. It asks on every run, which
/// takes a fraction of a microsecond and needs no writable memory.
static void requestTileRegisters(ModuleOp module) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  Type word = b.getI64Type();
  auto syscall = LLVM::LLVMFuncOp::create(
      b, kSystemCallSymbol,
      LLVM::LLVMFunctionType::get(word, word, /*isVarArg=*/true));
  auto getWord = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, word, value);
  };
  for (auto graph : module.getOps<func::FuncOp>()) {
    if (!graph.isPublic())
      continue;
    b.setInsertionPointToStart(&graph.front());
    Value answer = LLVM::CallOp::create(
                       b, syscall, llvm::map_to_vector(kTileRequest, getWord))
                       .getResult();
    Value isGranted =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, answer, getWord(0));
    returnUnless(
        b, isGranted,
        arith::ConstantIntOp::create(b, b.getI32Type(), kUnsupportedCPUStatus));
  }
}

namespace {
class ReturnStatusPass
    : public tosaic::impl::ReturnStatusPassBase<ReturnStatusPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    messages.clear();
    checkedKernels.clear();

    // Kernels come first, so that graphs know which calls can fail.
    for (auto kernel : module.getOps<func::FuncOp>()) {
      if (kernel.isPublic() || kernel.isDeclaration() ||
          kernel.getOps<cf::AssertOp>().empty())
        continue;
      returnStatus(kernel);
      checkedKernels.insert(kernel.getNameAttr());
    }
    for (auto graph : module.getOps<func::FuncOp>())
      if (graph.isPublic())
        returnStatus(graph);

    FailureOr<Target> target = Target::lookup(module);
    if (failed(target))
      return signalPassFailure();
    if (target->getTriple().isOSLinux() && usesTileRegisters(module))
      requestTileRegisters(module);

    if (!messages.empty())
      module->setAttr(
          kChecksAttr,
          ArrayAttr::get(&getContext(), llvm::to_vector(messages.keys())));
  }

  void returnStatus(func::FuncOp function) {
    ImplicitLocOpBuilder b(function.getLoc(), &getContext());
    Type i32 = b.getI32Type();
    auto status = [&](int64_t value) -> Value {
      return arith::ConstantIntOp::create(b, i32, value);
    };
    function.setType(b.getFunctionType(function.getArgumentTypes(), i32));

    SmallVector<Operation *> ops =
        llvm::to_vector(llvm::make_pointer_range(function.getBody().getOps()));
    // From the back, so that splitting a block moves few operations.
    for (Operation *op : llvm::reverse(ops)) {
      b.setInsertionPoint(op);
      auto call = dyn_cast<func::CallOp>(op);
      if (isa<func::ReturnOp>(op)) {
        op->setOperands(status(0));
      } else if (auto check = dyn_cast<cf::AssertOp>(op)) {
        auto *entry =
            messages.try_emplace(check.getMsgAttr(), messages.size() + 1).first;
        returnUnless(b, check.getArg(), status(entry->second));
        op->erase();
      } else if (call &&
                 checkedKernels.contains(call.getCalleeAttr().getAttr())) {
        Value result = func::CallOp::create(b, call.getCalleeAttr(), i32,
                                            call.getOperands())
                           .getResult(0);
        returnUnless(b,
                     arith::CmpIOp::create(b, arith::CmpIPredicate::eq, result,
                                           status(0)),
                     result);
        op->erase();
      }
    }
  }

  llvm::MapVector<Attribute, int64_t> messages;
  DenseSet<StringAttr> checkedKernels;
};
} // namespace

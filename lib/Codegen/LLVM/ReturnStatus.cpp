//===- ReturnStatus.cpp - Turns failed assertions into a status -----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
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

//===- Vectorize.cpp - Rewrites a kernel as loops over register tiles -----===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Generics.h"
#include "Vector/Kernels.h"
#include "tosaic/Codegen/Passes.h"

#include "mlir/Dialect/AMX/AMXDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// Gives a contraction that has no consumer one that only stores its results.
static linalg::GenericOp createStore(OpBuilder &b, cpu::ContractOp op) {
  Value output = op.getOutput();
  auto type = cast<MemRefType>(output.getType());
  op.getOutputMutable().set(memref::AllocaOp::create(
      b, op.getLoc(), MemRefType::get(type.getShape(), type.getElementType())));
  return createCopy(b, op.getLoc(), op.getOutput(), output);
}

/// Checks that the vectoriser can run `op`, whose sums start from `numFills`
/// fills.
static LogicalResult checkSupported(linalg::GenericOp op, size_t numFills) {
  if (!llvm::all_of(op.getIndexingMapsArray(), isLinear) ||
      !llvm::all_of(op.getOperandTypes(), llvm::IsaPred<MemRefType>))
    return op.emitOpError("must access memrefs through linear maps");
  if (llvm::any_of(*op.getBody(),
                   [](Operation &inner) { return inner.getNumRegions() > 0; }))
    return op.emitOpError("must have a body without control flow");
  if (numFills != op.getOutputs().size() &&
      !llvm::all_of(op.getRegionOutputArgs(),
                    [](Value sum) { return sum.use_empty(); }))
    return op.emitOpError("must start each result that it reads from a fill");
  return success();
}

namespace {
struct VectorizePass : tosaic::impl::VectorizePassBase<VectorizePass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    if (kernel.isPublic() || kernel.isDeclaration())
      return;
    FailureOr<Target> target = Target::lookup(kernel);
    if (failed(target))
      return signalPassFailure();

    auto fills = llvm::to_vector(kernel.getOps<linalg::FillOp>());
    auto generics = llvm::to_vector(kernel.getOps<linalg::GenericOp>());
    auto contracts = llvm::to_vector(kernel.getOps<cpu::ContractOp>());
    for (linalg::GenericOp generic : generics)
      if (failed(checkSupported(generic, fills.size())))
        return signalPassFailure();

    KernelBuilder b(kernel, CPUModel::get(*target));
    if (!contracts.empty()) {
      if (generics.empty())
        generics.push_back(createStore(b, contracts.front()));
      auto *emit =
          contracts.front().getWinograd() ? emitWinograd : emitContraction;
      emit(b, contracts.front(), generics.front());
    } else if (!generics.empty()) {
      emitGeneric(b, generics.front(),
                  llvm::map_to_vector(
                      fills, [](linalg::FillOp fill) { return fill.value(); }),
                  generics.size() > 1 ? generics.back() : nullptr);
    } else {
      for (linalg::FillOp fill : fills)
        emitFill(b, fill);
    }

    for (Operation &op : llvm::make_early_inc_range(kernel.front()))
      if (isa<linalg::FillOp, linalg::GenericOp, cpu::ContractOp>(op))
        op.erase();
    for (auto buffer :
         llvm::make_early_inc_range(kernel.getOps<memref::AllocaOp>()))
      if (buffer.use_empty())
        buffer.erase();
  }
};
} // namespace

//===- TosaicToLinalg.cpp - Lowers graphs to linalg -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Conversion/Passes.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_TOSAICTOLINALGPASS
#include "tosaic/Conversion/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

void tosaic::eraseDeadOps(Operation *graph) {
  graph->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
}

static SmallVector<Value> lowerOperator(Operation *op, TensorBuilder &builder) {
  for (auto lowerFamily :
       {lowerDataLayout, lowerElementwise, lowerTypeConversion,
        lowerConvolution, lowerReduction, lowerIndexing, lowerFourier,
        lowerControlFlow})
    if (FamilyResult results = lowerFamily(op, builder))
      return std::move(*results);
  llvm_unreachable("an operator belongs to no family");
}

SmallVector<Value> TensorBuilder::lowerRegion(Region &region,
                                              ValueRange arguments) {
  Block &block = region.front();
  state.tensors.map(block.getArguments(), arguments);
  for (Operation &nested : block.without_terminator()) {
    TensorBuilder builder(&nested, *this, state);
    state.tensors.map(nested.getResults(), lowerOperator(&nested, builder));
  }
  return lookup(block.getTerminator()->getOperands());
}

/// Checks that `function` is a graph: one block of operators, on tensors.
static LogicalResult verifyGraph(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitError("a graph must have exactly one block");
  for (Type type : function.getArgumentTypes()) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || !tensor.hasStaticShape() ||
        !tensor.getElementType().isIntOrFloat())
      return function.emitError("an input has type ")
             << type << ", must be a tensor of numbers with a static shape";
  }
  WalkResult result = function.getBody().walk([](Operation *op) -> WalkResult {
    if (isa_and_present<TosaicDialect>(op->getDialect()) ||
        isa<func::ReturnOp>(op))
      return WalkResult::advance();
    return op->emitOpError("is not an operator of the tosaic dialect");
  });
  return failure(result.wasInterrupted());
}

/// Builds a new body for `function` beside the old one, so that each lowering
/// sees its operator's operands with their TOSA types.
static void lowerGraph(func::FuncOp function, LoweringState &state) {
  Region graph(function);
  graph.takeBody(function.getBody());
  function.setType(FunctionType::get(
      function.getContext(), getStorageTypes(function.getArgumentTypes()),
      getStorageTypes(function.getResultTypes())));

  Block *block = function.addEntryBlock();
  TensorBuilder builder(function, OpBuilder::atBlockEnd(block), state);
  func::ReturnOp::create(builder,
                         builder.lowerRegion(graph, block->getArguments()));

  // Folding leaves constants behind, and unchecked code its conditions.
  eraseDeadOps(function);
}

namespace {
struct TosaicToLinalgPass
    : tosaic::impl::TosaicToLinalgPassBase<TosaicToLinalgPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    LoweringState state(module, {checked, moveConstants});
    for (auto variable : llvm::to_vector(module.getOps<VariableOp>()))
      lowerVariable(variable, state);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
      if (failed(verifyGraph(function)))
        return signalPassFailure();
      lowerGraph(function, state);
    }
  }
};
} // namespace

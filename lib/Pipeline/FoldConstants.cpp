//===- FoldConstants.cpp - Runs constant subgraphs ------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conversion/Passes.h"
#include "tosaic/Dialect/Ops.h"
#include "tosaic/Emit/Emit.h"
#include "tosaic/Pipeline/Compile.h"
#include "tosaic/Pipeline/Passes.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/Error.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "tosaic/Pipeline/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// A result of this many elements is folded however small its operands are.
static constexpr int64_t smallTensor = 1 << 16;

/// All results together may have `baseBudget` elements, and `budgetPerElement`
/// for each that the model stores. That keeps time and memory linear.
static constexpr int64_t baseBudget = 1 << 22;
static constexpr int64_t budgetPerElement = 16;

static int64_t countStored(Value value) {
  auto constant = value.getDefiningOp<ConstOp>();
  if (constant && constant.getValues().isSplat())
    return 1;
  return cast<ShapedType>(value.getType()).getNumElements();
}

/// Returns the operators to fold, each after those that it uses.
static SetVector<Operation *> findFoldable(ModuleOp module) {
  SetVector<Operation *> foldable;
  int64_t budget = baseBudget;
  auto isKnown = [&](Value value) {
    Operation *source = value.getDefiningOp();
    return isa_and_present<ConstOp>(source) || foldable.contains(source);
  };
  auto countAll = [](ValueRange values) {
    return llvm::sum_of(llvm::map_range(values, countStored));
  };
  module.walk([&](Operation *op) {
    if (auto constant = dyn_cast<ConstOp>(op)) {
      budget += budgetPerElement * countStored(constant);
      return;
    }
    if (!isa_and_present<TosaicDialect>(op->getDialect()) ||
        op->getNumResults() == 0 || !isPure(op) ||
        !llvm::all_of(op->getOperands(), isKnown) || op->getNumRegions() > 0)
      return;
    int64_t size = countAll(op->getResults());
    if (size > budget ||
        size > std::max(smallTensor, 2 * countAll(op->getOperands())))
      return;
    budget -= size;
    foldable.insert(op);
  });
  return foldable;
}

/// Adds to `module` a graph without inputs, in which `ops` compute `results`.
static func::FuncOp extractGraph(ModuleOp module, ArrayRef<Operation *> ops,
                                 ValueRange results) {
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  auto graph = func::FuncOp::create(
      builder, "constants", builder.getFunctionType({}, TypeRange(results)));
  builder.setInsertionPointToEnd(graph.addEntryBlock());
  IRMapping mapping;
  for (Operation *op : ops) {
    for (Value operand : op->getOperands())
      if (!mapping.contains(operand))
        builder.clone(*operand.getDefiningOp(), mapping);
    builder.clone(*op, mapping);
  }
  func::ReturnOp::create(builder,
                         llvm::map_to_vector(results, [&](Value value) {
                           return mapping.lookup(value);
                         }));
  return graph;
}

/// Compiles the linalg in `module` for the host, and runs it.
static llvm::Expected<SmallVector<Tensor, 0>> run(ModuleOp module) {
  llvm::Expected<Signature> signature = getSignature(module);
  if (!signature)
    return signature.takeError();
  // The code runs once, so the quickest to compile is the quickest.
  PipelineOptions options;
  options.lowering = Lowering::Loops;
  PassManager pm(module.getContext());
  pm.enableVerifier(false);
  buildStage(pm, Stage::Vector, options);
  buildStage(pm, Stage::LLVM, options);
  if (failed(pm.run(module)))
    return makeError("the code generator failed");

  llvm::Expected<Program> program = emitProgram(module, std::move(*signature));
  if (!program)
    return program.takeError();
  llvm::Expected<Model> model =
      Model::load(std::move(*program), /*threads=*/1, RuntimeOptions());
  if (!model)
    return model.takeError();
  return model->run({});
}

/// Returns the values of `results`, which `ops` compute.
static llvm::Expected<SmallVector<ElementsAttr>>
evaluate(ArrayRef<Operation *> ops, ValueRange results, bool checked) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(ops.front()->getLoc());
  func::FuncOp graph = extractGraph(*module, ops, results);
  PassManager pm(module->getContext());
  pm.enableVerifier(false);
  pm.addPass(createTosaicToLinalgPass({checked, /*moveConstants=*/true}));
  if (failed(pm.run(*module)))
    return makeError("the lowering failed");

  // Take the results that the lowering has already made constant.
  auto getType = [&](size_t i) {
    return cast<ShapedType>(results[i].getType());
  };
  Operation *terminator = graph.front().getTerminator();
  SmallVector<ElementsAttr> values(results.size());
  SmallVector<Value> computed;
  for (auto [i, result] : llvm::enumerate(terminator->getOperands())) {
    auto constant = result.getDefiningOp<arith::ConstantOp>();
    if (!constant) {
      computed.push_back(result);
      continue;
    }
    values[i] = cast<ElementsAttr>(constant.getValue());
    if (values[i].getType() != getType(i))
      values[i] = makeConstant(getType(i), Constant(values[i]).getBytes());
  }
  if (computed.empty())
    return values;

  terminator->setOperands(computed);
  graph.setType(FunctionType::get(graph.getContext(), {}, TypeRange(computed)));
  llvm::Expected<SmallVector<Tensor, 0>> tensors = run(*module);
  if (!tensors)
    return tensors.takeError();
  Tensor *next = tensors->begin();
  for (auto [i, value] : llvm::enumerate(values)) {
    if (value)
      continue;
    auto tensor = std::make_shared<Tensor>(std::move(*next++));
    value = makeConstant(getType(i), tensor->getBytes(), "folded", tensor);
  }
  return values;
}

/// Erases `ops`, which only use each other, and the constants that only they
/// use.
static void eraseSubgraphs(ArrayRef<Operation *> ops) {
  for (Operation *op : llvm::reverse(ops)) {
    SetVector<Operation *> constants;
    for (Value operand : op->getOperands())
      if (auto constant = operand.getDefiningOp<ConstOp>())
        constants.insert(constant);
    op->erase();
    for (Operation *constant : constants)
      if (constant->use_empty())
        constant->erase();
  }
}

namespace {
struct FoldConstantsPass
    : tosaic::impl::FoldConstantsPassBase<FoldConstantsPass> {
  using Base::Base;

  /// Dialects cannot be loaded once a pass is running.
  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager pm(ModuleOp::getOperationName());
    for (Stage stage : {Stage::Linalg, Stage::Vector, Stage::LLVM})
      buildStage(pm, stage, PipelineOptions());
    pm.getDependentDialects(registry);
  }

  void runOnOperation() override {
    SetVector<Operation *> ops = findFoldable(getOperation());
    SmallVector<Value> results;
    for (Operation *op : ops)
      for (Value result : op->getResults())
        if (llvm::any_of(result.getUsers(),
                         [&](Operation *user) { return !ops.contains(user); }))
          results.push_back(result);
    if (results.empty())
      return markAllAnalysesPreserved();

    llvm::Expected<SmallVector<ElementsAttr>> values =
        evaluate(ops.getArrayRef(), results, checked);
    if (!values) {
      if (llvm::Error error = llvm::handleErrors(
              values.takeError(), [](const UnpredictableError &) {})) {
        getOperation().emitError("cannot fold constants: ")
            << toString(std::move(error));
        signalPassFailure();
      }
      return;
    }

    for (auto [result, value] : llvm::zip(results, *values)) {
      OpBuilder builder(result.getDefiningOp());
      result.replaceAllUsesWith(
          ConstOp::create(builder, result.getLoc(), value));
    }
    eraseSubgraphs(ops.getArrayRef());
  }
};
} // namespace

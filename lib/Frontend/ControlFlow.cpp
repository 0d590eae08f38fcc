//===- ControlFlow.cpp - Graphs inside the graph --------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/GraphBuilder.h"
#include "tosaic/Support/Limits.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::frontend;

Exprs GraphBuilder::nest(function_ref<Exprs()> build) {
  if (depth == limits::maxRegionNesting)
    refuse("graphs nest past the limit of {0}", limits::maxRegionNesting);
  if (!admit({}))
    return {};
  llvm::SaveAndRestore outerDepth(depth, depth + 1);
  llvm::SaveAndRestore outerSubject(subject);
  llvm::SaveAndRestore outerLoc(loc);
  return build();
}

Exprs GraphBuilder::buildGraph(Region &region, ArrayRef<Expr> state,
                               function_ref<Exprs(ArrayRef<Expr>)> build) {
  OpBuilder::InsertionGuard guard(ops);
  Block *block = ops.createBlock(&region);
  Exprs arguments;
  for (const Expr &expr : state)
    arguments.push_back(wrap(
        expr.type, block->addArgument(getCarrier(expr.type, expr.shape), loc)));
  Exprs results = build(arguments);
  SmallVector<Value> values = getArgument(results);
  if (ok())
    YieldOp::create(ops, loc, values);
  return results;
}

bool GraphBuilder::expectSameTypes(ArrayRef<Expr> first,
                                   ArrayRef<Expr> second) {
  if (first.size() != second.size())
    invalid(Rule::WrongOutputList, "a graph has {0} outputs, must have {1}",
            second.size(), first.size());
  for (auto [a, b] : llvm::zip(first, second)) {
    if (a.type != b.type)
      invalid(Rule::WrongOutputType, "a graph gives {0}, must give {1}",
              b.str(), a.str());
    if (a.shape != b.shape)
      refuse("shapes must be static, but one result is both {0} and {1}",
             a.str(), b.str());
  }
  return ok();
}

Exprs GraphBuilder::wrapResults(Operation *op, ArrayRef<Expr> like) {
  Exprs results;
  for (auto [value, expr] : llvm::zip_equal(op->getResults(), like))
    results.push_back(wrap(expr.type, value));
  return results;
}

Exprs GraphBuilder::createIf(const Expr &condition,
                             function_ref<Exprs()> buildThen,
                             function_ref<Exprs()> buildElse) {
  if (condition && !condition.isBool())
    invalid(Rule::CondIfCondNotMatchingBool, "the condition is {0}",
            condition.str());
  if (condition.isConstant())
    return condition.getInt() ? buildThen() : buildElse();
  Value test = getArgument(condition);
  if (!ok())
    return {};

  // The result types are known only once the graphs are built.
  auto draft = IfOp::create(ops, loc, TypeRange(), test, ValueRange());
  Exprs results = buildGraph(draft.getThenGraph(), {},
                             [&](ArrayRef<Expr>) { return buildThen(); });
  Exprs others = buildGraph(draft.getElseGraph(), {},
                            [&](ArrayRef<Expr>) { return buildElse(); });
  if (!expectSameTypes(results, others))
    return {};

  SetVector<Value> captured;
  getUsedValuesDefinedAbove(draft->getRegions(), captured);
  auto op = IfOp::create(ops, loc,
                         draft.getThenGraph().front().back().getOperandTypes(),
                         test, captured.getArrayRef());
  for (auto [region, built] :
       llvm::zip_equal(op->getRegions(), draft->getRegions())) {
    region.takeBody(built);
    for (Value value : captured)
      replaceAllUsesInRegionWith(
          value, region.addArgument(value.getType(), value.getLoc()), region);
  }
  draft.erase();
  return wrapResults(op, results);
}

Exprs GraphBuilder::createWhile(
    ArrayRef<Expr> state, function_ref<Expr(ArrayRef<Expr>)> buildCondition,
    function_ref<Exprs(ArrayRef<Expr>)> buildBody) {
  SmallVector<Value> inputs = getArgument(state);
  if (!ok())
    return {};
  auto op = WhileOp::create(ops, loc, ValueRange(inputs).getTypes(), inputs);
  buildGraph(op.getCondGraph(), state, [&](ArrayRef<Expr> current) {
    return Exprs{buildCondition(current)};
  });
  if (!expectSameTypes(state, buildGraph(op.getBodyGraph(), state, buildBody)))
    return {};
  return wrapResults(op, state);
}

//===- ControlOps.cpp - Control flow and variables ------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tosaic;

static bool checkTypes(Operation *op, Rule rule, StringRef what,
                       TypeRange actual, TypeRange expected) {
  if (actual == expected)
    return true;
  emitRuleError(op, rule) << what << " (" << actual << "), must be ("
                          << expected << ")";
  return false;
}

/// Checks that every graph of `op` ends with a yield.
static LogicalResult verifyYields(Operation *op) {
  for (Region &graph : op->getRegions())
    if (graph.front().empty() || !isa<YieldOp>(graph.front().back()))
      return op->emitOpError("has a graph that does not end with tosaic.yield");
  return success();
}

static TypeRange getOutputTypes(Region &graph) {
  return graph.front().back().getOperandTypes();
}

static LogicalResult verifyCondition(Operation *op, Type type, Rule notBool,
                                     Rule notSizeOne) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.getElementType().isSignlessInteger(1))
    return emitRuleError(op, notBool)
           << "the condition is " << type << ", must be a tensor of i1";
  if (llvm::any_of(tensor.getShape(), [](int64_t size) { return size != 1; }))
    return emitRuleError(op, notSizeOne)
           << "the condition is " << type << ", must have one element";
  return success();
}

LogicalResult IfOp::verify() {
  TypeRange inputs = getInputList().getTypes();
  TypeRange outputs = getResultTypes();
  return success(succeeded(verifyYields(*this)) &&
                 succeeded(verifyCondition(*this, getCondition().getType(),
                                           Rule::CondIfCondNotMatchingBool,
                                           Rule::CondIfCondShapeNotSizeOne)) &&
                 checkTypes(*this, Rule::CondIfInputListThenGraphMismatch,
                            "then_graph takes",
                            getThenGraph().getArgumentTypes(), inputs) &&
                 checkTypes(*this, Rule::CondIfInputListElseGraphMismatch,
                            "else_graph takes",
                            getElseGraph().getArgumentTypes(), inputs) &&
                 checkTypes(*this, Rule::CondIfOutputListThenGraphMismatch,
                            "then_graph yields", getOutputTypes(getThenGraph()),
                            outputs) &&
                 checkTypes(*this, Rule::CondIfOutputListElseGraphMismatch,
                            "else_graph yields", getOutputTypes(getElseGraph()),
                            outputs));
}

LogicalResult WhileOp::verify() {
  TypeRange values = getInputList().getTypes();
  if (failed(verifyYields(*this)) ||
      !checkTypes(*this, Rule::InputListOutputListMismatch, "the outputs are",
                  getResultTypes(), values) ||
      !checkTypes(*this, Rule::InputListCondGraphMismatch, "cond_graph takes",
                  getCondGraph().getArgumentTypes(), values) ||
      !checkTypes(*this, Rule::InputListBodyGraphInputMismatch,
                  "body_graph takes", getBodyGraph().getArgumentTypes(),
                  values) ||
      !checkTypes(*this, Rule::InputListBodyGraphOutputMismatch,
                  "body_graph yields", getOutputTypes(getBodyGraph()), values))
    return failure();

  TypeRange condition = getOutputTypes(getCondGraph());
  if (condition.size() != 1)
    return emitRuleError(*this, Rule::CondGraphOutputNotMatchingBool)
           << "cond_graph yields " << condition.size() << " tensors, must be 1";
  return verifyCondition(*this, condition.front(),
                         Rule::CondGraphOutputNotMatchingBool,
                         Rule::CondGraphOutputShapeNotSizeOne);
}

LogicalResult VariableOp::verify() {
  if (failed(verifyShape(getLoc(), "VARIABLE '" + getSymName() + "'",
                         getType().getShape())))
    return failure();
  ElementsAttr initial = getInitialValueAttr();
  return success(!initial ||
                 checkTypes(*this, Rule::VariableTypeMismatch,
                            "the initial value is", Type(initial.getType()),
                            Type(getType())));
}

static LogicalResult verifyAccess(Operation *op, FlatSymbolRefAttr name,
                                  Type type, SymbolTableCollection &symbols) {
  auto variable = symbols.lookupNearestSymbolFrom<VariableOp>(op, name);
  if (!variable)
    return emitRuleError(op, Rule::VariableNotDeclared)
           << name << " must be a declared variable";
  return success(checkTypes(op, Rule::VariableTypeMismatch, "the value is",
                            type, Type(variable.getType())));
}

LogicalResult VariableReadOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyAccess(*this, getVariableAttr(), getType(), symbols);
}

LogicalResult
VariableWriteOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyAccess(*this, getVariableAttr(), getInput1().getType(), symbols);
}

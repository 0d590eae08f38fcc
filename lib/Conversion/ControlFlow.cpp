//===- ControlFlow.cpp - Lowers control flow, variables and CUSTOM --------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "tosaic/Conversion/Custom.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

//===----------------------------------------------------------------------===//
// COND_IF and WHILE_LOOP
//===----------------------------------------------------------------------===//

static Value isTrue(TensorBuilder &b, Value condition) {
  return b.element({condition, b.getI1Type()}) != 0;
}

static SmallVector<Value> lower(IfOp op, TensorBuilder &b) {
  auto branch = scf::IfOp::create(b, getStorageTypes(op.getResultTypes()),
                                  isTrue(b, b[op.getCondition()].value),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (auto [graph, region] :
       llvm::zip(op->getRegions(), branch->getRegions())) {
    b.setInsertionPointToEnd(&region.front());
    scf::YieldOp::create(b, b.lowerRegion(graph, b.lookup(op.getInputList())));
  }
  return branch.getResults();
}

static SmallVector<Value> lower(WhileOp op, TensorBuilder &b) {
  auto loop = scf::WhileOp::create(b, getStorageTypes(op.getResultTypes()),
                                   b.lookup(op.getInputList()),
                                   /*beforeBuilder=*/nullptr,
                                   /*afterBuilder=*/nullptr);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBeforeBody());
  ValueRange values = loop.getBeforeArguments();
  Value condition = b.lowerRegion(op.getCondGraph(), values).front();
  scf::ConditionOp::create(b, isTrue(b, condition), values);

  b.setInsertionPointToEnd(loop.getAfterBody());
  scf::YieldOp::create(
      b, b.lowerRegion(op.getBodyGraph(), loop.getAfterArguments()));
  return loop.getResults();
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

static RankedTensorType getFlagType(Builder &builder) {
  return RankedTensorType::get({1}, builder.getI8Type());
}

void tosaic::lowerVariable(VariableOp variable, LoweringState &state) {
  ImplicitLocOpBuilder builder(variable.getLoc(), variable->getContext());
  Block::iterator position = std::next(variable->getIterator());
  auto createGlobal = [&](StringRef name, TypedAttr value) {
    auto global = ml_program::GlobalOp::create(
        builder, name, value.getType(), /*is_mutable=*/true, value,
        builder.getStringAttr("private"));
    return FlatSymbolRefAttr::get(state.symbols.insert(global, position));
  };
  StringAttr name = variable.getSymNameAttr();
  ElementsAttr initial = variable.getInitialValueAttr();
  TypedAttr value =
      initial ? getStorageAttr(initial)
              : builder.getZeroAttr(getStorageType(variable.getType()));
  state.symbols.erase(variable);
  createGlobal(name, value);
  if (state.options.checked && !initial)
    state.writtenFlags[name] = createGlobal(
        name.str() + ".written", builder.getZeroAttr(getFlagType(builder)));
}

/// Returns the global that says whether `variable` has been written, if any.
static FlatSymbolRefAttr getFlag(TensorBuilder &b, FlatSymbolRefAttr variable) {
  return b.getState().writtenFlags.lookup(variable.getAttr());
}

static StoredTensor lower(VariableReadOp op, TensorBuilder &b) {
  RankedTensorType type = op.getType();
  StoredTensor value = {ml_program::GlobalLoadOp::create(
                            b, getStorageType(type), op.getVariableAttr()),
                        type.getElementType()};
  FlatSymbolRefAttr flag = getFlag(b, op.getVariableAttr());
  if (!flag)
    return value;
  StoredTensor written = {
      ml_program::GlobalLoadOp::create(b, getFlagType(b), flag), b.getI1Type()};
  return b.map(type, {value.raw(), written}, [&](Scalar x, Scalar isWritten) {
    b.require(isWritten != 0,
              "variable '" + op.getVariable() + "' has not been written");
    return x;
  });
}

static SmallVector<Value> lower(VariableWriteOp op, TensorBuilder &b) {
  ml_program::GlobalStoreOp::create(b, op.getVariableAttr(),
                                    b[op.getInput1()].value);
  if (FlatSymbolRefAttr flag = getFlag(b, op.getVariableAttr()))
    ml_program::GlobalStoreOp::create(b, flag, b.fill(getFlagType(b), 1).value);
  return {};
}

//===----------------------------------------------------------------------===//
// CUSTOM
//===----------------------------------------------------------------------===//

static SmallVector<Value> lower(CustomOp op, TensorBuilder &b) {
  // The attributes are one more input: their bytes, then a zero.
  SmallVector<Value> inputs = b.lookup(op.getInputList());
  if (StringRef attrs = op.getImplementationAttrs(); !attrs.empty()) {
    SmallVector<int8_t> bytes(attrs.begin(), attrs.end());
    bytes.push_back(0);
    auto type = RankedTensorType::get(std::ssize(bytes), b.getI8Type());
    inputs.push_back(
        b.constant(DenseElementsAttr::get(type, ArrayRef(bytes))).value);
  }

  // Operators of one name may differ in their types, so each gets its own
  // declaration of the symbol.
  std::string symbol =
      getCustomSymbol(op.getDomainName(), op.getOperatorName());
  auto callee = func::FuncOp::create(
      op.getLoc(), symbol + "." + std::to_string(b.getState().numCustomCalls++),
      b.getFunctionType(TypeRange(inputs),
                        getStorageTypes(op.getResultTypes())));
  callee.setPrivate();
  callee->setAttr(kCustomSymbolAttr, b.getStringAttr(symbol));
  b.getState().symbols.insert(callee);
  return func::CallOp::create(b, callee, inputs).getResults();
}

std::string tosaic::getCustomSymbol(StringRef domain, StringRef name) {
  std::string symbol = ("tosa_custom_" + domain + "_" + name).str();
  std::ranges::replace_if(
      symbol, [](char c) { return !llvm::isAlnum(c); }, '_');
  return symbol;
}

FamilyResult tosaic::lowerControlFlow(Operation *op, TensorBuilder &b) {
  return dispatch<CustomOp, IfOp, VariableReadOp, VariableWriteOp, WhileOp>(
      op, [&](auto typed) { return lower(typed, b); });
}

//===- Graph.cpp - The ops of a function, in order ------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "Operators.h"
#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Rules.h"
#include "tosaic/Support/Extent.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::upstream;

//===----------------------------------------------------------------------===//
// What a graph may hold
//===----------------------------------------------------------------------===//

/// Whether `op` only gives a tensor another type.
static bool isTypeCast(Operation *op) {
  return isa<quant::StorageCastOp, tensor::CastOp, UnrealizedConversionCastOp>(
             op) &&
         op->getNumOperands() == 1 && op->getNumResults() == 1 &&
         isa<TensorType>(op->getResult(0).getType());
}

static bool isSupported(Operation *op) {
  return op->hasTrait<Operator>() || findCounterpart(op) || isTypeCast(op) ||
         isa<tosa::ConstShapeOp, func::CallOp, func::ReturnOp, func::FuncOp>(
             op);
}

LogicalResult upstream::checkLeftovers(func::FuncOp function) {
  llvm::MapVector<StringRef, unsigned> counts;
  Operation *first = nullptr;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isSupported(op))
      return WalkResult::advance();
    first = first ? first : op;
    ++counts[op->getName().getStringRef()];
    return WalkResult::skip();
  });
  if (!first)
    return success();
  InFlightDiagnostic error = emitError(first->getLoc())
                             << "these ops are not part of TOSA 1.0: ";
  llvm::interleaveComma(counts, error, [&](const auto &entry) {
    error << entry.first << " (" << entry.second << ")";
  });
  return error;
}

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

namespace {
/// Copies the ops that a function runs, in order, so that every operand has its
/// static shape by the time that it is used.
class GraphConverter {
public:
  using Values = SmallVector<Value>;

  GraphConverter(ModuleOp source, OpBuilder &builder)
      : source(source), builder(builder) {
    for (auto function : source.getOps<func::FuncOp>())
      functions.try_emplace(function.getSymNameAttr(), function);
  }

  /// Checks the limits on operators and nesting, from `function` down.
  LogicalResult checkLimits(func::FuncOp function) const;

  /// Converts the body of `function`, and returns its results.
  FailureOr<Values> convertFunction(func::FuncOp function, ValueRange inputs);

private:
  FailureOr<Values> convertGraph(Region &graph, ValueRange inputs,
                                 IRMapping &mapping);
  FailureOr<Values> convertOp(Operation *op, ValueRange inputs,
                              IRMapping &mapping);
  FailureOr<Values> convertCall(func::CallOp call, Location loc,
                                ValueRange inputs);
  FailureOr<Values> convertControlFlow(Operation *op, Location loc,
                                       ValueRange inputs, IRMapping &mapping);
  Location getLocation(Operation *op) const;
  func::FuncOp findCallee(func::CallOp call) const;

  ModuleOp source;
  OpBuilder &builder;
  DenseMap<StringAttr, func::FuncOp> functions;
  unsigned numOps = 0;
};
} // namespace

func::FuncOp GraphConverter::findCallee(func::CallOp call) const {
  FlatSymbolRefAttr name = call.getCalleeAttr();
  func::FuncOp callee = name ? functions.lookup(name.getAttr()) : nullptr;
  return callee && isDefined(callee) ? callee : nullptr;
}

LogicalResult GraphConverter::checkLimits(func::FuncOp function) const {
  llvm::Error error = checkExtent(&function.getBody(), [&](const void *graph) {
    GraphOutline outline;
    for (Operation &op :
         static_cast<Region *>(const_cast<void *>(graph))->getOps()) {
      if (!op.hasTrait<OpTrait::IsTerminator>())
        ++outline.numOperators;
      llvm::append_range(outline.callees,
                         llvm::make_pointer_range(op.getRegions()));
      if (auto call = dyn_cast<func::CallOp>(op))
        if (func::FuncOp callee = findCallee(call))
          outline.callees.push_back(&callee.getBody());
    }
    return outline;
  });
  if (error)
    return emitError(function.getLoc()) << llvm::toString(std::move(error));
  return success();
}

/// Checks that `values` can have the types that `op` declares for them.
static LogicalResult checkDeclaredTypes(Operation *op, Rule rule,
                                        ValueRange values, TypeRange declared) {
  auto agrees = [](Type type, Type declared) {
    auto tensor = dyn_cast<TensorType>(declared);
    return tensor && succeeded(verifyCompatibleShape(type, tensor)) &&
           getElementTypeOrSelf(type) == getStorageType(tensor);
  };
  if (llvm::equal(values.getTypes(), declared, agrees))
    return success();
  return emitRuleError(op->getLoc(), rule, op->getName().getStringRef())
         << "the tensors are (" << values.getTypes() << "), must be ("
         << declared << ")";
}

/// Returns a location that names the file and the op's tensor. A tensor without
/// a name is called after its op and its position.
Location GraphConverter::getLocation(Operation *op) const {
  Location loc = op->getLoc();
  auto name = loc->findInstanceOf<NameLoc>();
  auto position = loc->findInstanceOf<FileLineColLoc>();
  return NameLoc::get(name
                          ? name.getName()
                          : builder.getStringAttr(op->getName().stripDialect() +
                                                  "_" + Twine(numOps)),
                      position ? position : source->getLoc());
}

FailureOr<GraphConverter::Values>
GraphConverter::convertFunction(func::FuncOp function, ValueRange inputs) {
  IRMapping mapping;
  if (failed(checkLeftovers(function)) ||
      failed(checkDeclaredTypes(function, Rule::WrongInputType, inputs,
                                function.getArgumentTypes())))
    return failure();
  FailureOr<Values> outputs = convertGraph(function.getBody(), inputs, mapping);
  if (failed(outputs) ||
      failed(checkDeclaredTypes(function, Rule::WrongOutputType, *outputs,
                                function.getResultTypes())))
    return failure();
  return outputs;
}

FailureOr<GraphConverter::Values>
GraphConverter::convertGraph(Region &graph, ValueRange inputs,
                             IRMapping &mapping) {
  Location loc = graph.getLoc();
  if (!graph.hasOneBlock())
    return emitError(loc) << "a graph must have one block";

  mapping.map(graph.getArguments(), inputs);
  for (Operation &op : graph.front()) {
    ++numOps;
    Values operands;
    for (Value operand : op.getOperands()) {
      if (isa<tosa::shapeType>(operand.getType()) && findCounterpart(&op))
        continue;
      operands.push_back(mapping.lookupOrNull(operand));
      if (!operands.back())
        return emitError(op.getLoc())
               << "'" << op.getName()
               << "' uses a tensor that no earlier op makes";
    }
    if (isa<func::ReturnOp, tosa::YieldOp>(op))
      return operands;
    FailureOr<Values> results = convertOp(&op, operands, mapping);
    if (failed(results))
      return failure();
    mapping.map(op.getResults(), *results);
  }
  return emitError(loc) << "a graph must end with a return or a yield";
}

FailureOr<GraphConverter::Values>
GraphConverter::convertOp(Operation *op, ValueRange inputs,
                          IRMapping &mapping) {
  Location loc = getLocation(op);
  if (isa<tosa::ConstShapeOp>(op))
    return Values();
  if (auto call = dyn_cast<func::CallOp>(op))
    return convertCall(call, loc, inputs);
  if (isa<tosa::IfOp, tosa::WhileOp>(op))
    return convertControlFlow(op, loc, inputs, mapping);
  if (isTypeCast(op)) {
    if (failed(checkDeclaredTypes(op, Rule::WrongOutputType, inputs,
                                  op->getResultTypes())))
      return failure();
    return Values(inputs);
  }
  if (op->hasTrait<Operator>()) {
    Operation *copy = builder.clone(*op, mapping);
    copy->setLoc(loc);
    if (failed(verify(copy)))
      return failure();
    return Values(copy->getResults());
  }
  if (isa<func::FuncOp, tosa::VariableOp>(op))
    return emitError(loc) << "'" << op->getName()
                          << "' must be at the top of the module";
  FailureOr<ValueRange> results = convertOperator(builder, loc, op, inputs);
  if (failed(results))
    return failure();
  return Values(*results);
}

bool upstream::isDefined(func::FuncOp function) {
  return function.getSymNameAttr() && function.getFunctionTypeAttr() &&
         isa<FunctionType>(function.getFunctionTypeAttr().getValue()) &&
         !function.getBody().empty() &&
         function.getBody().getArgumentTypes() == function.getArgumentTypes();
}

FailureOr<GraphConverter::Values>
GraphConverter::convertCall(func::CallOp call, Location loc,
                            ValueRange inputs) {
  func::FuncOp callee = findCallee(call);
  if (!callee)
    return emitError(loc) << "the function " << call.getCalleeAttr()
                          << " is not defined";
  FailureOr<Values> outputs = convertFunction(callee, inputs);
  if (failed(outputs) ||
      failed(checkDeclaredTypes(call, Rule::WrongOutputType, *outputs,
                                call.getResultTypes())))
    return failure();
  return outputs;
}

/// Gives each of `declared` the static type that suits the matching `actual`.
static FailureOr<SmallVector<Type>>
refineTypes(Location loc, TypeRange declared, TypeRange actual) {
  SmallVector<Type> types;
  for (auto [index, type] : llvm::enumerate(declared)) {
    auto tensor = dyn_cast<TensorType>(type);
    if (!tensor)
      return emitError(loc) << type << " must be a tensor";
    types.push_back(
        refineType(tensor, index < actual.size()
                               ? cast<ShapedType>(actual[index]).getShape()
                               : ArrayRef<int64_t>()));
    if (failed(verifyShape(loc, "a tensor",
                           cast<ShapedType>(types.back()).getShape())))
      return failure();
  }
  return types;
}

/// Upstream's graphs may use any tensor around them, and ours only their
/// inputs. Constants are copied in, and other tensors become inputs, which a
/// loop carries round unchanged.
static void isolateGraphs(OperationState &state, bool isLoop) {
  SetVector<Value> captured;
  for (std::unique_ptr<Region> &graph : state.regions) {
    for (Operation &op : graph->front()) {
      for (OpOperand &use : op.getOpOperands()) {
        if (use.get().getParentRegion() == graph.get())
          continue;
        if (auto constant = use.get().getDefiningOp<ConstOp>())
          use.set(OpBuilder(&op).clone(*constant)->getResult(0));
        else
          captured.insert(use.get());
      }
    }
  }

  state.addOperands(captured.getArrayRef());
  for (std::unique_ptr<Region> &graph : state.regions) {
    IRMapping arguments;
    for (Value value : captured)
      arguments.map(value, graph->addArgument(value.getType(), value.getLoc()));
    for (Operation &op : graph->front())
      for (OpOperand &use : op.getOpOperands())
        use.set(arguments.lookupOrDefault(use.get()));
  }
  if (!isLoop)
    return;
  Block &body = state.regions.back()->front();
  ValueRange carried = body.getArguments().take_back(captured.size());
  body.back().insertOperands(body.back().getNumOperands(), carried);
  state.addTypes(carried.getTypes());
}

FailureOr<GraphConverter::Values>
GraphConverter::convertControlFlow(Operation *op, Location loc,
                                   ValueRange inputs, IRMapping &mapping) {
  bool isLoop = isa<tosa::WhileOp>(op);
  if (op->getNumRegions() != 2 || (!isLoop && inputs.empty()))
    return emitRuleError(loc, Rule::WrongInputList, getOperatorName(op))
           << "there must be a condition and two graphs";
  OperationState state(loc, *findCounterpart(op));
  state.addOperands(inputs);
  ValueRange passed = inputs.drop_front(isLoop ? 0 : 1);

  ValueRange outputs = passed;
  for (Region &graph : op->getRegions()) {
    FailureOr<SmallVector<Type>> types = refineTypes(
        loc, graph.empty() ? TypeRange() : TypeRange(graph.getArguments()),
        passed.getTypes());
    if (failed(types))
      return failure();
    // A branch without arguments uses the inputs from outside.
    if (!isLoop && types->empty())
      llvm::append_range(*types, passed.getTypes());

    OpBuilder::InsertionGuard guard(builder);
    Block *block =
        builder.createBlock(state.addRegion(), {}, *types,
                            SmallVector<Location>(types->size(), loc));
    FailureOr<Values> yielded =
        convertGraph(graph, block->getArguments(), mapping);
    if (failed(yielded))
      return failure();
    auto yield = YieldOp::create(builder, loc, *yielded);
    if (!isLoop)
      outputs = yield.getInputs();
  }

  FailureOr<SmallVector<Type>> types =
      refineTypes(loc, op->getResultTypes(), outputs.getTypes());
  if (failed(types))
    return failure();
  state.addTypes(*types);
  isolateGraphs(state, isLoop);
  Operation *converted = builder.create(state);
  if (failed(converted->getName().verifyInvariants(converted)))
    return failure();
  return Values(converted->getResults().take_front(types->size()));
}

FailureOr<SmallVector<Value>> upstream::inlineGraph(OpBuilder &builder,
                                                    func::FuncOp function,
                                                    ValueRange inputs) {
  GraphConverter converter(function->getParentOfType<ModuleOp>(), builder);
  if (failed(converter.checkLimits(function)))
    return failure();
  return converter.convertFunction(function, inputs);
}

//===- FromTosa.cpp - A module of tosa to one of tosaic -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"
#include "Operators.h"
#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Rules.h"
#include "tosaic/Support/Limits.h"
#include "tosaic/Upstream/Convert.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::upstream;

void tosaic::registerUpstreamDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, func::FuncDialect, quant::QuantDialect,
                  tensor::TensorDialect, tosa::TosaDialect, TosaicDialect>();
}

static FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name) {
  SmallVector<func::FuncOp> functions(
      llvm::make_filter_range(module.getOps<func::FuncOp>(), isDefined));
  auto isPublic = [](func::FuncOp function) {
    return function.getSymVisibility().value_or("public") == "public";
  };
  if (name.empty() && llvm::count_if(functions, isPublic) == 1)
    return *llvm::find_if(functions, isPublic);
  StringRef wanted = name.empty() ? "main" : name;
  for (func::FuncOp function : functions)
    if (function.getSymName() == wanted)
      return function;

  InFlightDiagnostic error = emitError(module.getLoc());
  error << "there is no function '" << wanted << "'";
  if (!functions.empty())
    error << "; choose the entry among ";
  llvm::interleaveComma(functions, error, [&](func::FuncOp function) {
    error << "'" << function.getSymName() << "'";
  });
  return error;
}

/// Describes an argument or result of `function`. `list` is `inputs` or
/// `outputs`, under which the TensorFlow Lite converter records the names.
static DictionaryAttr describeTensor(func::FuncOp function, StringRef list,
                                     ArrayAttr allAttrs, size_t index,
                                     Type type) {
  Builder builder(function);
  NamedAttrList attrs;
  if (auto entry = function->getAttrOfType<DictionaryAttr>("tf.entry_function"))
    if (auto joined = entry.getAs<StringAttr>(list)) {
      SmallVector<StringRef> names;
      joined.getValue().split(names, ',');
      if (index < names.size() && !names[index].empty())
        attrs.set(kNameAttr, builder.getStringAttr(names[index]));
    }
  if (holdsUnsigned(type))
    attrs.set(kUnsignedAttr, builder.getUnitAttr());
  if (auto quantized =
          dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(type))) {
    attrs.set(kScaleAttr, builder.getF64FloatAttr(quantized.getScale()));
    attrs.set(kZeroPointAttr,
              builder.getI64IntegerAttr(quantized.getZeroPoint()));
  }
  if (allAttrs && index < allAttrs.size())
    if (auto own = dyn_cast<DictionaryAttr>(allAttrs[index]))
      for (NamedAttribute attr : own)
        if (attr.getName().getValue().starts_with("tosaic."))
          attrs.set(attr.getName(), attr.getValue());
  return attrs.getDictionary(builder.getContext());
}

static FailureOr<Type> getInputType(Location loc, Type type, StringAttr name,
                                    size_t index,
                                    const ImportOptions &options) {
  std::string label = name ? name.str() : std::to_string(index);
  auto declared = dyn_cast<TensorType>(type);
  if (!declared)
    return emitError(loc) << "input '" << label << "' is " << type
                          << ", must be a tensor";
  const SmallVector<int64_t> *given = options.findInputShape(label, index);
  if (!given && !declared.hasStaticShape()) {
    options.note(&ImportNotes::needsInputShapes);
    return emitError(loc) << "input '" << label << "' is " << type
                          << "; fix its open dimensions with --input-shape";
  }
  if (given && !declared.hasStaticShape() && declared.hasRank() &&
      failed(verifyCompatibleShape(*given, declared.getShape())))
    return emitError(loc) << "input '" << label << "' is " << type
                          << ", and cannot have the shape [" << ArrayRef(*given)
                          << "]";
  RankedTensorType refined =
      refineType(declared, given ? ArrayRef(*given) : ArrayRef<int64_t>());
  if (failed(verifyShape(loc, "input '" + label + "'", refined.getShape())))
    return failure();
  return Type(refined);
}

static LogicalResult convertVariable(OpBuilder &builder, tosa::VariableOp op) {
  DenseIntElementsAttr shape = op.getVarShapeAttr();
  if (!op.getSymNameAttr() || !op.getTypeAttr() || !shape ||
      !shape.getElementType().isIndex() || shape.size() > limits::maxRank)
    return emitRuleError(op, Rule::WrongAttribute)
           << "there must be a name, a type and a shape";
  std::string subject = ("VARIABLE '" + op.getSymName() + "'").str();
  auto sizes = llvm::to_vector(shape.getValues<int64_t>());
  if (failed(verifyShape(op.getLoc(), subject, sizes)))
    return failure();
  RankedTensorType type =
      refineType(RankedTensorType::get(sizes, op.getType()), sizes);
  FailureOr<ElementsAttr> initial = ElementsAttr();
  if (op.getInitialValueAttr())
    initial =
        convertValues(op.getLoc(), subject, op.getInitialValueAttr(), type);
  if (failed(initial))
    return failure();
  VariableOp::create(builder, op.getLoc(), op.getSymName(), type, *initial);
  return success();
}

static LogicalResult convertVariables(OpBuilder &builder, ModuleOp source) {
  DenseSet<Attribute> names;
  for (Operation &op : source.getOps()) {
    if (!isa<VariableOp, tosa::VariableOp>(op))
      continue;
    Attribute name = op.getAttr(SymbolTable::getSymbolAttrName());
    if (name && !names.insert(name).second)
      return emitRuleError(&op, Rule::VariableRedeclared)
             << name << " is declared twice, must be once";
    if (isa<VariableOp>(op))
      builder.clone(op);
    else if (failed(convertVariable(builder, cast<tosa::VariableOp>(op))))
      return failure();
  }
  return success();
}

static LogicalResult convertEntry(OpBuilder &builder, func::FuncOp entry,
                                  const ImportOptions &options) {
  Location loc = entry.getLoc();
  auto graph = func::FuncOp::create(builder, loc, entry.getSymName(),
                                    builder.getFunctionType({}, {}));
  Block *body = graph.addEntryBlock();
  SmallVector<DictionaryAttr> inputAttrs;
  for (auto [index, declared] : llvm::enumerate(entry.getArgumentTypes())) {
    inputAttrs.push_back(describeTensor(
        entry, "inputs", entry.getArgAttrsAttr(), index, declared));
    FailureOr<Type> type = getInputType(
        loc, declared, inputAttrs.back().getAs<StringAttr>(kNameAttr), index,
        options);
    if (failed(type))
      return failure();
    body->addArgument(*type, loc);
  }

  builder.setInsertionPointToEnd(body);
  FailureOr<SmallVector<Value>> outputs =
      inlineGraph(builder, entry, body->getArguments());
  if (failed(outputs))
    return failure();
  auto returnOp = func::ReturnOp::create(builder, loc, *outputs);
  graph.setType(builder.getFunctionType(body->getArgumentTypes(),
                                        returnOp.getOperandTypes()));
  graph.setAllArgAttrs(inputAttrs);
  SmallVector<DictionaryAttr> outputAttrs;
  for (auto [index, declared] : llvm::enumerate(entry.getResultTypes()))
    outputAttrs.push_back(describeTensor(
        entry, "outputs", entry.getResAttrsAttr(), index, declared));
  graph.setAllResultAttrs(outputAttrs);
  return success();
}

OwningOpRef<ModuleOp> tosaic::convertFromTosa(ModuleOp source,
                                              const ImportOptions &options) {
  source.getContext()->loadDialect<func::FuncDialect, TosaicDialect>();
  if (source->getNumRegions() != 1 || !source.getBodyRegion().hasOneBlock()) {
    emitError(source.getLoc()) << "the module must have one block";
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = ModuleOp::create(source.getLoc());
  OpBuilder builder(module->getBodyRegion());
  FailureOr<func::FuncOp> entry = findEntry(source, options.entry);
  if (failed(entry) || failed(checkLeftovers(*entry)) ||
      failed(convertVariables(builder, source)) ||
      failed(convertEntry(builder, *entry, options)) || failed(verify(*module)))
    return nullptr;
  return module;
}

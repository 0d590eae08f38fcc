//===- Builder.cpp - Builds a graph for Python ----------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Native.h"

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Import/Diagnostics.h"
#include "tosaic/Pipeline/Compile.h"
#include "tosaic/Support/Constant.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::python;

namespace {
/// A graph under construction, which is valid after every step. Python knows
/// values by their indices, and gives types and attributes as MLIR text.
class GraphBuilder {
public:
  GraphBuilder();

  size_t addInput(const std::string &type, const std::string &attributes);
  size_t addConstant(const std::string &type, const py::bytes &data);

  /// Adds an op, whose result type is inferred unless `types` are given.
  /// `regions` are the texts of whole graphs.
  std::vector<size_t>
  addOperator(const std::string &name, const std::vector<size_t> &operands,
              const std::string &attributes,
              const std::optional<std::vector<std::string>> &types,
              const std::vector<std::string> &regions);

  void addOutput(size_t value, const std::string &attributes);
  py::object describeValue(size_t value) const;
  std::string print() const;

private:
  /// Throws the errors that `action` reports.
  void attempt(function_ref<LogicalResult()> action) {
    check(captureErrors(*context, action));
  }
  RankedTensorType readType(StringRef text);
  DictionaryAttr readAttributes(StringRef text);
  void readRegion(StringRef text, Region &region);
  void inferType(Operation *op);

  size_t remember(Value value) {
    values.push_back(value);
    return values.size() - 1;
  }

  std::unique_ptr<MLIRContext> context = createContext();
  ImplicitLocOpBuilder builder{UnknownLoc::get(context.get()), context.get()};
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder.getLoc());
  func::FuncOp graph;
  func::ReturnOp results;
  std::vector<Value> values;
};
} // namespace

GraphBuilder::GraphBuilder() {
  context->loadDialect<TosaicDialect, func::FuncDialect>();
  builder.setInsertionPointToStart(module->getBody());
  graph =
      func::FuncOp::create(builder, "main", builder.getFunctionType({}, {}));
  builder.setInsertionPointToStart(graph.addEntryBlock());
  results = func::ReturnOp::create(builder);
  builder.setInsertionPoint(results);
}

RankedTensorType GraphBuilder::readType(StringRef text) {
  RankedTensorType type;
  attempt([&] {
    type =
        dyn_cast_if_present<RankedTensorType>(parseType(text, context.get()));
    return type ? verifyShape(builder.getLoc(), "a tensor", type.getShape())
                : failure();
  });
  return type;
}

DictionaryAttr GraphBuilder::readAttributes(StringRef text) {
  DictionaryAttr attributes;
  attempt([&] {
    attributes = dyn_cast_if_present<DictionaryAttr>(
        parseAttribute(text, context.get()));
    return success(attributes != nullptr);
  });
  return attributes;
}

void GraphBuilder::readRegion(StringRef text, Region &region) {
  OwningOpRef<ModuleOp> source;
  attempt([&] {
    source = parseSourceString<ModuleOp>(text, context.get());
    return success(static_cast<bool>(source));
  });
  region.takeBody((*source->getOps<func::FuncOp>().begin()).getBody());
  Operation *last = region.front().getTerminator();
  OpBuilder atEnd(last);
  YieldOp::create(atEnd, last->getLoc(), last->getOperands());
  last->erase();
}

size_t GraphBuilder::addInput(const std::string &type,
                              const std::string &attributes) {
  unsigned index = graph.getNumArguments();
  std::ignore = graph.insertArgument(
      index, readType(type), readAttributes(attributes), graph.getLoc());
  return remember(graph.getArgument(index));
}

size_t GraphBuilder::addConstant(const std::string &type,
                                 const py::bytes &data) {
  std::string_view bytes = data;
  return remember(ConstOp::create(
      builder, makeConstant(readType(type), {bytes.data(), bytes.size()})));
}

void GraphBuilder::inferType(Operation *op) {
  // Inference needs every operand and attribute to be there, which is verified
  // before any rule. The rules have to wait for the result's real type.
  check(llvm::handleErrors(captureErrors(*context, [&] { return verify(op); }),
                           [](const GraphError &) {}));
  SmallVector<Type> types;
  attempt([&] {
    return cast<InferTypeOpInterface>(op).inferReturnTypes(
        context.get(), op->getLoc(), op->getOperands(), op->getAttrDictionary(),
        op->getPropertiesStorage(), op->getRegions(), types);
  });
  op->getResult(0).setType(types.front());
}

std::vector<size_t>
GraphBuilder::addOperator(const std::string &name,
                          const std::vector<size_t> &operands,
                          const std::string &attributes,
                          const std::optional<std::vector<std::string>> &types,
                          const std::vector<std::string> &regions) {
  OperationState state(builder.getLoc(), "tosaic." + name);
  if (!state.name.isRegistered())
    throw py::attribute_error("TOSA has no operator '" + name + "'");
  if (!types && !state.name.hasInterface<InferTypeOpInterface>())
    throw py::type_error(name + " needs its `dtype` or its `results`");
  for (NamedAttribute attribute : readAttributes(attributes)) {
    if (!llvm::is_contained(state.name.getAttributeNames(),
                            attribute.getName()))
      throw py::type_error(name + " has no attribute " +
                           attribute.getName().str());
    state.attributes.push_back(attribute);
  }
  attempt([&] {
    return state.name.verifyInherentAttrs(
        state.attributes, [&] { return builder.emitError(name + ": "); });
  });
  for (size_t operand : operands)
    state.addOperands(values.at(operand));
  for (StringRef type : types.value_or(std::vector<std::string>{"tensor<f32>"}))
    state.addTypes(readType(type));
  for (StringRef region : regions)
    readRegion(region, *state.addRegion());

  Operation *op = builder.create(state);
  llvm::scope_exit undo([&] { op->erase(); });
  if (!types)
    inferType(op);
  attempt([&] { return verify(op); });
  undo.release();
  std::vector<size_t> indices;
  for (Value result : op->getResults())
    indices.push_back(remember(result));
  return indices;
}

void GraphBuilder::addOutput(size_t value, const std::string &attributes) {
  Value output = values.at(value);
  std::ignore = graph.insertResult(graph.getNumResults(), output.getType(),
                                   readAttributes(attributes));
  results.getOperandsMutable().append(output);
}

py::object GraphBuilder::describeValue(size_t value) const {
  auto type = cast<RankedTensorType>(values.at(value).getType());
  return describe({"", *getElementType(type.getElementType()),
                   llvm::to_vector(type.getShape())});
}

std::string GraphBuilder::print() const {
  // Unlike `<<`, this also prints the resources that hold large constants.
  std::string text;
  llvm::raw_string_ostream os(text);
  module.get().print(os);
  return text;
}

/// Returns the number of the case `name` of the enumeration `attribute`.
static uint32_t findEnumCase(const std::string &attribute,
                             const std::string &name) {
  auto getNumber = [&](auto value) {
    if (!value)
      throw py::value_error("'" + name + "' is not a valid " + attribute);
    return std::to_underlying(*value);
  };
  if (attribute == "nan_mode")
    return getNumber(symbolizeNanMode(name));
  if (attribute == "rounding_mode")
    return getNumber(symbolizeRoundingMode(name));
  return getNumber(symbolizeResizeMode(name));
}

void python::bindBuilder(py::module_ &module) {
  module.def("enum_case", findEnumCase);
  py::class_<GraphBuilder>(module, "Builder", py::module_local())
      .def(py::init<>())
      .def("add_input", &GraphBuilder::addInput)
      .def("add_constant", &GraphBuilder::addConstant)
      .def("add_operator", &GraphBuilder::addOperator)
      .def("add_output", &GraphBuilder::addOutput)
      .def("describe", &GraphBuilder::describeValue)
      .def("print", &GraphBuilder::print);
}

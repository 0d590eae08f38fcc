//===- Block.cpp - Imports one block of a TOSA file -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A block of a file lists tensors, and operators that name them, in any order.
// This resolves the names to values and puts the operators in an order that
// defines each value before its uses.
//
//===----------------------------------------------------------------------===//

#include "Block.h"

#include "Declaration.h"

#include "tosaic/Support/Constant.h"
#include "tosaic/Support/ShapeOperands.h"

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// A declaration, and what gives it its value.
struct Definition : Declaration {
  using Declaration::Declaration;

  bool isInput = false;
  /// The position of the operator that gives it. Variables have none.
  std::optional<size_t> producer;
  /// What is known once it is defined: the one for a tensor, the other for a
  /// shape.
  Value value;
  std::optional<SmallVector<int64_t>> sizes;
};

class BlockImporter {
public:
  BlockImporter(FileState &state, Record source)
      : state(state), source(source), builder(state.loc.getContext()) {}

  /// Adds a block to `region`, and ends it with a `Terminator` of the outputs.
  template <typename Terminator>
  LogicalResult importInto(Region &region);

  /// Returns the attributes of the imported block's inputs or outputs.
  SmallVector<DictionaryAttr> describeBoundary(StringRef list);

private:
  LogicalResult readDeclarations();
  LogicalResult resolveNames();
  LogicalResult importOperatorsInOrder();
  LogicalResult importOperator(SourceOperator &op);
  LogicalResult resolveOperands(SourceOperator &op);
  LogicalResult importDim(SourceOperator &op, Definition &result);
  LogicalResult defineConstant(Definition &tensor);

  FailureOr<VariableOp> getVariable(const Definition &tensor);
  FailureOr<Value> use(Definition &tensor);
  LogicalResult define(Definition &tensor, Value value);
  FailureOr<Value> useAsOutput(StringRef name);

  Location getLoc(const Definition &tensor) {
    return NameLoc::get(builder.getStringAttr(tensor.getName()), state.loc);
  }
  Definition &get(StringRef name) { return declarations.find(name)->second; }

  FileState &state;
  Record source;
  OpBuilder builder;
  llvm::StringMap<Definition> declarations;
  std::vector<SourceOperator> operators;
};
} // namespace

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

LogicalResult BlockImporter::defineConstant(Definition &tensor) {
  if (!tensor.isShape()) {
    FailureOr<ElementsAttr> elements = tensor.readElements();
    if (failed(elements))
      return failure();
    tensor.value = ConstOp::create(builder, getLoc(tensor), *elements);
    return success();
  }
  tensor.sizes = tensor.readSizes();
  return success(tensor.sizes.has_value());
}

/// Every block that uses a variable declares it, under one `variable_name`.
FailureOr<VariableOp> BlockImporter::getVariable(const Definition &tensor) {
  VariableOp &variable = state.variables[tensor.getVariableName()];
  if (variable)
    return variable;
  FailureOr<RankedTensorType> type = tensor.readType();
  if (failed(type))
    return failure();
  FailureOr<ElementsAttr> initial =
      tensor.hasData() ? tensor.readElements() : ElementsAttr();
  if (failed(initial))
    return failure();
  OpBuilder detached(builder.getContext());
  variable = VariableOp::create(detached, getLoc(tensor), tensor.getName(),
                                *type, *initial);
  // The graph is the last op, and the variables keep their order before it.
  state.symbols.insert(variable,
                       std::prev(cast<ModuleOp>(state.symbols.getOp()).end()));
  return variable;
}

FailureOr<Value> BlockImporter::use(Definition &tensor) {
  if (!tensor.isVariable())
    return tensor.value;
  FailureOr<VariableOp> variable = getVariable(tensor);
  if (failed(variable))
    return failure();
  return VariableReadOp::create(builder, state.loc, variable->getType(),
                                variable->getSymName())
      .getResult();
}

LogicalResult BlockImporter::define(Definition &tensor, Value value) {
  tensor.value = value;
  if (!tensor.isVariable())
    return success();
  FailureOr<VariableOp> variable = getVariable(tensor);
  if (failed(variable))
    return failure();
  VariableWriteOp::create(builder, getLoc(tensor), variable->getSymName(),
                          value);
  return success();
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

LogicalResult BlockImporter::resolveOperands(SourceOperator &op) {
  SmallVector<StringRef, 3> shapeNames;
  if (!op.isLegacy())
    shapeNames = getShapeOperands(op.name);
  for (auto [position, name] : llvm::enumerate(op.inputNames)) {
    Definition &input = get(name);
    bool wantsShape = position >= 1 && position <= shapeNames.size();
    if (input.isShape() != wantsShape)
      return op.emitError(Rule::WrongInputType)
             << "'" << name << "' is a " << (wantsShape ? "tensor" : "shape")
             << ", must be a " << (wantsShape ? "shape" : "tensor");
    if (wantsShape) {
      op.attributes.set(shapeNames[position - 1],
                        builder.getDenseI64ArrayAttr(*input.sizes));
      continue;
    }
    FailureOr<Value> value = use(input);
    if (failed(value))
      return failure();
    FailureOr<TensorSpec> spec = input.readSpec();
    if (failed(spec))
      return failure();
    op.operands.push_back(*value);
    op.operandTypes.push_back(spec->type);
  }
  return success();
}

/// Shapes are static, so 0.80's DIM is a constant.
LogicalResult BlockImporter::importDim(SourceOperator &op, Definition &result) {
  int64_t axis = op.table.getInt("axis");
  RankedTensorType type = op.getOperandType();
  if (failed(verifyLegacyRules(op)))
    return failure();
  if (llvm::is_contained({ElementType::I4, ElementType::I48},
                         op.operandTypes.front()))
    return op.emitError(Rule::WrongInputType)
           << "the input is " << getName(op.operandTypes.front())
           << ", must be neither i4 nor i48";
  if (axis < 0 || axis >= type.getRank())
    return op.emitError(axis < 0 ? Rule::AxisSmallerZero : Rule::AxisLargerRank)
           << "axis is " << axis << ", must be at least 0 and below "
           << type.getRank();
  result.sizes = {type.getDimSize(axis)};
  return success();
}

LogicalResult BlockImporter::importOperator(SourceOperator &op) {
  for (StringRef name : op.outputNames) {
    bool wantsShape = op.name == "CONST_SHAPE" || op.name == "DIM";
    if (get(name).isShape() != wantsShape)
      return op.emitError(Rule::WrongOutputType)
             << "'" << name << "' is a " << (wantsShape ? "tensor" : "shape")
             << ", must be a " << (wantsShape ? "shape" : "tensor");
  }
  if (op.name == "CONST" || op.name == "CONST_SHAPE")
    return defineConstant(get(op.outputNames.front()));
  if (failed(resolveOperands(op)))
    return failure();
  if (op.name == "DIM")
    return importDim(op, get(op.outputNames.front()));

  for (StringRef name : op.outputNames) {
    FailureOr<TensorSpec> spec = get(name).readSpec();
    if (failed(spec))
      return failure();
    op.results.push_back(std::move(*spec));
  }
  FailureOr<Operation *> built = buildOperator(builder, op);
  if (failed(built))
    return failure();
  for (auto [region, name] :
       llvm::zip_equal((*built)->getRegions(), op.blockNames))
    if (failed(BlockImporter(state, state.blocks.lookup(name))
                   .importInto<YieldOp>(region)))
      return failure();
  for (auto [name, result] :
       llvm::zip_equal(op.outputNames, (*built)->getResults()))
    if (failed(define(get(name), result)))
      return failure();
  return success();
}

/// Keeps the file's order where it can, because variables depend on it. The
/// search has its own stack, as a graph may be one long chain.
LogicalResult BlockImporter::importOperatorsInOrder() {
  enum class Progress : uint8_t { Waiting, Started, Done };
  std::vector<Progress> progress(operators.size(), Progress::Waiting);
  /// An operator's position, and how many of its inputs are defined.
  SmallVector<std::pair<size_t, size_t>> stack;
  auto start = [&](size_t position) {
    if (progress[position] != Progress::Waiting)
      return;
    progress[position] = Progress::Started;
    stack.emplace_back(position, 0);
  };

  for (size_t root : llvm::seq(operators.size())) {
    for (start(root); !stack.empty();) {
      size_t position = stack.back().first;
      SourceOperator &op = operators[position];
      if (stack.back().second == op.inputNames.size()) {
        if (failed(importOperator(op)))
          return failure();
        progress[position] = Progress::Done;
        stack.pop_back();
        continue;
      }
      Definition &input = get(op.inputNames[stack.back().second++]);
      if (input.producer && progress[*input.producer] == Progress::Started)
        return op.emitError() << "the graph has a cycle: the input '"
                              << input.getName() << "' depends on this output";
      if (input.producer)
        start(*input.producer);
      else if (!input.value && !input.sizes && !input.isVariable())
        return op.emitError() << "the input '" << input.getName()
                              << "' is undefined: it is no input of the graph, "
                                 "and no operator gives it";
    }
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

LogicalResult BlockImporter::readDeclarations() {
  for (StringRef list : {"tensors", "shapes"}) {
    for (Record record : source.getRecords(list)) {
      Definition tensor(state.file, record, state.loc);
      if (!declarations.try_emplace(tensor.getName(), tensor).second)
        return tensor.emitError() << "it is declared twice";
      if (tensor.isShape() && tensor.isVariable())
        return tensor.emitError() << "a shape cannot be a variable";
    }
  }
  return success();
}

/// Checks that every name is declared, and finds what gives each tensor.
LogicalResult BlockImporter::resolveNames() {
  for (StringRef list : {"inputs", "outputs"})
    for (StringRef name : source.getStrings(list))
      if (!declarations.contains(name))
        return mlir::emitError(state.loc)
               << "the tensor '" << name << "', one of the " << list << " of '"
               << source.getString("name") << "', is undefined";
  for (StringRef name : source.getStrings("inputs"))
    if (std::exchange(get(name).isInput, true))
      return get(name).emitError() << "it is listed twice as an input";

  for (auto [position, op] : llvm::enumerate(operators)) {
    for (StringRef name :
         llvm::concat<StringRef>(op.inputNames, op.outputNames))
      if (!declarations.contains(name))
        return op.emitError() << "the tensor '" << name << "' is undefined";
    for (StringRef name : op.outputNames) {
      Definition &output = get(name);
      if (output.isVariable())
        continue;
      if (output.producer || output.isInput)
        return op.emitError() << "the tensor '" << name << "' is defined twice";
      output.producer = position;
    }
  }
  return success();
}

FailureOr<Value> BlockImporter::useAsOutput(StringRef name) {
  Definition &output = get(name);
  if (!output.value && !output.sizes && !output.isVariable())
    return emitRuleError(state.loc, Rule::WrongOutputList,
                         "tensor '" + name + "'")
           << "no operator gives this output, one must";
  if (!output.isShape())
    return use(output);

  // Callers hold a shape as i64, and DIM's as a scalar.
  if (!llvm::all_of(*output.sizes, llvm::isInt<32>))
    return output.emitError() << "sizes past 32 bits are not supported";
  SmallVector<int64_t> shape;
  if (state.file.getVersion() == TosaVersion::V1)
    shape.push_back(std::ssize(*output.sizes));
  Value sizes = ConstOp::create(
      builder, state.loc,
      makeIntConstant(RankedTensorType::get(shape, builder.getI32Type()),
                      *output.sizes));
  return WidenOp::create(builder, getLoc(output), sizes).getResult();
}

template <typename Terminator>
LogicalResult BlockImporter::importInto(Region &region) {
  for (Record record : source.getRecords("operators")) {
    SourceOperator op(record, state.file.getVersion(), state.loc);
    if (failed(op.verifySignature()))
      return failure();
    for (StringRef name : op.blockNames)
      if (!state.blocks.contains(name))
        return op.emitError() << "the block '" << name << "' is undefined";
    // A variable is declared when it is first used.
    if (op.name != "VARIABLE")
      operators.push_back(std::move(op));
  }
  if (failed(readDeclarations()) || failed(resolveNames()))
    return failure();

  Block *block = builder.createBlock(&region);
  for (StringRef name : source.getStrings("inputs")) {
    Definition &input = get(name);
    if (input.isShape())
      return input.emitError() << "a shape that is an input is not supported";
    FailureOr<RankedTensorType> type = input.readType();
    if (failed(type) ||
        failed(define(input, block->addArgument(*type, getLoc(input)))))
      return failure();
  }
  if (failed(importOperatorsInOrder()))
    return failure();
  SmallVector<Value> outputs;
  for (StringRef name : source.getStrings("outputs")) {
    FailureOr<Value> output = useAsOutput(name);
    if (failed(output))
      return failure();
    outputs.push_back(*output);
  }
  Terminator::create(builder, state.loc, outputs);
  return success();
}

SmallVector<DictionaryAttr> BlockImporter::describeBoundary(StringRef list) {
  return llvm::map_to_vector(source.getStrings(list), [&](StringRef name) {
    NamedAttrList attributes;
    attributes.set(kNameAttr, builder.getStringAttr(name));
    if (get(name).isUnsigned())
      attributes.set(kUnsignedAttr, builder.getUnitAttr());
    return attributes.getDictionary(builder.getContext());
  });
}

LogicalResult tosaic::importMainBlock(FileState &state, Record block,
                                      func::FuncOp graph) {
  BlockImporter importer(state, block);
  if (failed(importer.importInto<func::ReturnOp>(graph.getBody())))
    return failure();
  Block &body = graph.front();
  graph.setType(FunctionType::get(graph.getContext(), body.getArgumentTypes(),
                                  body.back().getOperandTypes()));
  graph.setAllArgAttrs(importer.describeBoundary("inputs"));
  graph.setAllResultAttrs(importer.describeBoundary("outputs"));
  return success();
}

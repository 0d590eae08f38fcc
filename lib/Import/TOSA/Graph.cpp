//===- Graph.cpp - Imports the graph of a TOSA file -----------------------===//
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

#include "Graph.h"

#include "Operator.h"

#include "tosaic/Import/Import.h"
#include "tosaic/Serialization/Encoding.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/Limits.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// What the blocks of a file share.
struct FileState {
  const GraphFile &file;
  Location loc;
  SymbolTable symbols;
  llvm::StringMap<Record> blocks = {};
  llvm::StringMap<VariableOp> variables = {};
};

/// A tensor or a shape of a block.
struct Declaration {
  Record record;
  bool isShape = false;
  bool isInput = false;
  /// The position of the operator that gives it. Variables have none.
  std::optional<size_t> producer = std::nullopt;
  /// What is known once it is defined: the one for a tensor, the other for a
  /// shape.
  Value value = nullptr;
  std::optional<SmallVector<int64_t>> sizes = std::nullopt;

  StringRef getName() const { return record.getString("name"); }
  bool isVariable() const { return record.getInt("variable") != 0; }
};

class BlockImporter {
public:
  BlockImporter(FileState &state, Record source)
      : state(state), source(source), builder(state.loc.getContext()) {}

  /// Adds a block to `region`, and ends it with a `Terminator` of the outputs.
  template <typename Terminator>
  LogicalResult importInto(Region &region) {
    SmallVector<Value> outputs;
    if (failed(importBody(region, outputs)))
      return failure();
    Terminator::create(builder, state.loc, outputs);
    return success();
  }

  /// Returns the attributes of the imported block's inputs or outputs.
  SmallVector<DictionaryAttr> describeBoundary(StringRef list);

private:
  InFlightDiagnostic emitError(const Declaration &tensor) const {
    return mlir::emitError(state.loc)
           << "tensor '" << tensor.getName() << "': ";
  }

  LogicalResult importBody(Region &region, SmallVectorImpl<Value> &outputs);
  LogicalResult readDeclarations();
  LogicalResult resolveNames();
  LogicalResult importOperatorsInOrder();
  LogicalResult importOperator(SourceOperator &op);
  LogicalResult resolveOperands(SourceOperator &op);
  LogicalResult importDim(SourceOperator &op, Declaration &result);
  LogicalResult defineConstant(Declaration &tensor);

  FailureOr<TensorSpec> readSpec(const Declaration &tensor) const;
  FailureOr<RankedTensorType> readType(const Declaration &tensor) const;
  FailureOr<ArrayRef<char>> readData(const Declaration &tensor,
                                     size_t size) const;
  FailureOr<ElementsAttr> readElements(const Declaration &tensor) const;
  FailureOr<VariableOp> getVariable(const Declaration &tensor);
  FailureOr<Value> use(Declaration &tensor);
  LogicalResult define(Declaration &tensor, Value value);
  FailureOr<Value> useAsOutput(StringRef name);

  Location getLoc(const Declaration &tensor) {
    return NameLoc::get(builder.getStringAttr(tensor.getName()), state.loc);
  }
  Declaration &get(StringRef name) { return declarations.find(name)->second; }

  FileState &state;
  Record source;
  OpBuilder builder;
  llvm::StringMap<Declaration> declarations;
  std::vector<SourceOperator> operators;
};
} // namespace

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

FailureOr<TensorSpec> BlockImporter::readSpec(const Declaration &tensor) const {
  Record record = tensor.record;
  if (record.getInt("is_unranked"))
    return emitError(tensor) << "unranked tensors are not supported";
  if (record.getInt("block_shape") || record.getInt("scale_type"))
    return emitError(tensor) << "only the TOSA 1.1 draft has block-scaled "
                                "types, and they are not supported";
  std::string dtype = record.getEnumName("type");
  if (std::optional<ElementType> type = parseDType(dtype))
    return TensorSpec{tensor.getName().str(), *type, record.getInts("shape")};
  if (dtype == "UNKNOWN" || llvm::isDigit(dtype.front()))
    return emitError(tensor) << "TOSA " << getName(state.file.getVersion())
                             << " has no type " << dtype;
  return emitError(tensor) << "only the TOSA 1.1 draft has the type " << dtype
                           << ", and it is not supported";
}

FailureOr<RankedTensorType>
BlockImporter::readType(const Declaration &tensor) const {
  FailureOr<TensorSpec> spec = readSpec(tensor);
  if (failed(spec) ||
      failed(
          verifyShape(state.loc, "tensor '" + spec->name + "'", spec->shape)))
    return failure();
  return getTensorType(*spec, builder.getContext());
}

FailureOr<ArrayRef<char>> BlockImporter::readData(const Declaration &tensor,
                                                  size_t size) const {
  llvm::Expected<ArrayRef<char>> data = state.file.getData(tensor.record);
  if (!data)
    return emitError(tensor) << llvm::toString(data.takeError());
  // Writers may pad the data to a multiple of eight bytes.
  if (data->size() < size || data->size() > llvm::alignTo<8>(size))
    return emitRuleError(state.loc, Rule::ConstantShapeMismatch,
                         "tensor '" + tensor.getName() + "'")
           << "the data has " << data->size() << " bytes, must have " << size;
  return data->take_front(size);
}

FailureOr<ElementsAttr>
BlockImporter::readElements(const Declaration &tensor) const {
  FailureOr<RankedTensorType> type = readType(tensor);
  if (failed(type))
    return failure();
  ElementType element = *getElementType(type->getElementType());
  size_t count = type->getNumElements();
  FailureOr<ArrayRef<char>> data =
      readData(tensor, getPackedSize(element, count));
  if (failed(data))
    return failure();
  if (isPacked(element))
    return makeIntConstant(*type, unpackElements(element, *data, count));
  return makeConstant(*type, *data, tensor.getName(), state.file.getOwner());
}

static bool hasData(const Declaration &tensor) {
  return !tensor.record.getBytes("data").empty() ||
         tensor.record.getInt("size") != 0;
}

LogicalResult BlockImporter::defineConstant(Declaration &tensor) {
  if (!tensor.isShape) {
    FailureOr<ElementsAttr> elements = readElements(tensor);
    if (failed(elements))
      return failure();
    tensor.value = ConstOp::create(builder, getLoc(tensor), *elements);
    return success();
  }
  // Some files declare a shape as a tensor, whose one size is the rank.
  SmallVector<int64_t> shape = tensor.record.getInts("shape");
  auto rank = static_cast<uint32_t>(shape.empty() ? tensor.record.getInt("rank")
                                                  : shape.front());
  FailureOr<ArrayRef<char>> data = readData(tensor, rank * sizeof(int64_t));
  if (failed(data))
    return failure();
  tensor.sizes = unpackElements(ElementType::I64, *data, rank);
  return success();
}

/// Every block that uses a variable declares it, under one `variable_name`.
FailureOr<VariableOp> BlockImporter::getVariable(const Declaration &tensor) {
  StringRef key = tensor.record.getString("variable_name");
  VariableOp &variable = state.variables[key.empty() ? tensor.getName() : key];
  if (variable)
    return variable;
  FailureOr<RankedTensorType> type = readType(tensor);
  if (failed(type))
    return failure();
  FailureOr<ElementsAttr> initial =
      hasData(tensor) ? readElements(tensor) : ElementsAttr();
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

FailureOr<Value> BlockImporter::use(Declaration &tensor) {
  if (!tensor.isVariable())
    return tensor.value;
  FailureOr<VariableOp> variable = getVariable(tensor);
  if (failed(variable))
    return failure();
  return VariableReadOp::create(builder, state.loc, variable->getType(),
                                variable->getSymName())
      .getResult();
}

LogicalResult BlockImporter::define(Declaration &tensor, Value value) {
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
    Declaration &input = get(name);
    bool wantsShape = position >= 1 && position <= shapeNames.size();
    if (input.isShape != wantsShape)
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
    FailureOr<TensorSpec> spec = readSpec(input);
    if (failed(spec))
      return failure();
    op.operands.push_back(*value);
    op.operandTypes.push_back(spec->type);
  }
  return success();
}

/// Shapes are static, so 0.80's DIM is a constant.
LogicalResult BlockImporter::importDim(SourceOperator &op,
                                       Declaration &result) {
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
    if (get(name).isShape != wantsShape)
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
    FailureOr<TensorSpec> spec = readSpec(get(name));
    if (failed(spec))
      return failure();
    op.results.push_back(std::move(*spec));
  }
  FailureOr<Operation *> built = buildOperator(builder, op);
  if (failed(built))
    return failure();
  for (auto [region, name] :
       llvm::zip_equal((*built)->getRegions(), op.getBlockNames()))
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
      Declaration &input = get(op.inputNames[stack.back().second++]);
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
      Declaration tensor{record, list == "shapes" ||
                                     record.getEnumName("type") == "SHAPE"};
      if (!declarations.try_emplace(tensor.getName(), tensor).second)
        return emitError(tensor) << "it is declared twice";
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
      return emitError(get(name)) << "it is listed twice as an input";

  for (auto [position, op] : llvm::enumerate(operators)) {
    for (StringRef name :
         llvm::concat<StringRef>(op.inputNames, op.outputNames))
      if (!declarations.contains(name))
        return op.emitError() << "the tensor '" << name << "' is undefined";
    for (StringRef name : op.outputNames) {
      Declaration &output = get(name);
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
  Declaration &output = get(name);
  if (!output.value && !output.sizes && !output.isVariable())
    return emitRuleError(state.loc, Rule::WrongOutputList,
                         "tensor '" + name + "'")
           << "no operator gives this output, one must";
  if (!output.isShape)
    return use(output);

  // Callers hold a shape as i64, and DIM's as a scalar.
  if (!llvm::all_of(*output.sizes, llvm::isInt<32>))
    return emitError(output) << "sizes past 32 bits are not supported";
  SmallVector<int64_t> shape;
  if (state.file.getVersion() == TosaVersion::V1)
    shape.push_back(std::ssize(*output.sizes));
  Value sizes = ConstOp::create(
      builder, state.loc,
      makeIntConstant(RankedTensorType::get(shape, builder.getI32Type()),
                      *output.sizes));
  return WidenOp::create(builder, getLoc(output), sizes).getResult();
}

LogicalResult BlockImporter::importBody(Region &region,
                                        SmallVectorImpl<Value> &outputs) {
  for (Record record : source.getRecords("operators")) {
    SourceOperator op(record, state.file.getVersion(), state.loc);
    // A variable is declared when it is first used.
    if (op.name != "VARIABLE")
      operators.push_back(std::move(op));
  }
  if (failed(readDeclarations()) || failed(resolveNames()))
    return failure();

  Block *block = builder.createBlock(&region);
  for (StringRef name : source.getStrings("inputs")) {
    Declaration &input = get(name);
    if (input.isShape)
      return emitError(input) << "a shape that is an input is not supported";
    FailureOr<RankedTensorType> type = readType(input);
    if (failed(type) ||
        failed(define(input, block->addArgument(*type, getLoc(input)))))
      return failure();
  }
  if (failed(importOperatorsInOrder()))
    return failure();
  for (StringRef name : source.getStrings("outputs")) {
    FailureOr<Value> output = useAsOutput(name);
    if (failed(output))
      return failure();
    outputs.push_back(*output);
  }
  return success();
}

SmallVector<DictionaryAttr> BlockImporter::describeBoundary(StringRef list) {
  return llvm::map_to_vector(source.getStrings(list), [&](StringRef name) {
    NamedAttrList attributes;
    attributes.set(kNameAttr, builder.getStringAttr(name));
    if (StringRef(get(name).record.getEnumName("type")).starts_with("UINT"))
      attributes.set(kUnsignedAttr, builder.getUnitAttr());
    return attributes.getDictionary(builder.getContext());
  });
}

//===----------------------------------------------------------------------===//
// Files
//===----------------------------------------------------------------------===//

namespace {
/// What a block amounts to once each of its operators has its own copy of the
/// blocks that it runs.
struct Extent {
  size_t operators = 0;
  unsigned nesting = 0;
};
} // namespace

/// Checks that the blocks under `block`, which lies `depth` deep, exist, keep
/// to the limits and hold operators with the right signatures. A few blocks
/// that share one another can amount to very many operators, so this comes
/// before any is built.
static FailureOr<Extent> measure(const FileState &state, Record block,
                                 unsigned depth,
                                 llvm::StringMap<Extent> &measured) {
  auto refuseNesting = [&] {
    return emitError(state.loc)
           << "block '" << block.getString("name")
           << "': control flow runs itself, or nests past the limit of "
           << limits::maxRegionNesting;
  };
  if (depth > limits::maxRegionNesting)
    return refuseNesting();

  SmallVector<Record, 0> records = block.getRecords("operators");
  Extent extent{records.size(), 0};
  for (Record record : records) {
    if (extent.operators > limits::maxOperators)
      break;
    SourceOperator op(record, state.file.getVersion(), state.loc);
    if (failed(op.verifySignature()))
      return failure();
    for (StringRef name : op.getBlockNames()) {
      if (!state.blocks.contains(name))
        return op.emitError() << "the block '" << name << "' is undefined";
      FailureOr<Extent> inner =
          measured.contains(name)
              ? measured.lookup(name)
              : measure(state, state.blocks.lookup(name), depth + 1, measured);
      if (failed(inner))
        return failure();
      measured[name] = *inner;
      extent.operators += inner->operators;
      extent.nesting = std::max(extent.nesting, inner->nesting + 1);
    }
  }
  if (depth + extent.nesting > limits::maxRegionNesting)
    return refuseNesting();
  if (extent.operators > limits::maxOperators)
    return emitError(state.loc) << "the graph is past the limit of "
                                << limits::maxOperators << " operators";
  return extent;
}

OwningOpRef<ModuleOp> tosaic::importTosaGraph(const GraphFile &file,
                                              StringRef entry,
                                              Location fileLoc) {
  MLIRContext *context = fileLoc.getContext();
  context->loadDialect<TosaicDialect, func::FuncDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(fileLoc);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  (*module)->setAttr(kTosaVersionAttr,
                     builder.getStringAttr(getName(file.getVersion())));
  auto graph = func::FuncOp::create(builder, fileLoc, "main",
                                    builder.getFunctionType({}, {}));

  FileState state{file, fileLoc, SymbolTable(*module)};
  SmallVector<Record, 0> blocks = file.getBlocks();
  for (Record block : blocks) {
    if (!state.blocks.try_emplace(block.getString("name"), block).second) {
      emitError(fileLoc) << "two blocks are called '" << block.getString("name")
                         << "'";
      return nullptr;
    }
  }
  StringRef name = entry.empty() ? "main" : entry;
  Record main = state.blocks.lookup(name);
  if (!main && entry.empty() && !blocks.empty())
    main = blocks.front();
  if (!main) {
    emitError(fileLoc) << "the graph has no block '" << name << "'";
    return nullptr;
  }

  llvm::StringMap<Extent> measured;
  BlockImporter importer(state, main);
  if (failed(measure(state, main, 0, measured)) ||
      failed(importer.importInto<func::ReturnOp>(graph.getBody())))
    return nullptr;
  Block &body = graph.front();
  graph.setType(builder.getFunctionType(body.getArgumentTypes(),
                                        body.back().getOperandTypes()));
  graph.setAllArgAttrs(importer.describeBoundary("inputs"));
  graph.setAllResultAttrs(importer.describeBoundary("outputs"));

  return module;
}

//===- TosaFile.cpp - Writes TOSA 1.0 flatbuffers -------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Export/TosaFile.h"

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Rules.h"
#include "tosaic/Dialect/TypeRows.h"
#include "tosaic/Serialization/Encoding.h"
#include "tosaic/Serialization/GraphFile.h"
#include "tosaic/Serialization/V1_generated.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/ShapeOperands.h"

#include "flatbuffers/reflection.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace fb = flatbuffers;
namespace v1 = tosaic_fbs::v1;

/// The alignment of data in a file. Smaller constants never go after it.
static constexpr size_t dataAlignment = 64;

/// Returns the value of a generated enum that `names` calls `name`.
template <typename Enum>
static Enum findByName(const char *const *names, StringRef name) {
  size_t number = 0;
  while (names[number] && names[number] != name)
    ++number;
  assert(names[number] && "the schema lacks this name");
  return static_cast<Enum>(number);
}

static v1::DType getDType(Type type) {
  ElementType element = *getElementType(getElementTypeOrSelf(type));
  return findByName<v1::DType>(
      v1::EnumNamesDType(),
      getDTypeName(element == ElementType::I64 ? ElementType::I32 : element));
}

/// Calls `use` on the data that a file holds for `elements`.
static auto withData(ElementsAttr elements, auto use) {
  Constant constant(elements);
  if (isPacked(constant.getType()))
    return use(packElements(constant));
  return use(llvm::toStringRef(constant.getBytes()));
}

static size_t getDataSize(ElementsAttr elements) {
  return getPackedSize(*getElementType(elements.getElementType()),
                       elements.getNumElements());
}

namespace {
/// What the blocks of a file share.
struct FileState {
  /// Returns `wanted`, or a name like it if a tensor or a block has that.
  std::string makeUnique(StringRef wanted) {
    std::string name = wanted.empty() ? "tensor" : wanted.str();
    while (unsigned count = nameUses[name]++)
      name += "." + std::to_string(count);
    return name;
  }

  /// Where the data after the flatbuffer starts, if any is to go there.
  std::optional<size_t> nextOffset;
  SmallVector<ElementsAttr> constantsAfter;
  fb::FlatBufferBuilder builder;
  std::vector<fb::Offset<v1::Region>> regions;
  llvm::StringMap<unsigned> nameUses;
  DenseMap<Operation *, std::string> variableNames;
  SymbolTableCollection symbols;
};

class BlockWriter {
public:
  explicit BlockWriter(FileState &state)
      : state(state), builder(state.builder) {}

  /// Writes `block` as a region of the file. Its inputs and outputs take the
  /// names given, as far as those go.
  fb::Offset<v1::Region> write(Block &block, StringRef name,
                               ArrayRef<std::string> inputNames = {},
                               ArrayRef<std::string> outputNames = {});

private:
  fb::Offset<fb::Vector<uint8_t>> writeBytes(StringRef bytes);
  void writeTensor(StringRef name, Type type, ElementsAttr elements = {},
                   StringRef variableName = {});
  std::string writeShape(ArrayRef<int64_t> sizes);
  std::string getVariable(Operation *user, FlatSymbolRefAttr symbol);
  std::string define(Value value);
  fb::Offset<void> writeReference(Attribute attribute);
  fb::Offset<void> writeAttributeTable(v1::Op code, Operation *op);
  void writeOperator(StringRef name, const std::vector<std::string> &inputs,
                     const std::vector<std::string> &outputs,
                     Operation *op = nullptr);
  void writeOp(Operation *op);

  FileState &state;
  fb::FlatBufferBuilder &builder;
  DenseMap<Value, std::string> names;
  DenseSet<Operation *> declaredVariables;
  std::vector<fb::Offset<v1::Operator>> operators;
  std::vector<fb::Offset<v1::Tensor>> tensors;
  std::vector<fb::Offset<v1::Shape>> shapes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

fb::Offset<fb::Vector<uint8_t>> BlockWriter::writeBytes(StringRef bytes) {
  builder.ForceVectorAlignment(bytes.size(), 1, sizeof(int64_t));
  return builder.CreateVector(bytes.bytes_begin(), bytes.size());
}

void BlockWriter::writeTensor(StringRef name, Type type, ElementsAttr elements,
                              StringRef variableName) {
  fb::Offset<fb::Vector<uint8_t>> data;
  size_t offset = 0, size = 0;
  if (elements && state.nextOffset && getDataSize(elements) > dataAlignment) {
    size = getDataSize(elements);
    offset = *state.nextOffset;
    *state.nextOffset += llvm::alignTo(size, dataAlignment);
    state.constantsAfter.push_back(elements);
  } else if (elements) {
    data =
        withData(elements, [&](StringRef bytes) { return writeBytes(bytes); });
  }
  ArrayRef<int64_t> shape = cast<ShapedType>(type).getShape();
  auto nameString = builder.CreateString(name.str());
  auto sizes =
      builder.CreateVector(std::vector<int32_t>(shape.begin(), shape.end()));
  tensors.push_back(v1::CreateTensor(
      builder, nameString, sizes, getDType(type), data, !variableName.empty(),
      /*is_unranked=*/false, builder.CreateString(variableName.str()), offset,
      size));
}

std::string BlockWriter::writeShape(ArrayRef<int64_t> sizes) {
  std::string name = state.makeUnique("shape");
  auto data = writeBytes({reinterpret_cast<const char *>(sizes.data()),
                          sizes.size() * sizeof(int64_t)});
  shapes.push_back(
      v1::CreateShape(builder, builder.CreateString(name), sizes.size(), data));
  writeOperator("CONST_SHAPE", {}, {name});
  return name;
}

/// Returns the name of a variable's tensor, which each block that uses it
/// declares.
std::string BlockWriter::getVariable(Operation *user,
                                     FlatSymbolRefAttr symbol) {
  auto variable =
      state.symbols.lookupNearestSymbolFrom<VariableOp>(user, symbol);
  std::string &name = state.variableNames[variable];
  if (name.empty())
    name = state.makeUnique(variable.getSymName());
  if (declaredVariables.insert(variable).second)
    writeTensor(name, variable.getType(), variable.getInitialValueAttr(), name);
  return name;
}

/// Declares the tensor of `value`, under the name that it has or a new one.
std::string BlockWriter::define(Value value) {
  auto [entry, isNew] = names.try_emplace(value);
  if (isNew) {
    auto source = value.getLoc()->findInstanceOf<NameLoc>();
    entry->second = state.makeUnique(source ? source.getName().getValue() : "");
  }
  auto constant = value.getDefiningOp<ConstOp>();
  writeTensor(entry->second, value.getType(),
              constant ? constant.getValues() : nullptr);
  return entry->second;
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

/// Writes an attribute that a table refers to rather than holds.
fb::Offset<void> BlockWriter::writeReference(Attribute attribute) {
  auto writeElement = [&](const APInt &bits) {
    uint64_t value = bits.getZExtValue();
    return writeBytes({reinterpret_cast<char *>(&value), sizeof(value)})
        .Union();
  };
  return llvm::TypeSwitch<Attribute, fb::Offset<void>>(attribute)
      .Case([&](DenseI64ArrayAttr array) {
        ArrayRef<int64_t> values = array;
        return builder
            .CreateVector(std::vector<int32_t>(values.begin(), values.end()))
            .Union();
      })
      // A string is also a vector of bytes.
      .Case([&](StringAttr text) {
        return builder.CreateString(text.str()).Union();
      })
      .Case([&](IntegerAttr number) { return writeElement(number.getValue()); })
      .Case([&](FloatAttr number) {
        return writeElement(number.getValue().bitcastToAPInt());
      });
}

/// Fills each field of the operator's table from the attribute of that name, or
/// else from the next region.
fb::Offset<void> BlockWriter::writeAttributeTable(v1::Op code, Operation *op) {
  const reflection::Schema &schema = getSchema(TosaVersion::V1);
  const reflection::EnumVal *member =
      schema.enums()
          ->LookupByKey("tosaic_fbs.v1.Attribute")
          ->values()
          ->LookupByKey(static_cast<int64_t>(code));
  const auto &fields =
      *schema.objects()->Get(member->union_type()->index())->fields();
  auto getAttribute = [&](const reflection::Field *field) {
    return op ? op->getAttr(field->name()->string_view()) : nullptr;
  };

  // What a table refers to comes before it.
  SmallVector<std::pair<fb::voffset_t, fb::Offset<void>>> references;
  for (const reflection::Field *field : fields) {
    if (fb::IsScalar(field->type()->base_type()))
      continue;
    Attribute attribute = getAttribute(field);
    if (!attribute) {
      std::string name = state.makeUnique(field->name()->string_view());
      state.regions.push_back(
          BlockWriter(state).write(op->getRegion(field->id()).front(), name));
      attribute = StringAttr::get(op->getContext(), name);
    }
    references.emplace_back(field->offset(), writeReference(attribute));
  }

  fb::uoffset_t start = builder.StartTable();
  for (auto [offset, reference] : references)
    builder.AddOffset(offset, reference);
  for (const reflection::Field *field : fields) {
    Attribute attribute = getAttribute(field);
    if (!attribute || !fb::IsScalar(field->type()->base_type()))
      continue;
    if (isa<UnitAttr>(attribute))
      builder.AddElement<uint8_t>(field->offset(), 1);
    else if (auto type = dyn_cast<TypeAttr>(attribute))
      builder.AddElement(field->offset(),
                         std::to_underlying(getDType(type.getValue())));
    else
      builder.AddElement<int32_t>(
          field->offset(),
          cast<IntegerAttr>(attribute).getValue().getSExtValue());
  }
  return builder.EndTable(start);
}

void BlockWriter::writeOperator(StringRef name,
                                const std::vector<std::string> &inputs,
                                const std::vector<std::string> &outputs,
                                Operation *op) {
  auto code = findByName<v1::Op>(v1::EnumNamesOp(), name);
  fb::Offset<void> table = writeAttributeTable(code, op);
  auto inputNames = builder.CreateVectorOfStrings(inputs);
  auto outputNames = builder.CreateVectorOfStrings(outputs);
  operators.push_back(v1::CreateOperator(builder, code,
                                         static_cast<v1::Attribute>(code),
                                         table, inputNames, outputNames));
}

void BlockWriter::writeOp(Operation *op) {
  std::vector<std::string> inputs, outputs;
  for (Value operand : op->getOperands())
    inputs.push_back(names.at(operand));
  for (Value result : op->getResults())
    outputs.push_back(define(result));

  llvm::TypeSwitch<Operation *>(op)
      .Case<NarrowOp, WidenOp>(
          [&](auto) { writeOperator("IDENTITY", inputs, outputs); })
      // This drops the check, and keeps the broadcast that it may cause.
      .Case([&](RequireOp) {
        writeOperator("SELECT", {inputs[1], inputs[0], inputs[0]}, outputs);
      })
      // The reference model knows variables only as the tensors of other
      // operators.
      .Case([&](VariableReadOp read) {
        writeOperator("IDENTITY", {getVariable(op, read.getVariableAttr())},
                      outputs);
      })
      .Case([&](VariableWriteOp write) {
        writeOperator("IDENTITY", inputs,
                      {getVariable(op, write.getVariableAttr())});
      })
      .Default([&](Operation *) {
        std::string name = getOperatorName(op);
        for (auto [index, shape] : llvm::enumerate(getShapeOperands(name)))
          inputs.insert(
              inputs.begin() + 1 + index,
              writeShape(op->getAttrOfType<DenseI64ArrayAttr>(shape)));
        writeOperator(name, inputs, outputs, op);
      });
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

fb::Offset<v1::Region> BlockWriter::write(Block &block, StringRef name,
                                          ArrayRef<std::string> inputNames,
                                          ArrayRef<std::string> outputNames) {
  // The boundary chooses its names first.
  for (auto [argument, wanted] : llvm::zip(block.getArguments(), inputNames))
    names[argument] = state.makeUnique(wanted);
  OperandRange results = block.getTerminator()->getOperands();
  std::vector<std::string> inputs, outputs;
  for (auto [position, result] : llvm::enumerate(results)) {
    StringRef wanted =
        outputNames.empty() ? "" : StringRef(outputNames[position]);
    bool hasName = !wanted.empty() && names.lookup(result) == wanted;
    outputs.push_back(hasName ? wanted.str() : state.makeUnique(wanted));
    if (isa<OpResult>(result))
      names.try_emplace(result, outputs.back());
  }

  for (Value argument : block.getArguments())
    inputs.push_back(define(argument));
  for (Operation &op : block.without_terminator())
    writeOp(&op);
  // A tensor has one name, so a value that needs a second is copied.
  for (auto [result, output] : llvm::zip_equal(results, outputs)) {
    if (names.at(result) == output)
      continue;
    writeTensor(output, result.getType());
    writeOperator("IDENTITY", {names.at(result)}, {output});
  }

  auto nameString = builder.CreateString(name.str());
  auto operatorList = builder.CreateVector(operators);
  auto tensorList = builder.CreateVector(tensors);
  auto inputList = builder.CreateVectorOfStrings(inputs);
  auto outputList = builder.CreateVectorOfStrings(outputs);
  auto written =
      v1::CreateBlock(builder, nameString, operatorList, tensorList, inputList,
                      outputList, builder.CreateVector(shapes));
  return v1::CreateRegion(builder, nameString,
                          builder.CreateVector(&written, 1));
}

/// Returns the names of a graph's inputs or outputs, from their attributes.
static std::vector<std::string> getNames(ArrayAttr attributes, size_t count,
                                         StringRef stem) {
  std::vector<std::string> names;
  for (size_t position : llvm::seq(count)) {
    auto name = attributes ? cast<DictionaryAttr>(attributes[position])
                                 .getAs<StringAttr>(kNameAttr)
                           : nullptr;
    names.push_back(name ? name.str() : (stem + Twine(position)).str());
  }
  return names;
}

static void writeGraph(ModuleOp module, FileState &state) {
  func::FuncOp graph =
      *llvm::find_if(module.getOps<func::FuncOp>(),
                     [](func::FuncOp op) { return op.isPublic(); });
  auto main = BlockWriter(state).write(
      graph.front(), "main",
      getNames(graph.getAllArgAttrs(), graph.getNumArguments(), "input"),
      getNames(graph.getAllResultAttrs(), graph.getNumResults(), "output"));
  state.regions.insert(state.regions.begin(), main);
  fb::FlatBufferBuilder &builder = state.builder;
  auto version = tosaic_fbs::CreateVersion(builder, 1, 0, 0, /*_draft=*/false);
  v1::FinishGraphBuffer(
      builder,
      v1::CreateGraph(builder, version, builder.CreateVector(state.regions)));
}

static bool fitsInFlatbuffer(ModuleOp module) {
  // The rest of the largest graph is far smaller than this.
  constexpr size_t reserve = size_t{256} << 20;
  size_t size = 0;
  module.walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (auto elements = dyn_cast<ElementsAttr>(attribute.getValue()))
        size += getDataSize(elements);
  });
  return size < FLATBUFFERS_MAX_BUFFER_SIZE - reserve;
}

LogicalResult tosaic::verifyExportable(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) -> WalkResult {
    if (!op->hasAttr(kAnyTypeAttr))
      return success();
    return emitError(op->getLoc())
           << describeOperator(op)
           << ": TOSA 1.0 cannot express this operator on "
           << getElementTypeOrSelf(op->getResult(0));
  });
  return failure(result.wasInterrupted());
}

void tosaic::exportTosaFile(ModuleOp module, raw_ostream &os,
                            ConstantPlacement placement) {
  FileState state;
  if (placement == ConstantPlacement::After || !fitsInFlatbuffer(module)) {
    // The flatbuffer's size does not depend on the offsets that it holds.
    FileState trial;
    trial.nextOffset = dataAlignment;
    writeGraph(module, trial);
    state.nextOffset = llvm::alignTo(trial.builder.GetSize(), dataAlignment);
  }
  writeGraph(module, state);

  size_t written = 0;
  auto append = [&](StringRef bytes) {
    size_t start = llvm::alignTo(written, dataAlignment);
    os.write_zeros(start - written) << bytes;
    written = start + bytes.size();
  };
  append(llvm::toStringRef(
      ArrayRef(state.builder.GetBufferPointer(), state.builder.GetSize())));
  for (ElementsAttr elements : state.constantsAfter)
    withData(elements, append);
}

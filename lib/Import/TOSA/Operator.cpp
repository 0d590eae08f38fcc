//===- Operator.cpp - One operator of a TOSA file -------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Operator.h"

#include "tosaic/Serialization/Encoding.h"
#include "tosaic/Support/Constant.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

//===----------------------------------------------------------------------===//
// Signatures
//===----------------------------------------------------------------------===//

namespace {
/// How many tensors an operator takes or gives.
struct Count {
  constexpr Count(unsigned least, bool orMore = false)
      : least(least), orMore(orMore) {}
  bool allows(size_t count) const {
    return orMore ? count >= least : count == least;
  }

  unsigned least;
  bool orMore;
};

struct Signature {
  /// The operators that have it, separated by spaces.
  StringLiteral operators;
  Count inputs;
  /// Before 1.0, shapes, zero points and other parameters were attributes.
  Count legacyInputs;
  /// The attribute table before 1.0. In 1.0 each operator has its own.
  StringLiteral legacyTable = "";
  Count outputs = 1;
};
} // namespace

static constexpr Count atLeast(unsigned count) { return {count, true}; }

static constexpr Signature signatures[] = {
    {"ABS BITWISE_NOT CAST CEIL CLZ COS ERF EXP FLOOR IDENTITY LOG LOGICAL_NOT "
     "RECIPROCAL RSQRT SIGMOID SIN TANH VARIABLE_READ VARIABLE_WRITE",
     1, 1},
    {"ADD BITWISE_AND BITWISE_OR BITWISE_XOR EQUAL GATHER GREATER "
     "GREATER_EQUAL INTDIV LOGICAL_AND LOGICAL_LEFT_SHIFT LOGICAL_OR "
     "LOGICAL_RIGHT_SHIFT LOGICAL_XOR MAXIMUM MINIMUM POW SUB",
     2, 2},
    {"SCATTER SELECT", 3, 3},
    {"CONST CONST_SHAPE", 0, 0},
    {"ARGMAX DIM REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT "
     "REDUCE_SUM REVERSE",
     1, 1, "Axis"},
    {"ARITHMETIC_RIGHT_SHIFT", 2, 2, "ArithmeticRightShift"},
    {"AVG_POOL2D", 3, 1, "Pool"},
    {"CLAMP", 1, 1, "Clamp"},
    {"CONCAT", atLeast(1), atLeast(1), "Axis"},
    {"COND_IF", atLeast(1), atLeast(1), "CondIf", atLeast(0)},
    {"CONV2D CONV3D DEPTHWISE_CONV2D", 5, 3, "Conv"},
    {"CUSTOM", atLeast(0), atLeast(0), "Custom", atLeast(0)},
    {"FFT2D", 2, 2, "FFT", 2},
    {"FULLY_CONNECTED", 3, 3, "FullyConnected"},
    {"MATMUL", 4, 2, "MatMul"},
    {"MAX_POOL2D", 1, 1, "Pool"},
    {"MUL", 3, 2, "Mul"},
    {"NEGATE", 3, 1, "Negate"},
    {"PAD", 3, 1, "Pad"},
    {"RESCALE", 5, 1, "Rescale"},
    {"RESHAPE", 2, 1, "Reshape"},
    {"RESIZE", 4, 1, "Resize"},
    {"RFFT2D", 1, 1, "RFFT", 2},
    {"SLICE", 3, 1, "Slice"},
    {"TABLE", 2, 1, "Table"},
    {"TILE", 2, 1, "Tile"},
    {"TRANSPOSE", 1, 1, "Transpose"},
    {"TRANSPOSE_CONV2D", 5, 3, "TransposeConv"},
    {"VARIABLE", atLeast(0), atLeast(0), "", atLeast(0)},
    {"WHILE_LOOP", atLeast(0), atLeast(0), "WhileLoop", atLeast(0)},
};

static const Signature *findSignature(StringRef name) {
  static const llvm::StringMap<const Signature *> byName = [] {
    llvm::StringMap<const Signature *> map;
    for (const Signature &signature : signatures)
      for (StringRef name : llvm::split(signature.operators, ' '))
        map[name] = &signature;
    return map;
  }();
  return byName.lookup(name);
}

/// Whether `op` needs no attribute table, or has the one that it needs.
static bool hasRightTable(const SourceOperator &op,
                          const Signature &signature) {
  if (signature.legacyTable.empty())
    return true;
  StringRef stem = op.tableName;
  stem.consume_back("Attribute");
  if (op.isLegacy())
    return op.table && stem == signature.legacyTable;
  // What these had in their tables became operands.
  if (llvm::is_contained({"MATMUL", "MUL", "NEGATE", "PAD", "RESHAPE", "SLICE",
                          "TABLE", "TILE"},
                         op.name))
    return true;
  std::string letters = op.name;
  llvm::erase(letters, '_');
  return op.table && stem.equals_insensitive(letters);
}

LogicalResult SourceOperator::verifySignature() const {
  if (name == "UNKNOWN" || name == "RESERVED" || llvm::isDigit(name.front()))
    return emitError() << "TOSA " << getName(version)
                       << " has no such operator";
  const Signature *signature = findSignature(name);
  if (!signature || (name == "DIM" && !isLegacy()))
    return emitError() << "only the TOSA 1.1 draft has this operator, and it "
                          "is not supported";

  auto verifyCount = [&](Rule rule, StringRef what, size_t actual,
                         Count count) -> LogicalResult {
    if (count.allows(actual))
      return success();
    return emitError(rule) << "the number of " << what << " is " << actual
                           << ", must be " << (count.orMore ? "at least " : "")
                           << count.least;
  };
  if (failed(verifyCount(Rule::WrongInputList, "inputs", inputNames.size(),
                         isLegacy() ? signature->legacyInputs
                                    : signature->inputs)) ||
      failed(verifyCount(Rule::WrongOutputList, "outputs", outputNames.size(),
                         signature->outputs)))
    return failure();
  if (!hasRightTable(*this, *signature))
    return emitError(Rule::WrongAttribute)
           << "the attribute table is " << (table ? tableName : "missing")
           << ", must be this operator's";
  return success();
}

//===----------------------------------------------------------------------===//
// SourceOperator
//===----------------------------------------------------------------------===//

SourceOperator::SourceOperator(Record record, TosaVersion version,
                               Location fileLoc)
    : version(version), name(record.getEnumName("op")),
      inputNames(record.getStrings("inputs")),
      outputNames(record.getStrings("outputs")),
      blockNames(getBlockNames(record, version)),
      table(record.getRecord("attribute")),
      tableName(record.getEnumName("attribute_type")), fileLoc(fileLoc),
      loc(fileLoc) {
  if (!outputNames.empty())
    loc = NameLoc::get(StringAttr::get(loc.getContext(), outputNames.front()),
                       fileLoc);
}

static std::string describe(const SourceOperator &op) {
  if (op.outputNames.empty())
    return op.name;
  return op.name + " '" + op.outputNames.front().str() + "'";
}

InFlightDiagnostic SourceOperator::emitError() const {
  return mlir::emitError(loc) << describe(*this) << ": ";
}

InFlightDiagnostic SourceOperator::emitError(Rule rule) const {
  return emitRuleError(loc, rule, describe(*this));
}

SmallVector<StringRef, 2> tosaic::getBlockNames(Record op,
                                                TosaVersion version) {
  auto get = [&](const char *role) {
    return op.getRecord("attribute")
        .getString(role + std::string(version < TosaVersion::V1 ? "_branch"
                                                                : "_graph"));
  };
  std::string name = op.getEnumName("op");
  if (name == "COND_IF")
    return {get("then"), get("else")};
  if (name == "WHILE_LOOP")
    return {get("cond"), get("body")};
  return {};
}

RankedTensorType tosaic::getTensorType(const TensorSpec &spec,
                                       MLIRContext *context) {
  return RankedTensorType::get(spec.shape, getIRType(spec.type, context));
}

RankedTensorType SourceOperator::getOperandType(unsigned index) const {
  return cast<RankedTensorType>(operands[index].getType());
}

RankedTensorType SourceOperator::getResultType() const {
  return getTensorType(results.front(), loc.getContext());
}

static OperationName getOpName(const SourceOperator &op) {
  return {"tosaic." + StringRef(op.name).lower(), op.loc.getContext()};
}

Operation *SourceOperator::create(OpBuilder &builder) const {
  OperationState state(loc, getOpName(*this));
  state.addOperands(operands);
  state.addAttributes(attributes);
  for (const TensorSpec &result : results)
    state.addTypes(getTensorType(result, builder.getContext()));
  for (size_t count = blockNames.size(); count > 0; --count)
    state.addRegion();
  return builder.create(state);
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

FailureOr<Type> tosaic::readAccumulatorType(const SourceOperator &op,
                                            StringRef name) {
  std::string dtype = op.table.getEnumName(name);
  std::optional<ElementType> type = parseDType(dtype);
  if (!type)
    return op.emitError(Rule::WrongAccumulatorType)
           << name << " is " << dtype << ", must be a type of TOSA 1.0";
  return getIRType(*type, op.loc.getContext());
}

/// The dialect gives the values of its enums the numbers that files do.
static FailureOr<Attribute> readEnum(Builder &builder, const SourceOperator &op,
                                     StringRef name) {
  if (name == "acc_type") {
    FailureOr<Type> type = readAccumulatorType(op, name);
    return failed(type) ? FailureOr<Attribute>() : TypeAttr::get(*type);
  }
  std::string value = op.table.getEnumName(name);
  // Writers leave the NaN mode unset where there can be no NaN.
  if (value == "UNKNOWN" && name == "nan_mode" &&
      !isFloat(op.operandTypes.front()))
    return Attribute();
  if (value == "UNKNOWN" || llvm::isDigit(value.front()))
    return op.emitError(Rule::WrongAttribute)
           << name << " is " << value << ", must be one of TOSA's modes";
  return builder.getI32IntegerAttr(static_cast<int32_t>(op.table.getInt(name)));
}

/// Reads a bound of CLAMP, which is one element of the input's type.
static FailureOr<Attribute> readElement(const SourceOperator &op,
                                        StringRef name) {
  ElementType type = op.operandTypes.front();
  ArrayRef<char> data = op.table.getBytes(name);
  if (data.size() < getPackedSize(type, 1))
    return op.emitError(Rule::WrongAttribute)
           << name << " has " << data.size() << " bytes, must have "
           << getPackedSize(type, 1);
  APInt bits(getBitWidth(type), unpackElements(type, data, 1).front(),
             /*isSigned=*/true, /*implicitTrunc=*/true);
  Type scalar = op.getOperandType().getElementType();
  if (isFloat(type))
    return FloatAttr::get(scalar, APFloat(getFloatSemantics(type), bits));
  return IntegerAttr::get(scalar, bits);
}

/// Returns the attribute for a field of the table, or null to leave it out.
static FailureOr<Attribute>
readAttribute(Builder &builder, const SourceOperator &op, StringRef name) {
  switch (op.table.getKind(name)) {
  case Record::Kind::Bool:
    return op.table.getInt(name) ? builder.getUnitAttr() : Attribute();
  case Record::Kind::Int:
    return builder.getIntegerAttr(builder.getIntegerType(64, /*isSigned=*/true),
                                  op.table.getInt(name));
  case Record::Kind::Enum:
    return readEnum(builder, op, name);
  case Record::Kind::String:
    return builder.getStringAttr(op.table.getString(name));
  case Record::Kind::Bytes:
    if (op.name == "CLAMP")
      return readElement(op, name);
    return builder.getStringAttr(llvm::toStringRef(op.table.getBytes(name)));
  case Record::Kind::Ints:
    return builder.getDenseI64ArrayAttr(op.table.getInts(name));
  case Record::Kind::Absent:
  case Record::Kind::Other:
    return Attribute();
  }
  llvm_unreachable("unknown kind of field");
}

/// Fills in the size that a RESHAPE leaves as -1, in its shape and its result.
static LogicalResult inferOpenSize(Builder &builder, SourceOperator &op) {
  SmallVector<int64_t> shape =
      op.isLegacy()
          ? op.table.getInts("new_shape")
          : llvm::to_vector(cast<DenseI64ArrayAttr>(op.attributes.get("shape"))
                                .asArrayRef());
  if (size_t count = llvm::count(shape, -1); count > 1)
    return op.emitError(Rule::ReshapeOutputSizeMultiInference)
           << count << " sizes are -1, at most one may be";

  if (auto *open = llvm::find(shape, -1); open != shape.end()) {
    *open = 1;
    if (failed(verifyShape(op.loc, describe(op), shape)))
      return failure();
    int64_t known = llvm::product_of(shape);
    int64_t total = op.getOperandType().getNumElements();
    if (total % known != 0)
      return op.emitError(Rule::ReshapeOutputSizeNonInteger)
             << "the input has " << total
             << " elements, must have a multiple of " << known;
    *open = total / known;
    for (auto [declared, size] : llvm::zip(op.results.front().shape, shape))
      if (declared == -1)
        declared = size;
  }
  op.attributes.set("shape", builder.getDenseI64ArrayAttr(shape));
  return success();
}

FailureOr<Operation *> tosaic::buildOperator(OpBuilder &builder,
                                             SourceOperator &op) {
  // A variable is read and written wherever an operator names it.
  if (op.name == "VARIABLE_READ" || op.name == "VARIABLE_WRITE")
    op.name = "IDENTITY";
  if (op.name == "CAST" && op.table.getInt("input_unsigned"))
    return op.emitError() << "only the TOSA 1.1 draft has input_unsigned, and "
                             "it is not supported";
  if (op.name == "RESHAPE" && failed(inferOpenSize(builder, op)))
    return failure();
  for (const TensorSpec &result : op.results)
    if (failed(verifyShape(op.loc, describe(op), result.shape)))
      return failure();

  for (StringAttr name : getOpName(op).getAttributeNames()) {
    FailureOr<Attribute> attribute = readAttribute(builder, op, name);
    if (failed(attribute))
      return failure();
    if (*attribute)
      op.attributes.set(name, *attribute);
  }
  return op.isLegacy() ? buildLegacyOperator(builder, op) : op.create(builder);
}

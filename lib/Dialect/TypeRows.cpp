//===- TypeRows.cpp - Matching ops against type rows ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Dialect/TypeRows.h"

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Rules.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::tosaic;

/// The names of the features, in the order of their bits.
static constexpr StringLiteral featureNames[] = {
    "PRO-INT",         "PRO-FP",          "EXT-INT16",   "EXT-INT4",
    "EXT-BF16",        "EXT-FP8E4M3",     "EXT-FP8E5M2", "EXT-FFT",
    "EXT-VARIABLE",    "EXT-CONTROLFLOW", "EXT-DYNAMIC", "EXT-DOUBLEROUND",
    "EXT-INEXACTROUND"};

std::string tosaic::formatFeatures(Features features) {
  std::string text;
  for (auto [bit, name] : llvm::enumerate(featureNames)) {
    auto feature = static_cast<Features>(1 << bit);
    if (!any(features & feature))
      continue;
    if (!text.empty())
      text += any(feature & Features::Profiles) ? " or " : " and ";
    text += name;
  }
  return text;
}

std::optional<Features> tosaic::parseFeature(StringRef name) {
  for (auto [bit, known] : llvm::enumerate(featureNames))
    if (name.equals_insensitive(known) ||
        name.equals_insensitive(known.split('-').second))
      return static_cast<Features>(1 << bit);
  return std::nullopt;
}

const TypeTable *tosaic::findTypeTable(StringRef opName) {
  static const llvm::StringMap<const TypeTable *> tables = [] {
    llvm::StringMap<const TypeTable *> byName;
    for (const TypeTable &table : getTypeTables())
      for (StringRef name : table.operators)
        byName[("tosaic." + name).str()] = &table;
    return byName;
  }();
  return tables.lookup(opName);
}

/// Returns `type` as a row would list it. Integers with a sign are in no row.
static std::optional<ElementType> getRowType(Type type) {
  return type.isSignedInteger() ? std::nullopt : getElementType(type);
}

const TypeRow *tosaic::findTypeRow(StringRef opName, Type type) {
  for (const TypeRow &row : findTypeTable(opName)->rows)
    if (row.types.front() == getRowType(type))
      return &row;
  return nullptr;
}

namespace {
/// The rows that agree with the types seen so far.
class Candidates {
public:
  Candidates(Operation *op, const TypeTable &table)
      : op(op), rows(llvm::make_pointer_range(table.rows)) {}

  /// Keeps the rows that have the elements of `type` in `column`. If there are
  /// none, reports that `what` breaks `rule`.
  LogicalResult keep(int column, Type type, Rule rule, const Twine &what) {
    Type element = getElementTypeOrSelf(type);
    auto differs = [&, wanted = getRowType(element)](const TypeRow *row) {
      return row->types[column] != wanted;
    };
    if (!llvm::all_of(rows, differs)) {
      llvm::erase_if(rows, differs);
      return success();
    }
    llvm::SetVector<StringRef> allowed;
    for (const TypeRow *row : rows)
      allowed.insert(getName(row->types[column]));
    return emitRuleError(op, rule) << what << " is " << element << ", must be "
                                   << (allowed.size() > 1 ? "one of " : "")
                                   << llvm::join(allowed, ", ");
  }

  const TypeRow *front() const { return rows.front(); }

private:
  Operation *op;
  SmallVector<const TypeRow *> rows;
};
} // namespace

bool tosaic::hasTypeRows(Operation *op) {
  if (isa<ReshapeOp, SliceOp>(op) && op->hasAttr(kAnyTypeAttr) &&
      getElementTypeOrSelf(op->getOperand(0)) ==
          getElementTypeOrSelf(op->getResult(0)))
    return false;
  return findTypeTable(op->getName().getStringRef()) != nullptr;
}

FailureOr<const TypeRow *> tosaic::matchTypeRow(Operation *op) {
  const TypeTable &table = *findTypeTable(op->getName().getStringRef());
  Candidates rows(op, table);

  // An operand that only repeats the output's type, such as a bias or a zero
  // point, comes after the output, so that a wrong output is reported as such.
  size_t firstInput =
      llvm::find(table.operandColumns, 0) - table.operandColumns.begin();
  auto keepOperands = [&](bool likeOutput) {
    for (auto [index, type] : llvm::enumerate(op->getOperandTypes())) {
      int column =
          table
              .operandColumns[std::min(index, table.operandColumns.size() - 1)];
      if (column == TypeTable::noColumn ||
          likeOutput != (index != firstInput && column == table.resultColumn))
        continue;
      bool isBias = likeOutput && column != 0 && !isa<RescaleOp>(op);
      if (failed(rows.keep(column, type,
                           isBias ? Rule::WrongBiasType : Rule::WrongInputType,
                           "input " + Twine(index))))
        return failure();
    }
    return success();
  };

  if (auto variable = dyn_cast<VariableOp>(op))
    if (failed(rows.keep(0, variable.getType(), Rule::WrongInputType, "type")))
      return failure();
  if (failed(keepOperands(/*likeOutput=*/false)))
    return failure();
  for (Type type : op->getResultTypes())
    if (failed(rows.keep(table.resultColumn, type, Rule::WrongOutputType,
                         "the output")))
      return failure();
  if (failed(keepOperands(/*likeOutput=*/true)))
    return failure();
  if (table.columns.back() == "acc_type" &&
      failed(rows.keep(static_cast<int>(table.columns.size()) - 1,
                       op->getAttrOfType<TypeAttr>("acc_type").getValue(),
                       Rule::WrongAccumulatorType, "acc_type")))
    return failure();
  return rows.front();
}

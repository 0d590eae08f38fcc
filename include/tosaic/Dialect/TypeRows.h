//===- TypeRows.h - The element types of each operator ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_TYPEROWS_H
#define TOSAIC_DIALECT_TYPEROWS_H

#include "tosaic/Support/ElementType.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/BitmaskEnum.h"

#include <string>
#include <vector>

namespace mlir::tosaic {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// A set of profiles and extensions.
enum class Features : uint16_t {
  None = 0,
  ProInt = 1 << 0,
  ProFP = 1 << 1,
  Int16 = 1 << 2,
  Int4 = 1 << 3,
  BF16 = 1 << 4,
  FP8E4M3 = 1 << 5,
  FP8E5M2 = 1 << 6,
  FFT = 1 << 7,
  Variable = 1 << 8,
  ControlFlow = 1 << 9,
  Dynamic = 1 << 10,
  DoubleRound = 1 << 11,
  InexactRound = 1 << 12,

  Profiles = ProInt | ProFP,
  Extensions = (InexactRound << 1) - Int16,
  LLVM_MARK_AS_BITMASK_ENUM(InexactRound)
};

/// Names the members of `features` as the specification does, as in
/// `PRO-INT or PRO-FP` and `EXT-BF16 and EXT-FP8E4M3`.
std::string formatFeatures(Features features);

/// Reads one name, in either case, with or without its prefix.
std::optional<Features> parseFeature(StringRef name);

/// One legal combination of element types.
struct TypeRow {
  /// A type for each column of the table.
  SmallVector<ElementType, 4> types;
  /// The row needs one of these profiles, and all of these extensions.
  Features features;
};

/// The type rows that some operators share.
struct TypeTable {
  /// Marks an operand whose type the rows do not give.
  static constexpr int noColumn = -1;

  /// The ops' names, without the dialect's.
  std::vector<StringRef> operators;
  std::vector<StringRef> columns;
  /// The column of each operand. The last serves any operands that follow.
  std::vector<int> operandColumns;
  int resultColumn;
  std::vector<TypeRow> rows;
};

ArrayRef<TypeTable> getTypeTables();

/// Returns the table of the op with this full name, or null if the op takes
/// tensors of any type.
const TypeTable *findTypeTable(StringRef opName);

/// Frees a `reshape` or a `slice` from its type rows. Operators that 1.0
/// dropped come to one of these on i4 or i48, for which 1.0 has none.
constexpr StringLiteral kAnyTypeAttr = "tosaic.any_type";

/// Whether `op` must match a row of a table.
bool hasTypeRows(Operation *op);

/// Returns the row that `op` matches, or reports the rule that it breaks. The
/// op must have a table.
FailureOr<const TypeRow *> matchTypeRow(Operation *op);

/// Returns the op's first row with `type` in the first column, or null.
const TypeRow *findTypeRow(StringRef opName, Type type);

} // namespace mlir::tosaic

#endif // TOSAIC_DIALECT_TYPEROWS_H

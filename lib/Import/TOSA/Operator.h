//===- Operator.h - One operator of a TOSA file -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_TOSA_OPERATOR_H
#define TOSAIC_LIB_IMPORT_TOSA_OPERATOR_H

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Rules.h"
#include "tosaic/Serialization/GraphFile.h"
#include "tosaic/Support/Tensor.h"

#include "mlir/IR/Builders.h"

namespace mlir::tosaic {

/// An operator on its way from a file to the dialect.
struct SourceOperator {
  SourceOperator(Record record, TosaVersion version, Location fileLoc);

  /// Starts an error that names the file, the operator and its tensor.
  InFlightDiagnostic emitError() const;
  InFlightDiagnostic emitError(Rule rule) const;

  /// Checks what needs no name resolved: that the version has this operator,
  /// with this many inputs and outputs and with this attribute table.
  LogicalResult verifySignature() const;

  bool isLegacy() const { return version < TosaVersion::V1; }

  /// Returns the type of an operand or of the first result.
  RankedTensorType getOperandType(unsigned index = 0) const;
  RankedTensorType getResultType() const;

  /// Creates the op called `name` from the operands, attributes and results.
  Operation *create(OpBuilder &builder) const;

  TosaVersion version;
  /// The name in the specification, such as `CONV2D`.
  std::string name;
  SmallVector<StringRef> inputNames;
  SmallVector<StringRef> outputNames;
  SmallVector<StringRef, 2> blockNames;
  /// The attribute table, and its name in the schema.
  Record table;
  std::string tableName;
  Location fileLoc;
  /// The name of the first output, around `fileLoc`.
  Location loc;

  // The rest is filled in as names are resolved.

  SmallVector<Value> operands;
  /// The operands' element types as declared, which may be unsigned.
  SmallVector<ElementType> operandTypes;
  SmallVector<TensorSpec, 2> results;
  NamedAttrList attributes;
};

/// Returns the names of the blocks that an operator runs, in the order of the
/// op's regions.
SmallVector<StringRef, 2> getBlockNames(Record op, TosaVersion version);

/// Builds the ops that `op` stands for, and returns the one that has its
/// results. Its regions are left empty.
FailureOr<Operation *> buildOperator(OpBuilder &builder, SourceOperator &op);

/// The same for the versions before 1.0, once the attributes that 1.0 kept are
/// read.
FailureOr<Operation *> buildLegacyOperator(OpBuilder &builder,
                                           SourceOperator &op);

/// The same for 0.30's RESIZE, which had strides where later ones have scales.
FailureOr<Operation *> buildStridedResize(OpBuilder &builder,
                                          SourceOperator &op);

/// Checks the limits on rank and on unsigned types that 1.0 dropped.
LogicalResult verifyLegacyRules(const SourceOperator &op);

/// Returns the tensor type that holds `spec` in the IR.
RankedTensorType getTensorType(const TensorSpec &spec, MLIRContext *context);

/// Returns the type of the DType in the field `name` of the attribute table.
FailureOr<Type> readAccumulatorType(const SourceOperator &op, StringRef name);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_IMPORT_TOSA_OPERATOR_H

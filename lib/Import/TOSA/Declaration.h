//===- Declaration.h - A tensor of a TOSA file ------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_TOSA_DECLARATION_H
#define TOSAIC_LIB_IMPORT_TOSA_DECLARATION_H

#include "tosaic/Serialization/GraphFile.h"
#include "tosaic/Support/Tensor.h"

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::tosaic {

/// A tensor or a shape, as a block declares it.
class Declaration {
public:
  Declaration(const GraphFile &file, Record record, Location fileLoc)
      : file(file), record(record), loc(fileLoc) {}

  /// Starts an error that names the file and the tensor.
  InFlightDiagnostic emitError() const;

  StringRef getName() const { return record.getString("name"); }
  bool isShape() const;
  bool isUnsigned() const;
  bool isVariable() const { return record.getInt("variable") != 0; }
  StringRef getVariableName() const;
  bool hasData() const;

  /// Reads a tensor's element type, and its shape without checking it.
  FailureOr<TensorSpec> readSpec() const;
  FailureOr<RankedTensorType> readType() const;
  FailureOr<ElementsAttr> readElements() const;

  /// Reads the value of a shape.
  FailureOr<SmallVector<int64_t>> readSizes() const;

private:
  FailureOr<ArrayRef<char>> readData(size_t size) const;

  const GraphFile &file;
  Record record;
  Location loc;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_IMPORT_TOSA_DECLARATION_H

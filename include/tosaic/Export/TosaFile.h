//===- TosaFile.h - Writes TOSA 1.0 flatbuffers -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_EXPORT_TOSAFILE_H
#define TOSAIC_EXPORT_TOSAFILE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tosaic {

/// Where a file keeps the data of its large constants.
enum class ConstantPlacement : uint8_t {
  /// In the flatbuffer, unless that would pass its limit of 2 GiB.
  Inside,
  /// After the flatbuffer.
  After,
};

/// Checks that TOSA 1.0 can express the valid model in `module`.
LogicalResult verifyExportable(ModuleOp module);

/// Writes the exportable model in `module` as a TOSA 1.0 flatbuffer.
///
/// TOSA has no 64-bit tensors, so a model's i64 inputs and outputs become i32.
void exportTosaFile(ModuleOp module, raw_ostream &os,
                    ConstantPlacement placement = ConstantPlacement::Inside);

} // namespace mlir::tosaic

#endif // TOSAIC_EXPORT_TOSAFILE_H

//===- Diagnostics.h - Diagnostics as errors --------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_IMPORT_DIAGNOSTICS_H
#define TOSAIC_IMPORT_DIAGNOSTICS_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/Error.h"

namespace mlir::tosaic {

/// A parameter that must be a constant depends on some of the model's inputs.
/// Its diagnostic has their names as metadata, in one array attribute.
class NonConstantError
    : public llvm::ErrorInfo<NonConstantError, llvm::StringError> {
public:
  static char ID;

  NonConstantError(const Twine &message, std::vector<std::string> inputs)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()),
        inputs(std::move(inputs)) {}

  std::vector<std::string> inputs;
};

/// Runs `action`, and returns the errors that it reports in `context` as one,
/// with their places in the source. That is a `GraphError` if the first reports
/// a broken rule.
llvm::Error captureErrors(MLIRContext &context,
                          function_ref<LogicalResult()> action);

} // namespace mlir::tosaic

#endif // TOSAIC_IMPORT_DIAGNOSTICS_H

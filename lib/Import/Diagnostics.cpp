//===- Diagnostics.cpp - Diagnostics as errors ----------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Import/Diagnostics.h"

#include "tosaic/Dialect/Rules.h"
#include "tosaic/Support/Error.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

char NonConstantError::ID;

/// Returns the inputs that `diagnostic` says would have to be constants.
static std::vector<std::string> getNonConstantInputs(Diagnostic &diagnostic) {
  for (const DiagnosticArgument &entry : diagnostic.getMetadata()) {
    if (entry.getKind() !=
        DiagnosticArgument::DiagnosticArgumentKind::Attribute)
      continue;
    if (auto list = dyn_cast<ArrayAttr>(entry.getAsAttribute())) {
      auto names = list.getAsValueRange<StringAttr>();
      return {names.begin(), names.end()};
    }
  }
  return {};
}

static std::string format(const Diagnostic &diagnostic) {
  auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  if (!place)
    return diagnostic.str();
  // A binary file has no lines.
  if (place.getLine() == 0)
    return (place.getFilename().getValue() + ": " + diagnostic.str()).str();
  return llvm::formatv("{0}:{1}:{2}: {3}", place.getFilename().getValue(),
                       place.getLine(), place.getColumn(), diagnostic.str());
}

llvm::Error tosaic::captureErrors(MLIRContext &context,
                                  function_ref<LogicalResult()> action) {
  SmallVector<std::string> lines;
  std::optional<Rule> rule;
  std::vector<std::string> inputs;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    if (lines.empty()) {
      rule = getRule(diagnostic);
      inputs = getNonConstantInputs(diagnostic);
    }
    lines.push_back(format(diagnostic));
    for (const Diagnostic &note : diagnostic.getNotes())
      lines.push_back("  " + format(note));
    return success();
  });

  // An op may be a whole model, with its weights.
  bool printedOps = context.shouldPrintOpOnDiagnostic();
  context.printOpOnDiagnostic(false);
  LogicalResult result = action();
  context.printOpOnDiagnostic(printedOps);

  if (succeeded(result) && lines.empty())
    return llvm::Error::success();
  std::string message =
      lines.empty() ? "failed for no stated reason" : llvm::join(lines, "\n");
  if (rule)
    return llvm::make_error<GraphError>(getRuleName(*rule), std::move(message));
  if (!inputs.empty())
    return llvm::make_error<NonConstantError>(message, std::move(inputs));
  return llvm::createStringError(message);
}

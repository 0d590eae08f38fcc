//===- Rules.cpp - The named rules of a legal graph -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Dialect/Rules.h"

#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::tosaic;

StringRef tosaic::getRuleName(Rule rule) {
  static constexpr StringLiteral names[] = {
#define TOSAIC_RULE(name, description) #name,
#include "tosaic/Dialect/Rules.def"
  };
  return names[std::to_underlying(rule)];
}

std::string tosaic::getOperatorName(Operation *op) {
  return op->getName().stripDialect().upper();
}

std::string tosaic::describeOperator(Operation *op) {
  return describeOperator(getOperatorName(op), op->getLoc());
}

std::string tosaic::describeOperator(std::string name, Location loc) {
  if (auto tensor = loc->findInstanceOf<NameLoc>())
    name += " '" + tensor.getName().str() + "'";
  return name;
}

InFlightDiagnostic tosaic::emitRuleError(Operation *op, Rule rule) {
  return emitRuleError(op->getLoc(), rule, describeOperator(op));
}

InFlightDiagnostic tosaic::emitRuleError(Location loc, Rule rule,
                                         const Twine &subject) {
  InFlightDiagnostic error = emitError(loc);
  // Metadata, unlike the message, cannot be imitated by a tensor's name.
  error.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      static_cast<int64_t>(rule));
  if (!subject.isTriviallyEmpty())
    error << subject << ": ";
  error << getRuleName(rule) << ": ";
  return error;
}

std::optional<Rule> tosaic::getRule(Diagnostic &diagnostic) {
  for (const DiagnosticArgument &entry : diagnostic.getMetadata())
    if (entry.getKind() == DiagnosticArgument::DiagnosticArgumentKind::Integer)
      return static_cast<Rule>(entry.getAsInteger());
  return std::nullopt;
}

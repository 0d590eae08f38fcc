//===- Rules.h - The named rules of a legal graph ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_RULES_H
#define TOSAIC_DIALECT_RULES_H

#include "mlir/IR/Diagnostics.h"

#include <optional>
#include <string>

namespace mlir::tosaic {

/// A rule that a legal graph keeps. Rules.def says what each one asks.
enum class Rule {
#define TOSAIC_RULE(name, description) name,
#include "tosaic/Dialect/Rules.def"
};

StringRef getRuleName(Rule rule);

/// Returns the name that the specification gives an op, such as `MAX_POOL2D`.
std::string getOperatorName(Operation *op);

/// Returns the operator's name and, if its location has one, its tensor's:
/// `MAX_POOL2D 'pool1'`.
std::string describeOperator(Operation *op);
std::string describeOperator(std::string name, Location loc);

/// Starts the error `<operator>: <rule>: `. The caller adds the offending value
/// and what is allowed.
InFlightDiagnostic emitRuleError(Operation *op, Rule rule);

/// The same for something that is not an op yet, such as an operator in a file.
/// The error starts `<subject>: <rule>: `, or `<rule>: ` without a subject.
InFlightDiagnostic emitRuleError(Location loc, Rule rule,
                                 const Twine &subject = {});

/// Returns the rule that `diagnostic` reports, if `emitRuleError` made it.
std::optional<Rule> getRule(Diagnostic &diagnostic);

} // namespace mlir::tosaic

#endif // TOSAIC_DIALECT_RULES_H

//===- Error.h - Errors and exit statuses -----------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_ERROR_H
#define TOSAIC_SUPPORT_ERROR_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstdint>
#include <string>

namespace mlir::tosaic {

/// The exit statuses of the tools. The first three are the reference model's.
enum class Status : uint8_t {
  Valid = 0,
  Unpredictable = 1,
  BrokenRule = 2,
  Failure = 3,
};

/// The graph breaks a rule of the TOSA specification.
class GraphError : public llvm::ErrorInfo<GraphError> {
public:
  static char ID;

  /// `message` is all that the user sees, so it names the rule too.
  GraphError(StringRef rule, std::string message)
      : rule(rule), text(std::move(message)) {}

  /// The rule's name, such as `KernelSmallerOne`.
  StringRef getRule() const { return rule; }

  void log(raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override;

private:
  std::string rule;
  std::string text;
};

/// A REQUIRE of the specification failed, so the result is unpredictable.
class UnpredictableError : public llvm::ErrorInfo<UnpredictableError> {
public:
  static char ID;

  explicit UnpredictableError(std::string message) : text(std::move(message)) {}

  void log(raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override;

private:
  std::string text;
};

/// The status that a tool exits with after `error`, which must be a failure
/// and is left unhandled.
Status getStatus(const llvm::Error &error);

/// Makes an error of status `Failure`, formatted by `llvm::formatv`.
template <typename... Args>
llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

/// Puts `context` and a colon before the message of `error`, whose status and
/// rule stay as they are.
llvm::Error addContext(const Twine &context, llvm::Error error);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_ERROR_H

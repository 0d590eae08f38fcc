//===- Error.cpp - Errors and exit statuses -------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/Error.h"

using namespace mlir;
using namespace mlir::tosaic;

char GraphError::ID;

void GraphError::log(raw_ostream &os) const { os << text; }

std::error_code GraphError::convertToErrorCode() const {
  return llvm::inconvertibleErrorCode();
}

char UnpredictableError::ID;

void UnpredictableError::log(raw_ostream &os) const { os << text; }

std::error_code UnpredictableError::convertToErrorCode() const {
  return llvm::inconvertibleErrorCode();
}

Status tosaic::getStatus(const llvm::Error &error) {
  if (error.isA<GraphError>())
    return Status::BrokenRule;
  if (error.isA<UnpredictableError>())
    return Status::Unpredictable;
  return Status::Failure;
}

llvm::Error tosaic::addContext(const Twine &context, llvm::Error error) {
  auto extend = [&](const llvm::ErrorInfoBase &info) {
    return (context + ": " + info.message()).str();
  };
  return llvm::handleErrors(
      std::move(error),
      [&](const GraphError &info) {
        return llvm::make_error<GraphError>(info.getRule(), extend(info));
      },
      [&](const UnpredictableError &info) {
        return llvm::make_error<UnpredictableError>(extend(info));
      },
      [&](const llvm::ErrorInfoBase &info) {
        return llvm::createStringError(extend(info));
      });
}

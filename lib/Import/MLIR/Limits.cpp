//===- Limits.cpp - Limits on MLIR's text and bytecode --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Import/MLIRLimits.h"

#include "Bytecode.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Extent.h"
#include "tosaic/Support/Limits.h"
#include "tosaic/Support/Text.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Whether `token`, followed by `next`, is an operator rather than the name of
/// an attribute or a terminator.
static bool isOperator(StringRef token, char next) {
  token = token.trim('"');
  return (token.starts_with("tosa.") || token.starts_with("tosaic.")) &&
         !token.ends_with(".yield") && !StringRef("=,}").contains(next);
}

/// Passes over the brackets that follow `keyword`.
static llvm::Error skipAffineMap(Scanner &scanner, StringRef keyword) {
  size_t depth = scanner.getDepth();
  do {
    if (scanner.next().end() - keyword.end() > limits::maxAffineMapLength)
      return makeError("line {0}: an {1} is past the limit of {2} characters",
                       scanner.findLine(), keyword, limits::maxAffineMapLength);
  } while (scanner.getDepth() > depth && scanner.peek() != 0);
  return llvm::Error::success();
}

static llvm::Error checkText(StringRef text) {
  Scanner scanner(text);
  uint64_t numOperators = 0;
  for (StringRef token = scanner.next(); !token.empty();
       token = scanner.next()) {
    if (token == "affine_map" || token == "affine_set") {
      if (llvm::Error error = skipAffineMap(scanner, token))
        return error;
    } else if (isOperator(token, scanner.peek())) {
      if (llvm::Error error = checkOperatorCount(++numOperators))
        return error;
    }
  }
  return checkNesting(text);
}

llvm::Error tosaic::checkMLIRSource(llvm::MemoryBufferRef buffer) {
  return isBytecode(buffer) ? checkBytecode(buffer.getBuffer())
                            : checkText(buffer.getBuffer());
}

namespace {
/// Finds how deeply attributes and types nest, up to just past the limit.
class NestingMeter {
public:
  template <typename T>
  unsigned measure(T element, unsigned depth = 0) {
    if (auto found = heights.find(element.getAsOpaquePointer());
        found != heights.end())
      return found->second;
    if (depth > limits::maxAttributeNesting)
      return depth;
    unsigned height = 0;
    auto visit = [&](auto inner) {
      height = std::max(height, measure(inner, depth + 1) + 1);
    };
    element.walkImmediateSubElements(visit, visit);
    return heights[element.getAsOpaquePointer()] = height;
  }

private:
  DenseMap<const void *, unsigned> heights;
};
} // namespace

llvm::Error tosaic::checkAttributeNesting(Operation *root) {
  NestingMeter meter;
  unsigned nesting = 0;
  auto visit = [&](auto element) {
    nesting = std::max(nesting, meter.measure(element));
  };
  root->walk([&](Operation *op) {
    visit(Attribute(op->getAttrDictionary()));
    visit(Attribute(op->getLoc()));
    llvm::for_each(op->getResultTypes(), visit);
  });
  root->walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments()) {
      visit(Attribute(argument.getLoc()));
      visit(argument.getType());
    }
  });
  if (nesting > limits::maxAttributeNesting)
    return makeError(
        "attributes, types or locations nest past the limit of {0}",
        limits::maxAttributeNesting);
  return llvm::Error::success();
}

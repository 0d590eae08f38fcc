//===- Text.h - What the text formats share ---------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_TEXT_H
#define TOSAIC_SUPPORT_TEXT_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::tosaic {

/// Returns `text` without its UTF-8 byte-order mark, if it has one.
StringRef dropByteOrderMark(StringRef text);
std::unique_ptr<llvm::MemoryBuffer>
dropByteOrderMark(std::unique_ptr<llvm::MemoryBuffer> buffer);

/// Splits JSON, MLIR or protobuf text into rough tokens, many times faster than
/// their parsers, so that limits can be checked before those run.
class Scanner {
public:
  explicit Scanner(StringRef text) : text(text), rest(text) {}

  /// Returns the next word, string with its double quotes, or other character.
  /// Comments are passed over as in C++. The result is empty at the end.
  StringRef next();

  /// Returns the character that the next token starts with, or 0 at the end.
  char peek();

  /// The brackets that are open after the last token.
  size_t getDepth() const { return open.size(); }

  /// The line that the last token ends on, from 1. It takes a pass to find.
  size_t findLine() const;

private:
  void trackBracket(const char *position);

  StringRef text;
  StringRef rest;
  SmallString<64> open;
};

/// Refuses text whose brackets nest past the limit, before a recursive parser
/// sees it.
llvm::Error checkNesting(StringRef text);

/// Refuses text that is past the limit on operators, each of which has a field
/// called `key`.
llvm::Error checkOperatorKeys(StringRef text, StringRef key);

/// Parses JSON as people save it: with a byte-order mark, comments, trailing
/// commas, and bare words, such as keys and Python's `NaN`, which become
/// strings.
llvm::Expected<llvm::json::Value> parseJSON(StringRef text);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_TEXT_H

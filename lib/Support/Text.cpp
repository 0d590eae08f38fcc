//===- Text.cpp - What the text formats share -----------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/Text.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Extent.h"
#include "tosaic/Support/Limits.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

StringRef tosaic::dropByteOrderMark(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

std::unique_ptr<llvm::MemoryBuffer>
tosaic::dropByteOrderMark(std::unique_ptr<llvm::MemoryBuffer> buffer) {
  StringRef text = dropByteOrderMark(buffer->getBuffer());
  if (text.size() == buffer->getBufferSize())
    return buffer;
  return llvm::MemoryBuffer::getMemBufferCopy(text,
                                              buffer->getBufferIdentifier());
}

//===----------------------------------------------------------------------===//
// Scanner
//===----------------------------------------------------------------------===//

/// The last three start MLIR's names, and so are no keyword or op.
static bool isInWord(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '-' || c == '.' || c == '#' ||
         c == '!' || c == '@';
}

/// Returns the length of the string that `text` starts with.
static size_t measureString(StringRef text) {
  for (size_t end = text.find('"', 1); end != StringRef::npos;
       end = text.find('"', end + 1))
    if ((end - text.find_last_not_of('\\', end)) % 2 == 1)
      return end + 1;
  return text.size();
}

char Scanner::peek() {
  while (true) {
    rest =
        rest.drop_front(llvm::find_if_not(rest, llvm::isSpace) - rest.begin());
    if (rest.empty())
      return 0;
    if (rest.front() != '/')
      return rest.front();
    if (rest.starts_with("//"))
      rest = rest.substr(rest.find_first_of("\r\n"));
    else if (rest.starts_with("/*"))
      rest = rest.substr(rest.find("*/", 2)).substr(2);
    else
      return '/';
  }
}

void Scanner::trackBracket(const char *position) {
  switch (*position) {
  case '(':
  case '[':
  case '{':
  case '<':
    open.push_back(*position);
    break;
  case '>':
    if (open.ends_with("<") && position[-1] != '-')
      open.pop_back();
    break;
  case ')':
  case ']':
  case '}':
    // A `<` that is still open was a comparison.
    while (!open.empty() && open.pop_back_val() == '<') {
    }
    break;
  default:
    break;
  }
}

StringRef Scanner::next() {
  char first = peek();
  size_t length = 1;
  if (rest.empty())
    return rest;
  if (first == '"')
    length = measureString(rest);
  else if (isInWord(first))
    length = llvm::find_if_not(rest, isInWord) - rest.begin();
  else
    trackBracket(rest.begin());
  StringRef token = rest.take_front(length);
  rest = rest.drop_front(length);
  return token;
}

size_t Scanner::findLine() const {
  return text.drop_back(rest.size()).count('\n') + 1;
}

//===----------------------------------------------------------------------===//
// Limits
//===----------------------------------------------------------------------===//

llvm::Error tosaic::checkNesting(StringRef text) {
  for (Scanner scanner(text); !scanner.next().empty();)
    if (scanner.getDepth() > limits::maxBracketNesting)
      return makeError("line {0}: brackets nest past the limit of {1}",
                       scanner.findLine(), limits::maxBracketNesting);
  return llvm::Error::success();
}

llvm::Error tosaic::checkOperatorKeys(StringRef text, StringRef key) {
  Scanner scanner(text);
  uint64_t count = 0;
  for (StringRef token = scanner.next(); !token.empty(); token = scanner.next())
    if (token.trim('"') == key && scanner.peek() == ':')
      if (llvm::Error error = checkOperatorCount(++count))
        return error;
  return llvm::Error::success();
}

//===----------------------------------------------------------------------===//
// JSON
//===----------------------------------------------------------------------===//

static bool needsQuotes(StringRef token) {
  StringRef word = token.ltrim('-');
  return !word.empty() && (llvm::isAlpha(word[0]) || word[0] == '_') &&
         token != "true" && token != "false" && token != "null";
}

/// Puts quotes around the words that are not JSON's own, and blanks comments
/// and the comma after a last element. Every line keeps its number.
static std::string makeStrictJSON(StringRef text) {
  std::string strict;
  Scanner scanner(text);
  const char *copied = text.begin();
  for (StringRef token = scanner.next(); !token.empty();
       token = scanner.next()) {
    for (; copied != token.begin(); ++copied)
      strict += *copied == '\n' ? '\n' : ' ';
    copied = token.end();
    if (token == "," && (scanner.peek() == ']' || scanner.peek() == '}'))
      strict += ' ';
    else if (needsQuotes(token))
      strict += ("\"" + token + "\"").str();
    else
      strict += token;
  }
  return strict;
}

llvm::Expected<llvm::json::Value> tosaic::parseJSON(StringRef text) {
  if (llvm::Error error = checkNesting(text))
    return error;
  llvm::Expected<llvm::json::Value> value =
      llvm::json::parse(makeStrictJSON(dropByteOrderMark(text)));
  if (!value)
    return addContext("not valid JSON", value.takeError());
  return value;
}

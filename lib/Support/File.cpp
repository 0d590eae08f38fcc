//===- File.cpp - Reading and writing files -------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/File.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Limits.h"
#include "tosaic/Support/OutputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::tosaic;

static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
openFile(StringRef path, bool isTerminated) {
  auto buffer =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false, isTerminated);
  if (!buffer)
    return makeError("cannot read '{0}': {1}", path,
                     buffer.getError().message());
  return std::move(*buffer);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tosaic::readFile(StringRef path) {
  return openFile(path, /*isTerminated=*/true);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tosaic::mapFile(StringRef path) {
  return openFile(path, /*isTerminated=*/false);
}

llvm::Error tosaic::writeFile(StringRef path,
                              function_ref<void(raw_ostream &)> writeContents) {
  OutputFiles files;
  if (llvm::Error error = files.write(path, writeContents))
    return error;
  return files.commit();
}

bool tosaic::hasExtension(StringRef path, StringRef extension) {
  return path.ends_with_insensitive(extension);
}

std::string tosaic::getSafeFileName(StringRef name) {
  // File systems allow 255 bytes, and callers add an extension.
  constexpr size_t maxLength = 220;
  std::string safe = name.take_front(maxLength).str();
  for (char &c : safe)
    if (c == '/' || c == '\\' || static_cast<unsigned char>(c) < ' ')
      c = '_';
  if (name.size() > maxLength)
    safe += "-" + llvm::utohexstr(llvm::xxh3_64bits(name));
  if (safe.empty() || safe == "." || safe == "..")
    safe += '_';
  return safe;
}

StringRef tosaic::dropByteOrderMark(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

/// Returns the position of the quote that closes the string at `open`, or of
/// the last character if none does.
static size_t findClosingQuote(StringRef text, size_t open) {
  size_t position = text.find_first_of("\"\\", open + 1);
  while (position != StringRef::npos && text[position] == '\\')
    position = text.find_first_of("\"\\", position + 2);
  return std::min(position, text.size() - 1);
}

llvm::Error tosaic::checkNesting(StringRef text) {
  SmallString<64> open;
  for (size_t position = 0; position < text.size(); ++position) {
    switch (char c = text[position]) {
    case '"':
      position = findClosingQuote(text, position);
      break;
    case '/':
      if (text.substr(position).starts_with("//"))
        position = std::min(text.find_first_of("\r\n", position), text.size());
      break;
    case '(':
    case '[':
    case '{':
    case '<':
      open.push_back(c);
      if (open.size() > limits::maxBracketNesting)
        return makeError("line {0}: brackets nest past the limit of {1}",
                         text.take_front(position).count('\n') + 1,
                         limits::maxBracketNesting);
      break;
    case '>':
      if (open.ends_with("<") && text[position - 1] != '-')
        open.pop_back();
      break;
    case ')':
    case ']':
    case '}':
      // A `<` that is still open was a comparison.
      open.truncate(open.str().rtrim('<').size());
      if (!open.empty())
        open.pop_back();
      break;
    default:
      break;
    }
  }
  return llvm::Error::success();
}

/// Puts quotes around the words that are not JSON's own, and drops comments and
/// the comma after a last element.
static std::string makeStrictJSON(StringRef text) {
  std::string strict;
  size_t copied = 0;
  auto replace = [&](size_t position, size_t length, const Twine &with) {
    strict += text.slice(copied, position);
    strict += with.str();
    copied = position + length;
  };
  auto isInWord = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '-' || c == '.';
  };
  for (size_t position = 0; position < text.size(); ++position) {
    StringRef rest = text.substr(position);
    if (rest.front() == '"') {
      position = findClosingQuote(text, position);
    } else if (rest.starts_with("//")) {
      size_t length = std::min(rest.find_first_of("\r\n"), rest.size());
      replace(position, length, "");
      position += length - 1;
    } else if (rest.front() == ',') {
      StringRef next = rest.drop_front().ltrim();
      while (next.starts_with("//"))
        next = next.substr(next.find_first_of("\r\n")).ltrim();
      if (next.starts_with("]") || next.starts_with("}"))
        replace(position, 1, " ");
    } else if (isInWord(rest.front())) {
      StringRef word = rest.take_while(isInWord);
      StringRef unsignedWord = word.ltrim('-');
      if (!unsignedWord.empty() && !llvm::isDigit(unsignedWord.front()) &&
          word != "true" && word != "false" && word != "null")
        replace(position, word.size(), "\"" + word + "\"");
      position += word.size() - 1;
    }
  }
  strict += text.substr(copied);
  return strict;
}

llvm::Expected<llvm::json::Value> tosaic::parseJSON(StringRef text) {
  std::string strict = makeStrictJSON(dropByteOrderMark(text));
  if (llvm::Error error = checkNesting(strict))
    return error;
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(strict);
  if (!value)
    return addContext("not valid JSON", value.takeError());
  return value;
}

//===- File.cpp - Reading and writing files -------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/File.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Limits.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace fs = llvm::sys::fs;

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tosaic::readFile(StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return makeError("cannot read '{0}': {1}", path,
                     buffer.getError().message());
  return std::move(*buffer);
}

static std::error_code
writeDirectly(StringRef path, function_ref<void(raw_ostream &)> writeContents) {
  std::error_code error;
  llvm::raw_fd_ostream os(path, error);
  if (error)
    return error;
  writeContents(os);
  os.flush();
  error = os.error();
  os.clear_error();
  return error;
}

static std::error_code
writeAndRename(StringRef path,
               function_ref<void(raw_ostream &)> writeContents) {
  SmallString<128> temporary = llvm::sys::path::parent_path(path);
  llvm::sys::path::append(
      temporary, ".tosaic-" + Twine(llvm::sys::Process::getProcessId()) + "-" +
                     Twine(llvm::sys::Process::GetRandomNumber()));
  llvm::sys::RemoveFileOnSignal(temporary);
  llvm::scope_exit cleanUp([&] {
    (void)fs::remove(temporary);
    llvm::sys::DontRemoveFileOnSignal(temporary);
  });
  if (std::error_code error = writeDirectly(temporary, writeContents))
    return error;
  return fs::rename(temporary, path);
}

llvm::Error tosaic::writeFile(StringRef path,
                              function_ref<void(raw_ostream &)> writeContents) {
  // A device or a pipe is written to, where a file is replaced.
  bool isDevice = false;
  bool isStream = path == "-" || (!fs::is_other(path, isDevice) && isDevice);
  if (std::error_code error = isStream ? writeDirectly(path, writeContents)
                                       : writeAndRename(path, writeContents))
    return makeError("cannot write '{0}': {1}", path, error.message());
  return llvm::Error::success();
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

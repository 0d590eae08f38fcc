//===- File.cpp - Reading and writing files -------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/File.h"

#include "tosaic/Support/Error.h"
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

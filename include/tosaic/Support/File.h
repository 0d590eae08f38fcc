//===- File.h - Reading and writing files -----------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_FILE_H
#define TOSAIC_SUPPORT_FILE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>

namespace mlir::tosaic {

/// Maps or reads a file. Its contents are 16-byte aligned and end with a null
/// byte. `-` is the standard input.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(StringRef path);

/// As `readFile`, but without the null byte, for which a file of whole pages
/// would have to be copied.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(StringRef path);

/// Writes a file whole or not at all. `-` is the standard output.
llvm::Error writeFile(StringRef path,
                      function_ref<void(raw_ostream &)> writeContents);

/// Whether `path` ends in `extension`, such as `.json`, in any letter case.
bool hasExtension(StringRef path, StringRef extension);

/// Turns a tensor's name into that of a file with no folder in it, so that a
/// model cannot choose where we write.
std::string getSafeFileName(StringRef name);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_FILE_H

//===- OutputFiles.h - Files that are written together ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_OUTPUTFILES_H
#define TOSAIC_SUPPORT_OUTPUTFILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace mlir::tosaic {

/// Has a signal that ends the process remove its drafts, and makes write errors
/// of a closed pipe and of a file past the limit on its size. A tool calls this
/// before `llvm::InitLLVM`.
void takeOverSignals();

/// Files that belong together. Each is written under another name, as a draft,
/// and no older file is replaced until `commit`. Drafts are removed with this
/// object.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Writes the draft of `path`. A device, a pipe and `-`, which is the
  /// standard output, cannot wait and are written to at once.
  llvm::Error write(StringRef path,
                    function_ref<void(raw_ostream &)> writeContents);

  /// Returns the absolute path of a draft of `path`, for the caller to create.
  llvm::Expected<std::string> addDraft(StringRef path);

  /// Gives each draft its real name.
  llvm::Error commit();

private:
  struct File {
    std::string path;
    std::string draft;
  };
  std::vector<File> files;
};

/// Writes to `draft` itself, and reports errors as those of `path`.
llvm::Error
writeDraft(StringRef draft, StringRef path,
           function_ref<llvm::Error(llvm::raw_fd_ostream &)> writeContents);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_OUTPUTFILES_H

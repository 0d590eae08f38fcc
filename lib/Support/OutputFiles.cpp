//===- OutputFiles.cpp - Files that are written together ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/OutputFiles.h"

#include "tosaic/Support/Error.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <csignal>

using namespace mlir;
using namespace mlir::tosaic;
namespace fs = llvm::sys::fs;

/// A library leaves the signals of its process alone.
static bool ownsSignals = false;

void tosaic::takeOverSignals() {
  // The first two would end the process where a write can return an error.
  SmallVector<int> ignored = {SIGPIPE, SIGXFSZ};
  for (int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    if (struct sigaction action; sigaction(number, nullptr, &action) == 0 &&
                                 action.sa_handler == SIG_IGN)
      ignored.push_back(number);
  // LLVM installs its handlers once, even for signals that `nohup` has ignored.
  llvm::sys::SetInterruptFunction(nullptr);
  for (int number : ignored)
    std::signal(number, SIG_IGN);
  ownsSignals = true;
}

static llvm::Error makeWriteError(StringRef path, std::error_code code) {
  return makeError("cannot write '{0}': {1}", path, code.message());
}

llvm::Error tosaic::writeDraft(
    StringRef draft, StringRef path,
    function_ref<llvm::Error(llvm::raw_fd_ostream &)> writeContents) {
  std::error_code code;
  llvm::raw_fd_ostream os(draft, code);
  if (code)
    return makeWriteError(path, code);
  llvm::Error error = writeContents(os);
  // A network file system may find the disk full only on closing.
  if (draft == "-")
    os.flush();
  else
    os.close();
  if (!os.has_error())
    return error;
  llvm::consumeError(std::move(error));
  code = os.error();
  os.clear_error();
  return makeWriteError(path, code);
}

/// Whether `path` is to be written to, where a file is replaced. The name of a
/// descriptor is, even if that leads to a file.
static bool isStream(StringRef path) {
  bool isDevice = false;
  return llvm::is_contained({"-", "/dev/stdout", "/dev/stderr"}, path) ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/") ||
         (!fs::is_other(path, isDevice) && isDevice);
}

OutputFiles::~OutputFiles() {
  for (const File &file : files) {
    std::ignore = fs::remove(file.draft);
    llvm::sys::DontRemoveFileOnSignal(file.draft);
  }
}

llvm::Error
OutputFiles::write(StringRef path,
                   function_ref<void(raw_ostream &)> writeContents) {
  llvm::Expected<std::string> draft =
      isStream(path) ? path.str() : addDraft(path);
  if (!draft)
    return draft.takeError();
  return writeDraft(*draft, path, [&](raw_ostream &os) -> llvm::Error {
    writeContents(os);
    return llvm::Error::success();
  });
}

llvm::Expected<std::string> OutputFiles::addDraft(StringRef path) {
  // Renaming would find this out only after other files had been replaced.
  if (fs::is_directory(path))
    return makeWriteError(path, make_error_code(std::errc::is_a_directory));
  // LLVM's unique names would also replace each `%` in the name of the folder.
  static std::atomic<uint64_t> count;
  SmallString<128> draft = llvm::sys::path::parent_path(path);
  llvm::sys::path::append(
      draft,
      llvm::formatv(".tosaic-{0}-{1}-{2}", llvm::sys::Process::getProcessId(),
                    count++, llvm::sys::Process::GetRandomNumber()));
  if (std::error_code code = fs::make_absolute(draft))
    return makeWriteError(path, code);
  if (ownsSignals)
    llvm::sys::RemoveFileOnSignal(draft);
  files.push_back({path.str(), std::string(draft)});
  return files.back().draft;
}

llvm::Error OutputFiles::commit() {
  for (const File &file : files)
    if (std::error_code code = fs::rename(file.draft, file.path))
      return makeWriteError(file.path, code);
  return llvm::Error::success();
}

//===- Exit.cpp - How a tool ends -----------------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Exit.h"

#include "tosaic/Support/Error.h"

#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tosaic;

/// Ends the process without its drafts. This allocates nothing, and is safe in
/// a signal handler.
[[noreturn]] static void failNow(StringRef message) {
  llvm::sys::RunInterruptHandlers();
  for (StringRef part : {StringRef("error: "), message, StringRef("\n")})
    std::ignore = write(STDERR_FILENO, part.data(), part.size());
  _exit(static_cast<int>(Status::Failure));
}

void tosaic::handleFailures() {
  // LLVM would exit with 1, which stands for an unpredictable result.
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { failNow(reason); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { failNow("out of memory"); });
}

void tosaic::setTimeLimit(unsigned seconds) {
  static std::string message;
  message = llvm::formatv("timed out after {0} s", seconds);
  std::signal(SIGALRM, [](int) { failNow(message); });
  alarm(seconds);
}

llvm::Error tosaic::flushOutput() {
  llvm::raw_fd_ostream &os = llvm::outs();
  os.flush();
  std::error_code code = os.error();
  os.clear_error();
  if (code)
    return makeError("cannot write the standard output: {0}", code.message());
  return llvm::Error::success();
}

int tosaic::finish(llvm::Error error) {
  llvm::Error unwritten = flushOutput();
  // The outcome is settled, and the time limit must not change it.
  alarm(0);
  if (!error)
    std::swap(error, unwritten);
  llvm::consumeError(std::move(unwritten));
  if (!error)
    return static_cast<int>(Status::Valid);
  Status status = getStatus(error);
  llvm::WithColor::error() << llvm::toString(std::move(error)) << '\n';
  // The status holds even if nobody can be told.
  llvm::errs().clear_error();
  return static_cast<int>(status);
}

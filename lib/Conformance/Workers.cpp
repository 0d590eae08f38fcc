//===- Workers.cpp - Runs jobs in other processes -------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A worker takes one job after another, because a new process would spend
// longer on paging LLVM in than on a small graph. One that dies is replaced.
//
//===----------------------------------------------------------------------===//

#include "Workers.h"

#include "tosaic/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <cstring>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tosaic;
using llvm::sys::RetryAfterSignal;
using Clock = std::chrono::steady_clock;
using Job = function_ref<llvm::Expected<std::string>(size_t)>;

/// A reply is one packet: `+` or `-`, then the message.
static constexpr size_t maxReplySize = 8192;

/// Answers each index that arrives on `socket`, until the parent closes it.
[[noreturn]] static void serve(pid_t parent, int socket, Job job) {
  // Whatever a job starts, such as an emulator, ends with its worker, and that
  // ends with the parent.
  setpgid(0, 0);
  std::signal(SIGTERM, [](int) { kill(0, SIGKILL); });
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent)
    _exit(0);

  size_t index = 0;
  while (RetryAfterSignal(-1, recv, socket, &index, sizeof(index), 0) > 0) {
    llvm::Expected<std::string> result = job(index);
    std::string reply =
        result ? "+" + *result : "-" + llvm::toString(result.takeError());
    send(socket, reply.data(), std::min(reply.size(), maxReplySize),
         MSG_NOSIGNAL);
  }
  _exit(0);
}

namespace {
class Worker {
public:
  Worker() = default;
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker() { stop(); }

  /// Hands over a job, to a new process if there is none.
  llvm::Error assign(size_t index, Job job);

  /// Returns the job's result, once the socket is readable.
  JobResult receive();

  /// Ends the process and its children, and returns its wait status.
  int stop();

  int socket = -1;
  std::optional<size_t> current;
  Clock::time_point start;
  /// Whether the current job is its process's first.
  bool isFresh = false;
  bool isAlive() const { return process > 0; }

private:
  pid_t process = 0;
};
} // namespace

llvm::Error Worker::assign(size_t index, Job job) {
  isFresh = !isAlive();
  if (isFresh) {
    pid_t parent = getpid();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
        (process = fork()) < 0)
      return makeError("cannot start a worker: {0}", llvm::sys::StrError());
    if (process == 0) {
      close(ends[0]);
      serve(parent, ends[1], job);
    }
    // Both sides set the group, as either may come first.
    setpgid(process, process);
    close(ends[1]);
    socket = ends[0];
  }
  current = index;
  start = Clock::now();
  send(socket, &index, sizeof(index), MSG_NOSIGNAL);
  return llvm::Error::success();
}

JobResult Worker::receive() {
  std::string reply(maxReplySize, '\0');
  ssize_t size =
      RetryAfterSignal(-1, recv, socket, reply.data(), reply.size(), 0);
  if (size > 0)
    return {reply.front() == '+', reply.substr(1, size - 1)};
  int status = stop();
  if (WIFSIGNALED(status))
    return {false, std::string("crashed: ") + strsignal(WTERMSIG(status))};
  return {false, "crashed: exit status " + std::to_string(WEXITSTATUS(status))};
}

int Worker::stop() {
  int status = 0;
  if (!isAlive())
    return status;
  kill(-process, SIGKILL);
  RetryAfterSignal(-1, waitpid, std::exchange(process, 0), &status, 0);
  close(std::exchange(socket, -1));
  return status;
}

llvm::Error
tosaic::runInWorkers(size_t count, unsigned numWorkers,
                     std::chrono::seconds timeout, Job job,
                     function_ref<llvm::Error(size_t, JobResult)> report) {
  constexpr int pollMilliseconds = 100;
  std::vector<Worker> workers(std::min<size_t>(numWorkers, count));
  std::vector<pollfd> polls(workers.size());
  for (size_t next = 0, done = 0; done < count;) {
    for (auto [worker, entry] : llvm::zip_equal(workers, polls)) {
      if (!worker.current && next < count)
        if (llvm::Error error = worker.assign(next++, job))
          return error;
      entry = {worker.current ? worker.socket : -1, POLLIN, 0};
    }
    poll(polls.data(), polls.size(), pollMilliseconds);

    for (auto [worker, entry] : llvm::zip_equal(workers, polls)) {
      if (!worker.current)
        continue;
      Clock::duration time = Clock::now() - worker.start;
      JobResult result;
      if (entry.revents != 0) {
        result = worker.receive();
        // A crash may be the doing of an earlier job.
        if (!worker.isAlive() && !worker.isFresh) {
          if (llvm::Error error = worker.assign(*worker.current, job))
            return error;
          continue;
        }
      } else if (timeout.count() != 0 && time > timeout) {
        worker.stop();
        result.message =
            llvm::formatv("timed out after {0} s", timeout.count());
      } else {
        continue;
      }
      result.time = time;
      if (llvm::Error error = report(
              *std::exchange(worker.current, std::nullopt), std::move(result)))
        return error;
      ++done;
    }
  }
  return llvm::Error::success();
}

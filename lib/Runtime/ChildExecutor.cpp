//===- ChildExecutor.cpp - Runs a program in a child process --------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Executor.h"
#include "Harness/Job.h"
#include "Linker.h"

#include "tosaic/Emit/Passes.h"
#include "tosaic/Support/Error.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <mutex>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tosaic;
namespace fs = llvm::sys::fs;

/// Returns the executable built from Harness.c for `arch`, or nothing if the
/// build had no compiler for it.
static StringRef getHarness(llvm::Triple::ArchType arch) {
#define TOSAIC_HARNESS(ARCH, BYTES)                                            \
  if (arch == llvm::Triple::ARCH)                                              \
    return {BYTES, sizeof(BYTES) - 1};
#include "Harnesses.inc"
#undef TOSAIC_HARNESS
  return {};
}

/// Returns the addresses of the C library's functions in `harness`.
static llvm::StringMap<uint64_t> getHarnessSymbols(StringRef harness) {
  // The reader wants its tables aligned, which a string literal is not.
  auto aligned = llvm::MemoryBuffer::getMemBufferCopy(harness);
  auto object =
      llvm::cantFail(llvm::object::ObjectFile::createObjectFile(*aligned));
  llvm::StringMap<uint64_t> symbols;
  for (llvm::object::SymbolRef symbol : object->symbols()) {
    StringRef name = llvm::cantFail(symbol.getName());
    if (name.consume_front("tosaic_"))
      symbols[name] = llvm::cantFail(symbol.getAddress());
  }
  return symbols;
}

namespace {
/// A file in memory that child processes inherit, and that vanishes with the
/// last of them.
class MemoryFile {
public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }

  /// Makes a new file of `size` zeros, in place of any other, and maps it.
  llvm::Error create(size_t size) {
    close(descriptor);
    descriptor = memfd_create("tosaic", 0);
    std::error_code code = descriptor < 0 ? llvm::errnoAsErrorCode()
                                          : fs::resize_file(descriptor, size);
    if (!code)
      memory = fs::mapped_file_region(
          descriptor, fs::mapped_file_region::readwrite, size, 0, code);
    if (code)
      return makeError("cannot share {0} bytes with a child process: {1}", size,
                       code.message());
    return llvm::Error::success();
  }

  int getDescriptor() const { return descriptor; }
  char *getData() const { return memory.data(); }

private:
  int descriptor = -1;
  fs::mapped_file_region memory;
};

class ChildExecutor : public Executor {
public:
  ChildExecutor(const Program &program, bool guardStarts)
      : program(program), guardStarts(guardStarts) {}

  llvm::Error load();

  llvm::Expected<int32_t> invoke(ArrayRef<void *> buffers, char *arena,
                                 uint64_t *,
                                 function_ref<bool()> shouldStop) override {
    SmallVector<void *> all(buffers);
    all.push_back(arena);
    return call(&EntryPoints::invoke, slots, all, shouldStop);
  }

  llvm::Error reset(char *arena) override {
    return call(&EntryPoints::reset, slots.back(), arena, nullptr).takeError();
  }

private:
  /// The pages that hold a copy of one buffer.
  struct Slot {
    uint64_t address;
    size_t size;
    size_t alignment;
    bool isWritable;

    uint64_t getStart(bool guardStart) const {
      uint64_t end = address + llvm::alignTo(size, TOSAIC_JOB_PAGE_SIZE);
      return guardStart ? address : llvm::alignDown(end - size, alignment);
    }
  };

  llvm::Error prepareHarness(StringRef harness);
  uint64_t reserve(size_t size, int protection);
  llvm::Error createJob();
  llvm::Error link(bool guardStart);
  llvm::Expected<int32_t> spawn(function_ref<bool()> shouldStop);
  llvm::Expected<int32_t> call(uint64_t EntryPoints::*function,
                               ArrayRef<Slot> used, ArrayRef<void *> buffers,
                               function_ref<bool()> shouldStop);

  /// Returns our view of what the child sees at `address`.
  template <typename T = char>
  T *view(uint64_t address) {
    return reinterpret_cast<T *>(jobFile.getData() +
                                 (address - TOSAIC_JOB_ADDRESS));
  }

  const Program &program;
  bool guardStarts;
  MemoryFile harnessFile, jobFile;
  /// The process that made `jobFile`. Its forks share that memory.
  pid_t owner = 0;
  SmallVector<std::string> command;
  uint64_t end = TOSAIC_JOB_ADDRESS + TOSAIC_JOB_PAGE_SIZE;
  SmallVector<PageRange> ranges;
  uint64_t image = 0;
  uint64_t arguments = 0;
  llvm::StringMap<uint64_t> symbols;
  SmallVector<Slot> weightSlots;
  /// The inputs, the outputs and the arena.
  SmallVector<Slot> slots;
  EntryPoints entries;
  std::mutex mutex;
};
} // namespace

llvm::Error ChildExecutor::prepareHarness(StringRef harness) {
  if (!canRunNatively(program.target))
    if (llvm::Error error = getEmulator(program.target).moveInto(command))
      return error;
  if (llvm::Error error = harnessFile.create(harness.size()))
    return error;
  llvm::copy(harness, harnessFile.getData());
  command.push_back("/proc/self/fd/" +
                    std::to_string(harnessFile.getDescriptor()));
  return llvm::Error::success();
}

/// Sets pages aside, with a guard page after them.
uint64_t ChildExecutor::reserve(size_t size, int protection) {
  uint64_t address = end;
  size = llvm::alignTo(size, TOSAIC_JOB_PAGE_SIZE);
  // QEMU refuses to protect an empty range.
  if (size > 0)
    ranges.push_back({address, size, static_cast<uint64_t>(protection)});
  ranges.push_back({address + size, TOSAIC_JOB_PAGE_SIZE, PROT_NONE});
  end += size + TOSAIC_JOB_PAGE_SIZE;
  return address;
}

llvm::Error ChildExecutor::load() {
  const llvm::Triple &triple = program.target.getTriple();
  StringRef harness = getHarness(triple.getArch());
  if (harness.empty())
    return makeError("cannot run {0} code: Tosaic was built without "
                     "{0}-linux-gnu-gcc",
                     triple.getArchName());
  if (llvm::Error error = prepareHarness(harness))
    return error;

  image = reserve(getImageSizeBound(program), PROT_READ | PROT_EXEC);
  symbols = getHarnessSymbols(harness);
  for (const Weights &weights : program.weights.entries)
    weightSlots.push_back({reserve(weights.bytes.size(), PROT_READ),
                           weights.bytes.size(), kBufferAlignment, false});

  auto addSlot = [&](size_t size, size_t alignment, bool isWritable) {
    int protection = isWritable ? PROT_READ | PROT_WRITE : PROT_READ;
    slots.push_back({reserve(size, protection), size, alignment, isWritable});
  };
  for (const TensorSpec &input : program.signature.inputs)
    addSlot(input.getSizeInBytes(), getStorageSize(input.type), false);
  for (const TensorSpec &output : program.signature.outputs)
    addSlot(output.getSizeInBytes(), getStorageSize(output.type), true);
  addSlot(program.entry.arenaBytes, kBufferAlignment, true);

  // The arguments after the slots stay null: there is no thread pool, and no
  // function that could stop a loop.
  arguments = reserve((slots.size() + 4) * sizeof(uint64_t), PROT_READ);
  return createJob();
}

/// Makes the memory that this process shares with its children.
llvm::Error ChildExecutor::createJob() {
  if (llvm::Error error = jobFile.create(
          end + ranges.size() * sizeof(PageRange) - TOSAIC_JOB_ADDRESS))
    return error;
  Job *job = view<Job>(TOSAIC_JOB_ADDRESS);
  job->arguments = arguments;
  job->ranges = end;
  job->numRanges = ranges.size();
  job->parent = getpid();
  llvm::copy(ranges, view<PageRange>(job->ranges));
  if (llvm::Error error = link(/*guardStart=*/false))
    return error;
  owner = job->parent;
  return llvm::Error::success();
}

/// Moves the weights to one end of their pages, and links the code to them.
llvm::Error ChildExecutor::link(bool guardStart) {
  for (auto [weights, slot] :
       llvm::zip_equal(program.weights.entries, weightSlots)) {
    symbols[weights.symbol] = slot.getStart(guardStart);
    llvm::copy(weights.bytes, view(slot.getStart(guardStart)));
  }
  return linkImage(program, {view(image), getImageSizeBound(program)}, image,
                   symbols)
      .moveInto(entries);
}

/// Waits until `child` has ended, or kills it once `shouldStop` says so, and
/// then returns true.
static bool stopIfAsked(pid_t child, function_ref<bool()> shouldStop) {
  constexpr int pollMilliseconds = 20;
  // The time limit of `llvm::sys::Wait` takes over the process's SIGALRM.
  pollfd end = {static_cast<int>(syscall(SYS_pidfd_open, child, 0)), POLLIN, 0};
  if (end.fd < 0)
    return false;
  llvm::scope_exit release([&] { close(end.fd); });
  while (poll(&end, 1, pollMilliseconds) <= 0) {
    if (shouldStop()) {
      kill(child, SIGKILL);
      return true;
    }
  }
  return false;
}

/// Runs the job in a new process, and returns its function's status.
llvm::Expected<int32_t> ChildExecutor::spawn(function_ref<bool()> shouldStop) {
  std::string job = std::to_string(jobFile.getDescriptor()), message;
  auto words = llvm::to_vector_of<StringRef>(command);
  words.push_back(job);
  llvm::sys::ProcessInfo child = llvm::sys::ExecuteNoWait(
      words.front(), words,
      /*Env=*/std::nullopt, /*Redirects=*/{}, /*MemoryLimit=*/0, &message);
  if (child.Pid == llvm::sys::ProcessInfo::InvalidPid)
    return makeError("cannot run the code for {0}: {1}",
                     program.target.getCPU(), message);
  bool isStopped = shouldStop && stopIfAsked(child.Pid, shouldStop);
  int status = llvm::sys::Wait(child, std::nullopt, &message).ReturnCode;
  if (isStopped)
    return kInterruptedStatus;
  if (status == 0)
    return view<Job>(TOSAIC_JOB_ADDRESS)->status;
  if (message.empty())
    message = "exit status " + std::to_string(status);
  return makeError("the code for {0} failed: {1}", program.target.getCPU(),
                   message);
}

llvm::Expected<int32_t> ChildExecutor::call(uint64_t EntryPoints::*function,
                                            ArrayRef<Slot> used,
                                            ArrayRef<void *> buffers,
                                            function_ref<bool()> shouldStop) {
  std::scoped_lock lock(mutex);
  if (owner != getpid())
    if (llvm::Error error = createJob())
      return error;
  auto run = [&](bool guardStart) -> llvm::Expected<int32_t> {
    if (guardStarts)
      if (llvm::Error error = link(guardStart))
        return error;
    view<Job>(TOSAIC_JOB_ADDRESS)->function = entries.*function;
    for (const auto &[i, slot, buffer] : llvm::enumerate(used, buffers)) {
      uint64_t start = slot.getStart(guardStart);
      view<uint64_t>(arguments)[i] = start;
      std::memcpy(view(start), buffer, slot.size);
    }
    return spawn(shouldStop);
  };
  auto isFinished = [](llvm::Expected<int32_t> &status) {
    return status && *status != kInterruptedStatus;
  };
  // Only the last run's results are kept, so variables change once.
  if (guardStarts)
    if (auto status = run(/*guardStart=*/true); !isFinished(status))
      return status;
  llvm::Expected<int32_t> status = run(/*guardStart=*/false);
  if (isFinished(status))
    for (auto [slot, buffer] : llvm::zip_equal(used, buffers))
      if (slot.isWritable)
        std::memcpy(buffer, view(slot.getStart(false)), slot.size);
  return status;
}

llvm::Expected<std::unique_ptr<Executor>>
tosaic::createChildExecutor(const Program &program, bool guardStarts) {
  if (!program.entry.customFunctions.empty())
    return makeError("CUSTOM operator '{0}' cannot run under emulation or "
                     "against guard pages",
                     program.entry.customFunctions.front());
  if (!program.entry.kernels.empty())
    return makeError("code cannot be profiled under emulation or against guard "
                     "pages");
  auto executor = std::make_unique<ChildExecutor>(program, guardStarts);
  if (llvm::Error error = executor->load())
    return error;
  return executor;
}

//===- InProcessExecutor.cpp - Runs a program in this process -------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Executor.h"
#include "Linker.h"
#include "ThreadPool.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/FloatMode.h"

#include "llvm/Support/Memory.h"

#include <cstring>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tosaic;
using llvm::sys::Memory;

using PackedFunction = int32_t (*)(void *const *arguments);

namespace {
class InProcessExecutor : public Executor {
public:
  InProcessExecutor(llvm::sys::OwningMemoryBlock image, EntryPoints entries,
                    std::unique_ptr<ThreadPool> pool, bool isInterruptible)
      : image(std::move(image)), entries(entries), pool(std::move(pool)),
        isInterruptible(isInterruptible) {}

  llvm::Expected<int32_t> invoke(ArrayRef<void *> buffers, char *arena,
                                 uint64_t *ticks,
                                 function_ref<bool()> shouldStop) override {
    SmallVector<void *, 16> arguments(buffers);
    arguments.push_back(arena);
    if (pool)
      arguments.append(
          {reinterpret_cast<void *>(ThreadPool::parallelFor), pool->get()});
    if (isInterruptible)
      arguments.append({reinterpret_cast<void *>(poll), &shouldStop});
    arguments.push_back(ticks);
    DefaultFloatMode mode;
    return reinterpret_cast<PackedFunction>(entries.invoke)(arguments.data());
  }

  llvm::Error reset(char *arena) override {
    void *argument = arena;
    reinterpret_cast<PackedFunction>(entries.reset)(&argument);
    return llvm::Error::success();
  }

private:
  static int32_t poll(const function_ref<bool()> *shouldStop) {
    return *shouldStop && (*shouldStop)();
  }

  llvm::sys::OwningMemoryBlock image;
  EntryPoints entries;
  std::unique_ptr<ThreadPool> pool;
  bool isInterruptible;
};
} // namespace

llvm::Expected<std::unique_ptr<Executor>> tosaic::createInProcessExecutor(
    const Program &program, unsigned threads,
    const llvm::StringMap<void *> &customFunctions) {
  // Nothing else is in reach, so code that runs here needs no other library.
  llvm::StringMap<uint64_t> symbols = {
      {"memcpy", reinterpret_cast<uintptr_t>(std::memcpy)},
      {"memmove", reinterpret_cast<uintptr_t>(std::memmove)},
      {"memset", reinterpret_cast<uintptr_t>(std::memset)},
      {kSystemCallSymbol, reinterpret_cast<uintptr_t>(syscall)}};
  for (const std::string &name : program.entry.customFunctions) {
    void *function = customFunctions.lookup(name);
    if (!function)
      return makeError("no function is registered for CUSTOM operator '{0}'",
                       name);
    symbols[name] = reinterpret_cast<uintptr_t>(function);
  }
  for (const Weights &weights : program.weights.entries)
    symbols[weights.symbol] = reinterpret_cast<uintptr_t>(weights.bytes.data());

  std::error_code code;
  llvm::sys::OwningMemoryBlock image(
      Memory::allocateMappedMemory(getImageSizeBound(program), nullptr,
                                   Memory::MF_READ | Memory::MF_WRITE, code));
  if (code)
    return makeError("cannot allocate memory for code: {0}", code.message());
  llvm::Expected<EntryPoints> entries = linkImage(
      program, {static_cast<char *>(image.base()), image.allocatedSize()},
      reinterpret_cast<uintptr_t>(image.base()), symbols);
  if (!entries)
    return entries.takeError();
  code = Memory::protectMappedMemory(image.getMemoryBlock(),
                                     Memory::MF_READ | Memory::MF_EXEC);
  if (code)
    return makeError("cannot make code executable: {0}", code.message());

  std::unique_ptr<ThreadPool> pool;
  if (program.entry.isParallel)
    if (llvm::Error error = ThreadPool::create(threads).moveInto(pool))
      return error;
  return std::make_unique<InProcessExecutor>(std::move(image), *entries,
                                             std::move(pool),
                                             program.entry.isInterruptible);
}

//===- Model.cpp - A loaded graph that can be run -------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Runtime/Model.h"

#include "Executor.h"

#include "tosaic/Codegen/Threads.h"
#include "tosaic/Emit/Passes.h"
#include "tosaic/Support/Error.h"

#include "llvm/ADT/ScopeExit.h"

#include <chrono>
#include <mutex>
#include <numeric>

using namespace mlir;
using namespace mlir::tosaic;

using Arena = std::unique_ptr<llvm::WritableMemoryBuffer>;

/// What memory holds before generated code writes it. As a float this is NaN,
/// so that a read of such memory shows in the results.
static constexpr char poison = '\xff';

class Model::Impl {
public:
  explicit Impl(Program program)
      : program(std::move(program)), ticks(this->program.entry.kernels.size()) {
  }

  /// Returns an arena that no other run is using.
  llvm::Expected<Arena> acquireArena();
  void releaseArena(Arena arena);
  llvm::Expected<int32_t> invoke(ArrayRef<void *> buffers,
                                 function_ref<bool()> shouldStop);

  Program program;
  std::unique_ptr<Executor> executor;
  bool isInProcess = false;

  std::mutex arenaMutex;
  SmallVector<Arena> idleArenas;

  /// Guards the variables, and what follows.
  std::mutex stateMutex;
  SmallVector<uint64_t> ticks;
  std::chrono::duration<double> profiledTime{};
};

llvm::Expected<Arena> Model::Impl::acquireArena() {
  {
    std::scoped_lock lock(arenaMutex);
    if (!idleArenas.empty())
      return idleArenas.pop_back_val();
  }
  size_t size = program.entry.arenaBytes;
  Arena arena = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      size, "", llvm::Align(kBufferAlignment));
  if (!arena)
    return makeError("cannot allocate an arena of {0} bytes", size);
  llvm::fill(arena->getBuffer(), poison);
  if (program.entry.hasVariables)
    if (llvm::Error error = executor->reset(arena->getBufferStart()))
      return error;
  return arena;
}

void Model::Impl::releaseArena(Arena arena) {
  std::scoped_lock lock(arenaMutex);
  idleArenas.push_back(std::move(arena));
}

llvm::Expected<int32_t> Model::Impl::invoke(ArrayRef<void *> buffers,
                                            function_ref<bool()> shouldStop) {
  // Runs that take turns only ever need one arena, which holds the variables.
  std::unique_lock lock(stateMutex, std::defer_lock);
  if (program.entry.hasVariables || !ticks.empty())
    lock.lock();
  llvm::Expected<Arena> arena = acquireArena();
  if (!arena)
    return arena.takeError();
  llvm::scope_exit release([&] { releaseArena(std::move(*arena)); });
  char *scratch = (*arena)->getBufferStart();
  if (ticks.empty())
    return executor->invoke(buffers, scratch, nullptr, shouldStop);

  auto start = std::chrono::steady_clock::now();
  llvm::Expected<int32_t> status =
      executor->invoke(buffers, scratch, ticks.data(), shouldStop);
  profiledTime += std::chrono::steady_clock::now() - start;
  return status;
}

Model::Model(std::unique_ptr<Impl> impl) : impl(std::move(impl)) {}
Model::Model(Model &&) noexcept = default;
Model &Model::operator=(Model &&) noexcept = default;
Model::~Model() = default;

llvm::Expected<Model> Model::load(Program program, unsigned threads,
                                  const RuntimeOptions &options) {
  if (llvm::Error error = checkThreads(threads))
    return error;
  const llvm::Triple &triple = program.target.getTriple();
  if (!triple.isOSLinux())
    return makeError("code for {0} can be compiled here, but not run",
                     triple.str());
  auto impl = std::make_unique<Impl>(std::move(program));
  impl->isInProcess =
      !options.guardPages && canRunNatively(impl->program.target);
  llvm::Expected<std::unique_ptr<Executor>> executor =
      impl->isInProcess
          ? createInProcessExecutor(impl->program, threads,
                                    options.customFunctions)
          : createChildExecutor(impl->program, options.guardPages);
  if (llvm::Error error = std::move(executor).moveInto(impl->executor))
    return error;
  return Model(std::move(impl));
}

const Program &Model::getProgram() const { return impl->program; }

bool Model::isInProcess() const { return impl->isInProcess; }

llvm::Error Model::runInPlace(ArrayRef<void *> buffers,
                              function_ref<bool()> shouldStop) {
  assert(buffers.size() == getInputs().size() + getOutputs().size() &&
         "expected one buffer for each input and output");
  llvm::Expected<int32_t> status = impl->invoke(buffers, shouldStop);
  if (!status)
    return status.takeError();
  if (*status == kInterruptedStatus)
    return makeError("the run was interrupted");
  if (*status == kUnsupportedCPUStatus)
    return makeError(
        "the system refused the AMX registers that the model was compiled for");
  if (*status != 0)
    return llvm::make_error<UnpredictableError>(
        impl->program.entry.checks[*status - 1]);
  return llvm::Error::success();
}

llvm::Expected<SmallVector<Tensor, 0>> Model::run(ArrayRef<Tensor> inputs) {
  if (inputs.size() != getInputs().size())
    return makeError("the graph has {0} inputs, but {1} were given",
                     getInputs().size(), inputs.size());
  SmallVector<void *> buffers;
  for (auto [input, spec] : llvm::zip_equal(inputs, getInputs())) {
    if (input.getType() != spec.type ||
        input.getShape() != ArrayRef(spec.shape))
      return makeError("input '{0}' is {1}, must be {2}", spec.name,
                       formatType(input.getType(), input.getShape()),
                       formatType(spec.type, spec.shape));
    // Generated code never writes to an input.
    buffers.push_back(const_cast<char *>(input.getData()));
  }
  SmallVector<Tensor, 0> outputs;
  for (const TensorSpec &spec : getOutputs()) {
    llvm::Expected<Tensor> output = Tensor::create(spec);
    if (!output)
      return output.takeError();
    std::memset(output->getData(), poison, spec.getSizeInBytes());
    buffers.push_back(output->getData());
    outputs.push_back(std::move(*output));
  }
  if (llvm::Error error = runInPlace(buffers))
    return error;
  return outputs;
}

void Model::reset() {
  // The next run makes a new arena, and initialises it.
  std::scoped_lock lock(impl->stateMutex, impl->arenaMutex);
  impl->idleArenas.clear();
}

SmallVector<KernelTime> Model::takeProfile() {
  std::scoped_lock lock(impl->stateMutex);
  // The kernels' ticks cover a whole run, whose time gives their frequency.
  double total = std::reduce(impl->ticks.begin(), impl->ticks.end(), 0.0);
  double seconds = std::exchange(impl->profiledTime, {}).count();
  double secondsPerTick = total == 0 ? 0 : seconds / total;
  SmallVector<KernelTime> times;
  for (auto [kernel, ticks] :
       llvm::zip_equal(impl->program.entry.kernels, impl->ticks))
    times.push_back({&kernel, std::exchange(ticks, 0) * secondsPerTick});
  return times;
}

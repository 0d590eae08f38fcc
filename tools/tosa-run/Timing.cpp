//===- Timing.cpp - Times a model and its kernels -------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing.h"

#include "tosaic/Support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::tosaic;
using Clock = std::chrono::steady_clock;

/// Runs `model` for `duration`, and at least `minRuns` times.
static llvm::Expected<Timing> repeat(Model &model, ArrayRef<void *> buffers,
                                     Seconds duration, size_t minRuns) {
  Timing timing;
  ArrayRef<KernelInfo> kernels = model.getProgram().entry.kernels;
  std::vector<std::vector<double>> samples(kernels.size());
  for (Seconds total{}; timing.runs.size() < minRuns || total < duration;) {
    Clock::time_point start = Clock::now();
    if (llvm::Error error = model.runInPlace(buffers))
      return error;
    total += timing.runs.emplace_back(Clock::now() - start);
    for (auto [times, time] : llvm::zip_equal(samples, model.takeProfile()))
      times.push_back(time.seconds);
  }

  llvm::sort(timing.runs);
  for (auto [kernel, times] : llvm::zip_equal(kernels, samples)) {
    llvm::sort(times);
    timing.kernels.push_back({&kernel, times[times.size() / 2]});
  }
  return timing;
}

llvm::Expected<Timing> tosaic::timeModel(Model &model, ArrayRef<void *> buffers,
                                         Seconds duration) {
  if (!model.isInProcess())
    return makeError("code cannot be timed under emulation or against guard "
                     "pages");
  if (llvm::Error error = repeat(model, buffers, duration / 10, 1).takeError())
    return error;
  return repeat(model, buffers, duration, 3);
}

static double getMedianMicroseconds(const Timing &timing) {
  return timing.runs[timing.runs.size() / 2].count() * 1e6;
}

/// Returns the most memory that this process has held, compiler included.
static int64_t getPeakMemory() {
  // getrusage would count the peak of the process that started this one.
  auto status = llvm::MemoryBuffer::getFileAsStream("/proc/self/status");
  int64_t kibibytes = 0;
  if (status)
    (*status)->getBuffer().split("VmHWM:").second.ltrim().consumeInteger(
        10, kibibytes);
  return kibibytes * 1024;
}

static void printProfile(ArrayRef<KernelTime> times, raw_ostream &os) {
  double total = 0;
  size_t width = StringRef("kernel").size();
  for (auto [kernel, seconds] : times) {
    total += seconds;
    width = std::max(width, kernel->name.size());
  }
  os << "        us   share   GMAC/s  " << llvm::left_justify("kernel", width)
     << "  operators\n";
  for (auto [kernel, seconds] : times) {
    std::string rate = "-";
    if (kernel->macs != 0 && seconds != 0)
      rate = llvm::formatv("{0:f1}",
                           static_cast<double>(kernel->macs) / seconds / 1e9);
    os << llvm::formatv("{0,10:f2}  {1,6:p1}  {2,7}  ", seconds * 1e6,
                        total == 0 ? 0 : seconds / total, rate)
       << llvm::left_justify(kernel->name, width) << "  "
       << llvm::join(kernel->operators, ", ") << '\n';
  }
}

void tosaic::printTiming(const Model &model, const Timing &timing,
                         Seconds compileTime, raw_ostream &os) {
  if (!timing.kernels.empty())
    printProfile(timing.kernels, os);
  os << llvm::formatv("median {0:f2} us, min {1:f2} us in {2} runs; compiled "
                      "in {3:f0} ms; arena of {4} bytes\n",
                      getMedianMicroseconds(timing),
                      timing.runs.front().count() * 1e6, timing.runs.size(),
                      compileTime.count() * 1e3,
                      model.getProgram().entry.arenaBytes);
}

void tosaic::printTimingAsJSON(const Model &model, const Timing &timing,
                               Seconds compileTime, raw_ostream &os) {
  llvm::json::Object report{
      {"median_us", getMedianMicroseconds(timing)},
      {"min_us", timing.runs.front().count() * 1e6},
      {"runs", timing.runs.size()},
      {"compile_ms", compileTime.count() * 1e3},
      {"peak_bytes", getPeakMemory()},
      {"arena_bytes", model.getProgram().entry.arenaBytes}};
  llvm::json::Array kernels;
  for (auto [kernel, seconds] : timing.kernels)
    kernels.push_back(llvm::json::Object{
        {"name", kernel->name},
        {"us", seconds * 1e6},
        {"macs", kernel->macs},
        {"operators", llvm::json::Array(kernel->operators)}});
  if (!kernels.empty())
    report["kernels"] = std::move(kernels);
  os << llvm::json::Value(std::move(report)) << '\n';
}

//===- Emulator.cpp - Finds a CPU that can run a target -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Executor.h"

#include "tosaic/Support/Error.h"

#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Whether LLVM may pick instructions of `feature` for our code. The other
/// features only tune code, or serve operating systems and cryptography.
static bool addsInstructions(StringRef feature) {
  static constexpr StringLiteral families[] = {
      // x86-64
      "avx", "bmi", "egpr", "f16c", "fma", "gfni", "lzcnt", "movbe", "popcnt",
      "sse3", "sse4", "ssse3", "tbm", "xop",
      // AArch64
      "bf16", "complxnum", "cssc", "dotprod", "fp16fml", "fptoint", "fullfp16",
      "i8mm", "mops", "rdm", "sha3", "sme", "sve"};
  return llvm::any_of(
      families, [&](StringRef family) { return feature.starts_with(family); });
}

/// Whether the CPU that `options` name can run code for `target`.
static bool covers(const TargetOptions &options, const Target &target) {
  Target cpu = llvm::cantFail(Target::get(options));
  return cpu.getTriple().getArch() == target.getTriple().getArch() &&
         llvm::all_of(target.getFeatures().keys(), [&](StringRef feature) {
           return cpu.has(feature) || !addsInstructions(feature);
         });
}

bool tosaic::canRunNatively(const Target &target) {
  return covers(TargetOptions(), target);
}

namespace {
/// One of QEMU's CPUs, and one of LLVM's that has no more than it does.
struct EmulatedCPU {
  StringLiteral arch;
  StringLiteral qemuName;
  StringLiteral llvmName;
};
} // namespace

/// For each architecture, from the fewest instructions to the most.
static constexpr EmulatedCPU emulatedCPUs[] = {
    {"aarch64", "cortex-a53", "cortex-a53"},
    {"aarch64", "neoverse-n1", "neoverse-n1"},
    {"aarch64", "max,sve=off", "apple-m2"},
    {"x86_64", "qemu64", "x86-64"},
    {"x86_64", "Nehalem", "nehalem"},
    {"x86_64", "max", "znver3"},
};

llvm::Expected<SmallVector<std::string>>
tosaic::getEmulator(const Target &target) {
  for (const EmulatedCPU &cpu : emulatedCPUs) {
    TargetOptions options;
    options.target = cpu.arch;
    options.cpu = cpu.llvmName;
    if (!covers(options, target))
      continue;
    std::string name = ("qemu-" + cpu.arch).str();
    llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
    if (!path)
      return makeError("this machine needs {0}, from the package qemu-user, to "
                       "run code for {1}",
                       name, target.getCPU());
    return SmallVector<std::string>{*path, "-cpu", cpu.qemuName.str()};
  }
  return makeError("neither this machine nor QEMU has the instructions of {0}",
                   target.getCPU());
}

//===- Target.h - The CPU that code is generated for ------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CODEGEN_TARGET_H
#define TOSAIC_CODEGEN_TARGET_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir::tosaic {

/// A target as the user names it.
struct TargetOptions {
  /// `host`, `aarch64` or `x86_64`.
  std::string target = "host";
  /// An LLVM CPU name. Empty selects the host's CPU, or the architecture's
  /// baseline when the target or the triple is named.
  std::string cpu;
  /// An LLVM triple, which overrides `target`. Empty selects Linux.
  std::string triple;
  /// LLVM features to add or remove, such as `+dotprod,-i8mm`.
  std::string features;
};

/// A triple, a CPU and its features, all known to LLVM.
class Target {
public:
  /// Resolves `options`, or says which of them LLVM does not know.
  static llvm::Expected<Target> get(const TargetOptions &options);

  /// Returns the target attached to the module around `op`, or the host if
  /// there is none.
  static FailureOr<Target> lookup(Operation *op);

  /// Records this target on `module`, for the passes that follow.
  void attachTo(ModuleOp module) const;

  const llvm::Triple &getTriple() const { return triple; }
  StringRef getCPU() const { return cpu; }

  /// The features that differ from the CPU's, in LLVM's syntax.
  StringRef getFeatureString() const { return featureString; }

  /// Every feature that generated code may use, by its LLVM name.
  const llvm::StringSet<> &getFeatures() const { return features; }
  bool has(StringRef feature) const { return features.contains(feature); }

  /// Whether there are instructions to convert between f16 and f32.
  bool convertsF16() const { return triple.isAArch64() || has("f16c"); }

  /// Creates a machine that emits position-independent code.
  std::unique_ptr<llvm::TargetMachine> createMachine() const;

private:
  Target() = default;

  llvm::Triple triple;
  std::string cpu;
  std::string featureString;
  llvm::StringSet<> features;
};

} // namespace mlir::tosaic

#endif // TOSAIC_CODEGEN_TARGET_H

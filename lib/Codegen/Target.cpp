//===- Target.cpp - The CPU that code is generated for --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Codegen/Target.h"

#include "tosaic/Codegen/Passes.h"
#include "tosaic/Codegen/TilePermission.h"

#include "mlir/IR/Builders.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>
#include <unistd.h>

namespace mlir::tosaic {
#define GEN_PASS_DEF_ATTACHTARGETPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

static constexpr StringLiteral kTargetAttr = "tosaic.target";

/// Returns LLVM's back end for `triple`, which is AArch64 or x86-64.
static const llvm::Target &getBackend(const llvm::Triple &triple) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  std::string error;
  return *llvm::TargetRegistry::lookupTarget(triple, error);
}

static std::unique_ptr<llvm::MCSubtargetInfo>
createSubtarget(const llvm::Triple &triple, StringRef cpu, StringRef features) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      getBackend(triple).createMCSubtargetInfo(triple, cpu, features));
}

static llvm::Expected<llvm::Triple>
resolveTriple(const TargetOptions &options) {
  std::string name = options.triple;
  if (name.empty()) {
    if (!llvm::is_contained({"host", "aarch64", "x86_64"}, options.target))
      return llvm::createStringError("unknown target '" + options.target +
                                     "', must be host, aarch64 or x86_64");
    name = options.target == "host" ? llvm::sys::getProcessTriple()
                                    : options.target + "-linux-gnu";
  }
  llvm::Triple triple(llvm::Triple::normalize(name));
  if (triple.getArch() != llvm::Triple::aarch64 &&
      triple.getArch() != llvm::Triple::x86_64)
    return llvm::createStringError("triple '" + name +
                                   "' is neither AArch64 nor x86-64");
  return triple;
}

/// Adds the features of this machine, which may lack some that its CPU's name
/// implies.
static void addHostFeatures(llvm::SubtargetFeatures &features) {
  SmallVector<std::pair<std::string, bool>> host;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    host.emplace_back(feature.getKey().str(), feature.getValue());
  llvm::sort(host);
  for (const auto &[name, enabled] : host)
    features.AddFeature(name, enabled);
  // A sandbox may show AMX and yet refuse its registers.
  if (llvm::is_contained(features.getFeatures(), "+amx-tile") &&
      std::apply(syscall, kTileRequest) != 0)
    features.AddFeature("amx-tile", /*Enable=*/false);
}

llvm::Expected<Target> Target::get(const TargetOptions &options) {
  Target target;
  if (llvm::Error error = resolveTriple(options).moveInto(target.triple))
    return error;
  bool isArm = target.triple.isAArch64();

  llvm::SubtargetFeatures features;
  target.cpu = options.cpu;
  if (target.cpu.empty() && options.target == "host" &&
      options.triple.empty()) {
    target.cpu = llvm::sys::getHostCPUName();
    addHostFeatures(features);
  } else if (target.cpu.empty()) {
    target.cpu = isArm ? "generic" : "x86-64";
  }

  // LLVM only warns about names that it does not know.
  auto known = createSubtarget(target.triple, "", "");
  if (!known->isCPUStringValid(target.cpu))
    return llvm::createStringError(
        llvm::formatv("unknown CPU '{0}' for target {1}", target.cpu,
                      target.triple.getArchName()));
  llvm::SubtargetFeatures requested(options.features);
  for (StringRef feature : requested.getFeatures()) {
    auto isNamed = [&](const llvm::SubtargetFeatureKV &entry) {
      return feature.drop_front() == entry.Key;
    };
    if (!llvm::SubtargetFeatures::hasFlag(feature) ||
        llvm::none_of(known->getAllProcessorFeatures(), isNamed))
      return llvm::createStringError(llvm::formatv(
          "unknown feature '{0}' for target {1}, must be +NAME or -NAME",
          feature, target.triple.getArchName()));
    features.AddFeature(feature);
  }
  // The kernels are NEON. LLVM would otherwise mix in SVE, which an operating
  // system or hypervisor need not enable.
  if (isArm && !StringRef(options.features).ends_with("-sve,-sme")) {
    // A core that issues in order waits for both halves of a paired load.
    if (target.cpu != "generic" &&
        !createSubtarget(target.triple, target.cpu, "")
             ->getSchedModel()
             .isOutOfOrder())
      features.AddFeature("slow-paired-128");
    features.addFeaturesVector({"-sve", "-sme"});
  }

  target.featureString = features.getString();
  for (const llvm::SubtargetFeatureKV &feature :
       createSubtarget(target.triple, target.cpu, target.featureString)
           ->getEnabledProcessorFeatures())
    target.features.insert(feature.Key);
  if (isArm ? !target.has("neon") : !target.has("64bit") || !target.has("sse2"))
    return llvm::createStringError(
        llvm::formatv("CPU '{0}' lacks {1}", target.cpu,
                      isArm ? "NEON" : "64-bit mode or SSE2"));
  return target;
}

FailureOr<Target> Target::lookup(Operation *op) {
  auto module =
      isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  TargetOptions options;
  if (auto attr = module->getAttrOfType<DictionaryAttr>(kTargetAttr)) {
    auto read = [&](StringRef name) {
      auto value = attr.getAs<StringAttr>(name);
      return value ? value.str() : std::string();
    };
    options.triple = read("triple");
    options.cpu = read("cpu");
    options.features = read("features");
  }
  llvm::Expected<Target> target = get(options);
  if (!target)
    return emitError(module.getLoc(), llvm::toString(target.takeError()));
  return std::move(*target);
}

void Target::attachTo(ModuleOp module) const {
  Builder b(module.getContext());
  module->setAttr(
      kTargetAttr,
      b.getDictionaryAttr({{"triple", b.getStringAttr(triple.str())},
                           {"cpu", b.getStringAttr(cpu)},
                           {"features", b.getStringAttr(featureString)}}));
}

std::unique_ptr<llvm::TargetMachine> Target::createMachine() const {
  return std::unique_ptr<llvm::TargetMachine>(
      getBackend(triple).createTargetMachine(triple, cpu, featureString,
                                             llvm::TargetOptions(),
                                             llvm::Reloc::PIC_));
}

namespace {
struct AttachTargetPass : tosaic::impl::AttachTargetPassBase<AttachTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    llvm::Expected<Target> resolved =
        Target::get({target, cpu, triple, features});
    if (!resolved) {
      emitError(getOperation().getLoc(), llvm::toString(resolved.takeError()));
      return signalPassFailure();
    }
    resolved->attachTo(getOperation());
  }
};
} // namespace

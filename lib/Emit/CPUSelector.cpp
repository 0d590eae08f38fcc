//===- CPUSelector.cpp - Picks code for the CPU at run time ---------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CPUSelector.h"

#include "tosaic/Codegen/Passes.h"
#include "tosaic/Codegen/TilePermission.h"
#include "tosaic/Support/Error.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// A feature, and the four bits of an ID register that are nonzero if it is
/// there. Linux lets programs read these registers, and bare metal always can.
struct ArmFeature {
  StringLiteral name;
  StringLiteral idRegister;
  unsigned shift;
};
} // namespace

static constexpr ArmFeature armFeatures[] = {
    {"rdm", "ID_AA64ISAR0_EL1", 28},     {"dotprod", "ID_AA64ISAR0_EL1", 44},
    {"fp16fml", "ID_AA64ISAR0_EL1", 48}, {"bf16", "ID_AA64ISAR1_EL1", 44},
    {"i8mm", "ID_AA64ISAR1_EL1", 52},    {"fullfp16", "ID_AA64PFR0_EL1", 20}};

/// The features that both libgcc and compiler-rt detect.
static constexpr StringLiteral x86Features[] = {
    "sse3",     "ssse3",      "sse4.1",     "sse4.2",     "popcnt",
    "avx",      "avx2",       "fma",        "f16c",       "bmi",
    "bmi2",     "avxvnni",    "avx512f",    "avx512vl",   "avx512bw",
    "avx512dq", "avx512vbmi", "avx512vnni", "avx512bf16", "avx512fp16",
    "amx-tile", "amx-int8"};

static SmallVector<StringRef> getDetectableFeatures(const Target &target) {
  SmallVector<StringRef> names;
  if (target.getTriple().isAArch64())
    for (const ArmFeature &feature : armFeatures)
      names.push_back(feature.name);
  else
    llvm::append_range(names, x86Features);
  llvm::erase_if(names, [&](StringRef name) { return !target.has(name); });
  return names;
}

void tosaic::keepDetectableFeatures(llvm::Module &module,
                                    const Target &target) {
  bool isArm = target.getTriple().isAArch64();
  std::string features = isArm ? "+neon" : "+sse2";
  for (StringRef name : getDetectableFeatures(target))
    features += (",+" + name).str();
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", isArm ? "generic" : "x86-64");
    function.addFnAttr("target-features", features);
    function.addFnAttr("tune-cpu", target.getCPU());
  }
}

static llvm::Value *testArmFeatures(llvm::IRBuilder<> &builder,
                                    ArrayRef<StringRef> names) {
  llvm::LLVMContext &context = builder.getContext();
  llvm::Value *all = builder.getTrue();
  for (const ArmFeature &feature : armFeatures) {
    if (!llvm::is_contained(names, feature.name))
      continue;
    llvm::Metadata *name = llvm::MDString::get(context, feature.idRegister);
    llvm::Value *bits = builder.CreateIntrinsic(
        builder.getInt64Ty(), llvm::Intrinsic::read_volatile_register,
        llvm::MetadataAsValue::get(context, llvm::MDNode::get(context, name)));
    bits = builder.CreateAnd(bits, uint64_t{0xf} << feature.shift);
    all = builder.CreateAnd(all, builder.CreateIsNotNull(bits));
  }
  return all;
}

/// Asks Linux for AMX. It refuses in some sandboxes, and if a thread has a
/// signal stack that is too small for those registers.
static llvm::Value *requestTileRegisters(llvm::IRBuilder<> &builder,
                                         llvm::Function *syscall) {
  auto getWord = [&](int64_t value) -> llvm::Value * {
    return builder.getInt64(value);
  };
  return builder.CreateIsNull(
      builder.CreateCall(syscall, llvm::map_to_vector(kTileRequest, getWord)));
}

/// Asks the C compiler's support library, as `__builtin_cpu_supports` does.
static llvm::Value *testX86Features(llvm::IRBuilder<> &builder,
                                    ArrayRef<StringRef> names) {
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  llvm::Type *word = builder.getInt32Ty();
  builder.CreateCall(module.getOrInsertFunction("__cpu_indicator_init", word));
  llvm::Value *all = builder.getTrue();
  for (auto [i, mask] : llvm::enumerate(llvm::X86::getCpuSupportsMask(names))) {
    if (mask == 0)
      continue;
    // The first word of features follows the CPU's vendor, type and subtype.
    llvm::Value *address = builder.CreateConstGEP1_32(
        word,
        module.getOrInsertGlobal(i == 0 ? "__cpu_model" : "__cpu_features2",
                                 llvm::ArrayType::get(word, 0)),
        i == 0 ? 3 : i - 1);
    llvm::Value *bits =
        builder.CreateAnd(builder.CreateLoad(word, address), mask);
    all = builder.CreateAnd(all,
                            builder.CreateICmpEQ(bits, builder.getInt32(mask)));
  }
  // The function is declared only if some kernel needs the registers.
  llvm::Function *syscall = module.getFunction(kSystemCallSymbol);
  if (syscall && llvm::is_contained(names, "amx-int8"))
    all = builder.CreateAnd(all, requestTileRegisters(builder, syscall));
  return all;
}

static llvm::Error verifyDistinct(ArrayRef<Target> targets) {
  for (auto [i, target] : llvm::enumerate(targets))
    for (const Target &earlier : targets.take_front(i))
      if (getDetectableFeatures(earlier) == getDetectableFeatures(target))
        return makeError("{0} and {1} have the same instructions, so the code "
                         "for only one of them could run",
                         earlier.getCPU(), target.getCPU());
  return llvm::Error::success();
}

/// Computes the index of the target with the most features, of those that run.
static llvm::Value *selectTarget(llvm::IRBuilder<> &builder,
                                 ArrayRef<Target> targets) {
  SmallVector<std::pair<size_t, size_t>> ranking;
  for (auto [index, target] : llvm::enumerate(targets))
    ranking.emplace_back(getDetectableFeatures(target).size(), index);
  llvm::sort(ranking);

  llvm::Value *choice = builder.getInt32(-1);
  for (size_t index : llvm::make_second_range(ranking)) {
    const Target &target = targets[index];
    auto *test =
        target.getTriple().isAArch64() ? testArmFeatures : testX86Features;
    choice = builder.CreateSelect(test(builder, getDetectableFeatures(target)),
                                  builder.getInt32(index), choice);
  }
  return choice;
}

llvm::Expected<llvm::Function *>
tosaic::defineCPUSelector(llvm::Module &module, ArrayRef<Target> targets) {
  const llvm::Triple &triple = targets.front().getTriple();
  if (triple.isAArch64() && !triple.isOSBinFormatELF())
    return makeError("on {0} code cannot ask for the CPU's features, so it "
                     "takes one CPU",
                     triple.str());
  if (llvm::Error error = verifyDistinct(targets))
    return error;

  llvm::LLVMContext &context = module.getContext();
  llvm::IRBuilder<> builder(context);
  llvm::Type *i32 = builder.getInt32Ty();
  auto *selector = llvm::Function::Create(llvm::FunctionType::get(i32, false),
                                          llvm::GlobalValue::InternalLinkage,
                                          "select_cpu", module);
  auto *start = llvm::BasicBlock::Create(context, "", selector);
  auto *known = llvm::BasicBlock::Create(context, "", selector);
  auto *unknown = llvm::BasicBlock::Create(context, "", selector);

  // Asking can trap to the kernel, so the answer is kept. Threads that race
  // store the same one.
  auto *cache = new llvm::GlobalVariable(module, i32, /*isConstant=*/false,
                                         llvm::GlobalValue::InternalLinkage,
                                         builder.getInt32(-1), "selected_cpu");
  builder.SetInsertPoint(start);
  llvm::LoadInst *cached = builder.CreateLoad(i32, cache);
  cached->setAtomic(llvm::AtomicOrdering::Monotonic);
  builder.CreateCondBr(builder.CreateIsNotNeg(cached), known, unknown);

  builder.SetInsertPoint(known);
  builder.CreateRet(cached);

  builder.SetInsertPoint(unknown);
  llvm::Value *choice = selectTarget(builder, targets);
  builder.CreateStore(choice, cache)
      ->setAtomic(llvm::AtomicOrdering::Monotonic);
  builder.CreateRet(choice);
  return selector;
}

//===- Backend.cpp - The steps that LLVM performs -------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend.h"
#include "Entry.h"
#include "LongFunctions.h"

#include "tosaic/Emit/Passes.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/Error.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Constants up to this size stay in the IR, where LLVM can fold their loads.
static constexpr size_t maxInlineConstantBytes = 64;

/// Turns each large constant into a declaration, and returns their contents.
static llvm::Expected<WeightSet> extractWeights(ModuleOp module) {
  WeightSet weights;
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    auto value = dyn_cast_if_present<ElementsAttr>(global.getValueOrNull());
    if (!value || !global.getConstant() || !Constant::isReadable(value))
      continue;
    Constant constant(value);
    ArrayRef<char> bytes = constant.getBytes();
    if (bytes.size() <= maxInlineConstantBytes)
      continue;

    // A resource lives as long as its context, so it can be used in place.
    llvm::Align alignment(kBufferAlignment);
    if (!isa<DenseResourceElementsAttr>(value) ||
        !llvm::isAddrAligned(alignment, bytes.data())) {
      auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
          bytes.size(), "", alignment);
      if (!copy)
        return makeError("cannot allocate {0} bytes of weights", bytes.size());
      llvm::copy(bytes, copy->getBufferStart());
      bytes = copy->getBuffer();
      weights.storage.push_back(std::move(copy));
    }
    weights.entries.push_back({global.getSymName().str(), bytes});
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
    global.setDsoLocal(false);
    global.setAlignment(kBufferAlignment);
  }
  return weights;
}

static std::vector<std::string> getStrings(ArrayAttr array) {
  if (!array)
    return {};
  auto strings = array.getAsValueRange<StringAttr>();
  return {strings.begin(), strings.end()};
}

static EntryInfo readEntryInfo(ModuleOp module, LLVM::LLVMFuncOp entry) {
  EntryInfo info;
  info.arenaBytes = entry->getAttrOfType<IntegerAttr>(kArenaBytesAttr).getInt();
  info.checks = getStrings(module->getAttrOfType<ArrayAttr>(kChecksAttr));
  info.isParallel = entry->hasAttr(kParallelAttr);
  info.isInterruptible = entry->hasAttr(kInterruptibleAttr);
  if (auto kernels = entry->getAttrOfType<ArrayAttr>(kKernelsAttr))
    for (auto kernel : kernels.getAsRange<DictionaryAttr>())
      info.kernels.push_back({kernel.getAs<StringAttr>("name").str(),
                              getStrings(kernel.getAs<ArrayAttr>("operators")),
                              kernel.getAs<IntegerAttr>("macs").getInt()});
  return info;
}

/// LLVM would abort on these triples, or make code with the wrong ABI.
static llvm::Error checkTriple(const llvm::Triple &triple) {
  if (triple.isX32() || triple.getEnvironment() == llvm::Triple::GNUILP32)
    return makeError("the triple '{0}' has pointers of 32 bits, must have 64",
                     triple.str());
  if (!triple.isOSBinFormatELF() && !triple.isOSBinFormatMachO() &&
      !triple.isOSBinFormatCOFF())
    return makeError(
        "the triple '{0}' has objects in {1}, must have ELF, "
        "Mach-O or COFF",
        triple.str(),
        llvm::Triple::getObjectFormatTypeName(triple.getObjectFormat()));
  return llvm::Error::success();
}

llvm::Expected<Translation> tosaic::translate(ModuleOp module,
                                              llvm::LLVMContext &context) {
  LLVM::LLVMFuncOp entry = findEntry(module);
  FailureOr<Target> target = Target::lookup(module);
  if (!entry || failed(target))
    return makeError("the module has not been through Tosaic's pipeline");
  if (llvm::Error error = checkTriple(target->getTriple()))
    return error;

  EntryInfo info = readEntryInfo(module, entry);
  WeightSet weights;
  if (llvm::Error error = extractWeights(module).moveInto(weights))
    return error;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(module, context, "tosaic");
  if (!result)
    return makeError("the module cannot be translated to LLVM IR");

  std::unique_ptr<llvm::TargetMachine> machine = target->createMachine();
  result->setTargetTriple(target->getTriple());
  result->setDataLayout(machine->createDataLayout());
  result->setPICLevel(llvm::PICLevel::BigPIC);
  for (llvm::Function &function : *result) {
    if (function.isIntrinsic() || function.getName() == kSystemCallSymbol)
      continue;
    if (function.isDeclaration()) {
      info.customFunctions.push_back(function.getName().str());
      continue;
    }
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.setDoesNotThrow();
    function.addFnAttr("target-cpu", machine->getTargetCPU());
    function.addFnAttr("target-features", machine->getTargetFeatureString());
  }

  // The graph's name is the user's, and could be that of any other symbol.
  StringRef name = entry.getName();
  llvm::Function *main = result->getFunction(name);
  llvm::Function *reset = result->getFunction((name + kResetSuffix).str());
  main->setName("tosaic.entry");
  info.hasVariables = reset && !reset->isDeclaration();
  return Translation{std::move(*target),
                     std::move(result),
                     main,
                     info.hasVariables ? reset : nullptr,
                     info,
                     std::move(weights)};
}

void tosaic::optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager sccAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerCGSCCAnalyses(sccAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, sccAnalyses,
                               moduleAnalyses);

  // Kernels arrive tiled, unrolled and vectorised, and equal ones are shared,
  // so LLVM's inliner, unroller and vectorisers would only cost compile time.
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::InstCombinePass());
  passes.addPass(llvm::SimplifyCFGPass());
  llvm::LoopPassManager loopPasses;
  loopPasses.addPass(llvm::LoopRotatePass());
  loopPasses.addPass(llvm::LICMPass(llvm::LICMOptions()));
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(loopPasses),
                                                       /*UseMemorySSA=*/true));
  passes.addPass(llvm::SimplifyCFGPass());
  llvm::createModuleToFunctionPassAdaptor(std::move(passes))
      .run(module, moduleAnalyses);
  divideLongFunctions(module);
}

namespace {
/// Gathers the errors of the back end, which LLVM would print and pass over.
struct ErrorCollector : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    if (info.getSeverity() != llvm::DS_Error)
      return false;
    if (firstError.empty()) {
      llvm::raw_string_ostream os(firstError);
      llvm::DiagnosticPrinterRawOStream printer(os);
      info.print(printer);
    }
    return true;
  }

  std::string firstError;
};
} // namespace

llvm::Error tosaic::generateCode(llvm::Module &module,
                                 llvm::TargetMachine &machine,
                                 llvm::CodeGenFileType type,
                                 llvm::raw_pwrite_stream &os) {
  auto collector = std::make_unique<ErrorCollector>();
  const std::string &firstError = collector->firstError;
  module.getContext().setDiagnosticHandler(std::move(collector));
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, os, nullptr, type))
    return makeError("LLVM cannot emit code for {0}",
                     machine.getTargetTriple().str());
  passes.run(module);
  if (!firstError.empty())
    return makeError("LLVM cannot generate the code: {0}",
                     StringRef(firstError).trim());
  return llvm::Error::success();
}

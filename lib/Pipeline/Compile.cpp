//===- Compile.cpp - From a graph to a model that runs --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Pipeline/Compile.h"

#include "tosaic/Codegen/Threads.h"
#include "tosaic/Dialect/Ops.h"
#include "tosaic/Import/Diagnostics.h"
#include "tosaic/Pipeline/Registration.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/FloatMode.h"
#include "tosaic/Support/Resources.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::tosaic;

llvm::Expected<Target> tosaic::checkOptions(const CompileOptions &options) {
  if (llvm::Error error = checkThreads(options.pipeline.threads))
    return error;
  return Target::get(options.target);
}

std::unique_ptr<MLIRContext> tosaic::createContext() {
  DialectRegistry registry;
  registerDialects(registry);
  // Most of the time goes to LLVM, which has threads of its own. Without a pool
  // here, a process that holds models can still fork.
  return std::make_unique<MLIRContext>(registry,
                                       MLIRContext::Threading::DISABLED);
}

static llvm::Expected<TensorSpec> getSpec(Type type, DictionaryAttr attributes,
                                          const Twine &defaultName) {
  NamedAttrList list(attributes);
  auto name = dyn_cast_if_present<StringAttr>(list.get(kNameAttr));
  TensorSpec spec;
  spec.name = name ? name.str() : defaultName.str();

  auto tensor = dyn_cast<RankedTensorType>(type);
  std::optional<ElementType> element;
  if (tensor && tensor.hasStaticShape())
    element = getElementType(tensor.getElementType(),
                             static_cast<bool>(list.get(kUnsignedAttr)));
  if (!element)
    return makeError("'{0}' is {1}, must be a tensor of a static shape and a "
                     "TOSA element type",
                     spec.name, type);
  spec.type = *element;
  spec.shape.assign(tensor.getShape());

  if (auto scale = dyn_cast_if_present<FloatAttr>(list.get(kScaleAttr))) {
    auto zeroPoint = dyn_cast_if_present<IntegerAttr>(list.get(kZeroPointAttr));
    spec.quantization = {{scale.getValueAsDouble()},
                         {zeroPoint ? zeroPoint.getInt() : 0},
                         std::nullopt};
  }
  return spec;
}

/// Numbers the later of equal names, so that none hides another.
static void makeNamesUnique(MutableArrayRef<TensorSpec> specs) {
  llvm::StringSet<> taken, seen;
  for (const TensorSpec &spec : specs)
    taken.insert(spec.name);
  for (auto [position, spec] : llvm::enumerate(specs))
    if (!seen.insert(spec.name).second)
      while (!taken.insert(spec.name).second)
        spec.name += "_" + std::to_string(position);
}

llvm::Expected<Signature> tosaic::getSignature(ModuleOp module) {
  SmallVector<func::FuncOp> graphs = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(),
      [](func::FuncOp function) { return function.isPublic(); });
  if (graphs.size() != 1)
    return makeError("the module has {0} public functions, must have one",
                     graphs.size());
  func::FuncOp graph = graphs.front();

  Signature signature;
  for (auto [i, type] : llvm::enumerate(graph.getArgumentTypes()))
    if (llvm::Error error =
            getSpec(type, graph.getArgAttrDict(i), "input" + Twine(i))
                .moveInto(signature.inputs.emplace_back()))
      return error;
  for (auto [i, type] : llvm::enumerate(graph.getResultTypes()))
    if (llvm::Error error =
            getSpec(type, graph.getResultAttrDict(i), "output" + Twine(i))
                .moveInto(signature.outputs.emplace_back()))
      return error;
  makeNamesUnique(signature.inputs);
  makeNamesUnique(signature.outputs);
  return signature;
}

static llvm::Error runStage(ModuleOp module, Stage stage,
                            const PipelineOptions &options) {
  PassManager pm(module.getContext());
  pm.enableVerifier(options.verifyEach);
  buildStage(pm, stage, options);
  return captureErrors(*module.getContext(), [&] { return pm.run(module); });
}

llvm::Expected<Signature> tosaic::lower(ModuleOp module, Stage last,
                                        const CompileOptions &options) {
  llvm::Expected<Target> target = checkOptions(options);
  if (!target)
    return target.takeError();
  target->attachTo(module);
  DefaultFloatMode mode;
  if (options.ownsContext)
    module->setAttr(kOwnsResourcesAttr, UnitAttr::get(module.getContext()));
  llvm::scope_exit disown([&] { module->removeAttr(kOwnsResourcesAttr); });
  if (llvm::Error error = runStage(module, Stage::Tosaic, options.pipeline))
    return error;

  // From here on, tensors have their storage types.
  llvm::Expected<Signature> signature = getSignature(module);
  if (!signature)
    return signature;
  for (Stage stage : ArrayRef(kStages).drop_front())
    if (stage <= last)
      if (llvm::Error error = runStage(module, stage, options.pipeline))
        return error;
  return signature;
}

llvm::Expected<Program>
tosaic::compileToProgram(ModuleOp module, const CompileOptions &options) {
  llvm::Expected<Signature> signature = lower(module, Stage::LLVM, options);
  if (!signature)
    return signature.takeError();
  return emitProgram(module, std::move(*signature), options.effort);
}

llvm::Expected<Model> tosaic::compile(ModuleOp module,
                                      const CompileOptions &options) {
  llvm::Expected<Program> program = compileToProgram(module, options);
  if (!program)
    return program.takeError();
  return Model::load(std::move(*program), options.pipeline.threads,
                     options.runtime);
}

llvm::Error tosaic::compileToFiles(ModuleOp module,
                                   ArrayRef<CompileOptions> variants,
                                   StringRef path,
                                   const StandaloneOptions &options) {
  SmallVector<OwningOpRef<ModuleOp>> owners;
  SmallVector<ModuleOp> lowered;
  Signature signature;
  for (CompileOptions variant : variants) {
    // The copies share their resources.
    variant.ownsContext &= variants.size() == 1;
    lowered.push_back(*owners.emplace_back(module.clone()));
    if (llvm::Error error =
            lower(lowered.back(), Stage::LLVM, variant).moveInto(signature))
      return error;
  }
  return writeStandalone(lowered, signature, path, options);
}

llvm::Error tosaic::print(ModuleOp module, Listing listing,
                          const CompileOptions &options, raw_ostream &os) {
  Stage last = std::min(static_cast<Stage>(listing), Stage::LLVM);
  if (llvm::Error error = lower(module, last, options).takeError())
    return error;
  if (listing == Listing::LLVMIR)
    return emitLLVMIR(module, os, options.effort);
  if (listing == Listing::Assembly)
    return emitAssembly(module, os, options.effort);
  module.print(os);
  return llvm::Error::success();
}

//===- Standalone.cpp - An object and a header to deploy ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Emit/Standalone.h"

#include "Backend.h"
#include "CPUSelector.h"
#include "Header.h"
#include "ObjectWeights.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/OutputFiles.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace fs = llvm::sys::fs;

namespace {
/// Gathers the code for each CPU in one module, behind the public functions.
class ObjectBuilder {
public:
  explicit ObjectBuilder(StringRef name) : name(name), module(name, context) {}

  llvm::Error addVariant(ModuleOp lowered, bool isOneOfSeveral);
  /// Adds the public functions, after the last variant.
  llvm::Error finish(bool branchTargets);
  /// Writes the object to `draft`, which stands for `path`.
  llvm::Error write(StringRef draft, StringRef path);

  /// Describes the public functions.
  const EntryInfo &getEntry() const { return entry; }
  const llvm::Triple &getTriple() const { return targets.front().getTriple(); }

private:
  struct Variant {
    llvm::Function *run;
    llvm::Function *reset;
    /// The number of checks in the variants before this one.
    size_t firstCheck;
  };

  void definePublicFunction(StringRef suffix, unsigned numArguments,
                            llvm::Function *Variant::*callee);

  StringRef name;
  llvm::LLVMContext context;
  llvm::Module module;
  SmallVector<Target, 1> targets;
  SmallVector<Variant> variants;
  llvm::Function *selector = nullptr;
  EntryInfo entry;
  ObjectWeights weights{module};
  std::unique_ptr<llvm::TargetMachine> machine;
};
} // namespace

llvm::Error ObjectBuilder::addVariant(ModuleOp lowered, bool isOneOfSeveral) {
  llvm::Expected<Translation> graph = translate(lowered, context);
  if (!graph)
    return graph.takeError();
  if (isOneOfSeveral)
    keepDetectableFeatures(*graph->module, graph->target);
  optimize(*graph->module, *graph->target.createMachine());
  module.setTargetTriple(graph->module->getTargetTriple());
  module.setDataLayout(graph->module->getDataLayout());
  weights.define(*graph);

  // These names tell a profiler which model and CPU a kernel is for.
  std::string prefix = llvm::formatv("{0}.{1}.", name, targets.size());
  for (llvm::Function &function : *graph->module)
    if (!function.isDeclaration())
      function.setName(prefix + function.getName());
  // The linker takes only what is external, or used by something that is.
  auto expose = [](llvm::Function *function) {
    if (!function)
      return std::string();
    function->setLinkage(llvm::GlobalValue::ExternalLinkage);
    return function->getName().str();
  };
  std::string run = expose(graph->entry), reset = expose(graph->reset);
  if (llvm::Linker::linkModules(module, std::move(graph->module)))
    return makeError("cannot link the code for {0}", graph->target.getCPU());

  variants.push_back({module.getFunction(run), module.getFunction(reset),
                      entry.checks.size()});
  targets.push_back(std::move(graph->target));
  EntryInfo &info = graph->info;
  info.arenaBytes = std::max(info.arenaBytes, entry.arenaBytes);
  info.checks.insert(info.checks.begin(), entry.checks.begin(),
                     entry.checks.end());
  entry = std::move(info);
  return llvm::Error::success();
}

/// Defines a function that calls the chosen variant's `callee`, with nulls for
/// the arguments after its own.
void ObjectBuilder::definePublicFunction(StringRef suffix,
                                         unsigned numArguments,
                                         llvm::Function *Variant::*callee) {
  llvm::IRBuilder<> builder(context);
  llvm::PointerType *pointer = builder.getPtrTy();
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt32Ty(),
                              SmallVector<llvm::Type *>(numArguments, pointer),
                              false),
      llvm::GlobalValue::ExternalLinkage, name + suffix, module);
  SmallVector<llvm::Value *> arguments(
      llvm::make_pointer_range(function->args()));
  arguments.resize((variants.front().*callee)->arg_size(),
                   llvm::ConstantPointerNull::get(pointer));

  auto addBlock = [&] {
    return llvm::BasicBlock::Create(context, "", function);
  };
  builder.SetInsertPoint(addBlock());
  llvm::Value *choice = builder.getInt32(0);
  if (selector)
    choice = builder.CreateCall(selector);
  llvm::SwitchInst *dispatch = builder.CreateSwitch(choice, addBlock());
  builder.SetInsertPoint(dispatch->getDefaultDest());
  builder.CreateRet(builder.getInt32(kUnsupportedCPUStatus));

  for (auto [index, variant] : llvm::enumerate(variants)) {
    builder.SetInsertPoint(addBlock());
    dispatch->addCase(builder.getInt32(index), builder.GetInsertBlock());
    llvm::Value *status = builder.CreateCall(variant.*callee, arguments);
    llvm::Value *failure =
        builder.CreateAdd(status, builder.getInt32(variant.firstCheck));
    builder.CreateRet(builder.CreateSelect(
        builder.CreateICmpSGT(status, builder.getInt32(0)), failure, status));
  }
}

llvm::Error ObjectBuilder::finish(bool branchTargets) {
  if (branchTargets && !getTriple().isAArch64())
    return makeError("BTI is a feature of AArch64, not of {0}",
                     getTriple().getArchName());
  for (llvm::GlobalValue &value : module.global_values())
    if (!value.isDeclaration())
      value.setLinkage(llvm::GlobalValue::InternalLinkage);

  // What runs before the choice of a CPU must run on any.
  Target target = targets.front();
  if (targets.size() > 1) {
    if (llvm::Error error =
            defineCPUSelector(module, targets).moveInto(selector))
      return error;
    TargetOptions baseline;
    baseline.triple = getTriple().str();
    target = llvm::cantFail(Target::get(baseline));
  }

  unsigned numArguments = variants.front().run->arg_size();
  if (entry.isParallel) {
    definePublicFunction(kRunParallelSuffix, numArguments, &Variant::run);
    numArguments -= 2;
  }
  definePublicFunction(kRunSuffix, numArguments, &Variant::run);
  if (entry.hasVariables)
    definePublicFunction(kResetSuffix, 1, &Variant::reset);

  for (llvm::Function &function : module) {
    function.setDoesNotThrow();
    if (branchTargets)
      function.addFnAttr("branch-target-enforcement");
  }
  if (branchTargets)
    module.addModuleFlag(llvm::Module::Min, "branch-target-enforcement", 1);
  machine = target.createMachine();
  return weights.place();
}

llvm::Error ObjectBuilder::write(StringRef draft, StringRef path) {
  return writeDraft(draft, path, [&](llvm::raw_fd_ostream &os) {
    llvm::Error error =
        generateCode(module, *machine, llvm::CodeGenFileType::ObjectFile, os);
    return error ? std::move(error) : weights.write(draft, os);
  });
}

/// Returns what a C compiler needs, beside `-shared`, to link the library that
/// will be called `filename`.
static SmallVector<std::string> getLinkerFlags(const llvm::Triple &triple,
                                               StringRef filename, bool bti) {
  // These loaders go by the name inside a library, which would otherwise be
  // missing or that of a temporary file.
  if (triple.isAndroid())
    return {"-Xlinker", ("-soname=" + filename).str()};
  if (triple.isOSBinFormatMachO())
    return {"-install_name", ("@rpath/" + filename).str()};
  // A library is marked for BTI only if all of its objects are. The start
  // files need not be, and our code has no use for them.
  if (bti)
    return {"-nostartfiles"};
  return {};
}

/// Has a C compiler link the object into a shared library, in `draft`, which
/// stands for `path`.
static llvm::Error writeShared(ObjectBuilder &builder, StringRef draft,
                               StringRef path,
                               const StandaloneOptions &options) {
  const llvm::Triple &triple = builder.getTriple();
  std::string linker = options.linker;
  if (linker.empty()) {
    if (!triple.isOSLinux() || triple.isAndroid())
      return makeError("a shared library for {0} needs a linker to be named",
                       triple.str());
    llvm::Triple host(llvm::sys::getProcessTriple());
    linker = triple.getArch() == host.getArch()
                 ? "cc"
                 : (triple.getArchName() + "-linux-gnu-gcc").str();
  }
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(linker);
  if (!program)
    return makeError("cannot find the linker '{0}'", linker);

  OutputFiles scratch;
  std::string object;
  if (llvm::Error error = scratch.addDraft(path).moveInto(object))
    return error;
  if (llvm::Error error = builder.write(object, path))
    return error;
  SmallVector<std::string> flags = getLinkerFlags(
      triple, llvm::sys::path::filename(path), options.branchTargets);
  SmallVector<StringRef> command = {*program, "-shared", object, "-o", draft};
  llvm::append_range(command, flags);
  if (llvm::sys::ExecuteAndWait(*program, command) != 0)
    return makeError("the linker '{0}' failed", linker);
  return llvm::Error::success();
}

/// Returns the path that the code and the header share, less their extensions.
static llvm::Expected<StringRef> getStem(StringRef path, bool shared) {
  StringRef stem = path;
  if (!stem.consume_back(shared ? ".so" : ".o"))
    stem.consume_back(".h");
  if (path.ends_with(shared ? ".o" : ".so"))
    return makeError(
        "the output is '{0}', but a shared library is {1}asked for", path,
        shared ? "" : "not ");
  // LLVM takes the last part of "folder/" to be ".".
  if (llvm::is_contained({"", ".", "..", "/"}, llvm::sys::path::filename(stem)))
    return makeError("the output is '{0}', must be like folder/name", path);
  return stem;
}

llvm::Error tosaic::writeStandalone(ArrayRef<ModuleOp> variants,
                                    const Signature &signature, StringRef path,
                                    const StandaloneOptions &options) {
  if (!options.shared && !options.linker.empty())
    return makeError(
        "the linker is '{0}', but a shared library is not asked for",
        options.linker);
  StringRef stem;
  if (llvm::Error error = getStem(path, options.shared).moveInto(stem))
    return error;
  std::string codePath = (stem + (options.shared ? ".so" : ".o")).str();
  std::string name = getModelIdentifier(llvm::sys::path::filename(stem));
  ObjectBuilder builder(name);
  for (ModuleOp variant : variants)
    if (llvm::Error error = builder.addVariant(variant, variants.size() > 1))
      return error;
  if (llvm::Error error = builder.finish(options.branchTargets))
    return error;

  StringRef folder = llvm::sys::path::parent_path(path);
  if (!folder.empty())
    if (std::error_code error = fs::create_directories(
            folder, /*IgnoreExisting=*/true, fs::all_all))
      return makeError("{0}: {1}", folder, error.message());
  OutputFiles files;
  std::string draft;
  if (llvm::Error error = files.addDraft(codePath).moveInto(draft))
    return error;
  if (llvm::Error error = options.shared
                              ? writeShared(builder, draft, codePath, options)
                              : builder.write(draft, codePath))
    return error;
  if (llvm::Error error =
          files.write((stem + ".h").str(), [&](raw_ostream &os) {
            printHeader(name, signature, builder.getEntry(), os);
          }))
    return error;
  return files.commit();
}

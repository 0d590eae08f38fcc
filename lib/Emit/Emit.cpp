//===- Emit.cpp - From the LLVM dialect to machine code -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Emit/Emit.h"

#include "Backend.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/SplitModule.h"

using namespace mlir;
using namespace mlir::tosaic;

/// The instructions that make it worth setting up one more code generator.
static constexpr unsigned instructionsPerObject = 4000;

/// Defines `int32_t name(void **arguments)`, so that the runtime can call
/// `callee` however many tensors it takes.
static void definePackedCall(llvm::Function *callee, StringRef name) {
  llvm::IRBuilder<> builder(callee->getContext());
  llvm::Type *pointer = builder.getPtrTy();
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt32Ty(), pointer, false),
      llvm::GlobalValue::ExternalLinkage, name, callee->getParent());
  function->addFnAttrs(llvm::AttrBuilder(callee->getContext(),
                                         callee->getAttributes().getFnAttrs()));
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(callee->getContext(), "", function));

  // LLVM takes quadratic time to schedule loads that are free to move.
  SmallVector<llvm::Value *> arguments;
  for (unsigned i : llvm::seq<unsigned>(callee->arg_size()))
    arguments.push_back(builder.CreateLoad(
        pointer, builder.CreateConstGEP1_32(pointer, function->getArg(0), i),
        /*isVolatile=*/true));
  builder.CreateRet(builder.CreateCall(callee, arguments));
}

/// Optimises `module` as far as `effort` asks, and returns the machine to
/// generate its code with.
static std::unique_ptr<llvm::TargetMachine>
prepare(llvm::Module &module, const Target &target, Effort effort) {
  std::unique_ptr<llvm::TargetMachine> machine = target.createMachine();
  // Without optimisation, LLVM keeps AMX's tiles in memory and configures them
  // anew for each instruction.
  if (effort == Effort::Quick && !target.has("amx-tile"))
    machine->setOptLevel(llvm::CodeGenOptLevel::None);
  else
    optimize(module, *machine);
  return machine;
}

using Object = std::unique_ptr<llvm::MemoryBuffer>;

static llvm::Expected<Object>
compileModule(llvm::Module &module, const Target &target, Effort effort,
              llvm::CodeGenFileType type = llvm::CodeGenFileType::ObjectFile) {
  SmallVector<char, 0> code;
  llvm::raw_svector_ostream os(code);
  if (llvm::Error error =
          generateCode(module, *prepare(module, target, effort), type, os))
    return error;
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(code), /*RequiresNullTerminator=*/false);
}

/// Compiles `module` as `objects`. An LLVM context serves one thread, so each
/// part travels as bitcode to a context of its own.
static llvm::Error compileInParallel(llvm::Module &module, const Target &target,
                                     Effort effort,
                                     MutableArrayRef<Object> objects) {
  std::mutex errorMutex;
  llvm::Error errors = llvm::Error::success();
  llvm::DefaultThreadPool pool;
  auto *object = objects.data();
  auto compilePart = [&](std::unique_ptr<llvm::Module> part) {
    std::string bitcode;
    llvm::raw_string_ostream os(bitcode);
    llvm::WriteBitcodeToFile(*part, os);
    pool.async([&, object = object++, bitcode = std::move(bitcode)] {
      llvm::LLVMContext context;
      std::unique_ptr<llvm::Module> part = llvm::cantFail(
          llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, ""), context));
      llvm::Error error =
          compileModule(*part, target, effort).moveInto(*object);
      std::scoped_lock lock(errorMutex);
      errors = llvm::joinErrors(std::move(errors), std::move(error));
    });
  };
  llvm::SplitModule(module, objects.size(), compilePart,
                    /*PreserveLocals=*/false,
                    /*RoundRobin=*/true);
  pool.wait();
  return errors;
}

llvm::Expected<Program>
tosaic::emitProgram(ModuleOp module, Signature signature, Effort effort) {
  llvm::LLVMContext context;
  llvm::Expected<Translation> graph = translate(module, context);
  if (!graph)
    return graph.takeError();
  definePackedCall(graph->entry, Program::invokeSymbol);
  if (graph->reset)
    definePackedCall(graph->reset, Program::resetSymbol);

  // Kernels differ in cost, so each thread gets several parts to even it out.
  unsigned threads = llvm::hardware_concurrency().compute_thread_count();
  unsigned count =
      std::min(graph->module->getInstructionCount() / instructionsPerObject,
               3 * threads);
  std::vector<Object> objects(threads > 1 && count > 1 ? count : 1);
  if (llvm::Error error =
          objects.size() > 1
              ? compileInParallel(*graph->module, graph->target, effort,
                                  objects)
              : compileModule(*graph->module, graph->target, effort)
                    .moveInto(objects.front()))
    return error;
  return Program{std::move(graph->target), std::move(signature),
                 std::move(graph->info), std::move(objects),
                 std::move(graph->weights)};
}

llvm::Error tosaic::emitLLVMIR(ModuleOp module, raw_ostream &os,
                               Effort effort) {
  llvm::LLVMContext context;
  llvm::Expected<Translation> graph = translate(module, context);
  if (!graph)
    return graph.takeError();
  prepare(*graph->module, graph->target, effort);
  os << *graph->module;
  return llvm::Error::success();
}

llvm::Error tosaic::emitAssembly(ModuleOp module, raw_ostream &os,
                                 Effort effort) {
  llvm::LLVMContext context;
  llvm::Expected<Translation> graph = translate(module, context);
  if (!graph)
    return graph.takeError();
  llvm::Expected<Object> text =
      compileModule(*graph->module, graph->target, effort,
                    llvm::CodeGenFileType::AssemblyFile);
  if (!text)
    return text.takeError();
  os << (*text)->getBuffer();
  return llvm::Error::success();
}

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

  SmallVector<llvm::Value *> arguments;
  for (unsigned i : llvm::seq<unsigned>(callee->arg_size()))
    arguments.push_back(builder.CreateLoad(
        pointer, builder.CreateConstGEP1_32(pointer, function->getArg(0), i)));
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

static std::unique_ptr<llvm::MemoryBuffer>
compileModule(llvm::Module &module, const Target &target, Effort effort,
              llvm::CodeGenFileType type = llvm::CodeGenFileType::ObjectFile) {
  return generateCode(module, *prepare(module, target, effort), type);
}

/// Compiles `module` as `count` objects. An LLVM context serves one thread, so
/// each part travels as bitcode to a context of its own.
static std::vector<std::unique_ptr<llvm::MemoryBuffer>>
compileInParallel(llvm::Module &module, const Target &target, Effort effort,
                  unsigned count) {
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> objects(count);
  llvm::DefaultThreadPool pool;
  auto *object = objects.data();
  auto compilePart = [&](std::unique_ptr<llvm::Module> part) {
    std::string bitcode;
    llvm::raw_string_ostream os(bitcode);
    llvm::WriteBitcodeToFile(*part, os);
    pool.async([&target, effort, object = object++,
                bitcode = std::move(bitcode)] {
      llvm::LLVMContext context;
      std::unique_ptr<llvm::Module> part = llvm::cantFail(
          llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, ""), context));
      *object = compileModule(*part, target, effort);
    });
  };
  llvm::SplitModule(module, count, compilePart, /*PreserveLocals=*/false,
                    /*RoundRobin=*/true);
  pool.wait();
  return objects;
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
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> objects;
  if (threads > 1 && count > 1)
    objects = compileInParallel(*graph->module, graph->target, effort, count);
  else
    objects.push_back(compileModule(*graph->module, graph->target, effort));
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
  os << compileModule(*graph->module, graph->target, effort,
                      llvm::CodeGenFileType::AssemblyFile)
            ->getBuffer();
  return llvm::Error::success();
}

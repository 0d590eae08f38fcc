//===- Linker.cpp - Links a program into one block of memory --------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Linker.h"

#include "tosaic/Support/Error.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace jitlink = llvm::jitlink;
namespace orc = llvm::orc;

namespace {
/// Deals out a block that the caller owns and protects, so that the code
/// outlives the session that linked it.
class ImageAllocator : public jitlink::JITLinkMemoryManager {
public:
  ImageAllocator(MutableArrayRef<char> image, uint64_t address)
      : image(image), address(address) {}

  void allocate(const jitlink::JITLinkDylib *, jitlink::LinkGraph &graph,
                OnAllocatedFunction onAllocated) override {
    jitlink::BasicLayout layout(graph);
    for (auto &[group, segment] : layout.segments()) {
      used = llvm::alignTo(used, segment.Alignment);
      segment.Addr = orc::ExecutorAddr(address + used);
      segment.WorkingMem = image.data() + used;
      used += segment.ContentSize + segment.ZeroFillSize;
    }
    if (used > image.size())
      return onAllocated(makeError("the code outgrew its image"));
    if (llvm::Error error = layout.apply())
      return onAllocated(std::move(error));
    onAllocated(std::make_unique<Allocation>());
  }

  void deallocate(std::vector<FinalizedAlloc> allocations,
                  OnDeallocatedFunction onDeallocated) override {
    for (FinalizedAlloc &allocation : allocations)
      allocation.release();
    onDeallocated(llvm::Error::success());
  }

private:
  struct Allocation : InFlightAlloc {
    void finalize(OnFinalizedFunction onFinalized) override {
      onFinalized(FinalizedAlloc(orc::ExecutorAddr()));
    }
    void abandon(OnAbandonedFunction onAbandoned) override {
      onAbandoned(llvm::Error::success());
    }
  };

  MutableArrayRef<char> image;
  uint64_t address;
  size_t used = 0;
};
} // namespace

size_t tosaic::getImageSizeBound(const Program &program) {
  // A stub and a table entry are smaller than the symbol and relocation that
  // ask for them, so only alignment makes an image outgrow its objects.
  constexpr size_t alignmentSlack = 4096;
  size_t size = 0;
  for (const auto &object : program.objects)
    size += object->getBufferSize() + alignmentSlack;
  return size;
}

static llvm::Expected<EntryPoints>
linkInSession(orc::ObjectLinkingLayer &layer, const Program &program,
              const llvm::StringMap<uint64_t> &symbols) {
  orc::ExecutionSession &session = layer.getExecutionSession();
  orc::JITDylib &library = session.createBareJITDylib("model");
  orc::SymbolMap definitions;
  for (const auto &[name, address] : symbols)
    definitions[session.intern(name)] = {orc::ExecutorAddr(address),
                                         llvm::JITSymbolFlags::Exported};
  if (llvm::Error error =
          library.define(orc::absoluteSymbols(std::move(definitions))))
    return error;
  for (const auto &object : program.objects)
    if (llvm::Error error =
            layer.add(library, llvm::MemoryBuffer::getMemBuffer(
                                   *object, /*RequiresNullTerminator=*/false)))
      return error;

  orc::SymbolStringPtr invoke = session.intern(Program::invokeSymbol);
  orc::SymbolStringPtr reset = session.intern(Program::resetSymbol);
  orc::SymbolLookupSet wanted(invoke);
  wanted.add(reset, orc::SymbolLookupFlags::WeaklyReferencedSymbol);
  llvm::Expected<orc::SymbolMap> found =
      session.lookup(orc::makeJITDylibSearchOrder(&library), wanted);
  if (!found)
    return found.takeError();
  return EntryPoints{found->lookup(invoke).getAddress().getValue(),
                     found->lookup(reset).getAddress().getValue()};
}

llvm::Expected<EntryPoints>
tosaic::linkImage(const Program &program, MutableArrayRef<char> image,
                  uint64_t address, const llvm::StringMap<uint64_t> &symbols) {
  auto process = orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process)
    return process.takeError();
  orc::ExecutionSession session(std::move(*process));
  // A failed lookup says only that it failed. The cause is reported here.
  llvm::Error causes = llvm::Error::success();
  session.setErrorReporter([&](llvm::Error error) {
    causes = llvm::joinErrors(std::move(causes), std::move(error));
  });
  ImageAllocator allocator(image, address);
  orc::ObjectLinkingLayer layer(session, allocator);

  llvm::Expected<EntryPoints> entries = linkInSession(layer, program, symbols);
  llvm::cantFail(session.endSession());
  if (llvm::Error error =
          llvm::joinErrors(std::move(causes), entries.takeError()))
    return makeError("cannot link the model: {0}",
                     llvm::toString(std::move(error)));
  return entries;
}

//===- ObjectWeights.cpp - The weights in an object file ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ObjectWeights.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/File.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/Object/ObjectFile.h"

using namespace mlir;
using namespace mlir::tosaic;

void ObjectWeights::define(Translation &graph) {
  for (const Weights &weights : graph.weights.entries) {
    StringRef bytes = llvm::toStringRef(weights.bytes);
    auto *type = llvm::ArrayType::get(
        llvm::Type::getInt8Ty(module.getContext()), bytes.size());
    std::string &symbol = symbolOfBytes[bytes];
    if (symbol.empty()) {
      symbol = llvm::formatv("tosaic.weights.{0}", symbolOfBytes.size());
      bytesOfSymbol[symbol] = bytes;
      auto *global = new llvm::GlobalVariable(
          module, type, /*isConstant=*/true, llvm::GlobalValue::ExternalLinkage,
          llvm::ConstantAggregateZero::get(type), symbol);
      global->setAlignment(llvm::Align(kBufferAlignment));
      // Loads must not be folded to the zeros.
      global->setExternallyInitialized(true);
    }
    llvm::GlobalVariable *old = graph.module->getNamedGlobal(weights.symbol);
    old->replaceAllUsesWith(graph.module->getOrInsertGlobal(symbol, type));
    old->eraseFromParent();
  }
  owners.push_back(std::move(graph.weights));
}

llvm::Error ObjectWeights::place() {
  constexpr uint64_t gibibyte = uint64_t{1} << 30;
  uint64_t size = 0;
  for (const auto &entry : bytesOfSymbol)
    size += llvm::alignTo(entry.getValue().size(), kBufferAlignment);

  // Constants lie between a program's code and its data, which must be in reach
  // of each other. Only x86-64 in ELF has a section beyond them both.
  const llvm::Triple &triple = module.getTargetTriple();
  if (triple.isX86() && triple.isOSBinFormatELF()) {
    if (size > gibibyte / 4)
      for (StringRef symbol : bytesOfSymbol.keys())
        module.getNamedGlobal(symbol)->setCodeModel(llvm::CodeModel::Large);
    return llvm::Error::success();
  }
  uint64_t reach = triple.isAArch64() && !triple.isOSBinFormatCOFF() ? 4 : 2;
  if (size >= reach * gibibyte)
    return makeError("the weights take {0} bytes, must take less than {1} GiB "
                     "in an object for {2}",
                     size, reach, triple.str());
  return llvm::Error::success();
}

llvm::Error ObjectWeights::write(StringRef path,
                                 llvm::raw_fd_ostream &os) const {
  os.flush();
  auto file = mapFile(path);
  if (!file)
    return file.takeError();
  auto object = llvm::object::ObjectFile::createObjectFile(**file);
  if (!object)
    return object.takeError();

  size_t written = 0;
  for (llvm::object::SymbolRef symbol : (*object)->symbols()) {
    // Mach-O puts an underscore before each name.
    StringRef bytes =
        bytesOfSymbol.lookup(llvm::cantFail(symbol.getName()).ltrim('_'));
    if (bytes.empty())
      continue;
    llvm::object::SectionRef section = *llvm::cantFail(symbol.getSection());
    const char *start = llvm::cantFail(section.getContents()).data();
    os.pwrite(bytes.data(), bytes.size(),
              start - (*file)->getBufferStart() +
                  llvm::cantFail(symbol.getAddress()) - section.getAddress());
    ++written;
  }
  if (written != bytesOfSymbol.size())
    return makeError("the object has room for {0} of its {1} weights", written,
                     bytesOfSymbol.size());
  return llvm::Error::success();
}

//===- Graph.cpp - Imports the graph of a TOSA file -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "Block.h"

#include "tosaic/Import/Import.h"
#include "tosaic/Support/Extent.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Checks the limits on operators and nesting, from the block `main` down.
static LogicalResult checkLimits(const FileState &state, const Record &main) {
  llvm::Error error = checkExtent(&main, [&](const void *block) {
    SmallVector<Record, 0> operators =
        static_cast<const Record *>(block)->getRecords("operators");
    GraphOutline outline = {operators.size(), {}};
    for (Record op : operators)
      for (StringRef name : getBlockNames(op, state.file.getVersion()))
        if (auto inner = state.blocks.find(name); inner != state.blocks.end())
          outline.callees.push_back(&inner->second);
    return outline;
  });
  if (error)
    return emitError(state.loc) << llvm::toString(std::move(error));
  return success();
}

OwningOpRef<ModuleOp> tosaic::importTosaGraph(const GraphFile &file,
                                              StringRef entry,
                                              Location fileLoc) {
  MLIRContext *context = fileLoc.getContext();
  context->loadDialect<TosaicDialect, func::FuncDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(fileLoc);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  (*module)->setAttr(kTosaVersionAttr,
                     builder.getStringAttr(getName(file.getVersion())));
  auto graph = func::FuncOp::create(builder, fileLoc, "main",
                                    builder.getFunctionType({}, {}));

  FileState state{file, fileLoc, SymbolTable(*module)};
  SmallVector<Record, 0> blocks = file.getBlocks();
  for (Record block : blocks) {
    if (!state.blocks.try_emplace(block.getString("name"), block).second) {
      emitError(fileLoc) << "two blocks are called '" << block.getString("name")
                         << "'";
      return nullptr;
    }
  }
  StringRef name = entry.empty() ? "main" : entry;
  Record main = state.blocks.lookup(name);
  if (!main && entry.empty() && !blocks.empty())
    main = blocks.front();
  if (!main) {
    emitError(fileLoc) << "the graph has no block '" << name << "'";
    return nullptr;
  }

  if (failed(checkLimits(state, main)) ||
      failed(importMainBlock(state, main, graph)))
    return nullptr;
  return module;
}

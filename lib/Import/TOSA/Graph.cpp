//===- Graph.cpp - Imports the graph of a TOSA file -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "Block.h"

#include "tosaic/Import/Import.h"
#include "tosaic/Support/Limits.h"

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// What a block amounts to once each of its operators has its own copy of the
/// blocks that it runs.
struct Extent {
  size_t operators = 0;
  unsigned nesting = 0;
};
} // namespace

/// Checks that the blocks under `block`, which lies `depth` deep, exist, keep
/// to the limits and hold operators with the right signatures. A few blocks
/// that share one another can amount to very many operators, so this comes
/// before any is built.
static FailureOr<Extent> measure(const FileState &state, Record block,
                                 unsigned depth,
                                 llvm::StringMap<Extent> &measured) {
  auto refuseNesting = [&] {
    return emitError(state.loc)
           << "block '" << block.getString("name")
           << "': control flow runs itself, or nests past the limit of "
           << limits::maxRegionNesting;
  };
  if (depth > limits::maxRegionNesting)
    return refuseNesting();

  SmallVector<Record, 0> records = block.getRecords("operators");
  Extent extent{records.size(), 0};
  for (Record record : records) {
    if (extent.operators > limits::maxOperators)
      break;
    SourceOperator op(record, state.file.getVersion(), state.loc);
    if (failed(op.verifySignature()))
      return failure();
    for (StringRef name : op.getBlockNames()) {
      if (!state.blocks.contains(name))
        return op.emitError() << "the block '" << name << "' is undefined";
      FailureOr<Extent> inner =
          measured.contains(name)
              ? measured.lookup(name)
              : measure(state, state.blocks.lookup(name), depth + 1, measured);
      if (failed(inner))
        return failure();
      measured[name] = *inner;
      extent.operators += inner->operators;
      extent.nesting = std::max(extent.nesting, inner->nesting + 1);
    }
  }
  if (depth + extent.nesting > limits::maxRegionNesting)
    return refuseNesting();
  if (extent.operators > limits::maxOperators)
    return emitError(state.loc) << "the graph is past the limit of "
                                << limits::maxOperators << " operators";
  return extent;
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

  llvm::StringMap<Extent> measured;
  if (failed(measure(state, main, 0, measured)) ||
      failed(importMainBlock(state, main, graph)))
    return nullptr;
  return module;
}

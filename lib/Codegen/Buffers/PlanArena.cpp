//===- PlanArena.cpp - Replaces allocations with offsets in the arena -----===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Access.h"
#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_PLANARENAPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// An allocation, alive from the operation at `first` to that at `last`.
struct Buffer {
  memref::AllocOp alloc;
  int64_t bytes;
  int64_t first = std::numeric_limits<int64_t>::max();
  int64_t last = 0;
  int64_t offset = 0;
};
} // namespace

static SmallVector<Buffer> findBuffers(func::FuncOp graph) {
  // Each operation spans the times of those nested in it.
  DenseMap<Operation *, std::pair<int64_t, int64_t>> spans;
  int64_t time = 0;
  graph.walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      spans[op].first = ++time;
    spans[op].second = time;
  });

  SmallVector<Buffer> buffers;
  graph.walk([&](memref::AllocOp alloc) {
    MemRefType type = alloc.getType();
    Buffer buffer{alloc, static_cast<int64_t>(llvm::alignTo(
                             type.getNumElements() * getElementBytes(type),
                             kBufferAlignment))};
    SmallVector<Operation *> users(alloc->getUsers());
    while (!users.empty()) {
      Operation *user = users.pop_back_val();
      if (isa<cpu::ViewOp>(user)) {
        llvm::append_range(users, user->getUsers());
        continue;
      }
      // A use within a loop or branch keeps the buffer for all of it.
      auto [first, last] =
          spans.at(alloc->getBlock()->findAncestorOpInBlock(*user));
      buffer.first = std::min(buffer.first, first);
      buffer.last = std::max(buffer.last, last);
    }
    buffers.push_back(buffer);
  });
  return buffers;
}

/// Puts each buffer, largest first, in the lowest gap from `start` that those
/// alive with it leave. Returns the end of the highest.
static int64_t assignOffsets(MutableArrayRef<Buffer> buffers, int64_t start) {
  llvm::stable_sort(buffers, [](const Buffer &a, const Buffer &b) {
    return a.bytes > b.bytes;
  });
  int64_t end = start;
  for (auto [i, buffer] : llvm::enumerate(buffers)) {
    SmallVector<std::pair<int64_t, int64_t>> taken;
    for (const Buffer &other : buffers.take_front(i))
      if (other.first <= buffer.last && buffer.first <= other.last)
        taken.emplace_back(other.offset, other.offset + other.bytes);
    llvm::sort(taken);

    buffer.offset = start;
    for (auto [from, to] : taken)
      if (from < buffer.offset + buffer.bytes)
        buffer.offset = std::max(buffer.offset, to);
    end = std::max(end, buffer.offset + buffer.bytes);
  }
  return end;
}

namespace {
struct PlanArenaPass : tosaic::impl::PlanArenaPassBase<PlanArenaPass> {
  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    auto reserved = graph->getAttrOfType<IntegerAttr>(kArenaBytesAttr);
    if (!reserved)
      return;
    SmallVector<Buffer> buffers = findBuffers(graph);
    int64_t bytes = assignOffsets(buffers, reserved.getInt());

    IRRewriter rewriter(&getContext());
    Value arena = graph.getArguments().back();
    arena.setType(MemRefType::get({bytes}, rewriter.getI8Type()));
    graph.setType(
        rewriter.getFunctionType(graph.front().getArgumentTypes(), {}));
    graph->setAttr(kArenaBytesAttr, rewriter.getI64IntegerAttr(bytes));
    for (Buffer &buffer : buffers) {
      rewriter.setInsertionPoint(buffer.alloc);
      rewriter.replaceOpWithNewOp<cpu::ViewOp>(
          buffer.alloc, buffer.alloc.getType(), arena, buffer.offset, Value());
    }
  }
};
} // namespace

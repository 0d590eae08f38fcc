//===- PlanArena.cpp - Replaces allocations with offsets in the arena -----===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffers/Occupancy.h"
#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Conversion/Access.h"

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
  /// If the first use is as the output of a kernel that sweeps: the byte at
  /// which that output starts.
  std::optional<int64_t> outputStart = std::nullopt;
  /// If the last use is as inputs of such a kernel: the last byte at which its
  /// output may start. It is often negative.
  std::optional<int64_t> outputLimit = std::nullopt;
  int64_t offset = 0;
};

/// The use of a buffer through a view at `offset`, if that is known.
struct Use {
  OpOperand *operand;
  std::optional<int64_t> offset;
};
} // namespace

static SmallVector<Use> findUses(memref::AllocOp alloc) {
  SmallVector<Use> uses, pending;
  for (OpOperand &operand : alloc->getUses())
    pending.push_back({&operand, 0});
  while (!pending.empty()) {
    Use use = pending.pop_back_val();
    auto view = dyn_cast<cpu::ViewOp>(use.operand->getOwner());
    if (!view) {
      uses.push_back(use);
      continue;
    }
    std::optional<int64_t> offset;
    if (use.offset && !view.getDynamicOffset())
      offset = *use.offset + view.getOffsetAttr().getInt();
    for (OpOperand &operand : view->getUses())
      pending.push_back({&operand, offset});
  }
  return uses;
}

/// Returns the attribute `name` of the kernel argument that `use` becomes, if
/// it is a call at a known offset in `block` itself.
static Attribute getArgumentAttr(const Use &use, StringRef name, Block *block,
                                 SymbolTable &symbols) {
  auto call = dyn_cast<func::CallOp>(use.operand->getOwner());
  if (!call || !use.offset || call->getBlock() != block)
    return nullptr;
  return symbols.lookup<func::FuncOp>(call.getCallee())
      .getArgAttr(use.operand->getOperandNumber(), name);
}

static SmallVector<Buffer> findBuffers(func::FuncOp graph,
                                       SymbolTable &symbols) {
  // Each operation spans the times of those nested in it.
  DenseMap<Operation *, std::pair<int64_t, int64_t>> spans;
  int64_t time = 0;
  graph.walk([&](Operation *op, const WalkStage &stage) {
    if (isa<memref::AllocOp, cpu::ViewOp>(op))
      return;
    if (stage.isBeforeAllRegions())
      spans[op].first = ++time;
    spans[op].second = time;
  });

  SmallVector<Buffer> buffers;
  graph.walk([&](memref::AllocOp alloc) {
    Block *block = alloc->getBlock();
    MemRefType type = alloc.getType();
    Buffer buffer{alloc, static_cast<int64_t>(llvm::alignTo(
                             type.getNumElements() * getElementBytes(type),
                             kBufferAlignment))};
    // A use within a loop or branch keeps the buffer for all of it.
    auto getSpan = [&](const Use &use) {
      return spans.at(block->findAncestorOpInBlock(*use.operand->getOwner()));
    };
    SmallVector<Use> uses = findUses(alloc);
    for (const Use &use : uses) {
      buffer.first = std::min(buffer.first, getSpan(use).first);
      buffer.last = std::max(buffer.last, getSpan(use).second);
    }

    SmallVector<std::optional<int64_t>> limits;
    for (const Use &use : uses) {
      if (getSpan(use).first == buffer.first &&
          getArgumentAttr(use, kOutputAttr, block, symbols))
        buffer.outputStart = use.offset;
      if (getSpan(use).second != buffer.last)
        continue;
      limits.emplace_back();
      if (Attribute lead = getArgumentAttr(use, kLeadAttr, block, symbols))
        limits.back() = *use.offset - cast<IntegerAttr>(lead).getInt();
    }
    // An empty optional is the least, so one use without a lead decides.
    if (!limits.empty())
      buffer.outputLimit = *llvm::min_element(limits);
    buffers.push_back(buffer);
  });
  return buffers;
}

/// Returns the least distance from the start of `lower` to that of `upper`.
static int64_t getDistance(const Buffer &lower, const Buffer &upper) {
  if (lower.first != upper.last || !lower.outputStart || !upper.outputLimit)
    return lower.bytes;
  int64_t lead = std::max<int64_t>(*lower.outputStart - *upper.outputLimit, 1);
  return std::min(lower.bytes,
                  static_cast<int64_t>(llvm::alignTo(lead, kBufferAlignment)));
}

/// Returns the times strictly between the first and last uses of `buffer`, on a
/// clock that also counts the gaps between operations; or its only use.
static std::pair<size_t, size_t> getInterior(const Buffer &buffer) {
  size_t begin = 2 * buffer.first + (buffer.first != buffer.last);
  return {begin, std::max<size_t>(2 * buffer.last, begin + 1)};
}

/// Puts each buffer in turn at the lowest offset from `start` that those alive
/// with it leave. Returns the end of the highest.
static int64_t assignOffsets(MutableArrayRef<Buffer> buffers, int64_t start,
                             int64_t numTimes) {
  Occupancy occupancy(2 * numTimes);
  // Only buffers that meet at one operation may overlap in part.
  std::vector<SmallVector<const Buffer *, 2>> starting(numTimes),
      ending(numTimes);
  int64_t end = start;
  for (Buffer &buffer : buffers) {
    buffer.offset = start;
    end = std::max(end, start + buffer.bytes);
    // A buffer without uses is never alive.
    if (buffer.first > buffer.last)
      continue;

    // The buffer must not start strictly between the ends of any of these.
    SmallVector<std::pair<int64_t, int64_t>> taken;
    auto [from, to] = getInterior(buffer);
    occupancy.visit(from, to, [&](int64_t low, int64_t high) {
      taken.emplace_back(low - buffer.bytes, high);
    });
    for (const Buffer *other : llvm::concat<const Buffer *>(
             ending[buffer.first], starting[buffer.last]))
      taken.emplace_back(other->offset - getDistance(buffer, *other),
                         other->offset + getDistance(*other, buffer));
    llvm::sort(taken);

    for (auto [low, high] : taken)
      if (low < buffer.offset)
        buffer.offset = std::max(buffer.offset, high);
    end = std::max(end, buffer.offset + buffer.bytes);
    occupancy.add(from, to, buffer.offset, buffer.offset + buffer.bytes);
    starting[buffer.first].push_back(&buffer);
    ending[buffer.last].push_back(&buffer);
  }
  return end;
}

/// Assigns offsets in the best of a few orders, and returns the arena's size.
static int64_t planOffsets(SmallVector<Buffer> &buffers, int64_t start) {
  if (buffers.empty())
    return start;
  int64_t numTimes =
      std::ranges::max_element(buffers, {}, &Buffer::last)->last + 1;
  size_t rounds = std::clamp<size_t>(2048 / buffers.size(), 1, 16);

  // Largest first leaves few gaps. Latest first lets each input settle just
  // above the output that follows it. Coarser classes of size mix the two.
  int64_t best = std::numeric_limits<int64_t>::max();
  SmallVector<Buffer> trial = buffers;
  for (double ratio : {1.01, 1.5, 2.0, 4.0, 1e30}) {
    auto getKey = [&](const Buffer &buffer) {
      double sizeClass = std::floor(std::log(buffer.bytes) / std::log(ratio));
      return std::tuple(sizeClass, buffer.last, buffer.bytes, buffer.first);
    };
    llvm::sort(trial, [&](const Buffer &a, const Buffer &b) {
      return getKey(a) > getKey(b);
    });
    for (size_t round = 0; round != rounds; ++round) {
      if (int64_t bytes = assignOffsets(trial, start, numTimes); bytes < best) {
        best = bytes;
        buffers = trial;
      }
      // The buffer that ends highest found no gap, so it chooses first next
      // time.
      Buffer *highest =
          std::ranges::max_element(trial, {}, [](const Buffer &buffer) {
            return buffer.offset + buffer.bytes;
          });
      std::rotate(trial.begin(), highest, highest + 1);
    }
  }
  return best;
}

static void planArena(func::FuncOp graph, int64_t reserved,
                      SymbolTable &symbols) {
  SmallVector<Buffer> buffers = findBuffers(graph, symbols);
  int64_t bytes = planOffsets(buffers, reserved);

  IRRewriter rewriter(graph.getContext());
  Value arena = graph.getArguments().back();
  arena.setType(MemRefType::get({bytes}, rewriter.getI8Type()));
  graph.setType(rewriter.getFunctionType(graph.front().getArgumentTypes(), {}));
  graph->setAttr(kArenaBytesAttr, rewriter.getI64IntegerAttr(bytes));
  for (Buffer &buffer : buffers) {
    rewriter.setInsertionPoint(buffer.alloc);
    rewriter.replaceOpWithNewOp<cpu::ViewOp>(
        buffer.alloc, buffer.alloc.getType(), arena, buffer.offset, Value());
  }
}

namespace {
struct PlanArenaPass : tosaic::impl::PlanArenaPassBase<PlanArenaPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto graph : getOperation().getOps<func::FuncOp>())
      if (auto reserved = graph->getAttrOfType<IntegerAttr>(kArenaBytesAttr))
        planArena(graph, reserved.getInt(), symbols);
  }
};
} // namespace

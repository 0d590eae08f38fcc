//===- OutlineKernels.cpp - Moves loop nests into shared functions --------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Preconditions.h"
#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Conversion/Access.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// Handing data from core to core is slow, so a graph of fewer cycles than this
/// runs on one thread. In a larger one all but the smallest kernels are split,
/// so that each core keeps to its own rows.
static constexpr int64_t kMinGraphCycles = 500'000;
static constexpr int64_t kMinKernelCycles = 1'000;

/// Operations that become one kernel, in order.
using Group = SmallVector<Operation *>;

static bool isStructured(Operation *op) {
  return isa_and_present<linalg::GenericOp, linalg::FillOp, cpu::ContractOp>(
      op);
}

/// Returns the fills that come straight before `op`.
static Group getFillsBefore(Operation *op) {
  Group fills;
  for (Operation *previous = op->getPrevNode();
       isa_and_present<linalg::FillOp, cpu::ViewOp, arith::ConstantOp>(
           previous);
       previous = previous->getPrevNode())
    if (isa<linalg::FillOp>(previous))
      fills.insert(fills.begin(), previous);
  return fills;
}

/// Returns `op` after the fills that initialise its outputs.
static Group withInitialValues(Operation *op) {
  auto isSameMemory = [](Value a, Value b) {
    auto viewA = a.getDefiningOp<cpu::ViewOp>();
    auto viewB = b.getDefiningOp<cpu::ViewOp>();
    return a == b || (viewA && viewB &&
                      OperationEquivalence::isEquivalentTo(
                          viewA, viewB, OperationEquivalence::exactValueMatch,
                          nullptr, OperationEquivalence::IgnoreLocations));
  };
  Group group;
  for (Operation *fill : getFillsBefore(op)) {
    OpOperand &filled = cast<linalg::FillOp>(fill).getDpsInitsMutable()[0];
    for (Value output : cast<DestinationStyleOpInterface>(op).getDpsInits()) {
      if (isSameMemory(filled.get(), output)) {
        filled.set(output);
        group.push_back(fill);
      }
    }
  }
  group.push_back(op);
  return group;
}

/// Whether `op` overwrites what its loop carries. The rest of the body needs
/// the old values, and so must not move down to `op`.
static bool updatesLoop(linalg::GenericOp op) {
  return isa<LoopLikeOpInterface>(op->getParentOp()) &&
         llvm::any_of(op.getDpsInits(), [&](Value output) {
           while (auto view = output.getDefiningOp<cpu::ViewOp>())
             output = view.getSource();
           return output.getParentBlock() != op->getBlock();
         });
}

/// Returns the contraction or reduction that writes `input`, if `consumer` can
/// take each element as it is finished and nothing else needs them.
static Operation *getFusableProducer(linalg::GenericOp consumer,
                                     OpOperand *input) {
  if (consumer.getNumReductionLoops() > 0 ||
      !input->get().getDefiningOp<memref::AllocOp>() ||
      !consumer.getMatchingIndexingMap(input).isPermutation())
    return nullptr;
  Operation *producer = nullptr;
  for (OpOperand &use : input->get().getUses()) {
    Operation *user = use.getOwner();
    if (&use == input || isa<linalg::FillOp>(user))
      continue;
    if (producer || !isStructured(user) ||
        user->getBlock() != consumer->getBlock() ||
        !llvm::equal(cast<DestinationStyleOpInterface>(user).getDpsInits(),
                     ArrayRef(use.get())))
      return nullptr;
    producer = user;
  }
  auto generic = dyn_cast_if_present<linalg::GenericOp>(producer);
  return generic && generic.getNumReductionLoops() == 0 ? nullptr : producer;
}

/// Returns the kernel that ends with `last`.
static Group formGroup(Operation *last, bool fuse) {
  if (isa<linalg::FillOp>(last)) {
    Group fills = getFillsBefore(last);
    fills.push_back(last);
    return fills;
  }
  auto consumer = dyn_cast<linalg::GenericOp>(last);
  if (!fuse || !consumer || updatesLoop(consumer))
    return withInitialValues(last);

  // Of several producers the latest is best: its inputs live no longer.
  Operation *producer = nullptr;
  for (OpOperand *input : consumer.getDpsInputOperands())
    if (Operation *candidate = getFusableProducer(consumer, input))
      if (!producer || producer->isBeforeInBlock(candidate))
        producer = candidate;
  if (!producer)
    return withInitialValues(last);
  Group group = withInitialValues(producer);
  Value between = cast<DestinationStyleOpInterface>(producer).getDpsInits()[0];
  group.insert(group.begin(), between.getDefiningOp());
  group.push_back(last);
  return group;
}

static int64_t countMacs(ArrayRef<Operation *> group) {
  for (Operation *op : group)
    if (auto contract = dyn_cast<cpu::ContractOp>(op))
      return contract.getOutput().getType().getNumElements() *
             computeProduct(contract.getWindow());
  return 0;
}

/// Estimates the time of `op`: that of its arithmetic or of its memory traffic.
static int64_t estimateCycles(linalg::GenericOp op) {
  int64_t bytes = 0;
  for (Type type : op->getOperandTypes())
    if (auto buffer = dyn_cast<MemRefType>(type))
      bytes += buffer.getNumElements() * getElementBytes(buffer);
  return std::max(bytes / 16, computeProduct(op.getStaticLoopRanges()) *
                                  std::ssize(op.getBody()->getOperations()) /
                                  32);
}

/// Estimates the time of `group` on a fast core, to within a small factor.
static int64_t estimateCycles(ArrayRef<Operation *> group) {
  int64_t cycles = 0;
  for (Operation *op : group) {
    if (auto contract = dyn_cast<cpu::ContractOp>(op))
      cycles += countMacs(op) / (32 * cpu::getGroupSize(contract.getForm()));
    else if (auto generic = dyn_cast<linalg::GenericOp>(op))
      cycles += estimateCycles(generic);
    else if (auto fill = dyn_cast<linalg::FillOp>(op))
      cycles += cast<ShapedType>(fill.output().getType()).getNumElements() / 8;
  }
  return cycles;
}

static StringRef getKind(ArrayRef<Operation *> group) {
  for (Operation *op : group) {
    if (auto contract = dyn_cast<cpu::ContractOp>(op))
      return contract.getWinograd()   ? "winograd"
             : contract.isDepthwise() ? "depthwise"
                                      : "contraction";
    if (auto generic = dyn_cast<linalg::GenericOp>(op))
      return generic.getNumReductionLoops() > 0 ? "reduction" : "elementwise";
  }
  return "fill";
}

/// Creates a function, in no module yet, that does what `group` does when
/// called with `arguments`.
static func::FuncOp createKernel(ArrayRef<Operation *> group, Location loc,
                                 SmallVectorImpl<Value> &arguments) {
  OpBuilder b(loc.getContext());
  auto kernel =
      func::FuncOp::create(b, loc, getKind(group), b.getFunctionType({}, {}));
  kernel.setPrivate();
  Block *body = kernel.addEntryBlock();
  b.setInsertionPointToStart(body);

  IRMapping mapping;
  for (Operation *op : group) {
    if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      Value local = memref::AllocaOp::create(b, loc, alloc.getType());
      mapping.map(alloc.getResult(), local);
      continue;
    }
    SetVector<Value> used(op->operand_begin(), op->operand_end());
    getUsedValuesDefinedAbove(op->getRegions(), used);
    for (Value value : used) {
      if (mapping.contains(value))
        continue;
      if (auto constant = value.getDefiningOp<arith::ConstantOp>()) {
        b.clone(*constant, mapping);
        continue;
      }
      arguments.push_back(value);
      mapping.map(value, body->addArgument(value.getType(), loc));
    }
    b.clone(*op, mapping);
  }
  func::ReturnOp::create(b, loc);
  return kernel;
}

namespace {
/// Compares kernels by what they compute.
struct KernelInfo : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *kernel) {
    llvm::hash_code hash =
        hash_value(cast<func::FuncOp>(kernel).getFunctionType());
    kernel->getRegion(0).walk([&](Operation *op) {
      hash = llvm::hash_combine(hash,
                                OperationEquivalence::computeHash(
                                    op, OperationEquivalence::ignoreHashValue,
                                    OperationEquivalence::ignoreHashValue,
                                    OperationEquivalence::IgnoreLocations));
    });
    return hash;
  }

  static bool isEqual(Operation *a, Operation *b) {
    auto isKernel = [](Operation *op) {
      return op != getEmptyKey() && op != getTombstoneKey();
    };
    return a == b || (isKernel(a) && isKernel(b) &&
                      OperationEquivalence::isRegionEquivalentTo(
                          &a->getRegion(0), &b->getRegion(0),
                          OperationEquivalence::IgnoreLocations));
  }
};

struct OutlineKernelsPass
    : tosaic::impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkOnBuffers(getOperation(), getArgument())))
      return signalPassFailure();
    if (failed(checkThreads(getOperation(), threads)))
      return signalPassFailure();
    SmallVector<Operation *> structured;
    getOperation().walk([&](Operation *op) {
      if (isStructured(op))
        structured.push_back(op);
    });

    // Groups form from their last operation, but are numbered from the first.
    SmallVector<Group> groups;
    DenseSet<Operation *> grouped;
    for (Operation *op : llvm::reverse(structured))
      if (!grouped.contains(op))
        grouped.insert_range(groups.emplace_back(formGroup(op, fuse)));

    int64_t cycles = 0;
    for (const Group &group : groups)
      cycles += estimateCycles(group);
    int64_t parts = cycles >= kMinGraphCycles ? threads.getValue() : 1;

    SymbolTable symbols(getOperation());
    DenseSet<Operation *, KernelInfo> kernels;
    for (const Group &group : llvm::reverse(groups))
      outline(group, estimateCycles(group) >= kMinKernelCycles ? parts : 1,
              symbols, kernels);
  }

  static void outline(ArrayRef<Operation *> group, int64_t parts,
                      SymbolTable &symbols,
                      DenseSet<Operation *, KernelInfo> &kernels) {
    OpBuilder b(group.back());
    Location loc = b.getFusedLoc(
        llvm::map_to_vector(group, [](Operation *op) { return op->getLoc(); }));
    SmallVector<Value> arguments;
    func::FuncOp kernel = createKernel(group, loc, arguments);

    // A part of a kernel has no way to report a failed check.
    bool hasChecks =
        kernel.walk([](cf::AssertOp) { return WalkResult::interrupt(); })
            .wasInterrupted();
    if (parts > 1 && !hasChecks) {
      kernel->setAttr(kPartsAttr, b.getI64IntegerAttr(parts));
      kernel.front().addArgument(b.getIndexType(), loc);
      auto index = [&](int64_t value) -> Value {
        return arith::ConstantIndexOp::create(b, loc, value);
      };
      Value first = index(0), end = index(parts), step = index(1);
      auto parallel = scf::ParallelOp::create(b, loc, first, end, step);
      arguments.push_back(parallel.getInductionVars().front());
      b.setInsertionPointToStart(parallel.getBody());
    }
    kernel.setType(b.getFunctionType(kernel.front().getArgumentTypes(), {}));

    auto [found, isNew] = kernels.insert(kernel);
    if (isNew) {
      kernel.setName(
          (kernel.getName() + "_" + Twine(kernels.size() - 1)).str());
      symbols.insert(kernel);
    } else {
      kernel.erase();
    }
    auto call =
        func::CallOp::create(b, loc, cast<func::FuncOp>(*found), arguments);
    if (int64_t macs = countMacs(group))
      call->setAttr(kMacsAttr, b.getI64IntegerAttr(macs));
    for (Operation *op : llvm::reverse(group))
      op->erase();
  }
};
} // namespace

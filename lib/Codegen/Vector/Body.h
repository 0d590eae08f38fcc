//===- Body.h - Runs the body of a linalg.generic on vectors ----*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_BODY_H
#define TOSAIC_LIB_CODEGEN_VECTOR_BODY_H

#include "Vector/KernelBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tosaic {

/// The steps of a kernel's loops that one vector holds.
struct Tile {
  /// Returns the position of each lane in `access`, from that of the first.
  SmallVector<int64_t> getLanes(const Access &access) const {
    return enumerateOffsets(sizes, access.strides);
  }

  /// Where each loop starts.
  SmallVector<Offset> starts;
  /// How many steps of each loop it covers. Lanes are in row-major order.
  SmallVector<int64_t> sizes;
};

/// The body of a `linalg.generic` on buffers, within the loops of a kernel.
class Body {
public:
  /// `loops` maps the kernel's loops to those of `op`.
  Body(linalg::GenericOp op, AffineMap loops);

  /// Places `op` in the loops of the producer that writes `buffer` at
  /// `written`.
  static Body getConsumer(linalg::GenericOp op, Value buffer,
                          AffineMap written);

  /// Every access, for a kernel that rearranges its loops.
  SmallVector<Access *> getAccesses();

  /// The accesses of the inputs that the body reads.
  SmallVector<const Access *> getReads() const;
  const Access &getAccess(unsigned number) const { return operands[number]; }
  const Access &getWrite() const { return operands.back(); }

  /// The size of an element of the first output.
  int64_t getOutputBytes() const {
    return getElementBytes(getOp().getOutputs()[0].getType());
  }

  /// A number of lanes for which the body's values fit in registers. If the
  /// lanes all lie along `loop`, what is the same in each stays a scalar.
  int64_t getPreferredLanes(const CPUModel &model,
                            std::optional<unsigned> loop = {}) const;

  /// Loads what the operand `number` holds in `tile`.
  Value load(KernelBuilder &b, const Tile &tile, unsigned number) const;

  /// Prefetches the runs of `tile` in each operand that the caches do not keep.
  void prefetch(KernelBuilder &b, const Tile &tile) const;

  /// Values that stand for operands, by number, in place of their memory.
  using Given = llvm::SmallDenseMap<unsigned, Value>;

  /// Returns what the body yields in `tile`: vectors, or scalars where all the
  /// lanes are the same.
  Values evaluate(KernelBuilder &b, const Tile &tile, const Given &given) const;

  /// Stores `results` to the outputs.
  void store(KernelBuilder &b, const Tile &tile, ValueRange results) const;

  /// Evaluates a consumer on its producer's `value`, and stores the results.
  void consume(KernelBuilder &b, const Tile &tile, Value value) const {
    store(b, tile, evaluate(b, tile, {{produced, value}}));
  }

  /// If a consumer starts by adding an operand to its producer's value, removes
  /// the addition and returns the operand's number. The producer can then start
  /// its sum from that operand. `canTake` says which operands suit it. An
  /// addition of floats must allow reassociation.
  std::optional<unsigned>
  takeAddend(function_ref<bool(const Access &)> canTake);

  linalg::GenericOp getOp() const { return op; }

private:
  linalg::GenericOp op;
  SmallVector<Access> operands;
  /// The value of `linalg.index` for each of the op's loops, where it is used.
  SmallVector<std::optional<Access>> indices;
  /// In a consumer, the number of the operand that its producer computes.
  unsigned produced = ~0U;
};

/// Merges each of the loops from `begin` to `end` into the next one there, if
/// all `accesses` step through both as through one. It is left with one step.
void mergeLoops(MutableArrayRef<int64_t> sizes, unsigned begin, unsigned end,
                ArrayRef<Access *> accesses);

/// Creates `op` again on `operands`, with vectors for results if any operand is
/// one.
Values replay(VectorBuilder &b, Operation *op, ValueRange operands);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_BODY_H

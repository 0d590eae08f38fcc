//===- Simplifier.h - One sweep over a graph --------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_TRANSFORMS_SIMPLIFIER_H
#define TOSAIC_LIB_TRANSFORMS_SIMPLIFIER_H

#include "tosaic/Dialect/Ops.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OperationSupport.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::tosaic {

/// Visits the ops of a graph in order. An op's operands are already as simple
/// as they get, so a rewrite need only look one op up.
class Simplifier {
public:
  explicit Simplifier(MLIRContext *context) : builder(context) {}

  void run(Block &graph);

  /// Creates an op before the current one, and returns its simplest form.
  template <typename Op, typename... Args>
  Value create(Location loc, Args &&...args) {
    return simplify(Op::create(builder, loc, std::forward<Args>(args)...));
  }

  /// Copies `op` with other leading operands and another result shape. `adjust`
  /// may change the copy's attributes.
  Value recreate(Operation *op, ValueRange operands, ArrayRef<int64_t> shape,
                 function_ref<void(Operation *)> adjust = nullptr);

  /// Whether `value` follows from constants alone, so that it will be folded.
  bool isConstant(Value value) const { return constants.contains(value); }

  /// Whether the graph already has this transposition of `input`.
  bool hasTranspose(Value input, ArrayRef<int64_t> perms);

  /// Orders values by when they are computed. Inputs come first.
  unsigned getPosition(Value value) const { return positions.lookup(value); }

private:
  /// Returns what replaces the one result of `op`, which may be erased.
  Value simplify(Operation *op);

  /// Compares ops by what they compute.
  struct SameValue : DenseMapInfo<Operation *> {
    static unsigned getHashValue(const Operation *op);
    static bool isEqual(const Operation *left, const Operation *right);
  };

  OpBuilder builder;
  DenseSet<Operation *, SameValue> known;
  DenseSet<Value> constants;
  DenseMap<Value, unsigned> positions;
  /// The sinkings that are under way.
  unsigned depth = 0;
};

/// Each of these returns a value that is equal to the result of `op`, or null.
/// @{

/// Removes an op that does nothing, or merges it with the op above.
Value mergeWithInput(Simplifier &simplifier, Operation *op);
/// Computes `op` before the TRANSPOSE of its input.
Value sinkTranspose(Simplifier &simplifier, Operation *op);
/// Computes `op` before the RESHAPE of its input.
Value sinkReshape(Simplifier &simplifier, Operation *op);

/// @}

/// Erases the ops of `graph` whose results are not needed.
void eraseUnused(Block &graph);

inline RankedTensorType getTensorType(Value value) {
  return cast<RankedTensorType>(value.getType());
}

/// Whether transposing a tensor of this shape leaves its elements in order.
bool movesOnlyUnitAxes(ArrayRef<int64_t> shape, ArrayRef<int64_t> perms);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_TRANSFORMS_SIMPLIFIER_H

//===- Checks.h - Checks that many verifiers make ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_DIALECT_CHECKS_H
#define TOSAIC_LIB_DIALECT_CHECKS_H

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Rules.h"

namespace mlir::tosaic {

using Shape = SmallVector<int64_t, 6>;

inline ArrayRef<int64_t> getShape(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

/// Returns the type of `tensor` with another shape. Sizes below one, which only
/// an illegal op has, become zero, so that the verifier sees a static type.
RankedTensorType withShape(Value tensor, ArrayRef<int64_t> shape);

/// Whether there are `length` values and each fits 32 bits. A product of two
/// such values, or of one and a size, cannot overflow.
bool isWellFormed(ArrayRef<int64_t> values, size_t length);

/// Writes values as `[1, 2]`.
std::string formatList(ArrayRef<int64_t> values);

/// The checks of one op. Each reports the rule that is broken and returns
/// false, so a verifier is a conjunction that stops at the first broken rule.
class Checks {
public:
  explicit Checks(Operation *op) : op(op) {}

  /// Reports `rule` with `message` unless `condition` holds.
  bool that(bool condition, Rule rule, const Twine &message) const;

  bool rank(StringRef name, Value tensor, size_t expected) const;
  /// `tensor` has at least one axis.
  bool hasAxes(StringRef name, Value tensor) const;
  /// `tensor` has the rank of the first operand.
  bool sameRank(const Twine &name, Value tensor,
                Rule rule = Rule::RankMismatch) const;
  /// `axis` is an axis of the first operand.
  bool axis(int64_t axis) const;

  bool shape(Rule rule, const Twine &name, Value tensor,
             ArrayRef<int64_t> expected) const;
  bool equal(Rule rule, const Twine &name, int64_t value,
             int64_t expected) const;

  /// A zero point or the like has the shape `[length]`.
  bool parameter(StringRef name, Value tensor, int64_t length = 1) const;
  /// An attribute is well formed, as above. `rule` names a wrong length.
  bool attribute(StringRef name, ArrayRef<int64_t> values, size_t length,
                 Rule rule = Rule::WrongAttribute) const;

  /// Bounds on `values[index]`.
  bool atLeast(Rule rule, StringRef name, ArrayRef<int64_t> values,
               size_t index, int64_t bound) const;
  bool below(Rule rule, StringRef name, ArrayRef<int64_t> values, size_t index,
             int64_t bound) const;
  bool allAtLeast(Rule rule, StringRef name, ArrayRef<int64_t> values,
                  int64_t bound) const;

private:
  Operation *op;
};

/// Whether `check(index)` holds for each index below `count`, in order.
inline bool forEach(size_t count, function_ref<bool(size_t)> check) {
  return llvm::all_of(llvm::seq(count), check);
}

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_DIALECT_CHECKS_H

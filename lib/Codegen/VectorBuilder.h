//===- VectorBuilder.h - Builds operations on 1-D vectors -------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTORBUILDER_H
#define TOSAIC_LIB_CODEGEN_VECTORBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tosaic {

/// Returns the number of lanes of `value`; a scalar has one.
int64_t getLanes(Value value);

/// Builds constants, casts and shuffles of scalars and 1-D vectors.
class VectorBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// Creates an operation that has one result, or returns what it folds to.
  template <typename Op, typename... Args>
  Value make(Args &&...args) {
    return createOrFold<Op>(std::forward<Args>(args)...);
  }

  /// Returns `value` in each lane of `type`, which may be a scalar.
  Value constant(Type type, int64_t value);
  Value index(int64_t value) { return constant(getIndexType(), value); }

  /// Repeats a scalar in `lanes` lanes. A vector is returned as it is.
  Value broadcast(Value value, int64_t lanes);

  /// Converts each lane to `element`. Integers are signed.
  Value convert(Value value, Type element);

  /// Sees the bits of a vector as lanes of `element`.
  Value bitcast(Value vector, Type element);

  /// Returns `lanes` lanes, of which lane `i` is lane `pick(i)` of `first`
  /// followed by `second`, or undefined if that is negative.
  Value shuffle(Value first, Value second, int64_t lanes,
                function_ref<int64_t(int64_t)> pick);
  Value shuffle(Value vector, int64_t lanes,
                function_ref<int64_t(int64_t)> pick) {
    return shuffle(vector, vector, lanes, pick);
  }

  /// Returns `lanes` lanes from `start`. Those past the end are undefined.
  Value slice(Value vector, int64_t start, int64_t lanes);
  Value concat(ArrayRef<Value> vectors);

  /// Applies `body` to slices of `lanes` lanes of `operands`, and joins the
  /// results.
  Value mapSlices(ArrayRef<Value> operands, int64_t lanes,
                  function_ref<Value(ArrayRef<Value>)> body);
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTORBUILDER_H

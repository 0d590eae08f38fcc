//===- Lowerings.h - The lowering of each operator --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CONVERSION_LOWERINGS_H
#define TOSAIC_LIB_CONVERSION_LOWERINGS_H

#include "TensorBuilder.h"
#include "tosaic/Dialect/Ops.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tosaic {

/// Builds what replaces `op`, and returns its results. Each family of operators
/// has one, which returns nothing for the operators of the others.
using FamilyResult = std::optional<SmallVector<Value>>;

FamilyResult lowerControlFlow(Operation *op, TensorBuilder &b);
FamilyResult lowerConvolution(Operation *op, TensorBuilder &b);
FamilyResult lowerDataLayout(Operation *op, TensorBuilder &b);
FamilyResult lowerElementwise(Operation *op, TensorBuilder &b);
FamilyResult lowerFourier(Operation *op, TensorBuilder &b);
FamilyResult lowerIndexing(Operation *op, TensorBuilder &b);
FamilyResult lowerReduction(Operation *op, TensorBuilder &b);
FamilyResult lowerTypeConversion(Operation *op, TensorBuilder &b);

/// Replaces `variable` by a mutable global.
void lowerVariable(VariableOp variable, LoweringState &state);

/// Calls the overload of `lower` for `op`, if it is one of `OpTs`. That returns
/// a StoredTensor, or any number of Values.
template <typename... OpTs, typename LowerT>
FamilyResult dispatch(Operation *op, LowerT lower) {
  return llvm::TypeSwitch<Operation *, FamilyResult>(op)
      .template Case<OpTs...>([&](auto typed) -> SmallVector<Value> {
        if constexpr (std::is_same_v<decltype(lower(typed)), StoredTensor>)
          return {lower(typed).value};
        else
          return lower(typed);
      })
      .Default(std::nullopt);
}

inline OnNaN getOnNaN(NanMode mode) {
  return mode == NanMode::Ignore ? OnNaN::Ignore : OnNaN::Propagate;
}

/// The type that sums of `elementType` are kept in: f32, or its storage type.
inline Type getAccumulatorType(Type elementType) {
  if (isa<FloatType>(elementType))
    return Float32Type::get(elementType.getContext());
  return getStorageType(RankedTensorType::get({}, elementType))
      .getElementType();
}

/// An input of a sum, whose elements stand for themselves less a zero point
/// that is known at compile time.
struct Centred {
  /// Returns what the element `x` stands for, as a `type`.
  Scalar getValue(Scalar x, Type type) const {
    return x.isFloat() ? x : x.to(type) - zeroPoint;
  }

  StoredTensor tensor;
  int64_t zeroPoint;
  /// No integer stands for a greater magnitude.
  int64_t bound;
  /// Whether many of its elements are likely to be zero.
  bool isRectified = false;
};

/// Returns `operand` as a Centred. If `zeroPoint` varies, it is subtracted now.
Centred centre(TensorBuilder &b, Value operand, Value zeroPoint);

/// The specification's apply_scale_32, for a shift from `minShift` to
/// `maxShift`.
Scalar applyScale(Scalar value, Scalar multiplier, Scalar shift,
                  bool doubleRound, int64_t minShift, int64_t maxShift);

/// Limits an integer to the range of `width` bits, and narrows it to them.
Scalar saturate(Scalar value, unsigned width, bool isUnsigned = false);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CONVERSION_LOWERINGS_H

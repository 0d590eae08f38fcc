//===- Expr.h - A tensor of a model being imported --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_EXPR_H
#define TOSAIC_FRONTEND_EXPR_H

#include "tosaic/Support/Tensor.h"

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/Value.h"

#include <limits>
#include <memory>

namespace mlir::tosaic::frontend {

class GraphBuilder;
struct Scaled;

using Shape = SmallVector<int64_t>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A tensor as a framework sees it, with the types that TOSA lacks. It is one
/// of three things:
///
/// - a constant, which stays out of the IR until an op needs it, so that shape
///   arithmetic and the rearranging of weights leave no trace;
/// - a value in the IR, held in the type that `getCarrierType` gives;
/// - `Scaled` integers, which become floats only if an op needs floats.
///
/// An expression is false if it is absent or if its builder has failed. Every
/// helper accepts a false operand and then returns a false result, so callers
/// compose them without checking each step.
class Expr {
public:
  Expr() = default;

  explicit operator bool() const;
  GraphBuilder &getBuilder() const { return *builder; }

  ElementType getType() const { return type; }
  bool isFloat() const { return tosaic::isFloat(type); }
  bool isBool() const { return type == ElementType::Bool; }

  const Shape &getShape() const { return shape; }
  int64_t getRank() const { return std::ssize(shape); }
  int64_t getNumElements() const { return llvm::product_of(shape); }

  /// The size of `axis`, which counts from the end if it is negative. An axis
  /// that the tensor lacks has size 1, as in broadcasting.
  int64_t dim(int64_t axis) const;

  /// Makes a negative `axis` count from the start. Reports an axis that is out
  /// of range, and returns whether the expression is still true.
  bool resolveAxis(int64_t &axis) const;

  /// Reports a rank outside `[low, high]`, and returns whether the expression
  /// is still true.
  bool expectRank(int64_t low, int64_t high) const;
  bool expectRank(int64_t rank) const { return expectRank(rank, rank); }

  /// The same for a type other than a float.
  bool expectFloat() const;

  /// Writes the type as in `1x3xf32`.
  std::string str() const { return formatType(type, shape); }

  bool isConstant() const { return elements != nullptr; }

  /// The elements of a constant, in the type that `getStorageType` gives.
  TensorRef getElements() const;

  /// The elements of a tensor that decides a shape or an attribute. If it is
  /// not a constant, reports which of the model's inputs it depends on.
  Shape getInts() const;
  SmallVector<double> getFloats() const;

  /// The same for a tensor that must have one element.
  int64_t getInt() const;
  double getFloat() const;

  /// Null unless this is `Scaled` integers.
  const Scaled *getScaled() const { return scaled.get(); }

  /// The same constant or value, as a type that is held in the same way.
  Expr withType(ElementType newType) const;

private:
  friend class GraphBuilder;

  struct Elements {
    ArrayRef<char> bytes;
    std::shared_ptr<const void> owner;
    /// The attributes made so far, so that shared weights stay shared.
    SmallVector<ElementsAttr, 1> attributes;
  };

  /// Returns this as a constant, or reports why it is none.
  Expr expectConstant() const;
  bool expectOneElement() const;

  GraphBuilder *builder = nullptr;
  ElementType type = ElementType::F32;
  Shape shape;
  std::shared_ptr<Elements> elements;
  Value value;
  std::shared_ptr<const Scaled> scaled;
};

/// The reals `clamp(scale * (values - zeroPoint), low, high)`. The scale and
/// the zero point have the rank of the values, and broadcast against them.
struct Scaled {
  Expr values;
  Expr scale;
  Expr zeroPoint;
  double low = -infinity;
  double high = infinity;
};

/// The type that a constant's elements are stored in. Narrow floats are f32.
ElementType getStorageType(ElementType type);

/// The type that carries a value through the graph. Narrow floats are f32, and
/// are rounded only by casts and at the outputs. i64 is i32, with checks. An
/// unsigned integer is the signed one that is less by half of the range, which
/// keeps both order and differences.
ElementType getCarrierType(ElementType type);

/// What an integer of `type` has above its carrier.
int64_t getCarrierOffset(ElementType type);

/// The ends of a type's range, which are infinite for floats.
double getLowest(ElementType type);
double getHighest(ElementType type);

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_EXPR_H

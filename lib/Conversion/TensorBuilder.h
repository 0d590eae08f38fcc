//===- TensorBuilder.h - Builds the linalg form of operators ----*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CONVERSION_TENSORBUILDER_H
#define TOSAIC_LIB_CONVERSION_TENSORBUILDER_H

#include "tosaic/Conversion/Passes.h"
#include "tosaic/Conversion/Scalar.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/SymbolTable.h"

#include <optional>

namespace mlir::tosaic {

using Shape = SmallVector<int64_t>;

/// Returns the tensor type that holds the TOSA tensor type `type` in memory.
RankedTensorType getStorageType(Type type);
SmallVector<Type> getStorageTypes(TypeRange types);

/// Returns the readable `attr` with its storage type.
ElementsAttr getStorageAttr(ElementsAttr attr);

/// A tensor in its storage type, with the type that its elements stand for.
struct StoredTensor {
  Value value;
  /// Null if a body is to see the elements just as they are stored.
  Type elementType;

  RankedTensorType getType() const {
    return cast<RankedTensorType>(value.getType());
  }
  ArrayRef<int64_t> getShape() const { return getType().getShape(); }

  /// This tensor, for an operator that only moves its elements.
  StoredTensor raw() const { return {value, Type()}; }

  /// The elements, or null if they are not known at compile time.
  ElementsAttr getConstant() const;

  /// The value of every element, or null if no such value is known.
  TypedAttr getSplat() const;
  std::optional<int64_t> getSplatInt() const;
};

/// An input of a loop nest.
struct Read {
  /// Reads at the position of the result. The last axes line up, and axes that
  /// are missing or have size 1 broadcast.
  Read(StoredTensor tensor) : tensor(tensor) {}

  /// Reads at `indices`, which are linear in the loops.
  Read(StoredTensor tensor, ArrayRef<AffineExpr> indices)
      : tensor(tensor), indices(indices) {}

  StoredTensor tensor;
  SmallVector<AffineExpr> indices;
};

/// What the lowerings of a module's operators share.
struct LoweringState {
  LoweringState(ModuleOp module, TosaicToLinalgPassOptions options)
      : options(options), symbols(module) {}

  TosaicToLinalgPassOptions options;
  SymbolTable symbols;
  /// The tensors lowered so far.
  IRMapping tensors;
  /// In checked code, a variable with no initial value has a second global,
  /// which says whether it has been written.
  DenseMap<StringAttr, FlatSymbolRefAttr> writtenFlags;
  unsigned numCustomCalls = 0;
};

/// Builds what replaces one operator.
///
/// The body of a loop nest is a function from one Scalar for each input to the
/// result's. It sees every float as an f32 and a boolean as an i8 of 0 or 1; it
/// may return an f32 for any float, and an i1 for a boolean.
class TensorBuilder : public ImplicitLocOpBuilder {
public:
  /// Inserts where `builder` does.
  TensorBuilder(Operation *op, const OpBuilder &builder, LoweringState &state)
      : ImplicitLocOpBuilder(op->getLoc(), builder), op(op), state(state) {}

  LoweringState &getState() const { return state; }

  /// Returns the lowered form of an operand.
  StoredTensor operator[](Value operand) const;
  SmallVector<Value> lookup(ValueRange operands) const;

  /// Lowers the operators of `region`, with `arguments` for its own, at the
  /// insertion point. Returns what it yields.
  SmallVector<Value> lowerRegion(Region &region, ValueRange arguments);

  //===--------------------------------------------------------------------===//
  // Loop nests
  //===--------------------------------------------------------------------===//

  /// Computes each element of a tensor of `type` with `body`.
  template <size_t N, typename BodyT>
  StoredTensor map(ShapedType type, const Read (&inputs)[N], BodyT body) {
    return createMap(type, inputs, spread<N>(body));
  }
  StoredTensor map(ShapedType type, function_ref<Scalar()> body) {
    return createMap(type, {}, [&](ArrayRef<Scalar>) { return body(); });
  }

  /// Computes each element of a tensor of `type`, which must be a storage type
  /// other than a small float, by starting from `initial` and applying `body`
  /// in `numLoops` further loops. Its last argument is the accumulator.
  template <size_t N, typename BodyT>
  StoredTensor reduce(ShapedType type, Term initial, unsigned numLoops,
                      const Read (&inputs)[N], BodyT body) {
    return createReduction(type, initial, numLoops, inputs,
                           spread<N + 1>(body));
  }

  /// The loop at `position`, for use in indices.
  AffineExpr loop(unsigned position) { return getAffineDimExpr(position); }
  SmallVector<AffineExpr> loops(unsigned first, unsigned count);

  /// An input without content, which gives `shape` to the loops from `first`.
  Read loopBounds(unsigned first, ArrayRef<int64_t> shape);

  /// Converts the elements of `tensor` to `elementType`, as a body would.
  StoredTensor convert(StoredTensor tensor, Type elementType);

  /// Converts fp8 to f32, ahead of loops that read each element many times.
  StoredTensor widenFP8(StoredTensor tensor);

  //===--------------------------------------------------------------------===//
  // Within a body
  //===--------------------------------------------------------------------===//

  Scalar constant(Type type, Term number) {
    return Scalar::constant(*this, type, number);
  }

  /// The counter of the loop at `position`, as an index.
  Scalar index(unsigned position);

  /// Reads `tensor` at `indices`, which may have any integer type and must be
  /// in bounds.
  Scalar extract(StoredTensor tensor, ArrayRef<Scalar> indices);

  /// Whether the specification's REQUIRE conditions are compiled in.
  bool isChecked() const { return state.options.checked; }

  /// A REQUIRE. `failure` says what is wrong if `condition` is false.
  void require(Scalar condition, const Twine &failure);

  /// As `require`, but compiled into every program.
  void enforce(Scalar condition, const Twine &failure);

  /// Adds or subtracts; integers are required to fit `width` bits, by default
  /// those of their type.
  Scalar add(Scalar x, Scalar y, unsigned width = 0);
  Scalar subtract(Scalar x, Scalar y);

  /// Adds `x` to a sum whose terms are known not to overflow if `isBounded`.
  Scalar accumulate(Scalar sum, Scalar x, unsigned width, bool isBounded);

  //===--------------------------------------------------------------------===//
  // Whole tensors
  //===--------------------------------------------------------------------===//

  StoredTensor constant(ElementsAttr attr);

  /// A constant of i32 or f32.
  template <typename T>
  StoredTensor table(ArrayRef<int64_t> shape, ArrayRef<T> values) {
    Type type = std::is_integral_v<T> ? Type(getI32Type()) : getF32Type();
    return constant(
        DenseElementsAttr::get(RankedTensorType::get(shape, type), values));
  }

  /// Returns a zero point. One that TOSA allows only to be zero is a constant
  /// zero, whatever computes `operand`.
  StoredTensor zeroPoint(Value operand, bool isUnsigned = false);

  /// Reads the only element of `tensor`, outside any body.
  Scalar element(StoredTensor tensor);

  StoredTensor fill(ShapedType type, Term number);

  //===--------------------------------------------------------------------===//
  // Moving elements
  //===--------------------------------------------------------------------===//

  /// Gives a tensor of `shape` with the elements that `input` reads.
  StoredTensor copy(ArrayRef<int64_t> shape, Read input);

  /// As `copy`, but a constant stays a constant whatever the options are.
  StoredTensor rearrange(ArrayRef<int64_t> shape, Read input);

  StoredTensor reshape(StoredTensor tensor, ArrayRef<int64_t> shape);

  StoredTensor slice(StoredTensor tensor, ArrayRef<int64_t> start,
                     ArrayRef<int64_t> size);
  StoredTensor slice(StoredTensor tensor, ArrayRef<OpFoldResult> start,
                     ArrayRef<int64_t> size);

  /// Returns `tensor` with `part` written at `start`.
  StoredTensor insert(StoredTensor part, StoredTensor tensor,
                      ArrayRef<OpFoldResult> start);

  /// `padding` has the amounts before and after each axis from `firstAxis` on.
  StoredTensor pad(StoredTensor tensor, unsigned firstAxis,
                   ArrayRef<int64_t> padding, Value filler);

private:
  using Body = function_ref<Scalar(ArrayRef<Scalar>)>;

  /// Adapts a function of `N` Scalars to a Body.
  template <size_t N, typename BodyT>
  static auto spread(BodyT &body) {
    return [&](ArrayRef<Scalar> values) {
      return [&]<size_t... I>(std::index_sequence<I...>) {
        return body(values[I]...);
      }(std::make_index_sequence<N>());
    };
  }

  StoredTensor createMap(ShapedType type, ArrayRef<Read> inputs, Body body);
  StoredTensor createReduction(ShapedType type, Term initial, unsigned numLoops,
                               ArrayRef<Read> inputs, Body body);
  StoredTensor createGeneric(StoredTensor output, unsigned numReductionLoops,
                             ArrayRef<Read> inputs, Body body);

  Scalar load(Value stored, Type elementType);
  Scalar store(Scalar value, StoredTensor tensor);

  Operation *op;
  LoweringState &state;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CONVERSION_TENSORBUILDER_H

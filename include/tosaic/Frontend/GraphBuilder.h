//===- GraphBuilder.h - The graph that an importer fills --------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_GRAPHBUILDER_H
#define TOSAIC_FRONTEND_GRAPHBUILDER_H

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Rules.h"
#include "tosaic/Frontend/Expr.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/FormatVariadic.h"

#include <tuple>

namespace mlir::tosaic::frontend {

using Exprs = SmallVector<Expr, 2>;

/// Builds one graph. The first error is emitted, and from then on every
/// expression is false and nothing more is built.
class GraphBuilder {
public:
  GraphBuilder(MLIRContext &context, StringRef fileName);

  /// Says what is being translated, such as `Conv` and the name of its result,
  /// for locations and errors.
  void setSubject(StringRef kind, StringRef name);

  /// Gives another `name` to a `result` of the subject that has an op of its
  /// own.
  void setName(const Expr &result, StringRef name);

  bool ok() const { return !hasFailed; }

  /// Reports that the model breaks `rule`.
  template <typename... Args>
  Expr invalid(Rule rule, const char *format, Args &&...args) {
    return fail(rule, llvm::formatv(format, std::forward<Args>(args)...));
  }

  /// Reports any other reason why the model cannot be imported.
  template <typename... Args>
  Expr refuse(const char *format, Args &&...args) {
    return fail({}, llvm::formatv(format, std::forward<Args>(args)...));
  }

  /// Counts one operator with a result of `shape`, and reports if either is
  /// past its limit. Returns `ok()`.
  bool admit(ArrayRef<int64_t> shape);

  /// Calls `step` with each index below `count`, until there is an error. Steps
  /// cost alike, so too many for the limit on operators are refused early.
  void unroll(int64_t count, function_ref<void(int64_t)> step);

  Expr addInput(const TensorSpec &spec);
  void addOutput(const TensorSpec &spec, const Expr &output);

  /// Returns the module, without unused ops, or null after an error.
  OwningOpRef<ModuleOp> finish();

  /// Makes a constant of bytes from the model, which `owner` keeps alive.
  Expr constant(ElementType type, ArrayRef<int64_t> shape, ArrayRef<char> bytes,
                std::shared_ptr<const void> owner);

  /// Makes a constant whose zeroed storage `fill` writes.
  Expr compute(ElementType type, ArrayRef<int64_t> shape,
               function_ref<void(Tensor &)> fill);

  /// Makes a constant whose element at each row-major index is
  /// `element(index)`.
  template <typename Fn>
  Expr generate(ElementType type, ArrayRef<int64_t> shape, Fn element) {
    return compute(type, shape, [&](Tensor &tensor) {
      bool holdsFloats = isFloat(type);
      for (int64_t index : llvm::seq(tensor.getNumElements())) {
        if (holdsFloats)
          tensor.setDouble(index, static_cast<double>(element(index)));
        else
          tensor.setInt(index, static_cast<int64_t>(element(index)));
      }
    });
  }

  /// A constant of rank 0. An integer type saturates `value`.
  Expr scalar(ElementType type, double value);
  Expr vector(ElementType type, ArrayRef<int64_t> values);
  /// The i32 constant 0, 1, ..., `size - 1`.
  Expr iota(int64_t size);

  /// Whether a result of `shape` is to be computed now: its operands are
  /// constants, and it is small or no larger than one of them.
  bool shouldFold(ArrayRef<int64_t> shape, ArrayRef<Expr> operands) const;

  /// The elements of `constant` under another shape, without a copy.
  Expr reinterpret(const Expr &constant, ArrayRef<int64_t> shape);

  /// Makes an expression of `type` that stands for `scaled`.
  Expr defer(ElementType type, Scaled scaled);

  /// Emits an `Op` whose result carries `type`. The arguments are those of the
  /// op's builder, with expressions in place of values. TOSA has no empty
  /// tensors, so an empty result is a constant instead.
  template <typename Op, typename... Args>
  Expr create(ElementType type, ArrayRef<int64_t> shape, const Args &...args) {
    if (llvm::is_contained(shape, 0))
      return compute(type, shape, [](Tensor &) {});
    if (!admit(shape))
      return {};
    Type resultType = getCarrier(type, shape);
    std::tuple arguments{getArgument(args)...};
    if (!ok())
      return {};
    return wrap(type, std::apply(
                          [&](const auto &...values) -> Value {
                            return Op::create(ops, loc, resultType, values...);
                          },
                          arguments));
  }

  /// Rounds a float that is carried as f32 to `type`.
  Expr roundTo(const Expr &input, ElementType type);

  /// Emits a `cond_if`. The branches may use any expression made before it.
  Exprs createIf(const Expr &condition, function_ref<Exprs()> buildThen,
                 function_ref<Exprs()> buildElse);

  /// Emits a `while_loop`. Its graphs may use only the state and constants.
  Exprs createWhile(ArrayRef<Expr> state,
                    function_ref<Expr(ArrayRef<Expr>)> buildCondition,
                    function_ref<Exprs(ArrayRef<Expr>)> buildBody);

  /// Runs `build` one level deeper in the model's graphs, unless that is past
  /// the limit.
  Exprs nest(function_ref<Exprs()> build);

  /// The names of the model's inputs that `expr` is computed from.
  SmallVector<std::string> findInputsOf(const Expr &expr);

  MLIRContext *getContext() const { return ops.getContext(); }

  /// Set while building values that are later rounded to whole numbers, where
  /// an error in the last bit becomes an error of 1. Quotients and square
  /// roots then spend more operators to be exact.
  bool feedsRounding = false;

private:
  Expr fail(std::optional<Rule> rule, const Twine &message);

  Expr make(ElementType type, ArrayRef<int64_t> shape);
  Expr wrap(ElementType type, Value value);
  RankedTensorType getCarrier(ElementType type, ArrayRef<int64_t> shape);
  ElementsAttr getAttribute(const Expr &constant);

  Value getArgument(const Expr &expr);
  SmallVector<Value> getArgument(ArrayRef<Expr> exprs);
  template <typename T>
    requires(!std::is_convertible_v<T, ArrayRef<Expr>>)
  T getArgument(const T &attribute) {
    return attribute;
  }

  /// Converts between a type at the model's boundary and its carrier.
  Value convertAtBoundary(Value value, ElementType type, ElementType to);

  /// Builds a graph that takes `state` in `region`, and returns what it yields.
  Exprs buildGraph(Region &region, ArrayRef<Expr> state,
                   function_ref<Exprs(ArrayRef<Expr>)> build);
  bool expectSameTypes(ArrayRef<Expr> first, ArrayRef<Expr> second);
  Exprs wrapResults(Operation *op, ArrayRef<Expr> like);

  OpBuilder ops;
  Location fileLoc;
  Location loc;
  OwningOpRef<ModuleOp> module;
  func::FuncOp graph;
  SmallVector<DictionaryAttr> inputAttributes;
  SmallVector<DictionaryAttr> outputAttributes;
  SmallVector<Value> outputs;

  std::string subject;
  bool hasFailed = false;

  unsigned numOperators = 0;
  unsigned depth = 0;
  /// How much more may be computed at import. It grows with the model's own
  /// constants, so that time and memory stay linear in the model's size.
  int64_t spareBytes;
};

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_GRAPHBUILDER_H

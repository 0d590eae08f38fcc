//===- MathExpansion.cpp - Math without a library -------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conversion/MathExpansion.h"

#include "Elementary.h"
#include "SmallFloat.h"
#include "tosaic/Conversion/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "tosaic/Conversion/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// Replaces an operation from one element type to another by a function of its
/// operands.
class Expansion : public RewritePattern {
public:
  using Function = std::function<Scalar(ArrayRef<Scalar>)>;

  Expansion(StringRef name, Type from, Type to, Function function)
      : RewritePattern(name, /*benefit=*/1, from.getContext()), from(from),
        to(to), function(std::move(function)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (getElementTypeOrSelf(op->getOperand(0)) != from ||
        getElementTypeOrSelf(op->getResult(0)) != to)
      return failure();
    ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
    SmallVector<Scalar> operands;
    for (Value operand : op->getOperands())
      operands.emplace_back(builder, operand);
    rewriter.replaceOp(op, Value(function(operands)));
    return success();
  }

private:
  Type from;
  Type to;
  Function function;
};

struct ExpandMathPass : tosaic::impl::ExpandMathPassBase<ExpandMathPass> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateMathExpansionPatterns(patterns,
                                  {fma, roundingInstructions, f16Conversions});
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

/// Expands an `OpT` on f32 to `function` of its operands.
template <typename OpT>
static void expand(RewritePatternSet &patterns, Expansion::Function function) {
  Type f32 = Float32Type::get(patterns.getContext());
  patterns.add<Expansion>(OpT::getOperationName(), f32, f32,
                          std::move(function));
}

/// Expands the conversions between `format` and f32.
static void expandFormat(RewritePatternSet &patterns, FloatType format) {
  Type f32 = Float32Type::get(patterns.getContext());
  patterns.add<Expansion>(
      arith::ExtFOp::getOperationName(), format, f32,
      [=](ArrayRef<Scalar> x) { return decodeFloat(x[0].bits(), format); });
  patterns.add<Expansion>(arith::TruncFOp::getOperationName(), f32, format,
                          [=](ArrayRef<Scalar> x) {
                            return encodeFloat(x[0], format).bitcast(format);
                          });
}

void tosaic::populateMathExpansionPatterns(RewritePatternSet &patterns,
                                           MathFeatures features) {
  using Operands = ArrayRef<Scalar>;
  Elementary f(features.fma);
  expand<math::ExpOp>(patterns, [=](Operands x) { return f.exp(x[0]); });
  expand<math::LogOp>(patterns, [=](Operands x) { return f.log(x[0]); });
  expand<math::PowFOp>(patterns, [=](Operands x) { return f.pow(x[0], x[1]); });
  expand<math::TanhOp>(patterns, [=](Operands x) { return f.tanh(x[0]); });
  expand<math::ErfOp>(patterns, [=](Operands x) { return f.erf(x[0]); });
  expand<math::SinOp>(patterns, [=](Operands x) { return f.sin(x[0]); });
  expand<math::CosOp>(patterns, [=](Operands x) { return f.cos(x[0]); });

  // LLVM calls fmaxf for these wherever it can narrow them to f16, and Arm's
  // instructions do not ignore a signalling NaN.
  expand<arith::MaxNumFOp>(patterns, [](Operands x) {
    return select((x[0] > x[1]) | isNaN(x[1]), x[0], x[1]);
  });
  expand<arith::MinNumFOp>(patterns, [](Operands x) {
    return select((x[0] < x[1]) | isNaN(x[1]), x[0], x[1]);
  });

  if (!features.roundingInstructions) {
    expand<math::RoundEvenOp>(
        patterns, [](Operands x) { return Elementary::roundEven(x[0]); });
    expand<math::FloorOp>(patterns,
                          [](Operands x) { return Elementary::floor(x[0]); });
    expand<math::CeilOp>(patterns,
                         [](Operands x) { return Elementary::ceil(x[0]); });
  }

  expandFormat(patterns, BFloat16Type::get(patterns.getContext()));
  if (!features.f16Conversions)
    expandFormat(patterns, Float16Type::get(patterns.getContext()));
}

//===- ArithmeticOps.cpp - Arithmetic and reductions ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Call.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Product.h"
#include "tosaic/Frontend/Reduction.h"

namespace mlir::tosaic::frontend::nnapi {

using enum ElementType;
using Binary = Expr (*)(const Operand &, const Operand &);

static Translator unary(Expr (*apply)(const Expr &)) {
  return [=](const Call &call) { return apply(call[0]); };
}

static Translator binary(Binary apply) {
  return [=](const Call &call) { return apply(call[0], call[1]); };
}

static Translator activated(Binary apply) {
  return [=](const Call &call) {
    return call.activate(apply(call[0], call[1]), 2);
  };
}

/// Integers round down, and give 0 when divided by 0.
static Expr divide(const Operand &a, const Operand &b) {
  if (a.expr.isFloat())
    return a / b;
  Expr divisor = select(equal(b, 0), 1, b), quotient = a / divisor;
  Expr roundedUp = ~equal(quotient * divisor, a) & (less(a, 0) ^ less(b, 0));
  return select(equal(b, 0), 0, quotient - convert(roundedUp, I32));
}

/// Takes quantised values as plain integers, and saturates.
static Expr translateCast(const Call &call) {
  ElementType type = call.getOutput(0).type;
  Expr x = call.getStored(0);
  if (type == U8 && x.getType() != U8)
    x = clamp(x, 0, 255);
  return convert(x, type);
}

static Expr translateFullyConnected(const Call &call) {
  Expr weights = call[1];
  if (!weights.expectRank(2))
    return {};
  return call.activate(matmul(reshape(call[0], {-1, weights.dim(1)}),
                              moveAxis(weights, 0, 1), call.getBias(2)),
                       3);
}

static Expr translateBatchMatMul(const Call &call) {
  auto get = [&](size_t index) {
    return call.getFlag(index + 2) ? moveAxis(call[index], -1, -2)
                                   : call[index];
  };
  return matmul(get(0), get(1));
}

static Translator reduction(Reducer reduce) {
  return [=](const Call &call) {
    Shape axes = call.getInts(1);
    Expr result = reduce(call[0], axes);
    return call.getInt(2) > 0 ? result : squeeze(result, axes);
  };
}

static Translator scaledSoftmax(Expr (*apply)(const Expr &, int64_t)) {
  return [=](const Call &call) {
    return apply(call[0] * call.getFloat(1), call.getInt(2, -1));
  };
}

static Expr translateL2Normalization(const Call &call) {
  Expr x = call[0];
  return x * rsqrt(maximum(reduceSum(x * x, call.getInt(1, -1)), 1e-12));
}

static Expr translateInstanceNormalization(const Call &call) {
  Shape axes = call.getFlag(4) ? Shape{2, 3} : Shape{1, 2};
  return normalize(call[0], axes, call.getFloat(3)).values * call.getFloat(1) +
         call.getFloat(2);
}

static Expr translateLocalResponseNormalization(const Call &call) {
  int64_t radius = call.getInt(1);
  return normalizeLocalResponse(call[0], call.getInt(5, -1), radius, radius,
                                call.getFloat(2), call.getFloat(3),
                                call.getFloat(4));
}

static Results translateTopK(const Call &call) {
  Expr x = call.getStored(0), indices = argTop(x, -1, call.getInt(1));
  return {gatherElements(x, -1, indices), indices};
}

OperationTable getArithmeticOperations() {
  Translator identity = [](const Call &call) { return call[0]; };
  return {
      {"ABS", unary(abs)},
      {"ADD", activated(operator+)},
      {"ARGMAX",
       [](const Call &call) {
         return argMax(call.getStored(0), call.getInt(1));
       }},
      {"ARGMIN",
       [](const Call &call) {
         return argMax(reverseOrder(call.getStored(0)), call.getInt(1));
       }},
      {"BATCH_MATMUL", translateBatchMatMul},
      {"CAST", translateCast},
      {"DEQUANTIZE", identity},
      {"DIV", activated(divide)},
      {"ELU", [](const Call &call) { return elu(call[0], call.getFloat(1)); }},
      {"EQUAL", binary(equal)},
      {"EXP", unary(exp)},
      {"FLOOR", unary(floor)},
      {"FULLY_CONNECTED", translateFullyConnected},
      {"GREATER", binary(greater)},
      {"GREATER_EQUAL", binary(greaterEqual)},
      {"HARD_SWISH", unary(hardSwish)},
      {"INSTANCE_NORMALIZATION", translateInstanceNormalization},
      {"L2_NORMALIZATION", translateL2Normalization},
      {"LESS", binary(less)},
      {"LESS_EQUAL", binary(lessEqual)},
      {"LOCAL_RESPONSE_NORMALIZATION", translateLocalResponseNormalization},
      {"LOG", unary(log)},
      {"LOGICAL_AND", binary(operator&)},
      {"LOGICAL_NOT", unary(operator~)},
      {"LOGICAL_OR", binary(operator|)},
      {"LOGISTIC", unary(sigmoid)},
      {"LOG_SOFTMAX", scaledSoftmax(logSoftmax)},
      {"MAXIMUM", binary(maximum)},
      {"MEAN", reduction(reduceMean)},
      {"MINIMUM", binary(minimum)},
      {"MUL", activated(operator*)},
      {"NEG", unary(operator-)},
      {"NOT_EQUAL", [](const Call &call) { return ~equal(call[0], call[1]); }},
      {"POW", [](const Call &call) { return pow(call[0], call[1]); }},
      {"PRELU", [](const Call &call) { return leakyRelu(call[0], call[1]); }},
      {"QUANTIZE", identity},
      {"REDUCE_ALL", reduction(reduceMin)},
      {"REDUCE_ANY", reduction(reduceMax)},
      {"REDUCE_MAX", reduction(reduceMax)},
      {"REDUCE_MIN", reduction(reduceMin)},
      {"REDUCE_PROD", reduction(reduceProduct)},
      {"REDUCE_SUM", reduction(reduceSum)},
      {"RELU", unary(relu)},
      {"RELU1", [](const Call &call) { return clamp(call[0], -1, 1); }},
      {"RELU6", [](const Call &call) { return clamp(call[0], 0, 6); }},
      {"RSQRT", unary(rsqrt)},
      {"SELECT",
       [](const Call &call) { return select(call[0], call[1], call[2]); }},
      {"SIN", unary(sin)},
      {"SOFTMAX", scaledSoftmax(softmax)},
      {"SQRT", unary(sqrt)},
      {"SUB", activated(operator-)},
      {"TANH", unary(tanh)},
      {"TOPK_V2", translateTopK},
  };
}

} // namespace mlir::tosaic::frontend::nnapi

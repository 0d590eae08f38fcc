//===- ElementwiseOps.cpp - Arithmetic and activations --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"

#include <cfloat>
#include <numbers>

namespace mlir::tosaic::frontend::onnx_import {

using enum ElementType;
using Unary = Expr (*)(const Expr &);
using Binary = Expr (*)(const Operand &, const Operand &);

static Definition unary(Unary apply) {
  return {1, [=](Node &node) { return apply(node[0]); }};
}

/// An operator of one input that is defined only for floats.
static Definition activation(std::function<Expr(Node &, const Expr &)> apply) {
  return {1, [=](Node &node) {
            return node[0].expectFloat() ? apply(node, node[0]) : Expr();
          }};
}

static Definition onFloats(Unary apply) {
  return activation([=](Node &, const Expr &x) { return apply(x); });
}

static Expr combineInputs(Node &node, Binary apply) {
  Expr result = node[0];
  for (const Expr &input : llvm::drop_begin(node.inputs))
    result = apply(result, input);
  return result;
}

static Definition binary(Binary apply, Arity arity = 2) {
  return {arity, [=](Node &node) { return combineInputs(node, apply); }};
}

/// Restricts a bitwise operator to booleans.
static Definition logical(const Definition &bitwise) {
  return {bitwise.arity, [=](Node &node) -> Results {
            if (!node[0].isBool())
              return node.builder.invalid(Rule::WrongInputType,
                                          "{0} must hold booleans",
                                          node[0].str());
            return bitwise.translate(node);
          }};
}

static Expr translateMean(Node &node) {
  return combineInputs(node, operator+) /
         static_cast<double>(node.inputs.size());
}

/// A divisor that many elements share, as in a normalisation, is worth one
/// reciprocal and a product for each.
static Expr translateDiv(Node &node) {
  Expr a = node[0], b = node[1];
  return b.getNumElements() < a.getNumElements() ? a / b : divideExactly(a, b);
}

static Expr translateMod(Node &node) {
  Expr a = node[0], b = node[1];
  if (a.isFloat())
    return node.builder.refuse("the remainder of floats is not supported");
  Expr remainder = a - a / b * b;
  if (node.getFlag("fmod"))
    return remainder;
  Expr crossesZero = ~equal(remainder, 0) & (less(remainder, 0) ^ less(b, 0));
  return remainder + select(crossesZero, b, 0);
}

static Expr translateClip(Node &node) {
  Expr x = node[0], low = node[1], high = node[2];
  if (node.getOpset() < 11)
    return clamp(x, node.getFloat("min", -FLT_MAX),
                 node.getFloat("max", FLT_MAX));
  auto isKnown = [&](const Expr &bound) {
    return !bound || (expectSameType(x, bound) && bound.isConstant());
  };
  if (x.getType() != I64 && isKnown(low) && isKnown(high))
    return clamp(x, low ? low.getFloat() : -infinity,
                 high ? high.getFloat() : infinity);
  x = low ? maximum(x, low) : x;
  return high ? minimum(x, high) : x;
}

static Expr cast(Node &node, ElementType type) {
  // The rounding mode is that of float8e8m0 only.
  node.ignore({"round_mode"});
  Expr x = node[0];
  if (node.getFlag("saturate", true) && isFloat(type) &&
      getBitWidth(type) == 8) {
    double largest =
        APFloat::getLargest(getFloatSemantics(type)).convertToDouble();
    x = clamp(convert(x, F32), -largest, largest);
  }
  return convert(x, type);
}

static Results translateDropout(Node &node) {
  node.ignore({"ratio", "seed"});
  if (node[2] && node[2].getInt() && !(node[1] && node[1].getFloat() == 0))
    return node.builder.refuse("training mode is not supported");
  ElementType maskType = node.getOpset() < 10 ? node[0].getType() : Bool;
  if (node.getNumOutputs() == 1)
    return node[0];
  return {node[0],
          broadcastTo(node.builder.scalar(maskType, 1), node[0].getShape())};
}

static Expr isInf(Node &node, const Expr &x) {
  Expr never = node.builder.scalar(Bool, 0);
  bool positive = node.getFlag("detect_positive", true);
  bool negative = node.getFlag("detect_negative", true);
  return (equal(x, infinity) & (never | positive)) |
         (equal(x, -infinity) & (never | negative));
}

static Expr gelu(Node &node, const Expr &x) {
  using namespace std::numbers;
  if (node.getChoice<bool>("approximate", {{"none", false}, {"tanh", true}}))
    return x * sigmoid(2 * sqrt2 * inv_sqrtpi * x * (1 + 0.044715 * x * x));
  return 0.5 * x * (1 + erf(x * (1 / sqrt2)));
}

static Expr swish(Node &node, const Expr &x) {
  return x * sigmoid(node.getFloat("alpha", 1) * x);
}

static Expr celu(Node &node, const Expr &x) {
  double alpha = node.getFloat("alpha", 1);
  return relu(x) + minimum(alpha * expm1(x / alpha), 0);
}

static Expr selu(Node &node, const Expr &x) {
  return node.getFloat("gamma", 1.05070102) *
         elu(x, node.getFloat("alpha", 1.67326319));
}

static Expr hardSigmoid(Node &node, const Expr &x) {
  return clamp(x * node.getFloat("alpha", 0.2) + node.getFloat("beta", 0.5), 0,
               1);
}

static Expr shrink(Node &node, const Expr &x) {
  double bias = node.getFloat("bias", 0), bound = node.getFloat("lambd", 0.5);
  return select(less(x, -bound), x + bias,
                select(greater(x, bound), x - bias, 0));
}

static Expr affine(Node &node, const Expr &x) {
  return x * node.getFloat("alpha", 1) + node.getFloat("beta", 0);
}

static Expr scaleImage(Node &node, const Expr &x) {
  SmallVector<double> values = node.getFloats("bias");
  Expr bias = node.builder.generate(x.getType(), std::ssize(values),
                                    [&](int64_t i) { return values[i]; });
  Expr scaled = x * node.getFloat("scale", 1);
  return values.empty() ? scaled : scaled + alongAxis(bias, x, 1);
}

OperatorTable getElementwiseOperators() {
  return {
      {"Abs", unary(abs)},
      {"Acos", onFloats(acos)},
      {"Acosh", onFloats(acosh)},
      {"Add", binary(operator+)},
      {"Affine", activation(affine)},
      {"And", logical(binary(operator&))},
      {"Asin", onFloats(asin)},
      {"Asinh", onFloats(asinh)},
      {"Atan", onFloats(atan)},
      {"Atanh", onFloats(atanh)},
      {"BitwiseAnd", binary(operator&)},
      {"BitwiseNot", unary(operator~)},
      {"BitwiseOr", binary(operator|)},
      {"BitwiseXor", binary(operator^)},
      {"Cast", {1, [](Node &node) { return cast(node, node.getType("to")); }}},
      {"CastLike",
       {2, [](Node &node) { return cast(node, node[1].getType()); }}},
      {"Ceil", onFloats(ceil)},
      {"Celu", activation(celu)},
      {"Clip", {{1, 3}, translateClip}},
      {"Cos", onFloats(cos)},
      {"Cosh", onFloats(cosh)},
      {"Div", {2, translateDiv}},
      {"Dropout", {{1, 3}, translateDropout}},
      {"Elu", activation([](Node &node, const Expr &x) {
         return elu(x, node.getFloat("alpha", 1));
       })},
      {"Equal", binary(equal)},
      {"Erf", onFloats(erf)},
      {"Exp", onFloats(exp)},
      {"Expm1", onFloats(expm1)},
      {"Floor", onFloats(floor)},
      {"GeGLU", {2, [](Node &node) { return gelu(node, node[0]) * node[1]; }}},
      {"Gelu", activation(gelu)},
      {"Greater", binary(greater)},
      {"GreaterOrEqual", binary(greaterEqual)},
      {"HardSigmoid", activation(hardSigmoid)},
      {"HardSwish", onFloats(hardSwish)},
      {"Identity", unary([](const Expr &x) { return x; })},
      {"ImageScaler", activation(scaleImage)},
      {"IsInf", activation(isInf)},
      {"IsNaN", onFloats(isNaN)},
      {"LeakyRelu", activation([](Node &node, const Expr &x) {
         return leakyRelu(x, node.getFloat("alpha", 0.01));
       })},
      {"Less", binary(less)},
      {"LessOrEqual", binary(lessEqual)},
      {"Log", onFloats(log)},
      {"Log1p", onFloats(log1p)},
      {"Max", binary(maximum, variadic)},
      {"Mean", {variadic, translateMean}},
      {"Min", binary(minimum, variadic)},
      {"Mish", onFloats([](const Expr &x) { return x * tanh(softplus(x)); })},
      {"Mod", {2, translateMod}},
      {"Mul", binary(operator*)},
      {"Neg", unary(operator-)},
      {"Not", logical(unary(operator~))},
      {"Or", logical(binary(operator|))},
      {"PRelu", {2, [](Node &node) { return leakyRelu(node[0], node[1]); }}},
      {"Pow", {2, [](Node &node) { return pow(node[0], node[1]); }}},
      {"Reciprocal", onFloats(reciprocal)},
      {"Relu", unary(relu)},
      {"Round", onFloats(round)},
      {"Selu", activation(selu)},
      {"Shrink", activation(shrink)},
      {"Sigmoid", onFloats(sigmoid)},
      {"Sign", unary(sign)},
      {"Sin", onFloats(sin)},
      {"Sinh", onFloats(sinh)},
      {"Softplus", onFloats(softplus)},
      {"Softsign", onFloats([](const Expr &x) { return x / (1 + abs(x)); })},
      {"Sqrt", onFloats(sqrt)},
      {"Sub", binary(operator-)},
      {"Sum", binary(operator+, variadic)},
      {"SwiGLU",
       {2, [](Node &node) { return swish(node, node[0]) * node[1]; }}},
      {"Swish", activation(swish)},
      {"Tan", onFloats(tan)},
      {"Tanh", onFloats(tanh)},
      {"ThresholdedRelu", activation([](Node &node, const Expr &x) {
         return select(greater(x, node.getFloat("alpha", 1)), x, 0);
       })},
      {"Where",
       {3, [](Node &node) { return select(node[0], node[1], node[2]); }}},
      {"Xor", logical(binary(operator^))},
  };
}

} // namespace mlir::tosaic::frontend::onnx_import

//===- QuantizedOps.cpp - QDQ and QLinear operators -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A QLinear operator is its float operator between a dequantisation and a
// quantisation, as in the QDQ form, and so reaches the same integer kernels.
// Those in the domain `com.microsoft` are what ONNX Runtime's quantiser emits.
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Quantization.h"
#include "tosaic/Frontend/Reduction.h"

#include "llvm/Support/SaveAndRestore.h"

namespace mlir::tosaic::frontend::onnx_import {

using enum ElementType;

static Expr orZero(Node &node, const Expr &zeroPoint, ElementType type) {
  return zeroPoint ? zeroPoint : node.builder.scalar(type, 0);
}

//===----------------------------------------------------------------------===//
// QDQ
//===----------------------------------------------------------------------===//

/// Lays out a scale or a zero point, of the whole first input, of each index
/// of an axis, or of each block of indices.
static Expr getParameter(Node &node, const Expr &parameter) {
  int64_t axis = node.getInt("axis", 1), block = node.getInt("block_size", 0);
  if (block == 0 || parameter.getNumElements() == 1)
    return alongAxis(parameter, node[0], axis);
  return slice(repeatEach(parameter, axis, block), axis, 0, node[0].dim(axis));
}

static Expr translateQuantizeLinear(Node &node) {
  // Integers always saturate, and the division is in f32.
  node.ignore({"saturate", "precision"});
  Expr zeroPoint = orZero(node, node[2], node.getType("output_dtype", U8));
  return quantize(node[0], getParameter(node, node[1]),
                  getParameter(node, zeroPoint));
}

static Expr translateDequantizeLinear(Node &node) {
  Expr zeroPoint = orZero(node, node[2], node[0].getType());
  return convert(dequantize(node[0], getParameter(node, node[1]),
                            getParameter(node, zeroPoint)),
                 node.getType("output_dtype", node[1].getType()));
}

static Results translateDynamicQuantizeLinear(Node &node) {
  Expr x = node[0];
  Shape axes = getAxesFrom(x, 0);
  Expr low = minimum(reshape(reduceMin(x, axes), {}), 0);
  Expr high = maximum(reshape(reduceMax(x, axes), {}), 0);
  Expr scale =
      select(equal(high, low), 1,
             divideExactly(high - low, node.builder.scalar(x.getType(), 255)));
  Expr zeroPoint = quantize(-low, scale, node.builder.scalar(U8, 0));
  return {quantize(x, scale, zeroPoint), scale, zeroPoint};
}

//===----------------------------------------------------------------------===//
// QLinear
//===----------------------------------------------------------------------===//

/// Parameters that are vectors lie along `axis`.
static Expr dequantizeAlong(Node &node, const Expr &values, const Expr &scale,
                            const Expr &zeroPoint, int64_t axis) {
  auto layOut = [&](const Expr &parameter) {
    return parameter.getRank() == 1 ? alongAxis(parameter, values, axis)
                                    : parameter;
  };
  return dequantize(values, layOut(convert(scale, F32)),
                    layOut(orZero(node, zeroPoint, values.getType())));
}

/// Dequantises the input at `index` with the two that follow it.
static Expr getReal(Node &node, size_t index, int64_t axis = -1) {
  if (!node[index] || !node[index + 1])
    return node.builder.invalid(Rule::WrongInputList, "input {0} is missing",
                                node[index] ? index + 1 : index);
  return dequantizeAlong(node, node[index], node[index + 1], node[index + 2],
                         axis);
}

/// Translates `node` as the standard operator `name`, of other inputs.
static Expr translateAs(Node &node, StringRef name, Exprs inputs) {
  if (!node.builder.ok())
    return {};
  llvm::SaveAndRestore replaced(node.inputs, std::move(inputs));
  return getOperators().at(name).translate(node)[0];
}

/// Quantises `result` with the inputs from `index` on. Without a zero point it
/// takes the type of the input at `like`.
static Expr getQuantized(Node &node, const Expr &result, size_t index,
                         size_t like = 0) {
  if (!node[index])
    return node.builder.invalid(Rule::WrongInputList, "input {0} is missing",
                                index);
  return quantize(result, node[index],
                  orZero(node, node[index + 1], node[like].getType()));
}

/// The bias of a product is in units of the product of its factors' scales.
static Expr getBias(Node &node, size_t index) {
  return dequantizeAlong(node, node[index],
                         convert(node[1], F32) * convert(node[4], F32), {}, -1);
}

static Expr translateQLinearConv(Node &node) {
  Exprs inputs = {getReal(node, 0, 1), getReal(node, 3, 0), getBias(node, 8)};
  return getQuantized(node, translateAs(node, "Conv", inputs), 6);
}

static Expr translateQGemm(Node &node) {
  int64_t channelAxis = node.getFlag("transB") ? 0 : 1;
  Expr bias = getBias(node, 6);
  if (double alpha = node.getFloat("alpha", 1); alpha != 1)
    bias = bias * alpha;
  Expr result = translateAs(
      node, "Gemm", {getReal(node, 0), getReal(node, 3, channelAxis), bias});
  return node[7] ? getQuantized(node, result, 7) : result;
}

static Expr translateQLinearConcat(Node &node) {
  Exprs inputs;
  for (size_t index = 2; index < node.inputs.size(); index += 3)
    inputs.push_back(getReal(node, index));
  return getQuantized(node, translateAs(node, "Concat", inputs), 0, 2);
}

/// It carries the opset of the Softmax that it stands for.
static Expr translateQLinearSoftmax(Node &node) {
  Expr x = getReal(node, 0);
  int64_t axis = node.getInt("axis", -1);
  return getQuantized(node,
                      node.getInt("opset") >= 13
                          ? softmax(x, axis)
                          : reshape(softmax(flatten(x, axis), 1), x.getShape()),
                      3);
}

static Expr translateQLinearWhere(Node &node) {
  Exprs inputs = {node[0], getReal(node, 1), getReal(node, 4)};
  return getQuantized(node, translateAs(node, "Where", inputs), 7, 1);
}

static Definition quantizedUnary(StringRef name) {
  return {{2, 5}, [=](Node &node) {
            if (node.getFlag("channels_last"))
              return node.builder.refuse("channels_last is not supported");
            return getQuantized(node,
                                translateAs(node, name, {getReal(node, 0)}), 3);
          }};
}

static Definition quantizedBinary(StringRef name) {
  return {{2, 8}, [=](Node &node) {
            Exprs inputs = {getReal(node, 0, -2), getReal(node, 3)};
            return getQuantized(node, translateAs(node, name, inputs), 6);
          }};
}

/// A product of integers is the sums behind a product with scales of 1.
static Definition integerProduct(StringRef name, int64_t inputAxis,
                                 int64_t weightAxis) {
  return {{2, 4}, [=](Node &node) {
            Expr one = node.builder.scalar(F32, 1);
            Expr product = translateAs(
                node, name,
                {dequantizeAlong(node, node[0], one, node[2], inputAxis),
                 dequantizeAlong(node, node[1], one, node[3], weightAxis)});
            if (const Scaled *sums = product.getScaled())
              return sums->values;
            return node.builder.refuse(
                "the inputs must be 8-bit, with one zero "
                "point for the first");
          }};
}

OperatorTable getQuantizedOperators() {
  return {
      {"ConvInteger", integerProduct("Conv", 1, 0)},
      {"DequantizeLinear", {{2, 3}, translateDequantizeLinear}},
      {"DynamicQuantizeLinear", {1, translateDynamicQuantizeLinear}},
      {"MatMulInteger", integerProduct("MatMul", -2, -1)},
      {"QLinearConv", {{8, 9}, translateQLinearConv}},
      {"QLinearMatMul", quantizedBinary("MatMul")},
      {"QuantizeLinear", {{2, 3}, translateQuantizeLinear}},
      {"com.microsoft.DequantizeLinear", {{2, 3}, translateDequantizeLinear}},
      {"com.microsoft.QGemm", {{6, 9}, translateQGemm}},
      {"com.microsoft.QLinearAdd", quantizedBinary("Add")},
      {"com.microsoft.QLinearAveragePool", quantizedUnary("AveragePool")},
      {"com.microsoft.QLinearConcat", {{5, SIZE_MAX}, translateQLinearConcat}},
      {"com.microsoft.QLinearGlobalAveragePool",
       quantizedUnary("GlobalAveragePool")},
      {"com.microsoft.QLinearLeakyRelu", quantizedUnary("LeakyRelu")},
      {"com.microsoft.QLinearMul", quantizedBinary("Mul")},
      {"com.microsoft.QLinearSigmoid", quantizedUnary("Sigmoid")},
      {"com.microsoft.QLinearSoftmax", {{4, 5}, translateQLinearSoftmax}},
      {"com.microsoft.QLinearWhere", {9, translateQLinearWhere}},
      {"com.microsoft.QuantizeLinear", {{2, 3}, translateQuantizeLinear}},
  };
}

} // namespace mlir::tosaic::frontend::onnx_import

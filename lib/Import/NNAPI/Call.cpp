//===- Call.cpp - What an operation's translation sees --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Call.h"

#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Quantization.h"

namespace mlir::tosaic::frontend::nnapi {

using enum ElementType;

const OperationTable &getOperations() {
  static const OperationTable all = mergeTables<Translator>(
      {getArithmeticOperations(), getMovementOperations(), getImageOperations(),
       getRecurrentOperations(), getRegionOperations(),
       getControlOperations()});
  return all;
}

/// Applies `dequantize` or `quantize` to `x`, with the parameters of `spec`.
static Expr applyQuantization(Expr (*apply)(const Expr &, const Expr &,
                                            const Expr &),
                              const Expr &x, const TensorSpec &spec) {
  if (!x)
    return {};
  GraphBuilder &builder = x.getBuilder();
  const auto &[scales, zeroPoints, axis] = *spec.quantization;
  // Specs leave the scale out, as 0, where it does not matter.
  Expr scale = builder.generate(F32, std::ssize(scales), [&](int64_t i) {
    return scales[i] == 0 ? 1 : scales[i];
  });
  return apply(x, alongAxis(scale, x, axis.value_or(0)),
               builder.scalar(spec.type, static_cast<double>(zeroPoints[0])));
}

Expr Call::operator[](size_t index) const {
  Expr x = getStored(index);
  return x && getInfo(index).spec.quantization
             ? applyQuantization(dequantize, x, getInfo(index).spec)
             : x;
}

Expr Call::getRequired(size_t index) const {
  if (!getStored(index))
    builder.invalid(Rule::WrongInputList, "input {0} is missing", index);
  return (*this)[index];
}

Expr Call::getZero(size_t index) const {
  Expr x = getRequired(index);
  return x.getScaled() ? x.getScaled()->zeroPoint
                       : builder.scalar(x.getType(), 0);
}

Expr Call::getBias(size_t index) const {
  Expr x = (*this)[0], weights = (*this)[1], bias = getRequired(index);
  if (!x.getScaled() || !weights.getScaled())
    return bias;
  return dequantize(
      bias, reshape(x.getScaled()->scale * weights.getScaled()->scale, -1),
      builder.scalar(I32, 0));
}

Expr Call::activate(const Expr &x, size_t index) const {
  switch (int64_t code = getInt(index)) {
  case 0:
    return x;
  case 1:
    return relu(x);
  case 2:
    return clamp(x, -1, 1);
  case 3:
    return clamp(x, 0, 6);
  case 4:
    return tanh(x);
  case 6:
    return sigmoid(x);
  default:
    return builder.invalid(Rule::WrongAttribute, "there is no activation {0}",
                           code);
  }
}

Expr Call::onImage(size_t layout,
                   function_ref<Expr(const Expr &)> translate) const {
  Expr x = getRequired(0);
  if (!x.expectRank(4))
    return {};
  return getFlag(layout) ? toChannelsFirst(translate(toChannelsLast(x)))
                         : translate(x);
}

TensorSpec Call::getOutput(size_t index) const {
  if (index < getNumOutputs())
    return graph.operands[operation.outputs[index]].spec;
  builder.invalid(Rule::WrongOutputList, "output {0} is missing", index);
  return {};
}

Exprs Call::invoke(size_t index, ArrayRef<Expr> arguments) const {
  if (index >= stored.size() || !getInfo(index).graph)
    builder.invalid(Rule::WrongInputType, "input {0} must be a graph", index);
  return builder.nest([&] {
    return translateGraph(builder, graphs, graphs[*getInfo(index).graph],
                          arguments);
  });
}

/// Brings a result to the type of its operand, and checks it against that.
static Expr store(GraphBuilder &builder, Expr result, const TensorSpec &spec) {
  if (!result)
    return builder.invalid(Rule::WrongInputList,
                           "the inputs do not give output '{0}'", spec.name);
  if (result.isFloat() && spec.quantization)
    result = applyQuantization(quantize, result, spec);
  else if (result.isFloat() && isFloat(spec.type))
    result = convert(result, spec.type);
  if (result.getType() != spec.type)
    return builder.invalid(Rule::WrongOutputType,
                           "is declared as {0}, but is {1}", getName(spec.type),
                           getName(result.getType()));

  // NNAPI has no tensors of rank 0. It gives them one axis, and reads a
  // declared rank or size of 0 as unknown.
  if (spec.shape.empty())
    return result;
  result = expandRank(result, 1);
  auto agrees = [](int64_t declared, int64_t size) {
    return declared == 0 || declared == size;
  };
  if (!llvm::all_of_zip(spec.shape, result.getShape(), agrees))
    return builder.invalid(Rule::DimensionMismatch,
                           "is declared as {0}, but is {1}",
                           formatType(spec.type, spec.shape), result.str());
  return result;
}

Exprs translateGraph(GraphBuilder &builder, ArrayRef<Graph> graphs,
                     const Graph &graph, ArrayRef<Expr> arguments) {
  SmallVector<Expr, 0> values(graph.operands.size());
  for (auto [value, operand] : llvm::zip_equal(values, graph.operands))
    if (operand.data)
      value = builder.constant(operand.spec.type, operand.spec.shape,
                               *operand.data, operand.data);
  if (arguments.size() != graph.inputs.size())
    builder.invalid(Rule::WrongInputList, "a graph of {0} inputs is given {1}",
                    graph.inputs.size(), arguments.size());
  for (auto [index, argument] : llvm::zip(graph.inputs, arguments))
    values[index] = argument;
  auto lookUp = [&](ArrayRef<uint64_t> indices) {
    return llvm::map_to_vector<2>(indices,
                                  [&](uint64_t i) { return values[i]; });
  };

  for (const OperationInfo &operation : graph.operations) {
    if (!builder.admit({}))
      return {};
    Call call(builder, graphs, graph, operation, lookUp(operation.inputs));
    builder.setSubject(operation.type, call.getOutput(0).name);
    Results results = getOperations().at(operation.type)(call);
    results.resize(operation.outputs.size());
    for (auto [index, result] : llvm::zip_equal(operation.outputs, results))
      values[index] = store(builder, result, graph.operands[index].spec);
  }
  return lookUp(graph.outputs);
}

} // namespace mlir::tosaic::frontend::nnapi

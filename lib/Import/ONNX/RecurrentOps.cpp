//===- RecurrentOps.cpp - RNN, GRU and LSTM, unrolled ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "tosaic/Frontend/Math.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Product.h"

#include "llvm/ADT/StringSwitch.h"

namespace mlir::tosaic::frontend::onnx_import {

namespace {
using Activation = Expr (*)(const Expr &);

/// The parameters of one direction.
struct Layer {
  /// Applies one of the layer's activations, to an input that is clipped first.
  Expr activate(size_t index, const Expr &x) const {
    return activations[index](clamp(x, -clip, clip));
  }

  Node &node;
  /// [hidden, gates * hidden]
  Expr weights;
  Expr bias;
  Expr peepholes;
  ArrayRef<Activation> activations;
  double clip;
};

/// Takes the input's share of the gates, and the state: the hidden values and
/// then, for LSTM, the cell. Returns the next state.
using Cell = Exprs (*)(const Layer &, const Expr &, ArrayRef<Expr>);
} // namespace

static Exprs stepRNN(const Layer &layer, const Expr &input,
                     ArrayRef<Expr> state) {
  return {
      layer.activate(0, input + matmul(state[0], layer.weights, layer.bias))};
}

/// The gates are update, reset and hidden.
static Exprs stepGRU(const Layer &layer, const Expr &input,
                     ArrayRef<Expr> state) {
  Exprs x = split(input, -1, 3);
  Exprs h = split(matmul(state[0], layer.weights, layer.bias), -1, 3);
  Expr update = layer.activate(0, x[0] + h[0]);
  Expr reset = layer.activate(0, x[1] + h[1]);
  Expr recalled =
      layer.node.getFlag("linear_before_reset")
          ? reset * h[2]
          : split(matmul(reset * state[0], layer.weights, layer.bias), -1,
                  3)[2];
  return {(1 - update) * layer.activate(1, x[2] + recalled) +
          update * state[0]};
}

/// The gates are input, output, forget and cell.
static Exprs stepLSTM(const Layer &layer, const Expr &input,
                      ArrayRef<Expr> state) {
  Exprs gates =
      split(input + matmul(state[0], layer.weights, layer.bias), -1, 4);
  auto open = [&](size_t gate, const Expr &cell) {
    return layer.activate(
        0, layer.peepholes ? gates[gate] + pick(layer.peepholes, 0, gate) * cell
                           : gates[gate]);
  };
  Expr admit = open(0, state[1]);
  Expr keep =
      layer.node.getFlag("input_forget") ? 1 - admit : open(2, state[1]);
  Expr cell = keep * state[1] + admit * layer.activate(1, gates[3]);
  return {open(1, cell) * layer.activations[2](cell), cell};
}

/// Returns as many activations as `defaults` for each direction.
static SmallVector<Activation>
getActivations(Node &node, ArrayRef<Activation> defaults, size_t directions) {
  SmallVector<Activation> activations;
  for (StringRef name : node.getStrings("activations")) {
    activations.push_back(llvm::StringSwitch<Activation>(name)
                              .CaseLower("relu", relu)
                              .CaseLower("sigmoid", sigmoid)
                              .CaseLower("tanh", tanh)
                              .Default(nullptr));
    if (!activations.back())
      node.builder.refuse("activation '{0}' is not supported", name);
  }
  size_t needed = directions * defaults.size();
  if (!activations.empty() && activations.size() < needed)
    node.builder.invalid(Rule::WrongAttribute, "needs {0} activations", needed);
  while (activations.size() < needed)
    llvm::append_range(activations, defaults);
  return activations;
}

/// Runs over `inputs` [time, batch, gates * hidden], and returns the hidden
/// values of every step, then the last state.
static Exprs unroll(const Layer &layer, Cell step, const Expr &inputs,
                    Exprs state, bool backwards) {
  Expr lengths = unsqueeze(layer.node[4], 1);
  Expr outputs = unrollAxis(inputs, 0, backwards, [&](int64_t time) {
    Exprs next = step(layer, pick(inputs, 0, time), state);
    Expr isLive = greater(lengths, static_cast<double>(time));

    for (auto [old, value] : llvm::zip(state, next))
      old = lengths ? select(isLive, value, old) : value;
    return lengths ? select(isLive, next[0], 0) : next[0];
  });
  state.insert(state.begin(), outputs);
  return state;
}

/// The inputs are the sequence, the input weights, the recurrent weights, both
/// biases, the lengths, the initial state and the peepholes.
static Results translateRecurrent(Node &node, Cell step, size_t numStates,
                                  ArrayRef<Activation> defaults) {
  auto backwards = node.getChoice<SmallVector<bool>>(
      "direction", {{"forward", {false}},
                    {"reverse", {true}},
                    {"bidirectional", {false, true}}});
  SmallVector<Activation> activations =
      getActivations(node, defaults, backwards.size());
  // The batch is the first axis in layout 1, and the second in layout 0.
  int64_t outer = node.getFlag("layout") ? 1 : 0;
  Expr x = moveAxis(node[0], outer, 0);
  if (!x.expectRank(3) || !node[1].expectRank(3) || !node[2].expectRank(3))
    return {};
  Shape stateShape = {x.dim(1), node.getInt("hidden_size", node[2].dim(2))};

  SmallVector<Exprs> outputs(1 + numStates);
  for (auto [direction, isBackwards] : llvm::enumerate(backwards)) {
    auto get = [&](size_t index) { return pick(node[index], 0, direction); };
    Exprs biases = split(get(3), 0, 2), state;
    for (size_t i : llvm::seq(numStates))
      state.push_back(broadcastTo(node[5 + i]
                                      ? pick(node[5 + i], outer, direction)
                                      : node.builder.scalar(x.getType(), 0),
                                  stateShape));
    Layer layer = {
        node,
        moveAxis(get(2), 0, 1),
        biases[1],
        reshape(get(7), {3, -1}),
        ArrayRef(activations).drop_front(direction * defaults.size()),
        node.getFloat("clip", infinity)};
    Expr inputs = matmul(x, moveAxis(get(1), 0, 1), biases[0]);
    for (auto [all, output] :
         llvm::zip(outputs, unroll(layer, step, inputs, state, isBackwards)))
      all.push_back(output);
  }

  Results results = moveAxis(stack(outputs[0], 1), 2, outer ? 0 : 2);
  for (const Exprs &state : llvm::drop_begin(outputs))
    results.push_back(stack(state, outer));
  return results;
}

OperatorTable getRecurrentOperators() {
  return {
      {"GRU",
       {{3, 6},
        [](Node &node) {
          return translateRecurrent(node, stepGRU, 1, {sigmoid, tanh});
        }}},
      {"LSTM",
       {{3, 8},
        [](Node &node) {
          return translateRecurrent(node, stepLSTM, 2, {sigmoid, tanh, tanh});
        }}},
      {"RNN",
       {{3, 6},
        [](Node &node) {
          return translateRecurrent(node, stepRNN, 1, {Activation(tanh)});
        }}},
  };
}

} // namespace mlir::tosaic::frontend::onnx_import

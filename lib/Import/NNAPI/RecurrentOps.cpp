//===- RecurrentOps.cpp - RNN, LSTM and SVDF, unrolled --------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Call.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Product.h"
#include "tosaic/Frontend/Reduction.h"

namespace mlir::tosaic::frontend::nnapi {

namespace {
/// The positions of one direction's inputs. An LSTM has four of most, for its
/// input, forget, cell and output gates, and these are the first of each.
struct Layer {
  size_t weights;
  size_t state;
  size_t activation;
  size_t normalization = SIZE_MAX / 2;
  size_t auxiliaryWeights = SIZE_MAX / 2;
};

/// Takes the input, the auxiliary input and the state, and returns the next
/// state, whose first element is also the output.
using Cell = Exprs (*)(const Call &, const Layer &, const Expr &, const Expr &,
                       ArrayRef<Expr>);
} // namespace

/// Multiplies by the weights at `index`, which have a row for each unit.
static Expr project(const Call &call, const Expr &x, size_t index) {
  return matmul(x, moveAxis(call.getRequired(index), 0, 1));
}

static Expr addIfPresent(const Expr &x, const Expr &term) {
  return term ? x + term : x;
}

/// The weights are those of the input and of the state, then the bias.
static Exprs stepRNN(const Call &call, const Layer &layer, const Expr &x,
                     const Expr &auxiliary, ArrayRef<Expr> state) {
  Expr sum = project(call, x, layer.weights) +
             project(call, state[0], layer.weights + 1) +
             call[layer.weights + 2];
  if (auxiliary)
    sum = sum + project(call, auxiliary, layer.auxiliaryWeights);
  return {call.activate(sum, layer.activation)};
}

/// The weights are four of the input, four of the state, three peepholes, four
/// biases, and the projection's weights and bias. The limits of the cell and of
/// the projection follow the activation.
static Exprs stepLSTM(const Call &call, const Layer &layer, const Expr &x,
                      const Expr &auxiliary, ArrayRef<Expr> state) {
  enum Gate : uint8_t { Input, Forget, Candidate, Output };
  size_t first = layer.weights;
  auto sumFor = [&](Gate gate, const Expr &cell) {
    Expr sum = project(call, x, first + gate) +
               project(call, state[0], first + 4 + gate);
    if (auxiliary)
      sum = sum + project(call, auxiliary, layer.auxiliaryWeights + gate);
    if (gate != Candidate)
      sum =
          addIfPresent(sum, cell * call[first + 8 + std::min(gate, Candidate)]);
    if (Expr scale = call[layer.normalization + gate])
      sum = normalize(sum, -1, 1e-8).values * scale;
    return sum + call[first + 11 + gate];
  };
  auto clip = [&](const Expr &value, size_t index) {
    double limit = call.getFloat(layer.activation + index);
    return limit > 0 ? clamp(value, -limit, limit) : value;
  };

  Expr keep = sigmoid(sumFor(Forget, state[1]));
  Expr admit = call[first] ? sigmoid(sumFor(Input, state[1])) : 1 - keep;
  Expr cell =
      clip(keep * state[1] +
               admit * call.activate(sumFor(Candidate, {}), layer.activation),
           1);
  Expr output =
      sigmoid(sumFor(Output, cell)) * call.activate(cell, layer.activation);
  if (call[first + 15])
    output = clip(
        addIfPresent(project(call, output, first + 15), call[first + 16]), 2);
  return {output, cell};
}

static Exprs getState(const Call &call, Cell step, const Layer &layer) {
  if (step == stepRNN)
    return {call[layer.state]};
  return {call[layer.state], call[layer.state + 1]};
}

static Results translateRNN(const Call &call) {
  Expr state = stepRNN(call, {1, 4, 5}, call[0], {}, call[4])[0];
  return {state, state};
}

/// The first output is scratch memory, whose contents mean nothing.
static Results translateLSTM(const Call &call) {
  Exprs state =
      stepLSTM(call, {1, 18, 20, 23}, call[0], {}, {call[18], call[19]});
  TensorSpec scratch = call.getOutput(0);
  return {broadcastTo(call.builder.scalar(scratch.type, 0), scratch.shape),
          state[0], state[1], state[0]};
}

/// The weights are four of the input and four of the last output, for the
/// input, forget, cell and output gates. Then come four biases, the cell and
/// the last output. The gates' sums saturate at 8, and the cell at 16.
static Results translateQuantized16BitLSTM(const Call &call) {
  Expr x = concat({call.getRequired(0), call.getRequired(14)}, 1);
  auto sumFor = [&](size_t gate) {
    // Android joins the weights in the opposite order to the values, and the
    // expected results of its specs depend on that.
    Expr weights =
        concat({call.getRequired(5 + gate), call.getRequired(1 + gate)}, 1);
    return clamp(matmul(x, moveAxis(weights, 0, 1), call.getBias(9 + gate)), -8,
                 8);
  };
  Expr cell = clamp(sigmoid(sumFor(1)) * call.getRequired(13) +
                        sigmoid(sumFor(0)) * tanh(sumFor(2)),
                    -16, 16);
  return {cell, sigmoid(sumFor(3)) * tanh(cell)};
}

/// Returns the outputs of every step, then the last state.
static Exprs runSequence(const Call &call, Cell step, const Layer &layer,
                         const Expr &x, const Expr &auxiliary, size_t timeMajor,
                         bool backwards = false) {
  int64_t axis = call.getInt(timeMajor) ? 0 : 1;
  Exprs state = getState(call, step, layer);
  Expr outputs = unrollAxis(x, axis, backwards, [&](int64_t time) {
    state = step(call, layer, pick(x, axis, time), pick(auxiliary, axis, time),
                 state);
    return state[0];
  });
  state.insert(state.begin(), outputs);
  return state;
}

/// Without weights of its own, the auxiliary input is the backward layer's only
/// input. Merged outputs leave out the backward one.
static Results runBothWays(const Call &call, Cell step, const Layer &forward,
                           const Layer &backward, size_t auxiliaryInput,
                           size_t timeMajor, size_t mergeOutputs) {
  Expr x = call[0], backwardInput = x, auxiliary = call[auxiliaryInput];
  if (auxiliary && !call[forward.auxiliaryWeights + (step == stepLSTM)])
    backwardInput = std::exchange(auxiliary, {});
  Exprs first = runSequence(call, step, forward, x, auxiliary, timeMajor);
  Exprs second = runSequence(call, step, backward, backwardInput, auxiliary,
                             timeMajor, true);
  Results results = {first[0], second[0]};
  if (call.getInt(mergeOutputs))
    results = concat(results, 2);
  llvm::append_range(results, llvm::drop_begin(first));
  llvm::append_range(results, llvm::drop_begin(second));
  return results;
}

/// The state holds the latest features of each filter, with a free last slot.
static Results translateSVDF(const Call &call) {
  Expr times = call[2];
  Expr old = reshape(call[4], {-1, times.dim(0), times.dim(1)});
  Expr memory = concat({slice(old, 2, 0, times.dim(1) - 1),
                        unsqueeze(project(call, call[0], 1), 2)},
                       2);
  Expr units = splitAxis(memory * times, 1, {-1, call.getInt(5)});
  Expr output =
      addIfPresent(squeeze(reduceSum(units, {3, 2}), {2, 3}), call[3]);
  Expr state = padAxis(memory, 2, -1, 1, call.getZero(4));
  return {flatten(state, 1), call.activate(output, 6)};
}

OperationTable getRecurrentOperations() {
  return {
      {"BIDIRECTIONAL_SEQUENCE_LSTM",
       [](const Call &call) {
         return runBothWays(call, stepLSTM, {1, 35, 48, 53, 40},
                            {18, 37, 48, 57, 44}, 39, 52, 51);
       }},
      {"BIDIRECTIONAL_SEQUENCE_RNN",
       [](const Call &call) {
         return runBothWays(call, stepRNN,
                            {.weights = 1,
                             .state = 4,
                             .activation = 12,
                             .auxiliaryWeights = 10},
                            {.weights = 5,
                             .state = 8,
                             .activation = 12,
                             .auxiliaryWeights = 11},
                            9, 13, 14);
       }},
      {"LSTM", translateLSTM},
      {"QUANTIZED_16BIT_LSTM", translateQuantized16BitLSTM},
      {"RNN", translateRNN},
      {"SVDF", translateSVDF},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM",
       [](const Call &call) {
         return runSequence(call, stepLSTM, {1, 18, 20, 24}, call[0], {}, 23);
       }},
      {"UNIDIRECTIONAL_SEQUENCE_RNN",
       [](const Call &call) {
         return runSequence(call, stepRNN, {1, 4, 5}, call[0], {}, 6);
       }},
  };
}

} // namespace mlir::tosaic::frontend::nnapi

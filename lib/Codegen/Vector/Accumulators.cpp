//===- Accumulators.cpp - The register tile of a contraction --------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vector/Accumulators.h"

#include "Tiling.h"
#include "tosaic/Conversion/Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <map>
#include <numeric>

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

/// Up to this many taps of a depthwise window are unrolled, so that
/// neighbouring pixels share their loads.
static constexpr int64_t kMaxUnrolledTaps = 16;

/// The same for a row of a dense window, whose taps take far more code.
static constexpr int64_t kMaxSharedTaps = 7;

Accumulators::Accumulators(KernelBuilder &b, cpu::DotForm form, Type element,
                           ArrayRef<int64_t> pixels, int64_t channels,
                           int64_t spread)
    : b(b), form(form), element(element), pixels(pixels), channels(channels),
      spread(spread), groupSize(cpu::getGroupSize(form) * spread),
      lanes(b.getModel().getLanes(form, element)),
      paddedChannels(padChannels(channels, lanes)) {
  operandType = form == cpu::DotForm::Float          ? element
                : form == cpu::DotForm::BFloatMatrix ? Type(b.getBF16Type())
                : cpu::getGroupSize(form) <= 2       ? b.getI16Type()
                                                     : b.getI8Type();
  channelsPerDot = cpu::isTwoByTwo(form) ? 2 : std::min(lanes, paddedChannels);
  pixelsPerDot = lanes / (channelsPerDot * spread);
  numRows = divideCeilSigned(std::ssize(pixels), pixelsPerDot);
  numColumns = paddedChannels / channelsPerDot;
}

std::pair<int64_t, int64_t> Accumulators::locate(int64_t pixel,
                                                 int64_t channel) const {
  return {pixel / pixelsPerDot * numColumns + channel / channelsPerDot,
          pixel % pixelsPerDot * channelsPerDot + channel % channelsPerDot};
}

int64_t Accumulators::getPixel(int64_t row, int64_t i) const {
  return pixels[std::min(row * pixelsPerDot + i, std::ssize(pixels) - 1)];
}

void Accumulators::start(Value bias) {
  bias = b.broadcast(bias ? bias : b.constant(element, 0), channels);
  Value zero = b.broadcast(b.constant(element, 0), channels);
  Values row;
  for (int64_t column : llvm::seq(numColumns))
    row.push_back(b.shuffle(bias, zero, lanes, [&](int64_t lane) {
      if (lane % spread != 0)
        return channels;
      return std::min(column * channelsPerDot + lane / spread % channelsPerDot,
                      channels - 1);
    }));
  sums.clear();
  for (int64_t i = 0; i < numRows; ++i)
    llvm::append_range(sums, row);
}

Value Accumulators::get(int64_t firstPixel, int64_t numPixels,
                        int64_t firstChannel, int64_t numChannels) {
  llvm::SetVector<int64_t> used;
  SmallVector<int64_t> picks;
  for (int64_t pixel : llvm::seq(firstPixel, firstPixel + numPixels)) {
    for (int64_t channel :
         llvm::seq(firstChannel, firstChannel + numChannels)) {
      auto [sum, lane] = locate(pixel, channel);
      used.insert(sum);
      picks.push_back(
          (llvm::find(used, sum) - used.begin()) * (lanes / spread) + lane);
    }
  }
  Value all =
      b.concat(llvm::map_to_vector(used, [&](int64_t i) { return sums[i]; }));
  for (int64_t shares = spread; shares > 1; shares /= 2) {
    auto getHalf = [&](int64_t parity) {
      return Scalar(b, b.shuffle(all, getLanes(all) / 2, [&](int64_t lane) {
        return 2 * lane + parity;
      }));
    };
    all = getHalf(0) + getHalf(1);
  }
  return b.shuffle(all, std::ssize(picks),
                   [&](int64_t lane) { return picks[lane]; });
}

Value Accumulators::loadWeights(Value weights, Offset step, int64_t column) {
  int64_t count = channelsPerDot * groupSize;
  Value loaded =
      b.convert(b.loadRun(weights, step + column * count, count), operandType);
  if (cpu::isTwoByTwo(form))
    return loaded;
  return b.shuffle(loaded, count * pixelsPerDot,
                   [&](int64_t lane) { return lane % count; });
}

void Accumulators::multiply(Value &sum, Value input, Value weights) {
  sum = cpu::DotOp::create(b, sum.getType(), form, sum, input, weights);
}

/// Loads inputs as a vector with one lane for those that a lane of sums takes.
Value Accumulators::loadGroups(Value input, Offset start, int64_t length) {
  Value loaded = b.convert(b.loadRun(input, start, length), operandType);
  if (groupSize == spread)
    return loaded;
  // The weights beyond a short run are zero, so any input will do.
  if (length < groupSize)
    loaded = b.shuffle(loaded, groupSize, [&](int64_t lane) {
      return std::min(lane, length - 1);
    });
  return b.bitcast(loaded,
                   b.getIntegerType(groupSize / spread *
                                    operandType.getIntOrFloatBitWidth()));
}

Values Accumulators::addRun(ValueRange before, const TileOperands &at,
                            int64_t length) {
  Values after(before);
  int64_t numGroups = divideCeilSigned(length, groupSize);
  int64_t groupsPerDot = cpu::isTwoByTwo(form) ? 2 : lanes;

  // Operands are loaded where they are first used, which keeps few alive.
  Values runs(numRows);
  auto getInput = [&](int64_t row, int64_t group) {
    // A matrix's last pixel may be alone. A short load gives it zeros for a
    // partner, where a zip would take a multiplier's time.
    if (cpu::isTwoByTwo(form) && 2 * row + 1 == std::ssize(pixels)) {
      Value alone = b.bitcast(
          loadGroups(at.input,
                     at.inputStart + (pixels.back() + group * groupSize),
                     std::min(length, groupSize)),
          operandType);
      return b.concat(
          {alone, b.broadcast(b.constant(operandType, 0), groupSize)});
    }
    if (!runs[row])
      runs[row] =
          b.concat(llvm::map_to_vector(llvm::seq(pixelsPerDot), [&](int64_t i) {
            return loadGroups(at.input, at.inputStart + getPixel(row, i),
                              length);
          }));
    Value repeated = b.shuffle(runs[row], groupsPerDot, [&](int64_t lane) {
      return (lane * pixelsPerDot / groupsPerDot * numGroups + group) * spread +
             lane % spread;
    });
    return b.bitcast(repeated, operandType);
  };

  bool streamsWeights = b.getModel().multipliesByLane || numRows < numColumns;
  for (int64_t group : llvm::seq(numGroups)) {
    Values inputs(numRows), weights(numColumns);
    for (int64_t i : llvm::seq(numRows * numColumns)) {
      int64_t row = streamsWeights ? i % numRows : i / numColumns;
      int64_t column = streamsWeights ? i / numRows : i % numColumns;
      if (!weights[column])
        weights[column] = loadWeights(
            at.weights, at.weightStart + group * paddedChannels * groupSize,
            column);
      if (!inputs[row])
        inputs[row] = getInput(row, group);
      multiply(after[row * numColumns + column], inputs[row], weights[column]);
    }
  }
  return after;
}

SmallVector<int64_t> Accumulators::findSharedTaps(int64_t runLength,
                                                  int64_t stride) const {
  int64_t distance = pixels.size() > 1 ? pixels[1] - pixels[0] : 0;
  int64_t tapLength = std::gcd(distance, runLength);
  if (b.getModel().unroll == 1 || distance <= 0 || distance >= runLength ||
      tapLength % stride != 0 || runLength > kMaxSharedTaps * tapLength)
    return {0};
  // Those with the same inputs are next to each other, which keeps few alive.
  SmallVector<int64_t> taps;
  for (int64_t first = 0; first < distance; first += tapLength)
    for (int64_t tap = first; tap < runLength; tap += distance)
      taps.push_back(tap);
  return taps;
}

void Accumulators::addDense(const TileOperands &operands,
                            ArrayRef<StridedLoop> window, int64_t runLength) {
  // A multiply by lane takes several groups from one load.
  int64_t stride = b.getModel().multipliesByLane
                       ? b.getModel().vectorBytes / getElementBytes(operandType)
                       : groupSize;
  int64_t runWeights =
      paddedChannels *
      static_cast<int64_t>(llvm::alignTo(runLength, groupSize));
  SmallVector<int64_t> taps = findSharedTaps(runLength, stride);
  int64_t numTaps = std::ssize(taps), tapLength = runLength / numTaps;
  auto unroll = static_cast<int64_t>(
      llvm::PowerOf2Ceil(divideCeilSigned(b.getModel().unroll, numTaps)));
  auto skip = [&](const TileOperands &from, int64_t length) {
    return from.advance(b, {{1, 1}}, {length}, paddedChannels);
  };

  // Adds `count` pieces of `length` inputs from each tap.
  auto addPieces = [&](ValueRange carried, const TileOperands &from,
                       int64_t count, int64_t length) {
    StridedLoop loop{count, length};
    int64_t piece = std::min(length, stride), weights = length * paddedChannels;
    return b.loops(count, carried, [&](ArrayRef<Offset> step, Values sums) {
      TileOperands at = from.advance(b, loop, step, weights);
      TileOperands inOrder = from.advance(b, loop, step, numTaps * weights);
      for (int64_t i : llvm::seq(length / piece * numTaps)) {
        inOrder.prefetch(b, piece * paddedChannels, i);
        sums = addRun(sums, skip(at, taps[i % numTaps] + i / numTaps * piece),
                      piece);
      }
      return sums;
    });
  };

  auto addWholeRun = [&](ArrayRef<Offset> indices, ValueRange carried) {
    TileOperands start = operands.advance(b, window, indices, runWeights);
    Values current(carried);
    int64_t done = 0;
    for (int64_t length = stride * unroll; length >= groupSize; length /= 2) {
      if (int64_t count = (tapLength - done) / length) {
        current = addPieces(current, skip(start, done), count, length);
        done += count * length;
      }
    }
    if (done == tapLength)
      return current;
    int64_t length = std::min(runLength, groupSize);
    start.inputStart = start.inputStart + (runLength - length);
    start.weightStart = start.weightStart + done * paddedChannels;
    return addRun(current, start, length);
  };
  sums = b.loops(getSizes(window), sums, addWholeRun);
}

void Accumulators::addChosen(const TileOperands &operands, Value mask) {
  sums.push_back(mask);
  auto loop = scf::WhileOp::create(
      b, ValueRange(sums).getTypes(), sums,
      [&](OpBuilder &, Location, ValueRange carried) {
        scf::ConditionOp::create(b, Scalar(b, carried.back()) != 0, carried);
      },
      [&](OpBuilder &, Location, ValueRange carried) {
        Scalar rest(b, carried.back());
        Offset step(b.convert(rest.apply<math::CountTrailingZerosOp>(),
                              b.getIndexType()));
        Values after =
            addRun(carried.drop_back(),
                   operands.advance(b, {{1, 1}}, step, paddedChannels), 1);
        after.push_back(rest & (rest - 1));
        scf::YieldOp::create(b, after);
      });
  sums = loop.getResults().drop_back();
}

Value Accumulators::loadTaps(const TileOperands &at,
                             ArrayRef<int64_t> distances, StridedLoop run) {
  auto load = [&](int64_t firstTap, int64_t numTaps) {
    SmallVector<int64_t> elements;
    for (int64_t distance : distances)
      for (int64_t channel : llvm::seq(paddedChannels))
        for (int64_t tap : llvm::seq(firstTap, firstTap + numTaps))
          elements.push_back(distance + std::min(channel, channels - 1) +
                             std::min(tap, run.size - 1) * run.stride);
    return b.broadcast(b.load(at.input, at.inputStart, elements),
                       std::ssize(elements));
  };
  if (groupSize < 4 || b.getModel().permutesBytes())
    return load(0, groupSize);

  // Zip the bytes of two rows at a time, and then the pairs.
  Value first = b.bitcast(load(0, 2), b.getI16Type());
  Value second = b.bitcast(load(2, 2), b.getI16Type());
  int64_t pairs = getLanes(first);
  return b.bitcast(
      b.shuffle(first, second, 2 * pairs,
                [&](int64_t lane) { return lane % 2 * pairs + lane / 2; }),
      b.getI8Type());
}

void Accumulators::addDepthwise(const TileOperands &operands,
                                ArrayRef<StridedLoop> window, StridedLoop run) {
  int64_t stepWeights = paddedChannels * groupSize;
  SmallVector<StridedLoop> loops(window);
  loops.push_back({divideCeilSigned(run.size, groupSize), 0});
  SmallVector<int64_t> counts = getSizes(loops);

  // The innermost loops are unrolled, as far as they are short.
  SmallVector<int64_t> unrolled(counts.size(), 1);
  for (auto [count, taps] : llvm::reverse(llvm::zip_equal(counts, unrolled))) {
    if (computeProduct(unrolled) * count > kMaxUnrolledTaps)
      break;
    std::swap(count, taps);
  }

  sums =
      b.loops(counts, sums, [&](ArrayRef<Offset> indices, ValueRange carried) {
        TileOperands start = operands.advance(b, loops, indices, stepWeights);
        auto getGroupStart = [&](Offset group) {
          int64_t length = std::min(groupSize, run.size);
          return b.scale(b.getTileStart(group, length, run.size), run.stride);
        };
        start.inputStart =
            b.add(start.inputStart, getGroupStart(indices.back()));

        // Visit the inputs in order, and give each to every sum that needs it.
        struct Use {
          int64_t row;
          int64_t tap;
        };
        std::map<SmallVector<int64_t>, SmallVector<Use>> uses;
        for (int64_t tap : llvm::seq(computeProduct(unrolled))) {
          SmallVector<int64_t> position =
              delinearize(tap, computeStrides(unrolled));
          int64_t distance = getGroupStart(position.back()).constant;
          for (auto [loop, index] : llvm::zip_equal(loops, position))
            distance += index * loop.stride;
          for (int64_t row : llvm::seq(numRows))
            uses[llvm::map_to_vector(llvm::seq(pixelsPerDot), [&](int64_t i) {
              return distance + getPixel(row, i);
            })].push_back({row, tap});
        }

        Values after(carried), weights(computeProduct(unrolled) * numColumns);
        for (const auto &[distances, users] : uses) {
          Value input = b.convert(loadTaps(start, distances, run), operandType);
          for (int64_t column : llvm::seq(numColumns)) {
            Value part =
                b.slice(input, column * lanes * groupSize, lanes * groupSize);
            for (auto [row, tap] : users) {
              Value &weight = weights[tap * numColumns + column];
              if (!weight)
                weight =
                    loadWeights(start.weights,
                                start.weightStart + tap * stepWeights, column);
              multiply(after[row * numColumns + column], part, weight);
            }
          }
        }
        return after;
      });
}

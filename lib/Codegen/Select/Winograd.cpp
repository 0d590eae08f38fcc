//===- Winograd.cpp - Convolutions with fewer multiplies ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Select/Winograd.h"

#include "Generics.h"
#include "Select/Packing.h"
#include "Tiling.h"
#include "WinogradLayout.h"
#include "tosaic/Support/Constant.h"

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

/// Enough tiles to keep the multipliers busy, and few enough for a small
/// scratch.
static constexpr int64_t kFewTiles = 8;

using WeightTransform = ArrayRef<std::array<double, 3>>;

/// The weight transforms of Lavin and Gray, times `getWinogradScale`. The last
/// row for 4x4 tiles is a quarter of that, which keeps bytes within 16 bits;
/// the kernel's output transform makes up for it.
static WeightTransform getWeightTransform(int64_t tileSize) {
  static constexpr std::array<double, 3> kFor2[] = {
      {2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};
  static constexpr std::array<double, 3> kFor4[] = {
      {6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 6}};
  return tileSize == 2 ? WeightTransform(kFor2) : WeightTransform(kFor4);
}

/// Whether `c` is a 3x3 convolution in NHWC, without stride or dilation.
static bool isUnitConvolution(const Contraction &c) {
  if (c.numParallel != 4 || c.getWindow().size() != 3 ||
      c.getWindow().drop_back() != ArrayRef<int64_t>{3, 3} || c.isDepthwise() ||
      !c.getBatchLoops().empty())
    return false;
  SmallVector<int64_t> strides = c.getInputAccess().strides;
  return strides[1] == strides[4] && strides[2] == strides[5] &&
         strides[6] == 1;
}

static cpu::DotForm getForm(const Contraction &c, const CPUModel &model) {
  return c.sumType.isF32() ? cpu::DotForm::Float : model.wordForm;
}

static Type getOperandType(const Contraction &c) {
  return c.sumType.isF32() ? c.sumType
                           : IntegerType::get(c.sumType.getContext(), 16);
}

using Magnitude = WinogradPlan::Magnitude;

static SmallVector<Magnitude> measureChannels(const Contraction &c) {
  Constant weights(c.getConstantWeights());
  Access access = c.getWeightAccess();
  SmallVector<int64_t> window = enumerateOffsets(
      c.getWindow(), ArrayRef(access.strides).drop_front(c.numParallel));
  SmallVector<Magnitude> magnitudes(c.sizes[3]);
  int64_t start = access.offset;
  for (Magnitude &magnitude : magnitudes) {
    for (int64_t distance : window) {
      double weight = std::abs(weights.getDouble(start + distance) -
                               static_cast<double>(c.weightZp));
      magnitude = {std::max(magnitude.largest, weight), magnitude.sum + weight};
    }
    start += access.strides[3];
  }
  return magnitudes;
}

/// Returns the power of two by which a channel's weights are raised, and its
/// sums lowered again. Weight decay leaves dead channels with weights so small
/// that their transforms would be subnormal, which is slow on many CPUs.
static double getBoost(Magnitude magnitude) {
  constexpr int least = -32;
  return magnitude.sum == 0
             ? 1
             : std::ldexp(1, std::max(least - std::ilogb(magnitude.sum), 0));
}

/// Returns the largest tile size that computes `c` well enough, or 0.
static int64_t getLargestTileSize(const Contraction &c,
                                  ArrayRef<Magnitude> magnitudes) {
  if (c.sumType.isF32()) {
    // An infinite weight would spread NaNs where the direct sum has none.
    auto isFinite = [](Magnitude m) { return std::isfinite(m.sum); };
    if (!c.mayTransform || !llvm::all_of(magnitudes, isFinite))
      return 0;
    // The error that is allowed grows with the window, but that of the larger
    // transforms hardly does.
    return c.getWindow().back() >= 8 ? 4 : 2;
  }
  if (!c.sumType.isInteger(32) || !getElementTypeOrSelf(c.input).isInteger(8))
    return 0;

  int64_t largestWeight = 0, largestSum = 0;
  for (Magnitude magnitude : magnitudes) {
    largestWeight =
        std::max(largestWeight, static_cast<int64_t>(magnitude.largest));
    largestSum =
        std::max(largestSum, static_cast<int64_t>(magnitude.sum) * 128);
  }
  // Transformed weights must fit 16 bits. Results must survive the shift that
  // removes the scale's factors of two: 6 bits of 576, or 2 of 4.
  if (llvm::isInt<16>(largestWeight * 12 * 12) &&
      llvm::isInt<32 - 6>(largestSum))
    return 4;
  return llvm::isInt<16>(largestWeight * 3 * 3) &&
                 llvm::isInt<32 - 2>(largestSum)
             ? 2
             : 0;
}

static WinogradPlan planTiles(const Contraction &c, const CPUModel &model,
                              int64_t tileSize, int64_t graphWeightBytes) {
  cpu::DotForm form = getForm(c, model);
  int64_t positions = (tileSize + 2) * (tileSize + 2);
  int64_t inputs = c.getWindow().back(), outputs = c.sizes[3];
  int64_t operandBytes = getElementBytes(getOperandType(c));
  int64_t weightBytes = positions * inputs * outputs * operandBytes;
  int64_t tiles = c.sizes[0] * divideCeilSigned(c.sizes[1], tileSize) *
                  divideCeilSigned(c.sizes[2], tileSize);

  // Weights that stay in cache can meet a few tiles at a time. Others are read
  // as seldom as there is room for transformed inputs.
  bool weightsStay = weightBytes <= model.l2Bytes;
  int64_t passes =
      weightsStay ? divideCeilSigned(tiles, kFewTiles)
                  : divideCeilSigned(tiles * positions * inputs * operandBytes,
                                     model.l2Bytes * 5 / 8);
  int64_t tilesPerPass = divideCeilSigned(tiles, passes);
  ContractionShape shape{form,
                         c.sumType,
                         false,
                         1,
                         tilesPerPass,
                         outputs,
                         divideCeilSigned(inputs, cpu::getGroupSize(form)),
                         /*finishCost=*/3};
  RegisterTile tile = chooseRegisterTile(model, shape);
  // The sums of a block wait in the scratch, which a narrow tile keeps small.
  if (int64_t narrow =
          std::max<int64_t>(2 * model.getLanes(form, c.sumType), 16);
      narrow < tile.channels)
    if (RegisterTile other = chooseRegisterTile(model, shape, narrow);
        other.cost < 1.1 * tile.cost)
      tile = other;

  // Each transform takes about five instructions a position, with its loads and
  // stores.
  int64_t registers =
      divideCeilSigned(inputs * operandBytes, model.vectorBytes) +
      divideCeilSigned(outputs * 4, model.vectorBytes);
  int64_t finish = divideCeilSigned(outputs * 4, model.vectorBytes) * tileSize *
                   tileSize * getFinishCost(c.sumType);
  double work =
      tile.cost * static_cast<double>(passes * positions) +
      static_cast<double>(tiles * (registers * positions * 5 + finish));
  int64_t growth = weightBytes / (9 * inputs * outputs *
                                  getElementBytes(c.weights.getType()));
  return {tileSize, tilesPerPass, tile.channels,
          addStreamingCost(model, work, weightBytes, weightsStay ? 1 : passes,
                           graphWeightBytes * (1 + growth) / 2)};
}

std::optional<WinogradPlan> tosaic::planWinograd(const Contraction &c,
                                                 const CPUModel &model,
                                                 int64_t graphWeightBytes) {
  if (!isUnitConvolution(c) || !c.getConstantWeights())
    return std::nullopt;
  std::optional<WinogradPlan> best;
  SmallVector<Magnitude> magnitudes = measureChannels(c);
  int64_t largest =
      std::min({getLargestTileSize(c, magnitudes), c.sizes[1], c.sizes[2]});
  for (int64_t tileSize = 2; tileSize <= largest; tileSize += 2) {
    WinogradPlan plan = planTiles(c, model, tileSize, graphWeightBytes);
    if (!best || plan.cost < best->cost)
      best = plan;
  }
  if (best)
    best->magnitudes = std::move(magnitudes);
  return best;
}

/// Returns the weights of `c` at each position, as [output, row, column,
/// input].
template <typename T>
static std::vector<T> transformWeights(const Contraction &c, int64_t tileSize,
                                       ArrayRef<Magnitude> magnitudes) {
  Constant weights(c.getConstantWeights());
  Access access = c.getWeightAccess();
  WeightTransform transform = getWeightTransform(tileSize);
  auto scale = static_cast<double>(getWinogradScale(tileSize));
  double factor =
      std::is_integral_v<T> ? 1 : 1 / (scale * scale * kWinogradWeightHeadroom);
  int64_t inputs = c.getWindow().back();
  SmallVector<int64_t> taps =
      enumerateOffsets({3, 3}, {access.strides[4], access.strides[5]});

  std::vector<T> result(c.sizes[3] * transform.size() * transform.size() *
                        inputs);
  for (int64_t output : llvm::seq(c.sizes[3])) {
    double boosted = factor * getBoost(magnitudes[output]);
    // Weights from dead inputs would be subnormal too. Leaving them out takes
    // under a millionth of the error that is allowed.
    double negligible = magnitudes[output].sum * 0x1p-48;
    for (int64_t input : llvm::seq(inputs)) {
      int64_t start = access.offset + output * access.strides[3] +
                      input * access.strides[6];
      std::array<double, 9> window;
      for (auto [weight, tap] : llvm::zip_equal(window, taps)) {
        weight =
            weights.getDouble(start + tap) - static_cast<double>(c.weightZp);
        weight = std::abs(weight) < negligible ? 0 : weight * boosted;
      }

      size_t position = output * transform.size() * transform.size();
      for (const std::array<double, 3> &down : transform) {
        std::array<double, 3> row;
        for (int x : {0, 1, 2})
          row[x] = down[0] * window[x] + down[1] * window[3 + x] +
                   down[2] * window[6 + x];
        for (const std::array<double, 3> &across : transform)
          result[position++ * inputs + input] = static_cast<T>(
              across[0] * row[0] + across[1] * row[1] + across[2] * row[2]);
      }
    }
  }
  return result;
}

static Value removeBoosts(ImplicitLocOpBuilder &b, Value sums,
                          ArrayRef<Magnitude> magnitudes) {
  auto factors = llvm::map_to_vector(magnitudes, [](Magnitude magnitude) {
    return static_cast<float>(1 / getBoost(magnitude));
  });
  if (llvm::all_of(factors, [](float factor) { return factor == 1; }))
    return sums;
  auto type =
      RankedTensorType::get({1, 1, 1, std::ssize(factors)}, b.getF32Type());
  Value constant = arith::ConstantOp::create(
      b, DenseElementsAttr::get(type, ArrayRef(factors)));
  return createElementwise(
      b, cast<RankedTensorType>(sums.getType()), {sums, constant},
      [](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
        return arith::MulFOp::create(body, elements[0], elements[1]);
      });
}

Value tosaic::createWinograd(ImplicitLocOpBuilder &b, const Contraction &c,
                             const WinogradPlan &plan, const CPUModel &model,
                             unsigned threads) {
  cpu::DotForm form = getForm(c, model);
  int64_t positions = (plan.tileSize + 2) * (plan.tileSize + 2);
  int64_t inputs = c.getWindow().back();

  Packing packing;
  packing.channel = {c.sizes[3], positions * inputs};
  packing.window = {{positions, inputs}};
  packing.run = {inputs, 1};
  packing.groupSize = cpu::getGroupSize(form);
  packing.channelTile = plan.channelTile;
  packing.paddedChannels =
      padChannels(plan.channelTile, model.getLanes(form, c.sumType));
  packing.elementType = getOperandType(c);
  auto pack = [&](ElementType type, const auto &values) {
    ArrayRef<char> bytes(reinterpret_cast<const char *>(values.data()),
                         values.size() * sizeof(values[0]));
    return packConstant(b, packing, TensorRef(type, std::ssize(values), bytes));
  };
  ArrayRef<Magnitude> magnitudes = plan.magnitudes;
  Value weights =
      c.sumType.isF32()
          ? pack(ElementType::F32,
                 transformWeights<float>(c, plan.tileSize, magnitudes))
          : pack(ElementType::I16,
                 transformWeights<int16_t>(c, plan.tileSize, magnitudes));

  WinogradLayout layout{plan.tilesPerPass,
                        inputs * getElementBytes(packing.elementType),
                        packing.paddedChannels * getElementBytes(c.sumType)};
  Value scratch = tensor::EmptyOp::create(
      b, ArrayRef<int64_t>{threads, positions, layout.getBytesPerPosition()},
      b.getI8Type());
  Value init = tensor::EmptyOp::create(b, c.getResultShape(), c.sumType);
  Value sums =
      cpu::ContractOp::create(b, init.getType(), c.input, weights, scratch,
                              init, form, c.getWindow(), c.inputMap,
                              /*batch_loops=*/ArrayRef<int64_t>(),
                              /*run_loops=*/1, plan.channelTile,
                              b.getI64IntegerAttr(plan.tileSize),
                              b.getI64IntegerAttr(plan.tilesPerPass))
          .getResult();
  return removeBoosts(b, sums, magnitudes);
}

//===- ContractKernel.cpp - Direct convolutions and matrix products -------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"
#include "Vector/Accumulators.h"
#include "Vector/BandSums.h"
#include "Vector/Kernels.h"
#include "Vector/SparseSums.h"
#include "Vector/Sweep.h"
#include "tosaic/Conversion/Scalar.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

/// Returns (start, size) of vectors that cover `total` lanes. Sizes are powers
/// of two up to `widest`; below `narrowest`, the last one overlaps another.
static SmallVector<std::pair<int64_t, int64_t>>
splitLanes(int64_t total, int64_t widest, int64_t narrowest) {
  SmallVector<std::pair<int64_t, int64_t>> pieces;
  for (int64_t done = 0; done < total;) {
    uint64_t rest = total - done;
    bool overlaps = done > 0 && std::cmp_less(rest, narrowest);
    int64_t size = std::min(
        widest, static_cast<int64_t>(overlaps ? llvm::bit_ceil(rest)
                                              : llvm::bit_floor(rest)));
    pieces.emplace_back(std::min(done, total - size), size);
    done += size;
  }
  return pieces;
}

/// Returns the largest divisor of `count` up to `wanted`, unless that is far
/// below it and another is not far above.
static int64_t findNearDivisor(int64_t count, int64_t wanted) {
  int64_t below = wanted, above = wanted;
  while (count % below != 0)
    --below;
  while (count % above != 0)
    ++above;
  return 2 * below < wanted && above <= 2 * wanted ? above : below;
}

namespace {
class ContractKernel {
public:
  ContractKernel(KernelBuilder &b, cpu::ContractOp op,
                 linalg::GenericOp consumerOp);

  void emit();

private:
  /// The pixels that one block of channels takes before the next: `steps` tiles
  /// of `loop`, and all of the loops inside it.
  struct Pass {
    unsigned loop;
    int64_t steps;
  };
  Pass choosePass(ArrayRef<int64_t> counts);

  /// Whether threads do better to read all the weights than all the input.
  bool sharesPixels() {
    return op.getWeights().getType().getNumElements() <=
               4 * op.getOutput().getType().getNumElements() ||
           op.isDepthwise();
  }

  /// Emits tile `number` of the `numTiles` that `block` takes in one pass.
  void emitTile(const Tile &tile, Offset block, Offset number,
                int64_t numTiles);
  Value loadBias(const Tile &tile);

  /// Gives the sums of a row, from a column and a channel of a tile.
  using SumGetter =
      function_ref<Value(int64_t row, int64_t column, int64_t numPixels,
                         int64_t firstChannel, int64_t numChannels)>;
  void finish(const Tile &tile, SumGetter getSums);
  void finish(const Tile &tile, const StoredSums &sums);

  KernelBuilder &b;
  cpu::ContractOp op;
  Body consumer;
  Type element;
  unsigned channel;
  Access input;
  Access weights;
  int64_t blockWeights;
  SmallVector<StridedLoop> window;
  StridedLoop run = {1, 1};
  /// The parallel loops, after merging, and the steps of each in a tile.
  SmallVector<int64_t> sizes;
  SmallVector<int64_t> tileSizes;
  int rowLoop = -1;
  int columnLoop = -1;
  SmallVector<unsigned> biases;
  /// The layout of a tile, if it is summed in tile registers.
  std::optional<Band> band;
  /// Its layout if zeros are skipped.
  std::optional<SparseLayout> sparse;
};
} // namespace

ContractKernel::ContractKernel(KernelBuilder &b, cpu::ContractOp op,
                               linalg::GenericOp consumerOp)
    : b(b), op(op),
      consumer(Body::getConsumer(
          consumerOp, op.getOutput(),
          b.getMultiDimIdentityMap(op.getOutput().getType().getRank()))),
      element(op.getOutput().getType().getElementType()),
      channel(op.getChannelLoop()),
      input(Access::get(op.getInputMap(), op.getInput().getType())),
      sizes(op.getOutput().getType().getShape()), tileSizes(sizes.size(), 1) {
  for (auto [size, stride] : llvm::zip_equal(
           op.getWindow(), llvm::drop_begin(input.strides, sizes.size())))
    window.push_back({size, stride});
  run = takeRun(window, op.getRunLoops(), run);

  SmallVector<int64_t> packed = getStrides(op.getWeights().getType());
  weights.strides.assign(sizes.size(), 0);
  for (auto [loop, stride] : llvm::zip(op.getBatchLoops(), packed))
    weights.strides[loop] = stride;
  blockWeights = packed[op.getBatchLoops().size()];

  SmallVector<Access *> accesses = consumer.getAccesses();
  accesses.append({&input, &weights});
  mergeLoops(sizes, 0, channel, accesses);

  auto loops = getPixelLoops(ArrayRef(sizes).drop_back(), op.getBatchLoops());
  rowLoop = loops[0];
  columnLoop = loops[1];
  ArrayRef<int64_t> packedShape = op.getWeights().getType().getShape();
  ContractionShape shape{op.getForm(),
                         element,
                         op.isDepthwise(),
                         getSize(sizes, rowLoop),
                         getSize(sizes, columnLoop),
                         sizes[channel],
                         blockWeights /
                             computeProduct(packedShape.take_back(2)),
                         getFinishCost(element),
                         run.size,
                         getPitch(input, loops),
                         op.getSpread()};
  if (op.getForm() == cpu::DotForm::SparseFloat)
    sparse.emplace(b.getModel(), shape, op.getChannelTile());
  if (int64_t &outer = shape.rows > 1 ? shape.rows : shape.columns;
      sharesPixels())
    outer = divideCeilSigned(outer, b.getNumParts());
  // Checks make the code of each pixel long, and are not meant to be quick.
  if (!consumerOp.getBody()->getOps<cf::AssertOp>().empty()) {
    shape.rows = 1;
    shape.columns = std::min<int64_t>(shape.columns, 2);
  }
  RegisterTile tile =
      chooseRegisterTile(b.getModel(), shape, op.getChannelTile());
  tileSizes[channel] = tile.channels;
  if (rowLoop >= 0)
    tileSizes[rowLoop] = tile.rows;
  if (columnLoop >= 0)
    tileSizes[columnLoop] = tile.columns;
  if (op.getForm() == cpu::DotForm::UnsignedByteTile)
    band.emplace(shape, tile);
  if (band || sparse)
    return;

  auto isSameForTile = [&](const Access &access) {
    return llvm::all_of(llvm::seq(channel), [&](unsigned loop) {
      return tileSizes[loop] == 1 || access.strides[loop] == 0;
    });
  };
  while (std::optional<unsigned> bias = consumer.takeAddend(isSameForTile))
    biases.push_back(*bias);
}

Value ContractKernel::loadBias(const Tile &tile) {
  Tile channels{tile.starts, SmallVector<int64_t>(sizes.size(), 1)};
  channels.sizes[channel] = tileSizes[channel];
  Value sum;
  for (unsigned number : biases) {
    Value bias =
        b.broadcast(consumer.load(b, channels, number), tileSizes[channel]);
    sum = sum ? Value(Scalar(b, sum) + Scalar(b, bias)) : bias;
  }
  return sum;
}

/// Narrows `loop` of `tile`, if there is one, to `size` steps from `start`.
static void narrow(KernelBuilder &b, Tile &tile, int loop, Offset start,
                   int64_t size) {
  if (loop < 0)
    return;
  tile.starts[loop] = b.add(tile.starts[loop], start);
  tile.sizes[loop] = size;
}

void ContractKernel::finish(const Tile &tile, SumGetter getSums) {
  int64_t lanes = b.getModel().vectorBytes / getElementBytes(element);
  // Bytes are narrowed, and looked up, from several registers at once.
  bool narrows = isa<IntegerType>(element) ||
                 consumer.getOutputBytes() < getElementBytes(element);
  int64_t widest = narrows ? consumer.getPreferredLanes(b.getModel()) : lanes;
  int64_t numColumns = getSize(tile.sizes, columnLoop);

  for (auto [first, count] : splitLanes(tileSizes[channel], widest, lanes)) {
    for (int64_t row : llvm::seq(getSize(tile.sizes, rowLoop))) {
      for (auto [column, pixels] : splitLanes(numColumns, widest / count, 1)) {
        Tile piece = tile;
        narrow(b, piece, rowLoop, row, 1);
        narrow(b, piece, columnLoop, column, pixels);
        narrow(b, piece, static_cast<int>(channel), first, count);
        consumer.consume(b, piece, getSums(row, column, pixels, first, count));
      }
    }
  }
}

void ContractKernel::finish(const Tile &tile, const StoredSums &sums) {
  int64_t numColumns = getSize(tile.sizes, columnLoop);
  // Each step fills whole registers of bytes.
  int64_t bytes = b.getModel().vectorBytes;
  int64_t step =
      isa<FloatType>(element)
          ? 1
          : std::min(numColumns, bytes / std::gcd(bytes, sums.paddedChannels));
  b.loops({getSize(tile.sizes, rowLoop), divideCeilSigned(numColumns, step)},
          [&](ArrayRef<Offset> indices) {
            Offset start = b.getTileStart(indices[1], step, numColumns);
            Tile piece = tile;
            narrow(b, piece, rowLoop, indices[0], 1);
            narrow(b, piece, columnLoop, start, step);
            finish(piece, [&](int64_t, int64_t column, int64_t pixels,
                              int64_t first, int64_t count) {
              return sums.get(b, indices[0], start + column, pixels, first,
                              count);
            });
          });
}

void ContractKernel::emitTile(const Tile &tile, Offset block, Offset number,
                              int64_t numTiles) {
  TileOperands operands{
      op.getInput(), b.locate(input, tile.starts), op.getWeights(),
      b.add(b.locate(weights, tile.starts), b.scale(block, blockWeights))};
  auto getPixels = [&](int loop) {
    return StridedLoop{getSize(tileSizes, loop),
                       loop < 0 ? 0 : input.strides[loop]};
  };
  if (sparse) {
    SparseSums sums(b, *sparse, op.getScratch(), getPixels(rowLoop),
                    getPixels(columnLoop));
    // Memory would otherwise be idle until all the sums are ready.
    auto prefetch = [&](Offset row, Offset column) {
      Tile piece = tile;
      narrow(b, piece, rowLoop, row, 1);
      narrow(b, piece, columnLoop, column, 1);
      consumer.prefetch(b, piece);
    };
    return finish(tile, sums.compute(operands, window, run.size, prefetch));
  }

  int64_t strips = band ? band->numStrips : 1;
  if (int64_t turns = numTiles * strips;
      turns > 1 && turns <= 64 &&
      isStreamed(b.getModel(), op.getWeights().getType()))
    operands.prefetchNext(b, blockWeights, b.scale(number, strips), turns);

  if (band) {
    BandSums sums(b, *band, getPixels(columnLoop).stride);
    return finish(tile, sums.compute(operands, window, run.size));
  }

  // Weights that cannot stay in registers from tile to tile would be spilled.
  // That costs nothing where a multiply can read memory.
  const CPUModel &model = b.getModel();
  if (model.multipliesByLane &&
      blockWeights * getElementBytes(op.getWeights().getType()) >
          model.vectorBytes * model.numRegisters * 3 / 8)
    operands.weights = cpu::PinOp::create(b, operands.weights);

  Tile pixels = tile;
  pixels.sizes[channel] = 1;
  Accumulators sums(b, op.getForm(), element, pixels.getLanes(input),
                    tileSizes[channel], op.getSpread());
  sums.start(loadBias(tile));
  if (op.isDepthwise())
    sums.addDepthwise(operands, window, run);
  else
    sums.addDense(operands, window, run.size);
  finish(tile, [&](int64_t row, int64_t column, int64_t pixels, int64_t first,
                   int64_t count) {
    return sums.get(row * getSize(tileSizes, columnLoop) + column, pixels,
                    first, count);
  });
}

ContractKernel::Pass ContractKernel::choosePass(ArrayRef<int64_t> counts) {
  // The pixels of a pass stay in cache for all blocks: in the first level if
  // the weights are few enough to read again for each pass, or else in the
  // second.
  const CPUModel &model = b.getModel();
  bool weightsStay = counts[channel] * blockWeights *
                         getElementBytes(op.getWeights().getType()) <=
                     model.l2Bytes / 4;
  int64_t budget = weightsStay ? model.l1Bytes / 3 : model.l2Bytes / 2;
  // A depthwise layer of floats waits for memory, and has little to set up for
  // each block. It reads every pixel from end to end.
  if (op.isDepthwise() && isa<FloatType>(element))
    budget = 0;
  for (unsigned loop : llvm::reverse(llvm::seq(channel))) {
    if (counts[loop] == 1)
      continue;
    if (weights.strides[loop] != 0)
      return {loop, 1};
    int64_t stepBytes = std::abs(input.strides[loop]) *
                        getElementBytes(op.getInput().getType());
    if (weightsStay)
      stepBytes += std::abs(consumer.getWrite().strides[loop]) *
                   consumer.getOutputBytes() / 4;
    int64_t steps = budget / std::max<int64_t>(stepBytes * tileSizes[loop], 1);
    if (steps >= counts[loop])
      continue;
    return {loop, findNearDivisor(counts[loop], std::max<int64_t>(steps, 1))};
  }
  return {0, counts[0]};
}

void ContractKernel::emit() {
  SmallVector<int64_t> counts;
  for (auto [size, tile] : llvm::zip_equal(sizes, tileSizes))
    counts.push_back(divideCeilSigned(size, tile));
  int64_t numBlocks = counts[channel];
  Pass pass = numBlocks > 1 ? choosePass(counts) : Pass{0, counts[0]};

  // The loops are [outer..., pass, block, step of the pass, inner...].
  SmallVector<int64_t> nest = counts;
  nest.pop_back();
  nest[pass.loop] = pass.steps;
  nest.insert(nest.begin() + pass.loop,
              {counts[pass.loop] / pass.steps, numBlocks});
  b.sharedLoops(
      nest,
      [&](ArrayRef<Offset> nested) {
        Offset block = nested[pass.loop + 1];
        ArrayRef<Offset> inner = nested.drop_front(pass.loop + 2);
        SmallVector<Offset> indices(nested.take_front(pass.loop));
        llvm::append_range(indices, inner);
        indices[pass.loop] =
            b.add(b.scale(nested[pass.loop], pass.steps), inner.front());
        indices.push_back(block);

        Tile tile{{}, tileSizes};
        for (auto [index, step, size] :
             llvm::zip_equal(indices, tileSizes, sizes))
          tile.starts.push_back(b.getTileStart(index, step, size));
        ArrayRef<int64_t> innerCounts = ArrayRef(nest).take_back(inner.size());
        emitTile(tile, block, b.dot(inner, computeStrides(innerCounts)),
                 computeProduct(innerCounts));
      },
      sharesPixels() ? std::optional(pass.loop + 1) : std::nullopt);

  // Whatever lies within the loop over blocks is in progress all at once.
  SmallVector<int64_t> spans(tileSizes);
  if (numBlocks > 1) {
    spans[pass.loop] *= pass.steps;
    llvm::copy(ArrayRef(sizes).drop_front(pass.loop + 1),
               spans.begin() + pass.loop + 1);
  }
  Sweep sweep(sizes, spans);
  sweep.addRead(op.getInput(), input);
  sweep.addUnorderedRead(op.getWeights());
  sweep.addReads(consumer);
  sweep.annotate(b, consumer);
}

void tosaic::emitContraction(KernelBuilder &b, cpu::ContractOp op,
                             linalg::GenericOp consumer) {
  ContractKernel(b, op, consumer).emit();
}

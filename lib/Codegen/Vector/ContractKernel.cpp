//===- ContractKernel.cpp - Direct convolutions and matrix products -------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"
#include "Vector/Accumulators.h"
#include "Vector/Kernels.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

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

namespace {
class ContractKernel {
public:
  ContractKernel(KernelBuilder &b, cpu::ContractOp op,
                 linalg::GenericOp consumerOp);

  void emit();

private:
  /// Emits tile `number` of the `numTiles` that `block` takes in one pass.
  void emitTile(const Tile &tile, Offset block, Offset number,
                int64_t numTiles);
  Value loadBias(const Tile &tile);
  void finish(const Tile &tile, Accumulators &sums);

  KernelBuilder &b;
  cpu::ContractOp op;
  Body consumer;
  Type element;
  unsigned channel;
  Access input;
  Access weights;
  int64_t blockWeights;
  SmallVector<WindowLoop> window;
  WindowLoop run = {1, 1};
  /// The parallel loops, after merging, and the steps of each in a tile.
  SmallVector<int64_t> sizes;
  SmallVector<int64_t> tileSizes;
  int rowLoop = -1;
  int columnLoop = -1;
  SmallVector<unsigned> biases;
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
  for (WindowLoop loop : ArrayRef(window).take_back(op.getRunLoops()))
    run = {run.size * loop.size, loop.stride};
  window.pop_back_n(op.getRunLoops());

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
  RegisterTile tile = chooseRegisterTile(
      b.getModel(),
      {op.getForm(), element, op.isDepthwise(),
       rowLoop < 0 ? 1 : sizes[rowLoop], columnLoop < 0 ? 1 : sizes[columnLoop],
       sizes[channel], blockWeights / computeProduct(packedShape.take_back(2)),
       getFinishCost(element)},
      op.getChannelTile());
  tileSizes[channel] = tile.channels;
  if (rowLoop >= 0)
    tileSizes[rowLoop] = tile.rows;
  if (columnLoop >= 0)
    tileSizes[columnLoop] = tile.columns;

  // Integers may be summed in any order, but floats take only their bias early.
  auto isSameForTile = [&](const Access &access) {
    return llvm::all_of(llvm::seq(channel), [&](unsigned loop) {
      return tileSizes[loop] == 1 || access.strides[loop] == 0;
    });
  };
  while (biases.empty() || isa<IntegerType>(element)) {
    std::optional<unsigned> bias = consumer.takeAddend(isSameForTile);
    if (!bias)
      break;
    biases.push_back(*bias);
  }
}

Value ContractKernel::loadBias(const Tile &tile) {
  Tile channels{tile.starts, SmallVector<int64_t>(sizes.size(), 1)};
  channels.sizes[channel] = tileSizes[channel];
  Value sum;
  for (unsigned number : biases) {
    Value bias =
        b.broadcast(consumer.load(b, channels, number), tileSizes[channel]);
    sum = sum ? b.make<arith::AddIOp>(sum, bias) : bias;
  }
  return sum;
}

void ContractKernel::finish(const Tile &tile, Accumulators &sums) {
  int64_t lanes = b.getModel().vectorBytes / getElementBytes(element);
  // Bytes are narrowed from several registers at once.
  bool narrows = consumer.getOutputBytes() < getElementBytes(element);
  int64_t widest = narrows ? consumer.getPreferredLanes(b.getModel()) : lanes;
  int64_t numRows = rowLoop < 0 ? 1 : tileSizes[rowLoop];
  int64_t numColumns = columnLoop < 0 ? 1 : tileSizes[columnLoop];

  for (auto [first, count] : splitLanes(tileSizes[channel], widest, lanes)) {
    for (int64_t row : llvm::seq(numRows)) {
      for (auto [column, pixels] : splitLanes(numColumns, widest / count, 1)) {
        Tile piece{tile.starts, SmallVector<int64_t>(sizes.size(), 1)};
        auto narrow = [&](int loop, int64_t start, int64_t size) {
          if (loop < 0)
            return;
          piece.starts[loop] = piece.starts[loop] + start;
          piece.sizes[loop] = size;
        };
        narrow(rowLoop, row, 1);
        narrow(columnLoop, column, pixels);
        narrow(static_cast<int>(channel), first, count);
        consumer.consume(
            b, piece,
            sums.get(row * numColumns + column, pixels, first, count));
      }
    }
  }
}

void ContractKernel::emitTile(const Tile &tile, Offset block, Offset number,
                              int64_t numTiles) {
  Tile pixels = tile;
  pixels.sizes[channel] = 1;
  Accumulators sums(b, op.getForm(), element, pixels.getLanes(input),
                    tileSizes[channel]);
  sums.start(loadBias(tile));
  TileOperands operands{
      op.getInput(), b.locate(input, tile.starts), op.getWeights(),
      b.add(b.locate(weights, tile.starts), b.scale(block, blockWeights))};
  if (numTiles > 1 && numTiles <= 64 &&
      isStreamed(b.getModel(), op.getWeights().getType()))
    operands.prefetchNext(b, blockWeights, number, numTiles);
  if (op.isDepthwise())
    sums.addDepthwise(operands, window, run);
  else
    sums.addDense(operands, window, run.size);
  finish(tile, sums);
}

void ContractKernel::emit() {
  SmallVector<int64_t> counts;
  for (auto [size, tile] : llvm::zip_equal(sizes, tileSizes))
    counts.push_back(divideCeilSigned(size, tile));

  // Each block of channels passes over as many pixels as stay in cache: in the
  // first level if all weights fit beside them, or else in the second. Their
  // loop is split to make it so.
  const CPUModel &model = b.getModel();
  ShapedType weightType = op.getWeights().getType();
  int64_t weightBytes =
      counts[channel] * blockWeights * getElementBytes(weightType);
  int64_t budget =
      weightBytes <= model.l2Bytes / 4 ? model.l1Bytes / 3 : model.l2Bytes / 2;
  int64_t inputBytes = getElementBytes(op.getInput().getType());
  int64_t outputBytes = consumer.getOutputBytes();
  unsigned split = 0;
  int64_t perPass = channel > 0 ? counts[0] : 1;
  for (unsigned loop : llvm::reverse(llvm::seq(channel))) {
    int64_t stepBytes =
        tileSizes[loop] *
        (std::abs(input.strides[loop]) * inputBytes +
         (weightBytes <= model.l2Bytes / 4
              ? std::abs(consumer.getWrite().strides[loop]) * outputBytes / 4
              : 0));
    if (counts[loop] == 1 || counts[channel] == 1 ||
        (weights.strides[loop] == 0 && stepBytes * counts[loop] <= budget))
      continue;
    split = loop;
    perPass =
        weights.strides[loop] == 0
            ? std::clamp<int64_t>(budget / std::max<int64_t>(stepBytes, 1), 1,
                                  counts[loop])
            : 1;
    while (counts[loop] % perPass != 0)
      --perPass;
    break;
  }

  SmallVector<int64_t> nest(counts.begin(), counts.begin() + channel);
  if (channel > 0) {
    nest[split] = perPass;
    nest.insert(nest.begin() + split,
                {counts[split] / perPass, counts[channel]});
  } else {
    nest = {1, counts[channel]};
  }
  b.sharedLoops(nest, [&](ArrayRef<Offset> nested) {
    SmallVector<Offset> indices(nested);
    Offset pass = indices[split], block = indices[split + 1];
    indices.erase(indices.begin() + split, indices.begin() + split + 2);
    if (channel > 0)
      indices[split] = b.add(b.scale(pass, perPass), indices[split]);
    indices.push_back(block);

    Tile tile{{}, tileSizes};
    for (auto [index, step, size] : llvm::zip_equal(indices, tileSizes, sizes))
      tile.starts.push_back(b.getTileStart(index, step, size));
    ArrayRef<int64_t> inner = ArrayRef(nest).drop_front(split + 2);
    emitTile(tile, block,
             b.dot(nested.drop_front(split + 2), computeStrides(inner)),
             computeProduct(inner));
  });
}

void tosaic::emitContraction(KernelBuilder &b, cpu::ContractOp op,
                             linalg::GenericOp consumer) {
  ContractKernel(b, op, consumer).emit();
}

//===- WinogradKernel.cpp - 3x3 convolutions by Winograd's method ---------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"
#include "Vector/Accumulators.h"
#include "Vector/Kernels.h"
#include "Vector/Sweep.h"
#include "WinogradLayout.h"
#include "tosaic/Conversion/Scalar.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

/// Returns `a + factor * x`, for a factor that is plus or minus a power of two.
static Value addScaled(VectorBuilder &b, Value a, int64_t factor, Value x) {
  Type type = x.getType();
  if (isa<FloatType>(getElementTypeOrSelf(type))) {
    if (std::abs(factor) > 1)
      return vector::FMAOp::create(b, x, b.constant(type, factor), a);
    return factor > 0 ? b.make<arith::AddFOp>(a, x)
                      : b.make<arith::SubFOp>(a, x);
  }
  x = b.make<arith::ShLIOp>(x,
                            b.constant(type, llvm::Log2_64(std::abs(factor))));
  return factor > 0 ? b.make<arith::AddIOp>(a, x) : b.make<arith::SubIOp>(a, x);
}

/// Transforms one row or column of inputs.
static Values transformInputs(VectorBuilder &b, ArrayRef<Value> d) {
  auto sum = [&](Value a, int64_t factor, Value x) {
    return addScaled(b, a, factor, x);
  };
  if (d.size() == 4)
    return {sum(d[0], -1, d[2]), sum(d[1], 1, d[2]), sum(d[2], -1, d[1]),
            sum(d[1], -1, d[3])};
  Value even4 = sum(d[4], -4, d[2]), odd4 = sum(d[3], -4, d[1]);
  Value even1 = sum(d[4], -1, d[2]), odd1 = sum(d[3], -1, d[1]);
  return {sum(even1, 4, sum(d[0], -1, d[2])),
          sum(even4, 1, odd4),
          sum(even4, -1, odd4),
          sum(even1, 2, odd1),
          sum(even1, -2, odd1),
          sum(sum(d[5], -1, d[3]), -4, odd1)};
}

/// Transforms one row or column of sums back to outputs.
static Values transformSums(VectorBuilder &b, ArrayRef<Value> m) {
  auto sum = [&](Value a, int64_t factor, Value x) {
    return addScaled(b, a, factor, x);
  };
  Value even1 = sum(m[1], 1, m[2]), odd1 = sum(m[1], -1, m[2]);
  if (m.size() == 4)
    return {sum(m[0], 1, even1), sum(odd1, -1, m[3])};
  Value even2 = sum(m[3], 1, m[4]), odd2 = sum(m[3], -1, m[4]);
  return {sum(sum(m[0], 1, even1), 1, even2), sum(odd1, 2, odd2),
          sum(even1, 4, even2), sum(sum(odd1, 8, odd2), 4, m[5])};
}

/// Applies `transform` down the columns of a square of `side` values, then
/// along the rows, each of which goes to `takeRow`.
static void transformSquare(VectorBuilder &b, int64_t side,
                            Values (*transform)(VectorBuilder &,
                                                ArrayRef<Value>),
                            function_ref<Value(int64_t, int64_t)> get,
                            function_ref<void(int64_t, Values)> takeRow) {
  SmallVector<Values> columns;
  for (int64_t x : llvm::seq(side))
    columns.push_back(
        transform(b, llvm::map_to_vector(llvm::seq(side), [&](int64_t y) {
                    return get(y, x);
                  })));
  for (int64_t y : llvm::seq(std::ssize(columns.front())))
    takeRow(
        y, transform(b, llvm::map_to_vector(columns, [&](const Values &column) {
                       return column[y];
                     })));
}

namespace {
/// The loops of the convolution.
enum Loop : uint8_t { Batch, Row, Column, Channel };

class WinogradKernel {
public:
  WinogradKernel(KernelBuilder &b, cpu::ContractOp op,
                 linalg::GenericOp consumerOp);

  void emit();

private:
  /// A tile's first output, and its place in the grid of tiles.
  struct Position {
    SmallVector<Offset> starts;
    std::array<Value, 3> indices;
  };
  Position locateTile(Offset number);

  /// Returns the scratch at `byteOffset` of each position, as elements of
  /// `type`.
  std::pair<Value, int64_t> getScratch(Type type, int64_t byteOffset);

  void transformInputTile(Offset first, Offset tile);
  void multiply(Offset block);
  void finishTile(Offset first, Offset tile, Offset block);

  /// Runs `body` on the outputs from `begin` to `end` of a tile along `loop`,
  /// unless the previous tile has computed them. The two would round apart, and
  /// which came last could depend on threads.
  void unlessRepeated(const Position &position, Loop loop, int64_t end,
                      function_ref<void()> body);
  int64_t getOverlap(Loop loop) const {
    return numTiles[loop] * tileSize - sizes[loop];
  }
  Value removeScale(Value scaled);

  KernelBuilder &b;
  cpu::ContractOp op;
  Body consumer;
  Access input;
  ArrayRef<int64_t> sizes;
  Type sumType;
  Type operandType;
  int64_t tileSize;
  int64_t side;
  int64_t numInputs;
  int64_t channelTile;
  int64_t paddedChannels;
  std::array<int64_t, 3> numTiles;
  WinogradLayout layout;
  Value inputs, sums;
  int64_t inputStride = 0, sumStride = 0;
};
} // namespace

WinogradKernel::WinogradKernel(KernelBuilder &b, cpu::ContractOp op,
                               linalg::GenericOp consumerOp)
    : b(b), op(op), consumer(Body::getConsumer(consumerOp, op.getOutput(),
                                               b.getMultiDimIdentityMap(4))),
      input(Access::get(op.getInputMap(), op.getInput().getType())),
      sizes(op.getOutput().getType().getShape()),
      sumType(op.getOutput().getType().getElementType()),
      operandType(op.getWeights().getType().getElementType()),
      tileSize(op.getWinogradAttr().getInt()), side(tileSize + 2),
      numInputs(op.getWindow().back()),
      channelTile(op.getChannelTileAttr().getInt()),
      paddedChannels(padChannels(channelTile,
                                 b.getModel().getLanes(op.getForm(), sumType))),
      numTiles{sizes[Batch], divideCeilSigned(sizes[Row], tileSize),
               divideCeilSigned(sizes[Column], tileSize)},
      layout{op.getTilesPerPassAttr().getInt(),
             numInputs * getElementBytes(operandType),
             paddedChannels * getElementBytes(sumType)} {
  std::tie(inputs, inputStride) = getScratch(operandType, 0);
  std::tie(sums, sumStride) = getScratch(sumType, layout.getSumsOffset());
}

std::pair<Value, int64_t> WinogradKernel::getScratch(Type type,
                                                     int64_t byteOffset) {
  int64_t partBytes = side * side * layout.getBytesPerPosition();
  int64_t bytes = getElementBytes(type);
  return {cpu::ViewOp::create(
              b, MemRefType::get((partBytes - byteOffset) / bytes, type),
              op.getScratch(), byteOffset,
              b.scale(b.getPart(), partBytes).dynamic),
          layout.getBytesPerPosition() / bytes};
}

WinogradKernel::Position WinogradKernel::locateTile(Offset number) {
  Position position{SmallVector<Offset>(4), {}};
  Value rest = b.materialize(number);
  for (Loop loop : {Column, Row, Batch}) {
    Value count = b.index(numTiles[loop]);
    position.indices[loop] = b.make<arith::RemUIOp>(rest, count);
    rest = b.make<arith::DivUIOp>(rest, count);
    position.starts[loop] = b.getTileStart(
        position.indices[loop], loop == Batch ? 1 : tileSize, sizes[loop]);
  }
  return position;
}

void WinogradKernel::transformInputTile(Offset first, Offset tile) {
  Offset corner = b.locate(input, locateTile(b.add(first, tile)).starts);
  auto lanes = static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::min(
      numInputs, b.getModel().vectorBytes / getElementBytes(operandType))));
  b.loops(divideCeilSigned(numInputs, lanes), [&](ArrayRef<Offset> step) {
    Offset channel = b.getTileStart(step[0], lanes, numInputs);
    Offset from = b.add(corner, channel);
    Offset to = b.add(b.scale(tile, numInputs), channel);
    transformSquare(
        b, side, transformInputs,
        [&](int64_t y, int64_t x) {
          int64_t distance = y * input.strides[Row] + x * input.strides[Column];
          Scalar value(
              b, b.convert(b.loadRun(op.getInput(), from + distance, lanes),
                           operandType));
          return value.isFloat() ? value * (1.0 / kWinogradInputHeadroom)
                                 : value;
        },
        [&](int64_t y, Values row) {
          for (auto [x, value] : llvm::enumerate(row))
            b.storeRun(value, inputs,
                       to + (y * side + static_cast<int64_t>(x)) * inputStride);
        });
  });
}

void WinogradKernel::multiply(Offset block) {
  SmallVector<int64_t> weightStrides = getStrides(op.getWeights().getType());
  int64_t rows =
      chooseRegisterTile(b.getModel(),
                         {op.getForm(), sumType, false, 1, layout.tilesPerPass,
                          channelTile, op.getWeights().getType().getDimSize(2),
                          /*finishCost=*/3},
                         channelTile)
          .columns;
  int64_t numSteps = divideCeilSigned(layout.tilesPerPass, rows);
  b.loops({side * side, numSteps}, [&](ArrayRef<Offset> indices) {
    Offset tile = b.getTileStart(indices[1], rows, layout.tilesPerPass);
    Accumulators products(b, op.getForm(), sumType,
                          enumerateOffsets(rows, numInputs), channelTile);
    products.start(nullptr);
    TileOperands operands{
        inputs, b.dot({indices[0], tile}, {inputStride, numInputs}),
        op.getWeights(), b.dot({block, indices[0]}, weightStrides)};
    if (isStreamed(b.getModel(), op.getWeights().getType()))
      operands.prefetchNext(b, weightStrides[1], indices[1], numSteps);
    products.addDense(operands, {}, numInputs);

    Offset to = b.dot({indices[0], tile}, {sumStride, paddedChannels});
    int64_t lanes = std::min(paddedChannels, b.getModel().vectorBytes / 4);
    for (int64_t row : llvm::seq(rows))
      for (int64_t channel = 0; channel < channelTile; channel += lanes)
        b.storeRun(products.get(row, 1, channel, lanes), sums,
                   to + (row * paddedChannels + channel));
  });
}

Value WinogradKernel::removeScale(Value scaled) {
  Scalar sum(b, scaled);
  if (sum.isFloat())
    return sum * (kWinogradInputHeadroom * kWinogradWeightHeadroom);
  // The division is exact, so an odd factor has an inverse modulo 2^32.
  APInt scale(32, getWinogradScale(tileSize) * getWinogradScale(tileSize));
  unsigned twos = scale.countr_zero();
  return (sum * scale.lshr(twos).multiplicativeInverse().getSExtValue()) >>
         twos;
}

void WinogradKernel::unlessRepeated(const Position &position, Loop loop,
                                    int64_t end, function_ref<void()> body) {
  if (end > getOverlap(loop))
    return body();
  Value isNew =
      b.make<arith::CmpIOp>(arith::CmpIPredicate::ne, position.indices[loop],
                            b.index(numTiles[loop] - 1));
  auto branch = scf::IfOp::create(b, isNew);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  body();
}

void WinogradKernel::finishTile(Offset first, Offset tile, Offset block) {
  Position position = locateTile(b.add(first, tile));
  auto lanes = static_cast<int64_t>(llvm::bit_floor<uint64_t>(
      std::min(channelTile, b.getModel().vectorBytes / 4)));
  bool narrows = consumer.getOutputBytes() < getElementBytes(sumType);
  b.loops(divideCeilSigned(channelTile, lanes), [&](ArrayRef<Offset> step) {
    Offset channel = b.getTileStart(step[0], lanes, channelTile);
    position.starts[Channel] =
        b.add(b.getTileStart(block, channelTile, sizes[Channel]), channel);
    Offset from = b.add(b.scale(tile, paddedChannels), channel);

    auto finishRow = [&](int64_t y, Values row) {
      // Integers are the same from either tile, and narrow faster together.
      int64_t width = narrows && !sumType.isF32() ? tileSize : 1;
      for (int64_t x = 0; x < tileSize; x += width) {
        unlessRepeated(position, Column, x + width, [&] {
          Tile piece{position.starts, {1, 1, width, lanes}};
          piece.starts[Row] = piece.starts[Row] + y;
          piece.starts[Column] = piece.starts[Column] + x;
          consumer.consume(
              b, piece, removeScale(b.concat(ArrayRef(row).slice(x, width))));
        });
      }
    };
    transformSquare(
        b, side, transformSums,
        [&](int64_t y, int64_t x) {
          return b.loadRun(sums, from + (y * side + x) * sumStride, lanes);
        },
        [&](int64_t y, Values row) {
          unlessRepeated(position, Row, y + 1, [&] { finishRow(y, row); });
        });
  });
}

void WinogradKernel::emit() {
  int64_t totalTiles = numTiles[Batch] * numTiles[Row] * numTiles[Column];
  int64_t passes = divideCeilSigned(totalTiles, layout.tilesPerPass);
  int64_t blocks = divideCeilSigned(sizes[Channel], channelTile);
  // With too few passes to share, threads share the channels of each, and all
  // transform its inputs.
  int64_t turns = divideCeilSigned(passes, b.getNumParts()) * b.getNumParts();
  int64_t shares =
      4 * turns > 5 * passes ? std::min(b.getNumParts(), blocks) : 1;
  int64_t blocksPerShare = divideCeilSigned(blocks, shares);
  // Rounding up may leave no blocks for the last shares.
  shares = divideCeilSigned(blocks, blocksPerShare);
  b.sharedLoops({passes, shares}, [&](ArrayRef<Offset> indices) {
    Offset first = b.getTileStart(indices[0], layout.tilesPerPass, totalTiles);
    b.loops(layout.tilesPerPass,
            [&](ArrayRef<Offset> tile) { transformInputTile(first, tile[0]); });
    b.loops(blocksPerShare, [&](ArrayRef<Offset> step) {
      Offset block =
          b.add(b.getTileStart(indices[1], blocksPerShare, blocks), step[0]);
      multiply(block);
      b.loops(layout.tilesPerPass, [&](ArrayRef<Offset> tile) {
        finishTile(first, tile[0], block);
      });
    });
  });

  // A pass may start anywhere in a row of tiles, or in an image.
  auto countTouched = [&](int64_t tilesEach) {
    int64_t step = std::gcd(layout.tilesPerPass, tilesEach);
    return divideCeilSigned(layout.tilesPerPass - step, tilesEach) + 1;
  };
  Sweep sweep(sizes, {countTouched(numTiles[Row] * numTiles[Column]),
                      countTouched(numTiles[Column]) * tileSize, sizes[Column],
                      sizes[Channel]});
  sweep.addRead(op.getInput(), input);
  sweep.addReads(consumer);
  sweep.annotate(b, consumer);
}

void tosaic::emitWinograd(KernelBuilder &b, cpu::ContractOp op,
                          linalg::GenericOp consumer) {
  WinogradKernel(b, op, consumer).emit();
}

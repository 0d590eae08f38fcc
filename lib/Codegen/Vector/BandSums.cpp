//===- BandSums.cpp - Sums a band with AMX --------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vector/BandSums.h"

#include "tosaic/Codegen/Passes.h"

#include "mlir/Dialect/AMX/AMXDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tosaic;

BandSums::BandSums(KernelBuilder &b, const Band &band, int64_t pixelStride)
    : b(b), band(band), pixelStride(pixelStride) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(
      &b.getBlock()->getParent()->getParentOfType<func::FuncOp>().front());
  buffer = memref::AllocaOp::create(
      b, MemRefType::get(band.length * band.paddedChannels, b.getI32Type()),
      b.getI64IntegerAttr(kBufferAlignment));
}

Values BandSums::multiply(ValueRange before, const TileOperands &at,
                          ArrayRef<Offset> starts) {
  auto load = [&](Value source, Offset start, int64_t rows, int64_t bytes,
                  int64_t stride) -> Value {
    Value flat = b.getFlat(source, start.dynamic);
    Value first = b.index(start.constant);
    return amx::TileLoadOp::create(
        b, amx::TileType::get({rows, bytes}, b.getI8Type()), flat, first,
        b.index(stride));
  };
  at.prefetch(b, band.depth * band.paddedChannels);

  int64_t group = cpu::getGroupSize(cpu::DotForm::UnsignedByteTile);
  Values after, weights(band.numWeights);
  for (Offset start : starts) {
    Value input =
        load(at.input, b.add(at.inputStart, b.scale(start, pixelStride)),
             band.height, band.depth, pixelStride);
    for (auto [column, weight] : llvm::enumerate(weights)) {
      if (!weight)
        weight = load(at.weights,
                      at.weightStart +
                          static_cast<int64_t>(column) * band.width * group,
                      band.depth / group, band.width * group,
                      band.paddedChannels * group);
      Value sum = before[after.size()];
      after.push_back(
          amx::TileMulIOp::create(b, sum.getType(), input, weight, sum,
                                  /*isZextLhs=*/true, /*isZextRhs=*/false));
    }
  }
  return after;
}

StoredSums BandSums::compute(const TileOperands &operands,
                             ArrayRef<StridedLoop> window, int64_t runLength) {
  SmallVector<StridedLoop> loops(window);
  loops.push_back({runLength / band.depth, band.depth});
  int64_t stepWeights = band.depth * band.paddedChannels;
  auto type = amx::TileType::get({band.height, band.width}, b.getI32Type());

  b.loops(band.numStrips, [&](ArrayRef<Offset> strip) {
    SmallVector<Offset> starts;
    Values sums;
    for (int64_t i : llvm::seq(band.numInputs)) {
      // The last register moves back to end with the band.
      Value start = b.materialize(
          b.scale(b.scale(strip[0], band.numInputs) + i, band.height));
      starts.push_back(
          b.make<arith::MinSIOp>(start, b.index(band.length - band.height)));
      std::generate_n(std::back_inserter(sums), band.numWeights,
                      [&] { return amx::TileZeroOp::create(b, type); });
    }

    TileOperands first = operands;
    first.prefetchStart =
        b.add(first.prefetchStart, b.scale(strip[0], first.prefetchShare));
    sums = b.loops(getSizes(loops), sums,
                   [&](ArrayRef<Offset> indices, ValueRange carried) {
                     return multiply(
                         carried, first.advance(b, loops, indices, stepWeights),
                         starts);
                   });

    for (int64_t i : llvm::seq(std::ssize(sums))) {
      Value place = b.materialize(
          b.scale(starts[i / band.numWeights], band.paddedChannels) +
          i % band.numWeights * band.width);
      amx::TileStoreOp::create(b, buffer, place, sums[i],
                               b.index(band.paddedChannels));
    }
  });
  return {buffer, band.pitch, band.paddedChannels};
}

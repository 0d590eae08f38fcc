//===- SparseSums.cpp - Sums that skip inputs of zero ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vector/SparseSums.h"

#include "Vector/Accumulators.h"
#include "tosaic/Conversion/Scalar.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tosaic;

SparseSums::SparseSums(KernelBuilder &b, const SparseLayout &layout,
                       Value scratch, StridedLoop rows, StridedLoop columns)
    : b(b), layout(layout), rows(rows), columns(columns) {
  Value part =
      b.scale(b.getPart(), getStrides(cast<ShapedType>(scratch.getType()))[0])
          .dynamic;
  sums = cpu::ViewOp::create(
      b,
      MemRefType::get(layout.maxPixels * layout.paddedChannels, b.getF32Type()),
      scratch, 0, part);
  masks =
      cpu::ViewOp::create(b, MemRefType::get(layout.maxPixels, b.getI64Type()),
                          scratch, layout.getMasksOffset(), part);
}

void SparseSums::forEachPixel(function_ref<void(const Pixel &)> body) {
  b.loops({rows.size, columns.size}, [&](ArrayRef<Offset> indices) {
    body({indices[0], indices[1], b.dot(indices, {columns.size, 1}),
          b.dot(indices, {rows.stride, columns.stride})});
  });
}

Value SparseSums::findNonzeros(Value input, Offset start) {
  Scalar mask(b, b.constant(b.getI64Type(), 0));
  int64_t lanes = std::gcd(layout.depth, int64_t{32});
  for (int64_t first = 0; first < layout.depth; first += lanes) {
    Value counts = Scalar(b, b.loadRun(input, start + first, lanes)) != 0;
    Value bits = b.make<vector::ExtractOp>(
        b.bitcast(counts, b.getIntegerType(lanes)), 0);
    mask = mask | Scalar(b, bits).zeroExtend(64) << first;
  }
  return mask;
}

void SparseSums::addChunk(const TileOperands &operands, const Pixel &pixel) {
  TileOperands at = operands;
  at.inputStart = b.add(at.inputStart, pixel.distance);
  // Each pixel fetches its share of the next chunk, unless there are so few
  // that many weights stay unread.
  int64_t numPixels = rows.size * columns.size;
  int64_t count = layout.depth * layout.paddedChannels;
  int64_t share = llvm::divideCeilSigned(count, numPixels);
  if (numPixels >= 8 &&
      isStreamed(b.getModel(), cast<ShapedType>(at.weights.getType())))
    b.prefetch(at.weights,
               b.add(at.weightStart + count, b.scale(pixel.number, share)),
               share);

  Offset place = b.scale(pixel.number, layout.paddedChannels);
  Accumulators products(b, cpu::DotForm::Float, b.getF32Type(), 0,
                        layout.paddedChannels);
  products.start(b.loadRun(sums, place, layout.paddedChannels));
  products.addChosen(at, b.load(masks, pixel.number, 0));
  b.storeRun(products.get(0, 1, 0, layout.paddedChannels), sums, place);
}

StoredSums SparseSums::compute(const TileOperands &operands,
                               ArrayRef<StridedLoop> window, int64_t runLength,
                               PixelAction prepare) {
  Value zeros =
      b.broadcast(b.constant(b.getF32Type(), 0), layout.paddedChannels);
  forEachPixel([&](const Pixel &pixel) {
    b.storeRun(zeros, sums, b.scale(pixel.number, layout.paddedChannels));
  });

  SmallVector<StridedLoop> loops(window);
  loops.push_back({runLength / layout.depth, layout.depth});
  SmallVector<int64_t> counts = getSizes(loops);
  b.loops(counts, [&](ArrayRef<Offset> indices) {
    TileOperands chunk = operands.advance(b, loops, indices,
                                          layout.depth * layout.paddedChannels);
    // With the masks made first, the branches on them are decided early.
    forEachPixel([&](const Pixel &pixel) {
      Offset start = b.add(chunk.inputStart, pixel.distance);
      b.store(findNonzeros(chunk.input, start), masks, pixel.number, 0);
    });
    Scalar number(b, b.materialize(b.dot(indices, computeStrides(counts))));
    Value isLast = number == computeProduct(counts) - 1;
    forEachPixel([&](const Pixel &pixel) {
      scf::IfOp::create(b, isLast, [&](OpBuilder &, Location) {
        prepare(pixel.row, pixel.column);
        scf::YieldOp::create(b);
      });
      addChunk(chunk, pixel);
    });
  });
  return {sums, columns.size, layout.paddedChannels};
}

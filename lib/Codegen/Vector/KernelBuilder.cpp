//===- KernelBuilder.cpp - Builds the loops and addresses of a kernel -----===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vector/KernelBuilder.h"

#include "tosaic/Codegen/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Elements at most this far apart are loaded together and then picked out.
static constexpr int64_t kMaxGap = 4;

KernelBuilder::KernelBuilder(func::FuncOp kernel, const CPUModel &model)
    : VectorBuilder(kernel.getLoc(), kernel.front().getTerminator()),
      model(model) {
  if (auto parts = kernel->getAttrOfType<IntegerAttr>(kPartsAttr)) {
    part = kernel.getArguments().back();
    numParts = parts.getInt();
  }
}

Offset KernelBuilder::add(Offset a, Offset b) {
  Value dynamic = a.dynamic ? a.dynamic : b.dynamic;
  if (a.dynamic && b.dynamic)
    dynamic = make<arith::AddIOp>(a.dynamic, b.dynamic);
  return {dynamic, a.constant + b.constant};
}

Offset KernelBuilder::scale(Offset offset, int64_t factor) {
  if (!offset.dynamic || factor == 0)
    return offset.constant * factor;
  return {make<arith::MulIOp>(offset.dynamic, index(factor)),
          offset.constant * factor};
}

Value KernelBuilder::materialize(Offset offset) {
  Value known = index(offset.constant);
  return offset.dynamic ? make<arith::AddIOp>(offset.dynamic, known) : known;
}

Offset KernelBuilder::dot(ArrayRef<Offset> indices, ArrayRef<int64_t> strides) {
  Offset sum;
  for (auto [index, stride] : llvm::zip(indices, strides))
    sum = add(sum, scale(index, stride));
  return sum;
}

Offset KernelBuilder::getTileStart(Offset index, int64_t tile, int64_t size) {
  Offset start = scale(index, tile);
  if (size % tile == 0)
    return start;
  if (!start.dynamic)
    return std::min(start.constant, size - tile);
  Value unclamped = materialize(start);
  return make<arith::MinSIOp>(unclamped, this->index(size - tile));
}

/// Builds loops from `lower` to `upper`, leaving out those of one step.
static Values buildLoops(KernelBuilder &b, ArrayRef<Offset> lower,
                         ArrayRef<Offset> upper, ValueRange initial,
                         KernelBuilder::LoopBody body) {
  SmallVector<Offset> indices(lower);
  SmallVector<scf::ForOp> nest;
  for (auto [index, end] : llvm::zip_equal(indices, upper)) {
    if (!end.dynamic && end.constant == 1)
      continue;
    Value from = b.materialize(index), to = b.materialize(end);
    auto loop =
        scf::ForOp::create(b, from, to, b.index(1), initial,
                           [](OpBuilder &, Location, Value, ValueRange) {});
    b.setInsertionPointToStart(loop.getBody());
    index = loop.getInductionVar();
    initial = loop.getRegionIterArgs();
    nest.push_back(loop);
  }
  Values results = body(indices, initial);
  for (scf::ForOp loop : llvm::reverse(nest)) {
    scf::YieldOp::create(b, results);
    b.setInsertionPointAfter(loop);
    results = loop.getResults();
  }
  return results;
}

Values KernelBuilder::loops(ArrayRef<int64_t> counts, ValueRange initial,
                            LoopBody body) {
  return buildLoops(*this, SmallVector<Offset>(counts.size()),
                    llvm::to_vector_of<Offset>(counts), initial, body);
}

void KernelBuilder::loops(ArrayRef<int64_t> counts,
                          function_ref<void(ArrayRef<Offset>)> body) {
  loops(counts, {}, [&](ArrayRef<Offset> indices, ValueRange) {
    body(indices);
    return Values();
  });
}

void KernelBuilder::sharedLoops(ArrayRef<int64_t> counts,
                                function_ref<void(ArrayRef<Offset>)> body,
                                std::optional<size_t> shunned) {
  if (!part)
    return loops(counts, body);

  // Split one loop: the outermost, unless another splits much more evenly.
  SmallVector<int64_t> steps(counts);
  steps.push_back(1);
  auto getLongestShare = [&](size_t loop) {
    return static_cast<double>(llvm::divideCeil(steps[loop], numParts)) /
           static_cast<double>(steps[loop]) * (loop == shunned ? 1.3 : 1.0);
  };
  size_t split = 0;
  for (size_t loop : llvm::seq(steps.size()))
    if (getLongestShare(loop) < 0.86 * getLongestShare(split))
      split = loop;

  auto getStart = [&](Offset ofPart) {
    Value product = materialize(scale(ofPart, steps[split]));
    return make<arith::DivUIOp>(product, index(numParts));
  };
  SmallVector<Offset> lower(steps.size());
  auto upper = llvm::to_vector_of<Offset>(steps);
  lower[split] = getStart(part);
  upper[split] = getStart({part, 1});
  buildLoops(*this, lower, upper, {},
             [&](ArrayRef<Offset> indices, ValueRange) {
               body(indices.drop_back());
               return Values();
             });
}

Value KernelBuilder::getFlat(Value buffer, Value skip) {
  Value &flat = flatViews[{buffer, skip, getInsertionBlock()}];
  if (flat)
    return flat;
  auto type = cast<MemRefType>(buffer.getType());
  int64_t extent = 1;
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), getStrides(type)))
    extent += (size - 1) * stride;
  return flat = make<cpu::ViewOp>(
             MemRefType::get(extent, type.getElementType()), buffer, 0,
             scale(skip, getElementBytes(type)).dynamic);
}

Value KernelBuilder::loadRun(Value buffer, Offset start, int64_t count) {
  Value flat = getFlat(buffer, start.dynamic);
  return vector::LoadOp::create(
      *this, VectorType::get(count, getElementTypeOrSelf(buffer)), flat,
      index(start.constant));
}

void KernelBuilder::storeRun(Value vector, Value buffer, Offset start) {
  Value flat = getFlat(buffer, start.dynamic);
  vector::StoreOp::create(*this, vector, flat, index(start.constant));
}

void KernelBuilder::prefetch(Value buffer, Offset start, int64_t count) {
  int64_t line = kCacheLineBytes / getElementBytes(buffer.getType());
  Value flat = getFlat(buffer, start.dynamic);
  for (int64_t done = 0; done < count; done += line)
    memref::PrefetchOp::create(*this, flat, index(start.constant + done),
                               /*isWrite=*/false, /*localityHint=*/2,
                               /*isDataCache=*/true);
}

Value KernelBuilder::load(Value buffer, Offset base, ArrayRef<int64_t> lanes) {
  auto loadOne = [&](int64_t lane) -> Value {
    Value flat = getFlat(buffer, base.dynamic);
    return memref::LoadOp::create(*this, flat, index(base.constant + lane));
  };
  if (llvm::all_equal(lanes))
    return loadOne(lanes.front());

  SmallVector<int64_t> sorted(lanes);
  llvm::sort(sorted);
  auto isApart = [](int64_t a, int64_t b) { return b - a > kMaxGap; };
  if (std::ranges::adjacent_find(sorted, std::not_fn(isApart)) == sorted.end())
    return vector::FromElementsOp::create(
        *this, VectorType::get(std::ssize(lanes), getElementTypeOrSelf(buffer)),
        llvm::map_to_vector(lanes, loadOne));

  // Cover each cluster of elements with loads whose lengths are powers of two.
  Values pieces;
  DenseMap<int64_t, int64_t> positions;
  int64_t loaded = 0;
  auto loadPiece = [&](int64_t start, int64_t count) {
    pieces.push_back(loadRun(buffer, base + start, count));
    for (int64_t element : llvm::seq(start, start + count))
      positions.try_emplace(element, loaded++);
  };
  for (const int64_t *first = sorted.begin(); first != sorted.end();) {
    const int64_t *last = std::adjacent_find(first, std::cend(sorted), isApart);
    last -= last == sorted.end() ? 1 : 0;
    uint64_t span = *last - *first + 1;
    auto head = static_cast<int64_t>(llvm::bit_floor(span));
    loadPiece(*first, head);
    if (auto tail = static_cast<int64_t>(llvm::bit_ceil(span - head));
        std::cmp_less(head, span))
      loadPiece(*last + 1 - tail, tail);
    first = last + 1;
  }
  return shuffle(concat(pieces), std::ssize(lanes),
                 [&](int64_t lane) { return positions.at(lanes[lane]); });
}

void KernelBuilder::store(Value value, Value buffer, Offset base,
                          ArrayRef<int64_t> lanes) {
  Value flat = getFlat(buffer, base.dynamic);
  if (lanes.size() > 1)
    value = broadcast(value, std::ssize(lanes));
  for (int64_t start = 0, end = 0; start < std::ssize(lanes); start = end) {
    do
      ++end;
    while (end < std::ssize(lanes) && lanes[end] == lanes[end - 1] + 1);
    if (end - start > 1) {
      storeRun(slice(value, start, end - start), buffer, base + lanes[start]);
      continue;
    }
    Value element = isa<VectorType>(value.getType())
                        ? make<vector::ExtractOp>(value, start)
                        : value;
    memref::StoreOp::create(*this, element, flat,
                            index(base.constant + lanes[start]));
  }
}

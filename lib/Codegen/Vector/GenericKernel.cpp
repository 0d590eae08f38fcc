//===- GenericKernel.cpp - Elementwise operations and reductions ----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vector/Kernels.h"
#include "Vector/Sweep.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tosaic;

/// Reductions of up to this many steps, as in small pools, are unrolled.
static constexpr int64_t kMaxUnrolledSteps = 9;

static int64_t floorToPowerOf2(int64_t value) {
  return static_cast<int64_t>(llvm::bit_floor<uint64_t>(value));
}

/// Calls `body` for tiles of `tileSizes` that cover `sizes`.
static void forEachTile(KernelBuilder &b, ArrayRef<int64_t> sizes,
                        ArrayRef<int64_t> tileSizes,
                        function_ref<void(const Tile &)> body) {
  SmallVector<int64_t> counts;
  for (auto [size, tile] : llvm::zip_equal(sizes, tileSizes))
    counts.push_back(llvm::divideCeilSigned(size, tile));
  b.sharedLoops(counts, [&](ArrayRef<Offset> indices) {
    Tile tile{{}, SmallVector<int64_t>(tileSizes)};
    for (auto [index, size, step] : llvm::zip_equal(indices, sizes, tileSizes))
      tile.starts.push_back(b.getTileStart(index, step, size));
    body(tile);
  });
}

/// Returns the loops among `sizes` that have more than one step.
static SmallVector<unsigned> getRealLoops(ArrayRef<int64_t> sizes) {
  return llvm::filter_to_vector(llvm::seq<unsigned>(sizes.size()),
                                [&](unsigned loop) { return sizes[loop] > 1; });
}

void tosaic::emitFill(KernelBuilder &b, linalg::FillOp op) {
  Value buffer = op.output();
  auto type = cast<MemRefType>(buffer.getType());
  Access access{0, getStrides(type)};
  SmallVector<int64_t> sizes(type.getShape());
  mergeLoops(sizes, 0, sizes.size(), &access);

  SmallVector<int64_t> tileSizes(sizes.size(), 1);
  if (auto loops = getRealLoops(sizes);
      !loops.empty() && access.strides[loops.back()] == 1)
    tileSizes[loops.back()] =
        std::min(floorToPowerOf2(sizes[loops.back()]),
                 2 * b.getModel().vectorBytes / getElementBytes(type));
  forEachTile(b, sizes, tileSizes, [&](const Tile &tile) {
    b.store(op.value(), buffer, b.locate(access, tile.starts),
            tile.getLanes(access));
  });
}

/// Returns the map to the loops of `op` from the same loops in the order that
/// writes its output sequentially, with the reductions last.
static AffineMap getLoopOrder(linalg::GenericOp op) {
  OpOperand *output = op.getDpsInitOperand(0);
  Access write = Access::get(op.getMatchingIndexingMap(output),
                             cast<ShapedType>(output->get().getType()));
  auto order = llvm::to_vector(llvm::seq(op.getNumLoops()));
  llvm::sort(order, [&](unsigned a, unsigned b) {
    return std::pair(-write.strides[a], a) < std::pair(-write.strides[b], b);
  });
  return order.empty() ? AffineMap::get(op.getContext())
                       : inversePermutation(AffineMap::getPermutationMap(
                             order, op.getContext()));
}

namespace {
class GenericKernel {
public:
  GenericKernel(KernelBuilder &b, linalg::GenericOp op, AffineMap order,
                ValueRange initial, linalg::GenericOp consumerOp);

  void emit();

private:
  ArrayRef<int64_t> getParallelSizes() const {
    return ArrayRef(sizes).take_front(numParallel);
  }
  ArrayRef<int64_t> getReductionSizes() const {
    return ArrayRef(sizes).drop_front(numParallel);
  }

  int64_t getPreferredLanes(std::optional<unsigned> loop = {}) const {
    return std::min(
        body.getPreferredLanes(b.getModel(), loop),
        consumer.value_or(body).getPreferredLanes(b.getModel(), loop));
  }
  SmallVector<int64_t> chooseTileSizes() const;
  SmallVector<int64_t> chooseRows() const;
  Operation *getCombiner() const;
  bool shouldReduceWithinVectors() const;

  /// Runs the body once, at `steps` of the reduction loops.
  Values accumulate(Tile tile, ArrayRef<Offset> steps, ArrayRef<int64_t> lanes,
                    ValueRange sums);
  Values reduceEachLane(const Tile &tile);
  Value reduceWithinVectors(const Tile &tile);

  KernelBuilder &b;
  Body body;
  std::optional<Body> consumer;
  ValueRange initial;
  SmallVector<int64_t> sizes;
  unsigned numParallel;
};
} // namespace

GenericKernel::GenericKernel(KernelBuilder &b, linalg::GenericOp op,
                             AffineMap order, ValueRange initial,
                             linalg::GenericOp consumerOp)
    : b(b), body(op, order), initial(initial),
      numParallel(op.getNumParallelLoops()) {
  if (op.getNumLoops() > 0)
    sizes = inversePermutation(order).compose(op.getStaticLoopRanges());
  SmallVector<Access *> accesses = body.getAccesses();
  mergeLoops(sizes, numParallel, sizes.size(), accesses);
  if (consumerOp) {
    OpOperand *output = op.getDpsInitOperand(0);
    consumer =
        Body::getConsumer(consumerOp, output->get(),
                          op.getMatchingIndexingMap(output).compose(order));
    llvm::append_range(accesses, consumer->getAccesses());
  }
  mergeLoops(sizes, 0, numParallel, accesses);
}

SmallVector<int64_t> GenericKernel::chooseTileSizes() const {
  SmallVector<int64_t> tile(numParallel, 1);
  SmallVector<unsigned> loops = getRealLoops(getParallelSizes());
  if (loops.empty())
    return tile;
  unsigned inner = loops.pop_back_val();
  int64_t lanes = getPreferredLanes();

  // An input that lies across the output is read in squares, to transpose in
  // registers, or else element by element.
  for (const Access *read : body.getReads()) {
    if (std::abs(read->strides[inner]) <= 4 || sizes[inner] < 4)
      continue;
    int64_t side = lanes >= 64 ? 8 : 4;
    tile[inner] = std::min(side, floorToPowerOf2(sizes[inner]));
    for (unsigned loop : llvm::reverse(loops)) {
      if (read->strides[loop] == 1) {
        tile[loop] = std::min(side, floorToPowerOf2(sizes[loop]));
        break;
      }
    }
    return tile;
  }

  // A short innermost loop, such as over colours, shares the vector with the
  // next one, along which a transposed input lies if there is one.
  if (sizes[inner] * 2 <= lanes && !loops.empty() &&
      (sizes[inner] < 8 || llvm::isPowerOf2_64(sizes[inner]))) {
    tile[inner] = sizes[inner];
    tile[loops.back()] = floorToPowerOf2(
        std::min({sizes[loops.back()], lanes / sizes[inner], int64_t{16}}));
    return tile;
  }
  lanes = getPreferredLanes(inner);
  tile[inner] = std::min(lanes, floorToPowerOf2(sizes[inner]));
  // Do not repeat much of a short loop for the sake of wider vectors.
  while (tile[inner] * 4 > lanes && sizes[inner] < 4 * tile[inner] &&
         sizes[inner] % tile[inner] != 0 &&
         sizes[inner] % (tile[inner] / 2) == 0 && tile[inner] > 8)
    tile[inner] /= 2;
  return tile;
}

/// Returns the associative operation that alone updates the only sum, if any.
Operation *GenericKernel::getCombiner() const {
  Block *block = body.getOp().getBody();
  Value sum = block->getArguments().back();
  if (initial.size() != 1 || !sum.hasOneUse())
    return nullptr;
  Operation *combiner = *sum.user_begin();
  bool isYielded = combiner->hasOneUse() &&
                   *combiner->user_begin() == block->getTerminator();
  return isYielded && arith::getNeutralElement(combiner) ? combiner : nullptr;
}

bool GenericKernel::shouldReduceWithinVectors() const {
  SmallVector<unsigned> parallel = getRealLoops(getParallelSizes());
  SmallVector<unsigned> all = getRealLoops(sizes);
  if (all.size() == parallel.size() || !getCombiner())
    return false;
  return parallel.empty() ||
         (sizes[all.back()] > 4 &&
          llvm::any_of(body.getReads(), [&](const Access *read) {
            return read->strides[all.back()] == 1 &&
                   read->strides[parallel.back()] > 1;
          }));
}

Values GenericKernel::accumulate(Tile tile, ArrayRef<Offset> steps,
                                 ArrayRef<int64_t> lanes, ValueRange sums) {
  llvm::append_range(tile.starts, steps);
  llvm::append_range(tile.sizes, lanes);
  Body::Given given;
  for (auto [i, sum] : llvm::enumerate(sums))
    given[body.getOp().getNumDpsInputs() + i] = sum;
  Values results = body.evaluate(b, tile, given);
  if (int64_t numLanes = computeProduct(tile.sizes); numLanes > 1)
    for (Value &result : results)
      result = b.broadcast(result, numLanes);
  return results;
}

Values GenericKernel::reduceEachLane(const Tile &tile) {
  Values sums(initial);
  if (int64_t lanes = computeProduct(tile.sizes); lanes > 1)
    for (Value &sum : sums)
      sum = b.broadcast(sum, lanes);

  ArrayRef<int64_t> counts = getReductionSizes();
  if (computeProduct(counts) > kMaxUnrolledSteps)
    return b.loops(counts, sums,
                   [&](ArrayRef<Offset> steps, ValueRange carried) {
                     return accumulate(tile, steps, {}, carried);
                   });
  for (int64_t step : llvm::seq(computeProduct(counts)))
    sums = accumulate(
        tile,
        llvm::to_vector_of<Offset>(delinearize(step, computeStrides(counts))),
        {}, sums);
  return sums;
}

SmallVector<int64_t> GenericKernel::chooseRows() const {
  // Short rows take as long to combine their lanes as to read. Several at once
  // share those steps.
  constexpr int64_t rows = 4, longest = 256;
  SmallVector<int64_t> tile(numParallel, 1);
  SmallVector<unsigned> loops = getRealLoops(getParallelSizes());
  if (!loops.empty() && sizes[loops.back()] >= rows &&
      computeProduct(getReductionSizes()) <= longest)
    tile[loops.back()] = rows;
  return tile;
}

Value GenericKernel::reduceWithinVectors(const Tile &tile) {
  Operation *combiner = getCombiner();
  Value neutral =
      arith::ConstantOp::create(b, *arith::getNeutralElement(combiner));
  SmallVector<int64_t> counts(getReductionSizes());
  unsigned inner = getRealLoops(counts).back();
  int64_t size = counts[inner];
  int64_t rows = computeProduct(tile.sizes);

  // A sum cannot take an element twice, so narrower vectors take the rest.
  Value total = initial.front();
  int64_t done = 0;
  for (int64_t lanes =
           std::min(std::max<int64_t>(body.getPreferredLanes(b.getModel()) /
                                          std::min<int64_t>(rows, 2),
                                      1),
                    floorToPowerOf2(size));
       done < size; lanes = std::max<int64_t>(lanes / 4, 1)) {
    counts[inner] = (size - done) / lanes;
    if (counts[inner] == 0)
      continue;
    SmallVector<int64_t> shape(counts.size(), 1);
    shape[inner] = lanes;
    Value sum =
        b.loops(counts,
                rows * lanes > 1 ? b.broadcast(neutral, rows * lanes) : neutral,
                [&](ArrayRef<Offset> indices, ValueRange carried) {
                  SmallVector<Offset> steps(indices);
                  steps[inner] = b.scale(steps[inner], lanes) + done;
                  return accumulate(tile, steps, shape, carried);
                })
            .front();
    for (int64_t half = lanes / 2; half > 0; half /= 2) {
      auto getHalves = [&](int64_t first) {
        return b.shuffle(sum, rows * half, [&](int64_t lane) {
          return lane / half * 2 * half + first + lane % half;
        });
      };
      sum = replay(b, combiner, {getHalves(0), getHalves(half)}).front();
    }
    if (rows == 1 && lanes > 1)
      sum = b.make<vector::ExtractOp>(sum, 0);
    total = replay(b, combiner, {total, sum}).front();
    done += counts[inner] * lanes;
  }
  return total;
}

void GenericKernel::emit() {
  bool withinVectors = shouldReduceWithinVectors();
  SmallVector<int64_t> tileSizes =
      withinVectors ? chooseRows() : chooseTileSizes();
  forEachTile(b, getParallelSizes(), tileSizes, [&](const Tile &tile) {
    Values results = withinVectors ? Values{reduceWithinVectors(tile)}
                                   : reduceEachLane(tile);
    if (consumer)
      consumer->consume(b, tile, results.front());
    else
      body.store(b, tile, results);
  });

  Sweep sweep(getParallelSizes(), tileSizes);
  sweep.addReads(body);
  if (consumer)
    sweep.addReads(*consumer);
  sweep.annotate(b, consumer ? *consumer : body);
}

void tosaic::emitGeneric(KernelBuilder &b, linalg::GenericOp op,
                         ValueRange initial, linalg::GenericOp consumer) {
  GenericKernel(b, op, getLoopOrder(op), initial, consumer).emit();
}

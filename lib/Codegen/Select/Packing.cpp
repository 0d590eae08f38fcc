//===- Packing.cpp - Lays weights out as a kernel reads them --------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Select/Packing.h"

#include "Generics.h"
#include "VectorBuilder.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Support/Constant.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tosaic;

using llvm::divideCeilSigned;

Packing::Packing(const Contraction &contraction, unsigned runLoops) {
  Access access = contraction.getWeightAccess();
  auto getLoop = [&](int64_t loop) {
    return StridedLoop{contraction.sizes[loop], access.strides[loop]};
  };
  offset = access.offset;
  batch = llvm::map_to_vector(contraction.getBatchLoops(), getLoop);
  channel = getLoop(contraction.getChannelLoop());
  window =
      llvm::map_to_vector(llvm::seq<int64_t>(contraction.numParallel,
                                             std::ssize(contraction.sizes)),
                          getLoop);
  run = takeRun(window, runLoops, run);
}

SmallVector<int64_t> Packing::getShape() const {
  SmallVector<int64_t> shape;
  for (StridedLoop loop : batch)
    shape.push_back(loop.size);
  shape.push_back(divideCeilSigned(channel.size, channelTile));
  for (StridedLoop loop : window)
    shape.push_back(loop.size);
  shape.append(
      {divideCeilSigned(run.size, groupSize), paddedChannels, groupSize});
  return shape;
}

int64_t Packing::getNumSteps() const {
  int64_t steps = divideCeilSigned(run.size, groupSize);
  for (StridedLoop loop : window)
    steps *= loop.size;
  return steps;
}

/// Returns the distance in the source of each combination of `loops`.
static SmallVector<int64_t> enumerateLoops(ArrayRef<StridedLoop> loops) {
  return enumerateOffsets(
      getSizes(loops),
      llvm::map_to_vector(loops, [](StridedLoop loop) { return loop.stride; }));
}

namespace {
/// A packing as two tables. The weight for lane `l` of block `k` and element
/// `e` of step `s` is at `lanes[k][l] + elements[s][e]` in the source.
struct SourceTables {
  /// Stands for an element that the previous group has taken already.
  static constexpr int64_t kZero = std::numeric_limits<int32_t>::min();

  explicit SourceTables(const Packing &p) {
    for (int64_t batch : enumerateLoops(p.batch))
      for (int64_t start = 0; start < p.channel.size; start += p.channelTile)
        for (int64_t lane : llvm::seq(p.paddedChannels))
          lanes.push_back(p.offset + batch +
                          (std::min(start, p.channel.size - p.channelTile) +
                           std::min(lane, p.channelTile - 1)) *
                              p.channel.stride);

    int64_t lastGroup = std::max<int64_t>(p.run.size - p.groupSize, 0);
    for (int64_t position : enumerateLoops(p.window)) {
      for (int64_t start = 0; start < p.run.size; start += p.groupSize) {
        for (int64_t element : llvm::seq(p.groupSize)) {
          int64_t step = std::min(start, lastGroup) + element;
          elements.push_back(step < start || step >= p.run.size
                                 ? kZero
                                 : position + step * p.run.stride);
        }
      }
    }
  }

  SmallVector<int64_t> lanes;
  SmallVector<int64_t> elements;
};
} // namespace

template <typename T>
static ElementsAttr packAs(const Packing &packing, const TensorRef &weights) {
  auto type = RankedTensorType::get(packing.getShape(), packing.elementType);
  SourceTables tables(packing);
  auto read = [&](int64_t position) {
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(weights.getInt(position) - packing.zeroPoint);
    else
      return static_cast<T>(weights.getDouble(position) -
                            static_cast<double>(packing.zeroPoint));
  };

  // Aligned, so that compiled code can use the weights where they lie.
  std::shared_ptr<llvm::WritableMemoryBuffer> packed =
      llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
          type.getNumElements() * sizeof(T), "", llvm::Align(kBufferAlignment));
  if (!packed)
    llvm::report_bad_alloc_error("no memory for packed weights");
  auto *next = reinterpret_cast<T *>(packed->getBufferStart());
  for (ArrayRef<int64_t> lanes = tables.lanes; !lanes.empty();
       lanes = lanes.drop_front(packing.paddedChannels))
    for (ArrayRef<int64_t> elements = tables.elements; !elements.empty();
         elements = elements.drop_front(packing.groupSize))
      for (int64_t lane : lanes.take_front(packing.paddedChannels))
        for (int64_t element : elements.take_front(packing.groupSize))
          *next++ =
              element == SourceTables::kZero ? T{0} : read(lane + element);
  return makeConstant(type, packed->getBuffer(), "packed", packed);
}

Value tosaic::packConstant(ImplicitLocOpBuilder &b, const Packing &packing,
                           const TensorRef &source) {
  // A float of 16 bits keeps its type, and is copied as an integer.
  ElementsAttr packed = packing.elementType.isF32()
                            ? packAs<float>(packing, source)
                        : getElementBytes(packing.elementType) == 2
                            ? packAs<int16_t>(packing, source)
                            : packAs<int8_t>(packing, source);
  return arith::ConstantOp::create(b, cast<TypedAttr>(packed));
}

/// Returns the distance between neighbours in `table`, if it is always the same
/// within each row of `rowSize`.
static std::optional<int64_t> getRowStride(ArrayRef<int64_t> table,
                                           int64_t rowSize) {
  int64_t stride = rowSize > 1 ? table[1] - table[0] : 0;
  for (auto [i, entry] : llvm::enumerate(table))
    if (entry == SourceTables::kZero ||
        (i % rowSize != 0 && entry - table[i - 1] != stride))
      return std::nullopt;
  return stride;
}

Value tosaic::packTensor(ImplicitLocOpBuilder &b, const Packing &packing,
                         Value weights) {
  SourceTables tables(packing);
  SmallVector<int64_t> shape = packing.getShape();
  auto type = cast<RankedTensorType>(weights.getType());
  if (type.getRank() != 1)
    weights = tensor::CollapseShapeOp::create(
        b, weights,
        ReassociationIndices(llvm::to_vector(llvm::seq(type.getRank()))));

  // A table whose rows step evenly keeps only its first column. The vectoriser
  // then sees the steps, and loads vectors instead of gathering.
  unsigned laneDim = shape.size() - 2, numBlockDims = packing.batch.size() + 1;
  std::array<std::optional<int64_t>, 2> strides;
  SmallVector<Value> inputs;
  for (unsigned isElement : {0, 1}) {
    SmallVector<int64_t> table = isElement ? tables.elements : tables.lanes;
    SmallVector<int64_t> tableShape(shape.size(), 1);
    for (unsigned dim :
         isElement ? llvm::seq(numBlockDims, laneDim) : llvm::seq(numBlockDims))
      tableShape[dim] = shape[dim];
    int64_t rowSize = shape[laneDim + isElement];
    strides[isElement] = getRowStride(table, rowSize);
    if (strides[isElement]) {
      for (auto [row, first] : llvm::enumerate(
               MutableArrayRef(table).take_front(table.size() / rowSize)))
        first = table[row * rowSize];
      table.truncate(table.size() / rowSize);
    } else {
      tableShape[laneDim + isElement] = rowSize;
    }
    inputs.push_back(arith::ConstantOp::create(
        b, cast<TypedAttr>(makeIntConstant(
               RankedTensorType::get(tableShape, b.getI64Type()), table))));
  }

  return createElementwise(
      b, RankedTensorType::get(shape, packing.elementType), inputs,
      [&](ImplicitLocOpBuilder &nested, ValueRange entries) {
        VectorBuilder v(nested.getLoc(), nested);
        Value element = entries[1], isZero;
        if (!strides[1]) {
          isZero = v.make<arith::CmpIOp>(
              arith::CmpIPredicate::eq, element,
              v.constant(v.getI64Type(), SourceTables::kZero));
          element = v.make<arith::SelectOp>(
              isZero, v.constant(v.getI64Type(), 0), element);
        }
        Value position = v.convert(v.make<arith::AddIOp>(entries[0], element),
                                   v.getIndexType());
        for (auto [i, stride] : llvm::enumerate(strides)) {
          if (!stride)
            continue;
          Value step = linalg::IndexOp::create(v, laneDim + i);
          position = v.make<arith::AddIOp>(
              position, v.make<arith::MulIOp>(step, v.index(*stride)));
        }
        Value weight = tensor::ExtractOp::create(v, weights, position);
        if (packing.zeroPoint != 0) {
          weight = v.convert(weight, v.getI16Type());
          weight = v.make<arith::SubIOp>(
              weight, v.constant(v.getI16Type(), packing.zeroPoint));
        }
        weight = v.convert(weight, packing.elementType);
        return isZero ? v.make<arith::SelectOp>(
                            isZero, v.constant(packing.elementType, 0), weight)
                      : weight;
      });
}

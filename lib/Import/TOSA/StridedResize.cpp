//===- StridedResize.cpp - Upgrades the RESIZE of TOSA 0.30 ---------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Output pixel `i` lies at `i * stride + offset` in the input. 0.30 gives those
// two in fixed point, or as floats. 1.0 gives them as fractions, with one
// denominator an axis, and adds where the last pixel lies.
//
//===----------------------------------------------------------------------===//

#include "Operator.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tosaic;

namespace {
/// A stride and an offset, in steps of `1 / unit` pixels.
struct Sampling {
  int64_t unit;
  int64_t stride;
  int64_t offset;
};
} // namespace

static constexpr int64_t maxShift = 11;
static constexpr int64_t maxPixels = 16;

static FailureOr<Sampling> readFixedPoint(const SourceOperator &op,
                                          unsigned axis) {
  int64_t shift = op.table.getInt("shift");
  if (shift < 1 || shift > maxShift)
    return op.emitError(shift < 1 ? Rule::ShiftSmallerOne
                                  : Rule::ShiftLargerEleven)
           << "shift is " << shift << ", must be from 1 to " << maxShift;
  int64_t unit = int64_t{1} << shift;
  int64_t limit = maxPixels * unit;
  int64_t stride = op.table.getInts("stride")[axis];
  int64_t offset = op.table.getInts("offset")[axis];
  if (stride <= 0 || stride >= limit)
    return op.emitError(stride <= 0 ? Rule::StrideSmallerEqualZero
                                    : Rule::StrideLargerEqualMax)
           << "stride[" << axis << "] is " << stride << ", must be from 1 to "
           << limit - 1;
  if (std::abs(offset) >= limit)
    return op.emitError(offset < 0 ? Rule::OffsetSmallerEqualMin
                                   : Rule::OffsetLargerEqualMax)
           << "offset[" << axis << "] is " << offset << ", must be from "
           << 1 - limit << " to " << limit - 1;
  return Sampling{unit, stride, offset};
}

/// Returns the fractions that move the samples least from where the floats put
/// them. Writers round a ratio of sizes, and this finds that ratio again.
static Sampling findFractions(double stride, double offset, int64_t count) {
  Sampling best{};
  double bestError = INFINITY;
  for (int64_t unit : llvm::seq_inclusive<int64_t>(1, 1 << maxShift)) {
    auto scale = static_cast<double>(unit);
    Sampling sampling{unit, std::max<int64_t>(std::llround(stride * scale), 1),
                      std::llround(offset * scale)};
    auto getError = [&](int64_t steps, double exact) {
      return std::abs(static_cast<double>(steps) / scale - exact);
    };
    double error =
        getError(sampling.stride, stride) * static_cast<double>(count) +
        getError(sampling.offset, offset);
    if (error < bestError) {
      best = sampling;
      bestError = error;
    }
  }
  return best;
}

static FailureOr<Sampling> readFloats(const SourceOperator &op, unsigned axis) {
  if (int64_t shift = op.table.getInt("shift"))
    return op.emitError(Rule::ShiftNotZero)
           << "shift is " << shift << ", must be 0 for floats";
  double stride = op.table.getFloats("stride_fp")[axis];
  double offset = op.table.getFloats("offset_fp")[axis];
  int64_t inputSize = op.getOperandType().getDimSize(1 + axis);
  if (stride <= 0 || stride > static_cast<double>(inputSize))
    return op.emitError(stride <= 0 ? Rule::StrideSmallerEqualZero
                                    : Rule::StrideLargerDimension)
           << "stride_fp[" << axis << "] is " << stride
           << ", must be above 0 and at most " << inputSize;
  if (!(stride < maxPixels && std::abs(offset) < maxPixels))
    return op.emitError() << "a stride of " << stride << " and an offset of "
                          << offset << " are not supported: both must be below "
                          << maxPixels << " pixels";
  return findFractions(stride, offset, op.results.front().shape[1 + axis]);
}

FailureOr<Operation *> tosaic::buildStridedResize(OpBuilder &builder,
                                                  SourceOperator &op) {
  bool hasFloats = isFloat(op.operandTypes.front());
  for (StringRef name : {"output_size", hasFloats ? "stride_fp" : "stride",
                         hasFloats ? "offset_fp" : "offset"})
    if (size_t length = op.table.getFloats(name).size(); length != 2)
      return op.emitError(Rule::WrongAttribute)
             << name << " has " << length << " values, must have 2";

  SmallVector<int64_t> scale, offset, border;
  SmallVector<int64_t> usedShape(op.getOperandType().getShape());
  for (unsigned axis : {0, 1}) {
    FailureOr<Sampling> sampling =
        hasFloats ? readFloats(op, axis) : readFixedPoint(op, axis);
    if (failed(sampling))
      return failure();
    int64_t count = op.results.front().shape[1 + axis];
    if (int64_t stated = op.table.getInts("output_size")[axis]; stated != count)
      return op.emitError(Rule::ResizeOutputShapeMismatch)
             << "output_size[" << axis << "] is " << stated
             << ", must be the output's, " << count;

    // 1.0 wants the samples to end near the input's edge, so the pixels that
    // lie far past them are sliced off.
    int64_t last = (count - 1) * sampling->stride + sampling->offset;
    int64_t &used = usedShape[1 + axis];
    used = std::clamp<int64_t>(last / sampling->unit + maxPixels, 1, used);
    scale.append({sampling->unit, sampling->stride});
    offset.push_back(sampling->offset);
    border.push_back(last - (used - 1) * sampling->unit);
  }

  if (op.getOperandType().getShape() != ArrayRef(usedShape))
    op.operands[0] = SliceOp::create(builder, op.fileLoc, op.operands[0],
                                     SmallVector<int64_t>(4, 0), usedShape);
  op.attributes.set("scale", builder.getDenseI64ArrayAttr(scale));
  op.attributes.set("offset", builder.getDenseI64ArrayAttr(offset));
  op.attributes.set("border", builder.getDenseI64ArrayAttr(border));
  return op.create(builder);
}

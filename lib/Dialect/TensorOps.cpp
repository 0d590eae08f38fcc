//===- TensorOps.cpp - Convolutions, pools and transforms -----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Families.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

//===----------------------------------------------------------------------===//
// Sliding windows
//===----------------------------------------------------------------------===//

namespace {
/// A window that slides over the axes between the batch and the channels.
struct Window {
  ArrayRef<int64_t> input;
  ArrayRef<int64_t> kernel;
  ArrayRef<int64_t> pad;
  ArrayRef<int64_t> stride;
  ArrayRef<int64_t> dilation;

  /// Whether the methods below can be called.
  bool isWellFormed(size_t axes) const {
    return input.size() == axes + 2 && tosaic::isWellFormed(kernel, axes) &&
           tosaic::isWellFormed(pad, 2 * axes) &&
           tosaic::isWellFormed(stride, axes) &&
           tosaic::isWellFormed(dilation, axes) &&
           *llvm::min_element(stride) > 0;
  }

  /// The distance from the first window to the last one that would fit.
  int64_t getTravel(size_t axis) const {
    return input[axis + 1] - 1 + pad[2 * axis] + pad[2 * axis + 1] -
           (kernel[axis] - 1) * dilation[axis];
  }

  Shape getOutputShape(int64_t channels) const {
    Shape shape = {input.front()};
    for (size_t axis : llvm::seq(kernel.size()))
      shape.push_back(llvm::divideFloorSigned(getTravel(axis), stride[axis]) +
                      1);
    shape.push_back(channels);
    return shape;
  }

  /// Checks that the last window ends at the edge of the padded input.
  bool checkWholeSteps(const Checks &check, Rule rule) const {
    return forEach(kernel.size(), [&](size_t axis) {
      int64_t travel = getTravel(axis);
      return check.that(travel % stride[axis] == 0, rule,
                        "the window moves " + Twine(travel) + " along axis " +
                            Twine(axis + 1) +
                            ", must be a multiple of the stride, " +
                            Twine(stride[axis]));
    });
  }
};
} // namespace

/// Checks an output that has a batch first and channels last. `rule` names a
/// wrong size on the axes between.
static bool checkImages(const Checks &check, Rule rule, Value output,
                        ArrayRef<int64_t> expected) {
  ArrayRef<int64_t> shape = getShape(output);
  return check.equal(Rule::BatchMismatch, "the output's batch size",
                     shape.front(), expected.front()) &&
         check.equal(Rule::ChannelMismatch, "the output's number of channels",
                     shape.back(), expected.back()) &&
         check.shape(rule, "the output", output, expected);
}

//===----------------------------------------------------------------------===//
// Convolutions
//===----------------------------------------------------------------------===//

namespace {
/// What the shape of a convolution's weight says.
struct Filter {
  ArrayRef<int64_t> kernel;
  int64_t inputChannels = 0;
  int64_t outputChannels = 0;
};
} // namespace

template <typename Op>
constexpr size_t spatialAxes = std::is_same_v<Op, Conv3DOp> ? 3 : 2;

/// Returns a filter with no kernel if the weight has the wrong rank.
template <typename Op>
static Filter getFilter(Value weight) {
  ArrayRef<int64_t> shape = getShape(weight);
  if (shape.size() != spatialAxes<Op> + 2)
    return {};
  if (std::is_same_v<Op, DepthwiseConv2DOp>)
    return {shape.take_front(2), shape[2], shape[2] * shape[3]};
  return {shape.slice(1, spatialAxes<Op>), shape.back(), shape.front()};
}

template <typename Op>
static Window getConvWindow(typename Op::Adaptor op) {
  return {getShape(op.getInput()), getFilter<Op>(op.getWeight()).kernel,
          op.getPad(), op.getStride(), op.getDilation()};
}

template <typename Op>
static RankedTensorType inferConvType(typename Op::Adaptor op) {
  Window window = getConvWindow<Op>(op);
  if (!window.isWellFormed(spatialAxes<Op>))
    return withShape(op.getBias(), window.input);
  return withShape(
      op.getBias(),
      window.getOutputShape(getFilter<Op>(op.getWeight()).outputChannels));
}

/// Checks the operands, which every convolution has alike, and the stride.
template <typename Op>
static bool checkConvOperands(Op op) {
  Checks check(op);
  size_t rank = spatialAxes<Op> + 2;
  Filter filter = getFilter<Op>(op.getWeight());
  int64_t biases = op.getBias().getType().getNumElements();
  return check.rank("input", op.getInput(), rank) &&
         check.rank("weight", op.getWeight(), rank) &&
         check.rank("bias", op.getBias(), 1) &&
         check.rank("the output", op.getOutput(), rank) &&
         check.parameter("input_zp", op.getInputZp()) &&
         check.parameter("weight_zp", op.getWeightZp()) &&
         check.attribute("stride", op.getStride(), spatialAxes<Op>) &&
         check.allAtLeast(Rule::StrideSmallerOne, "stride", op.getStride(),
                          1) &&
         check.equal(Rule::ChannelMismatch,
                     "the weight's number of input channels",
                     filter.inputChannels, getShape(op.getInput()).back()) &&
         check.that(biases == 1 || biases == filter.outputChannels,
                    Rule::ConvBiasShapeMismatch,
                    "the length of bias is " + Twine(biases) +
                        ", must be 1 or " + Twine(filter.outputChannels));
}

template <typename Op>
static LogicalResult verifyConv(Op op) {
  Checks check(op);
  Window window = getConvWindow<Op>(op);
  int64_t channels = getFilter<Op>(op.getWeight()).outputChannels;
  return success(
      checkConvOperands(op) &&
      check.attribute("pad", window.pad, 2 * spatialAxes<Op>) &&
      check.attribute("dilation", window.dilation, spatialAxes<Op>) &&
      check.allAtLeast(Rule::PadSmallerZero, "pad", window.pad, 0) &&
      check.allAtLeast(Rule::DilationSmallerOne, "dilation", window.dilation,
                       1) &&
      window.checkWholeSteps(check, Rule::ConvOutputShapeNonInteger) &&
      checkImages(check, Rule::ConvOutputShapeMismatch, op.getOutput(),
                  window.getOutputShape(channels)));
}

RankedTensorType Conv2DOp::inferType(Adaptor op) {
  return inferConvType<Conv2DOp>(op);
}
RankedTensorType Conv3DOp::inferType(Adaptor op) {
  return inferConvType<Conv3DOp>(op);
}
RankedTensorType DepthwiseConv2DOp::inferType(Adaptor op) {
  return inferConvType<DepthwiseConv2DOp>(op);
}

LogicalResult Conv2DOp::verify() { return verifyConv(*this); }
LogicalResult Conv3DOp::verify() { return verifyConv(*this); }
LogicalResult DepthwiseConv2DOp::verify() { return verifyConv(*this); }

RankedTensorType TransposeConv2DOp::inferType(Adaptor op) {
  Shape shape(getShape(op.getInput()));
  Filter filter = getFilter<TransposeConv2DOp>(op.getWeight());
  ArrayRef<int64_t> pad = op.getOutPad();
  if (shape.size() == 4 && !filter.kernel.empty() && isWellFormed(pad, 4) &&
      isWellFormed(op.getStride(), 2)) {
    for (size_t axis : {0, 1})
      shape[axis + 1] = (shape[axis + 1] - 1) * op.getStride()[axis] +
                        pad[2 * axis] + pad[2 * axis + 1] + filter.kernel[axis];
    shape.back() = filter.outputChannels;
  }
  return withShape(op.getBias(), shape);
}

LogicalResult TransposeConv2DOp::verify() {
  Checks check(*this);
  auto cropsLessThanKernel = [&](size_t i) {
    return check.atLeast(Rule::PadLargerEqualKernel, "out_pad", getOutPad(), i,
                         1 - getShape(getWeight())[1 + i / 2]);
  };
  return success(checkConvOperands(*this) &&
                 check.attribute("out_pad", getOutPad(), 4) &&
                 forEach(4, cropsLessThanKernel) &&
                 checkImages(check, Rule::ConvOutputShapeMismatch, getOutput(),
                             inferType(*this).getShape()));
}

//===----------------------------------------------------------------------===//
// Pools
//===----------------------------------------------------------------------===//

template <typename Op>
static Window getPoolWindow(Op op) {
  static constexpr int64_t noDilation[] = {1, 1};
  return {getShape(op.getInput()), op.getKernel(), op.getPad(), op.getStride(),
          noDilation};
}

static RankedTensorType inferPoolType(Value input, const Window &window) {
  if (!window.isWellFormed(2))
    return withShape(input, window.input);
  return withShape(input, window.getOutputShape(window.input.back()));
}

static bool checkPool(Operation *op, const Window &window) {
  Checks check(op);
  auto padsLessThanKernel = [&](size_t i) {
    return check.below(Rule::PadLargerEqualKernel, "pad", window.pad, i,
                       window.kernel[i / 2]);
  };
  return check.rank("input", op->getOperand(0), 4) &&
         check.rank("the output", op->getResult(0), 4) &&
         check.attribute("kernel", window.kernel, 2) &&
         check.attribute("stride", window.stride, 2) &&
         check.attribute("pad", window.pad, 4) &&
         check.allAtLeast(Rule::KernelSmallerOne, "kernel", window.kernel, 1) &&
         check.allAtLeast(Rule::StrideSmallerOne, "stride", window.stride, 1) &&
         check.allAtLeast(Rule::PadSmallerZero, "pad", window.pad, 0) &&
         forEach(4, padsLessThanKernel) &&
         window.checkWholeSteps(check, Rule::PoolingOutputShapeNonInteger) &&
         checkImages(check, Rule::PoolingOutputShapeMismatch, op->getResult(0),
                     window.getOutputShape(window.input.back()));
}

RankedTensorType AvgPool2dOp::inferType(Adaptor op) {
  return inferPoolType(op.getInput(), getPoolWindow(op));
}
RankedTensorType MaxPool2dOp::inferType(Adaptor op) {
  return inferPoolType(op.getInput(), getPoolWindow(op));
}

LogicalResult AvgPool2dOp::verify() {
  Checks check(*this);
  return success(checkPool(*this, getPoolWindow(*this)) &&
                 check.parameter("input_zp", getInputZp()) &&
                 check.parameter("output_zp", getOutputZp()));
}
LogicalResult MaxPool2dOp::verify() {
  return success(checkPool(*this, getPoolWindow(*this)));
}

//===----------------------------------------------------------------------===//
// MATMUL
//===----------------------------------------------------------------------===//

RankedTensorType MatMulOp::inferType(Adaptor op) {
  Shape shape(getShape(op.getA()));
  if (shape.size() == 3 && getShape(op.getB()).size() == 3)
    shape.back() = getShape(op.getB()).back();
  return RankedTensorType::get(shape, inferElementType<MatMulOp>(op.getA()));
}

LogicalResult MatMulOp::verify() {
  Checks check(*this);
  ArrayRef<int64_t> a = getShape(getA());
  ArrayRef<int64_t> b = getShape(getB());
  return success(check.rank("A", getA(), 3) && check.rank("B", getB(), 3) &&
                 check.rank("the output", getOutput(), 3) &&
                 check.parameter("A_zp", getAZp()) &&
                 check.parameter("B_zp", getBZp()) &&
                 check.equal(Rule::MatmulBatchShapeMismatch, "B's batch size",
                             b[0], a[0]) &&
                 check.equal(Rule::MatmulInputShapeMismatch,
                             "B's number of rows", b[1], a[2]) &&
                 check.shape(Rule::MatmulOutputShapeMismatch, "the output",
                             getOutput(), inferType(*this).getShape()));
}

//===----------------------------------------------------------------------===//
// FFT2D and RFFT2D
//===----------------------------------------------------------------------===//

static LogicalResult verifyFFT(Operation *op) {
  Checks check(op);
  ArrayRef<int64_t> input = getShape(op->getOperand(0));
  auto isPowerOfTwo = [&](StringRef name, int64_t size) {
    return check.that(llvm::isPowerOf2_64(size), Rule::KernelNotPowerOfTwo,
                      name + " is " + Twine(size) + ", must be a power of two");
  };
  auto hasShape = [&](Value output) {
    int64_t width = isa<RFFT2dOp>(op) ? input[2] / 2 + 1 : input[2];
    return check.rank("an output", output, 3) &&
           check.equal(Rule::BatchMismatch, "an output's batch size",
                       getShape(output)[0], input[0]) &&
           check.shape(Rule::FFTOutputShapeMismatch, "an output", output,
                       {input[0], input[1], width});
  };
  return success(check.rank("input_real", op->getOperand(0), 3) &&
                 check.shape(Rule::FFTInputShapeMismatch, "input_imag",
                             op->getOperands().back(), input) &&
                 isPowerOfTwo("the height", input[1]) &&
                 isPowerOfTwo("the width", input[2]) &&
                 llvm::all_of(op->getResults(), hasShape));
}

LogicalResult FFT2dOp::verify() { return verifyFFT(*this); }
LogicalResult RFFT2dOp::verify() { return verifyFFT(*this); }

//===----------------------------------------------------------------------===//
// RESIZE
//===----------------------------------------------------------------------===//

/// Checks the ranges of the attributes along one axis: 0 for y, 1 for x.
static bool checkResizeRanges(ResizeOp op, size_t axis) {
  constexpr int64_t sizeLimit = 16384;
  constexpr int64_t maxNumerator = 2048;
  Checks check(op);
  ArrayRef<int64_t> scale = op.getScale();
  int64_t n = scale[2 * axis];
  return check.below(Rule::MaxDimExceeded, "the input's shape",
                     getShape(op.getInput()), axis + 1, sizeLimit) &&
         check.below(Rule::MaxDimExceeded, "the output's shape",
                     getShape(op.getOutput()), axis + 1, sizeLimit) &&
         check.below(Rule::ScaleNLargerMax, "scale", scale, 2 * axis,
                     maxNumerator + 1) &&
         check.below(Rule::ScaleDLargerMax, "scale", scale, 2 * axis + 1,
                     16 * n) &&
         check.atLeast(Rule::OffsetSmallerMin, "offset", op.getOffset(), axis,
                       -n) &&
         check.below(Rule::OffsetLargerEqualMax, "offset", op.getOffset(), axis,
                     16 * n) &&
         check.atLeast(Rule::BorderSmallerMin, "border", op.getBorder(), axis,
                       -16 * n) &&
         check.below(Rule::BorderLargerEqualMax, "border", op.getBorder(), axis,
                     n);
}

/// The distance from the first sample to the last, in steps of `1 / scale_n`.
static int64_t getResizeTravel(ResizeOp::Adaptor op, size_t axis) {
  return (getShape(op.getInput())[axis + 1] - 1) * op.getScale()[2 * axis] -
         op.getOffset()[axis] + op.getBorder()[axis];
}

RankedTensorType ResizeOp::inferType(Adaptor op) {
  Shape shape(getShape(op.getInput()));
  if (shape.size() == 4 && isWellFormed(op.getScale(), 4) &&
      isWellFormed(op.getOffset(), 2) && isWellFormed(op.getBorder(), 2) &&
      *llvm::min_element(op.getScale()) > 0)
    for (size_t axis : {0, 1})
      shape[axis + 1] =
          getResizeTravel(op, axis) / op.getScale()[2 * axis + 1] + 1;
  RankedTensorType type = withShape(op.getInput(), shape);
  if (!type.getElementType().isInteger() ||
      op.getMode() != ResizeMode::Bilinear)
    return type;
  return type.clone(IntegerType::get(
      type.getContext(), type.getElementType().isInteger(8) ? 32 : 48));
}

LogicalResult ResizeOp::verify() {
  Checks check(*this);
  RankedTensorType expected = inferType(*this);
  if (getType().getElementType() != expected.getElementType())
    return emitRuleError(*this, Rule::WrongOutputType)
           << "the output is " << getType().getElementType() << ", must be "
           << expected.getElementType() << " with " << stringifyEnum(getMode());

  auto checkWholeSteps = [&](size_t axis) {
    int64_t step = getScale()[2 * axis + 1];
    int64_t travel = getResizeTravel(*this, axis);
    return check.that(
        travel % step == 0, Rule::ResizeOutputShapeNonInteger,
        "the samples span " + Twine(travel) + " along axis " + Twine(axis + 1) +
            ", must be a multiple of the denominator, " + Twine(step));
  };
  return success(
      check.rank("input", getInput(), 4) &&
      check.rank("the output", getOutput(), 4) &&
      check.attribute("scale", getScale(), 4) &&
      check.attribute("offset", getOffset(), 2) &&
      check.attribute("border", getBorder(), 2) &&
      check.allAtLeast(Rule::ScaleSmallerEqualZero, "scale", getScale(), 1) &&
      checkResizeRanges(*this, 0) && checkResizeRanges(*this, 1) &&
      forEach(2, checkWholeSteps) &&
      checkImages(check, Rule::ResizeOutputShapeMismatch, getOutput(),
                  expected.getShape()));
}

//===- Convolution.cpp - Lowers convolutions and MATMUL -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "tosaic/Support/Constant.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Whether `tensor` holds the floats that a ReLU gives.
static bool isRectified(Value tensor, unsigned depth = 0) {
  constexpr unsigned maxDepth = 6;
  Operation *op = tensor.getDefiningOp();
  if (!op || depth > maxDepth)
    return false;
  if (auto clamp = dyn_cast<ClampOp>(op))
    return matchPattern(clamp.getMinVal(), m_AnyZeroFloat());
  if (isa<MaximumOp>(op))
    return llvm::any_of(op->getOperands(), [](Value operand) {
      return matchPattern(operand, m_AnyZeroFloat());
    });
  if (isa<ConcatOp>(op))
    return isRectified(op->getOperands().back(), depth + 1);
  return isa<CastOp, IdentityOp, PadOp, ReshapeOp, SliceOp, TransposeOp>(op) &&
         isRectified(op->getOperand(0), depth + 1);
}

Centred tosaic::centre(TensorBuilder &b, Value operand, Value zeroPoint) {
  StoredTensor tensor = b[operand];
  StoredTensor zp = b.zeroPoint(zeroPoint);
  if (isa<FloatType>(tensor.elementType))
    return {b.widenFP8(tensor), 0, 1, isRectified(operand)};

  int64_t half = -llvm::minIntN(tensor.elementType.getIntOrFloatBitWidth());
  if (std::optional<int64_t> known = zp.getSplatInt())
    return {tensor, *known, half + std::abs(*known)};
  // Only i8 has zero points that can vary.
  return {b.map(tensor.getType().clone(b.getI16Type()), {tensor, zp},
                [](Scalar x, Scalar y) { return x.toInt(16) - y.toInt(16); }),
          0, 2 * half};
}

namespace {
/// Builds the sums of products of one operator, and then its result.
class Contraction {
public:
  /// `type` is the operator's result. Each sum has up to `numTerms` terms, and
  /// needs the precision of `accType`.
  Contraction(TensorBuilder &b, RankedTensorType type, Centred input,
              Centred weight, int64_t numTerms, Type accType, bool localBound)
      : input(input), weight(weight), b(b), type(type),
        sumType(getAccumulatorType(type.getElementType())),
        width(type.getElementTypeBitWidth()),
        bound(llvm::SaturatingMultiply<uint64_t>(input.bound * weight.bound,
                                                 numTerms)),
        maySumInF16(accType.isF16()), localBound(localBound) {}

  /// Takes the operands of a convolution.
  template <typename OpT>
  Contraction(TensorBuilder &b, OpT op)
      : Contraction{b,
                    op.getType(),
                    centre(b, op.getInput(), op.getInputZp()),
                    centre(b, op.getWeight(), op.getWeightZp()),
                    op.getWeight().getType().getNumElements() /
                        op.getType().getShape().back(),
                    op.getAccType(),
                    op.getLocalBound()} {}

  /// Returns sums of `shape`, over the loops that follow its own.
  StoredTensor sum(ArrayRef<int64_t> shape, unsigned numLoops, Read inputs,
                   Read weights) const {
    auto body = [&](Scalar x, Scalar w, Scalar acc) {
      x = input.getValue(x, sumType);
      Scalar product = x * weight.getValue(w, sumType);
      // Fast algorithms reassociate, and meet only the looser bound.
      if (localBound && acc.isFloat())
        return acc + product;
      return b.accumulate(acc, product, width, fits(0));
    };
    StoredTensor sums = b.reduce(RankedTensorType::get(shape, sumType), 0,
                                 numLoops, {inputs, weights}, body);
    if (maySumInF16)
      sums.value.getDefiningOp()->setAttr(kMaySumInF16Attr, b.getUnitAttr());
    if (input.isRectified)
      sums.value.getDefiningOp()->setAttr(kRectifiedAttr, b.getUnitAttr());
    return sums;
  }

  /// Pads the input with zeros, and reads its windows with the loops from
  /// `firstWindowLoop`. The index of its channel is `channel`.
  Read slide(ArrayRef<int64_t> padding, ArrayRef<int64_t> stride,
             ArrayRef<int64_t> dilation, unsigned firstWindowLoop,
             AffineExpr channel) const {
    SmallVector<AffineExpr> indices = {b.loop(0)};
    for (unsigned axis : llvm::seq(stride.size()))
      indices.push_back(b.loop(1 + axis) * stride[axis] +
                        b.loop(firstWindowLoop + axis) * dilation[axis]);
    indices.push_back(channel);
    Value zero =
        b.constant(input.tensor.getType().getElementType(), input.zeroPoint);
    return {b.pad(input.tensor, /*firstAxis=*/1, padding, zero), indices};
  }

  /// Convolves the input with `weights` [OC, window..., IC].
  StoredTensor convolve(ArrayRef<int64_t> shape, StoredTensor weights,
                        ArrayRef<int64_t> padding, ArrayRef<int64_t> stride,
                        ArrayRef<int64_t> dilation) const {
    unsigned rank = shape.size();
    SmallVector<AffineExpr> indices = b.loops(rank - 1, rank);
    return sum(shape, rank - 1,
               slide(padding, stride, dilation, rank, indices.back()),
               {weights, indices});
  }

  StoredTensor addBias(StoredTensor sums, StoredTensor biases) const {
    bool isBounded = false;
    if (b.isChecked() && isa<IntegerType>(sumType) && biases.getConstant())
      isBounded = llvm::all_of(getIntValues(biases.getConstant()),
                               [&](int64_t bias) { return fits(bias); });
    return b.map(type, {sums, biases}, [&](Scalar sum, Scalar bias) {
      return b.accumulate(sum, bias, width, isBounded);
    });
  }

  Type getSumType() const { return sumType; }

  const Centred input;
  const Centred weight;

private:
  /// Whether every sum fits the result's type, with `bias` added.
  bool fits(int64_t bias) const {
    return llvm::SaturatingAdd<uint64_t>(bound, std::abs(bias)) <=
           static_cast<uint64_t>(llvm::maxIntN(width));
  }

  TensorBuilder &b;
  RankedTensorType type;
  Type sumType;
  unsigned width;
  /// No sum has a greater magnitude.
  uint64_t bound;
  bool maySumInF16;
  bool localBound;
};
} // namespace

/// Lowers CONV2D and CONV3D.
template <typename OpT>
static StoredTensor lower(OpT op, TensorBuilder &b) {
  Contraction conv(b, op);
  StoredTensor sums =
      conv.convolve(op.getType().getShape(), conv.weight.tensor, op.getPad(),
                    op.getStride(), op.getDilation());
  return conv.addBias(sums, b[op.getBias()]);
}

static StoredTensor lower(DepthwiseConv2DOp op, TensorBuilder &b) {
  Contraction conv(b, op);
  // The filters of a channel get a loop only if there are several.
  ArrayRef<int64_t> weightShape = conv.weight.tensor.getShape();
  if (weightShape.back() == 1)
    weightShape = weightShape.drop_back();
  ArrayRef<int64_t> channels = weightShape.drop_front(2);

  Shape shape(op.getType().getShape().drop_back());
  llvm::append_range(shape, channels);
  SmallVector<AffineExpr> indices = b.loops(shape.size(), 2);
  llvm::append_range(indices, b.loops(3, channels.size()));
  Read windows = conv.slide(op.getPad(), op.getStride(), op.getDilation(),
                            shape.size(), b.loop(3));
  StoredTensor sums = conv.sum(
      shape, 2, windows, {b.reshape(conv.weight.tensor, weightShape), indices});
  return conv.addBias(b.reshape(sums, op.getType().getShape()),
                      b[op.getBias()]);
}

static StoredTensor lower(MatMulOp op, TensorBuilder &b) {
  Centred lhs = centre(b, op.getA(), op.getAZp());
  Centred rhs = centre(b, op.getB(), op.getBZp());
  Contraction product(b, op.getType(), lhs, rhs, lhs.tensor.getShape().back(),
                      op.getType().getElementType(), /*localBound=*/false);
  AffineExpr n, h, w, c;
  bindDims(b.getContext(), n, h, w, c);
  StoredTensor sums =
      product.sum(op.getType().getShape(), 1, {lhs.tensor, {n, h, c}},
                  {rhs.tensor, {n, c, w}});
  return b.convert(sums, op.getType().getElementType());
}

//===----------------------------------------------------------------------===//
// TRANSPOSE_CONV2D
//
// Along an axis, output `step * stride + phase` receives the weights `phase`,
// `phase + stride` and so on, times the inputs from `step` backwards. So each
// phase is an ordinary convolution, and none multiplies by an inserted zero.
//===----------------------------------------------------------------------===//

namespace {
/// Consecutive phases that have equally many weights, and so can be the output
/// channels of one convolution.
struct Phases {
  int64_t first;
  int64_t count;
  int64_t taps;
};

struct TransposedAxis {
  TransposedAxis(TransposeConv2DOp op, unsigned axis)
      : size(op.getInput().getType().getDimSize(1 + axis)) {
    int64_t kernel = op.getWeight().getType().getDimSize(1 + axis);
    // With one input, the stride has no effect.
    stride = size == 1 ? kernel : op.getStride()[axis];
    steps = size + llvm::divideCeilSigned(kernel, stride) - 1;
    int64_t longer = kernel % stride;
    if (longer > 0)
      groups.push_back({0, longer, kernel / stride + 1});
    if (kernel >= stride)
      groups.push_back({longer, stride - longer, kernel / stride});
  }

  int64_t size;
  int64_t stride;
  int64_t steps;
  SmallVector<Phases, 2> groups;
};
} // namespace

/// Returns the sums of some phases, as [N, step, phase, step, phase, OC].
static StoredTensor convolvePhases(TensorBuilder &b, const Contraction &conv,
                                   const TransposedAxis &y, Phases rows,
                                   const TransposedAxis &x, Phases columns) {
  int64_t batch = conv.input.tensor.getShape().front();
  int64_t outputs = conv.weight.tensor.getShape().front();
  int64_t inputs = conv.weight.tensor.getShape().back();
  int64_t channels = rows.count * columns.count * outputs;
  int64_t height = y.size + rows.taps - 1;
  int64_t width = x.size + columns.taps - 1;

  AffineExpr py, px, oc, ty, tx, ic;
  bindDims(b.getContext(), py, px, oc, ty, tx, ic);
  StoredTensor weights = b.rearrange(
      {rows.count, columns.count, outputs, rows.taps, columns.taps, inputs},
      {conv.weight.tensor,
       {oc, rows.first + py + (rows.taps - 1 - ty) * y.stride,
        columns.first + px + (columns.taps - 1 - tx) * x.stride, ic}});
  StoredTensor sums = conv.convolve(
      {batch, height, width, channels},
      b.reshape(weights, {channels, rows.taps, columns.taps, inputs}),
      {rows.taps - 1, rows.taps - 1, columns.taps - 1, columns.taps - 1},
      /*stride=*/{1, 1}, /*dilation=*/{1, 1});

  SmallVector<AffineExpr> indices = b.loops(0, 6);
  std::swap(indices[2], indices[3]);
  return b.copy({batch, height, rows.count, width, columns.count, outputs},
                {b.reshape(sums, {batch, height, width, rows.count,
                                  columns.count, outputs}),
                 indices});
}

/// Returns the window of `sums` that the operator keeps, with zeros where that
/// reaches beyond them.
static StoredTensor applyOutPad(TransposeConv2DOp op, TensorBuilder &b,
                                StoredTensor sums) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  Shape padding, start(4, 0);
  for (unsigned axis : {1, 2}) {
    int64_t before = op.getOutPad()[2 * (axis - 1)];
    int64_t after = shape[axis] - before - sums.getShape()[axis];
    padding.append({std::max<int64_t>(before, 0), std::max<int64_t>(after, 0)});
    start[axis] = std::max<int64_t>(-before, 0);
  }
  Value zero = b.constant(sums.elementType, 0);
  return b.slice(b.pad(sums, /*firstAxis=*/1, padding, zero), start, shape);
}

static StoredTensor lower(TransposeConv2DOp op, TensorBuilder &b) {
  Contraction conv(b, op);
  TransposedAxis y(op, 0), x(op, 1);
  int64_t batch = op.getType().getShape().front();
  int64_t outputs = op.getType().getShape().back();
  StoredTensor sums = b.fill(RankedTensorType::get({batch, y.steps, y.stride,
                                                    x.steps, x.stride, outputs},
                                                   conv.getSumType()),
                             0);
  for (Phases rows : y.groups)
    for (Phases columns : x.groups)
      sums =
          b.insert(convolvePhases(b, conv, y, rows, x, columns), sums,
                   getAsIndexOpFoldResult(b.getContext(), {0, 0, rows.first, 0,
                                                           columns.first, 0}));
  sums =
      b.reshape(sums, {batch, y.steps * y.stride, x.steps * x.stride, outputs});
  return conv.addBias(applyOutPad(op, b, sums), b[op.getBias()]);
}

FamilyResult tosaic::lowerConvolution(Operation *op, TensorBuilder &b) {
  return dispatch<Conv2DOp, Conv3DOp, DepthwiseConv2DOp, MatMulOp,
                  TransposeConv2DOp>(
      op, [&](auto typed) { return lower(typed, b); });
}

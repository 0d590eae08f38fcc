//===- Product.cpp - Convolutions and matrix products ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Product.h"

#include "tosaic/Frontend/Elementwise.h"
#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Quantization.h"
#include "tosaic/Frontend/Reduction.h"
#include "tosaic/Support/Limits.h"

namespace mlir::tosaic::frontend {

using enum ElementType;

//===----------------------------------------------------------------------===//
// Choosing between integers and floats
//===----------------------------------------------------------------------===//

namespace {
/// The operands of a TOSA product: floats, or 8-bit integers and an i32 bias.
struct Factors {
  ElementType getResultType() const {
    return input.isFloat() ? input.getType() : I32;
  }

  /// TOSA would let sums of f16 lose what the runtimes of other formats keep.
  ElementType getSumType() const { return input.isFloat() ? F32 : I32; }

  Expr input;
  Expr weights;
  Expr bias;
  Expr inputZero;
  Expr weightZero;
};
} // namespace

/// Returns the integers behind `x`, if they are 8-bit and their parameters vary
/// along no axis but `channelAxis`.
static const Scaled *getBytes(const Expr &x,
                              std::optional<int64_t> channelAxis) {
  const Scaled *scaled = x.getScaled();
  if (!scaled || scaled->values.isFloat() ||
      getBitWidth(scaled->values.getType()) != 8 || scaled->low != -infinity ||
      scaled->high != infinity)
    return nullptr;
  for (const Expr &parameter : {scaled->scale, scaled->zeroPoint})
    if (parameter.getNumElements() !=
        (channelAxis ? parameter.dim(*channelAxis) : 1))
      return nullptr;
  return scaled;
}

/// Returns the i32 values of `bias`, if they are in units of `scale` and leave
/// room in the accumulator.
static Expr getIntegerBias(const Expr &bias, const Expr &scale) {
  const Scaled *scaled = bias.getScaled();
  if (!scaled || scaled->values.getType() != I32 || !scale.isConstant() ||
      !scaled->scale.isConstant() || !scaled->zeroPoint.isConstant() ||
      scaled->low != -infinity || scaled->high != infinity)
    return {};
  // The model's product of two scales is rounded, perhaps through decimals.
  Expr agrees =
      less(abs(scaled->scale / scale - 1), 1e-5) & equal(scaled->zeroPoint, 0);
  // Quantisers give a channel whose weights are all but zero a bias at the very
  // end of i32's range, which the products would then overflow.
  if (scaled->values.isConstant())
    agrees = agrees & less(abs(convert(scaled->values, F32)), 0x1p30);
  return llvm::is_contained(agrees.getInts(), 0) ? Expr() : scaled->values;
}

/// Computes a product with `emit`, whose result has its channels last. They are
/// along `channelAxis` of the weights.
static Expr multiply(const Expr &x, const Expr &weights,
                     std::optional<int64_t> channelAxis, const Expr &bias,
                     function_ref<Expr(const Factors &)> emit) {
  if (!expectSameType(x, weights) || (bias && !expectSameType(x, bias)))
    return {};
  GraphBuilder &builder = x.getBuilder();
  const Scaled *a = getBytes(x, {}), *b = getBytes(weights, channelAxis);
  if (!a || !b) {
    Expr zero = builder.vector(x.getType(), 0);
    return emit({expandScaled(x), expandScaled(weights), expandScaled(bias),
                 zero, zero});
  }

  auto toChannels = [](const Expr &parameter) {
    return squeeze(parameter, getUnitAxes(parameter));
  };
  Expr scale = toChannels(a->scale) * toChannels(b->scale);
  Factors factors = {a->values, b->values, getIntegerBias(bias, scale),
                     reshape(a->zeroPoint, 1), reshape(b->zeroPoint, -1)};
  Expr sums;
  if (factors.weightZero.dim(0) == 1) {
    sums = emit(factors);
  } else {
    // TOSA has one zero point for all channels. Take theirs off afterwards.
    ElementType type = b->values.getType();
    factors.weightZero = builder.vector(type, 0);
    Factors ones = factors;
    ones.weights = broadcastTo(builder.scalar(type, 1), weights.getShape());
    ones.bias = {};
    sums = emit(factors);
    sums = sums - emit(ones) * convert(toChannels(b->zeroPoint), I32);
  }
  Expr result =
      dequantize(sums, scale, builder.scalar(I32, 0)).withType(x.getType());
  return bias && !factors.bias ? result + bias : result;
}

//===----------------------------------------------------------------------===//
// Convolutions
//===----------------------------------------------------------------------===//

/// Emits one of TOSA's convolutions. `geometry` is its padding, its strides
/// and, if it has them, its dilations.
template <typename Op, typename... Geometry>
static Expr emitConvolution(const Factors &factors, ArrayRef<int64_t> shape,
                            const Geometry &...geometry) {
  if (!factors.input)
    return {};
  GraphBuilder &builder = factors.input.getBuilder();
  ElementType type = factors.getResultType();
  return builder.create<Op>(
      type, shape, factors.input, factors.weights,
      factors.bias ? factors.bias : builder.vector(type, 0), factors.inputZero,
      factors.weightZero, geometry...,
      getIRType(factors.getSumType(), builder.getContext()));
}

/// Applies `emit` to each group of channels in turn.
static Expr emitGroups(const Factors &factors, int64_t groups,
                       function_ref<Expr(const Factors &)> emit) {
  if (!factors.input)
    return {};
  Exprs results;
  factors.input.getBuilder().unroll(groups, [&](int64_t group) {
    auto getPart = [&](const Expr &x, int64_t axis) {
      int64_t size = x.dim(axis) / groups;
      return slice(x, axis, group * size, size);
    };
    results.push_back(emit(
        {getPart(factors.input, -1), getPart(factors.weights, 0),
         getPart(factors.bias, 0), factors.inputZero, factors.weightZero}));
  });
  return concat(results, -1);
}

/// Gives factors of one spatial axis a height of 1.
static Factors addHeight(Factors factors) {
  factors.input = unsqueeze(factors.input, 1);
  factors.weights = unsqueeze(factors.weights, 1);
  return factors;
}

static Expr emitForward(Factors factors, Window window, int64_t groups) {
  if (window.size() == 1)
    return squeeze(emitForward(addHeight(factors), {{}, window[0]}, groups), 1);
  factors.input = fitWindow(factors.input, window);
  if (!factors.input)
    return {};

  Shape shape = factors.input.getShape();
  for (auto [size, axis] : llvm::zip(llvm::drop_begin(shape), window))
    size = axis.countWindows(size);
  Shape padding = getPadding(window);
  Shape stride = getField(window, &WindowAxis::stride);
  Shape dilation = getField(window, &WindowAxis::dilation);
  if (groups > 1 && groups == shape.back() && window.size() == 2) {
    shape.back() = factors.weights.dim(0);
    factors.weights = splitAxis(moveAxis(squeeze(factors.weights, 3), 0, -1),
                                -1, {groups, -1});
    return emitConvolution<DepthwiseConv2DOp>(factors, shape, padding, stride,
                                              dilation);
  }
  // Groups read one padded image where it lies, but would each pad a copy.
  if (groups > 1) {
    for (auto [i, axis] : llvm::enumerate(window))
      factors.input = padAxis(factors.input, i + 1, axis.before, axis.after,
                              factors.inputZero);
    llvm::fill(padding, 0);
  }
  shape.back() = factors.weights.dim(0) / groups;
  return emitGroups(factors, groups, [&](const Factors &group) {
    return window.size() == 2 ? emitConvolution<Conv2DOp>(group, shape, padding,
                                                          stride, dilation)
                              : emitConvolution<Conv3DOp>(group, shape, padding,
                                                          stride, dilation);
  });
}

/// A transposed convolution is a forward one of the spread-out input with the
/// mirrored weights.
static Expr emitTransposedAsForward(Factors factors, Window window,
                                    int64_t groups) {
  for (int64_t i : llvm::seq(std::ssize(window))) {
    WindowAxis &axis = window[i];
    int64_t overlap = axis.getExtent() - 1;
    factors.input = padAxis(
        dilate(factors.input, i + 1, axis.stride, factors.inputZero), i + 1,
        overlap - axis.before, overlap - axis.after, factors.inputZero);
    factors.weights = reverse(factors.weights, i + 1);
    axis = {.kernel = axis.kernel, .dilation = axis.dilation};
  }
  return emitForward(factors, window, groups);
}

static Expr emitTransposed(const Factors &factors, const Window &window,
                           int64_t groups) {
  if (window.size() == 1)
    return squeeze(emitTransposed(addHeight(factors), {{}, window[0]}, groups),
                   1);
  auto needsForward = [](const WindowAxis &axis) {
    return axis.dilation != 1 ||
           std::max(axis.before, axis.after) >= axis.kernel;
  };
  if (window.size() == 3 || groups > 1 || llvm::any_of(window, needsForward) ||
      !factors.input)
    return emitTransposedAsForward(factors, window, groups);

  Shape shape = factors.input.getShape(), padding;
  shape.back() = factors.weights.dim(0);
  for (auto [size, axis] : llvm::zip(llvm::drop_begin(shape), window)) {
    size = (size - 1) * axis.stride + axis.kernel - axis.before - axis.after;
    padding.append({-axis.before, -axis.after});
  }
  return emitConvolution<TransposeConv2DOp>(
      factors, shape, padding, getField(window, &WindowAxis::stride));
}

static bool checkConvolution(const Expr &x, const Expr &weights,
                             const Expr &bias, const Window &window,
                             int64_t groups) {
  if (!x.expectFloat() || !x.expectRank(3, 5) ||
      !weights.expectRank(x.getRank()) || !checkWindow(x, window))
    return false;
  GraphBuilder &builder = x.getBuilder();
  int64_t channels = x.dim(-1), filters = weights.dim(0);
  if (groups < 1 || groups > channels || filters % groups != 0 ||
      channels != groups * weights.dim(-1))
    builder.invalid(Rule::ChannelMismatch,
                    "{0} filters of {1} channels cannot take {2} channels in "
                    "{3} groups",
                    filters, weights.dim(-1), channels, groups);
  if (bias && bias.getShape() != Shape{filters})
    builder.invalid(Rule::ConvBiasShapeMismatch,
                    "the bias is {0}, must have {1} elements", bias.str(),
                    filters);
  for (auto [i, axis] : llvm::enumerate(window))
    if (axis.kernel != weights.dim(i + 1))
      builder.invalid(Rule::DimensionMismatch,
                      "kernel[{0}] is {1}, but the weights have {2}", i,
                      axis.kernel, weights.dim(i + 1));
  return builder.ok();
}

Expr convolve(const Expr &x, const Expr &weights, const Expr &bias,
              Window window, int64_t groups) {
  if (!checkConvolution(x, weights, bias, window, groups))
    return {};
  return multiply(x, weights, 0, bias, [&](const Factors &factors) {
    return emitForward(factors, window, groups);
  });
}

Expr convolveTransposed(const Expr &x, const Expr &weights, const Expr &bias,
                        Window window, int64_t groups) {
  if (!checkConvolution(x, weights, bias, window, groups))
    return {};
  return multiply(x, weights, 0, bias, [&](const Factors &factors) {
    return emitTransposed(factors, window, groups);
  });
}

//===----------------------------------------------------------------------===//
// Matrix products
//===----------------------------------------------------------------------===//

static Expr emitMatMul(const Factors &factors) {
  Expr a = factors.input, b = factors.weights;
  if (!a || !b)
    return {};
  GraphBuilder &builder = a.getBuilder();
  if (a.getRank() == 1)
    a = unsqueeze(a, 0);
  if (b.getRank() == 1)
    b = unsqueeze(b, 1);
  int64_t rows = a.dim(-2), depth = a.dim(-1), columns = b.dim(-1);
  if (depth != b.dim(-2))
    builder.invalid(Rule::DimensionMismatch, "{0} cannot multiply {1}",
                    factors.input.str(), factors.weights.str());
  if (!a)
    return {};
  Shape batch = broadcastShapes(builder, ArrayRef(a.getShape()).drop_back(2),
                                ArrayRef(b.getShape()).drop_back(2));
  Shape shape = batch;
  if (factors.input.getRank() > 1)
    shape.push_back(rows);
  if (factors.weights.getRank() > 1)
    shape.push_back(columns);
  if (!builder.admit(shape))
    return {};

  int64_t count = llvm::product_of(batch);
  if (b.getNumElements() == depth * columns) {
    // One matrix of weights serves the rows of the whole batch.
    a = reshape(a, {1, count * rows, depth});
    b = reshape(b, {1, depth, columns});
  } else {
    for (Expr *operand : {&a, &b}) {
      Shape full = batch;
      full.append({operand->dim(-2), operand->dim(-1)});
      *operand = reshape(broadcastTo(*operand, full),
                         {count, operand->dim(-2), operand->dim(-1)});
    }
  }

  bool hasOp = factors.inputZero.isFloat() || getBitWidth(a.getType()) == 8;
  Expr product =
      hasOp && depth != 0
          ? convert(builder.create<MatMulOp>(
                        factors.getSumType(), {a.dim(0), a.dim(1), columns}, a,
                        b, factors.inputZero, factors.weightZero),
                    factors.getResultType())
          : reduceSum(unsqueeze(a, 3) * unsqueeze(b, 1), 2);
  product = reshape(product, shape);
  if (factors.bias)
    product = product + factors.bias;
  if (product && product.getShape() != shape)
    return builder.invalid(Rule::ConvBiasShapeMismatch,
                           "the bias {0} does not broadcast to [{1}]",
                           factors.bias.str(), llvm::iterator_range(shape));
  return product;
}

Expr matmul(const Expr &a, const Expr &b, const Expr &bias) {
  if (!a.expectRank(1, limits::maxRank) || !b.expectRank(1, limits::maxRank))
    return {};
  if (getBitWidth(a.getType()) < 32 && !a.isFloat())
    return a.getBuilder().invalid(Rule::WrongInputType,
                                  "{0} is too narrow to hold sums", a.str());
  return multiply(a, b, b.getRank() > 1 ? std::optional(-1) : std::nullopt,
                  bias, emitMatMul);
}

} // namespace mlir::tosaic::frontend

//===- ImageOps.cpp - Convolution, pooling and resizing -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Where NNAPI gives two numbers for an image, the width's comes first.
//
//===----------------------------------------------------------------------===//

#include "Call.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Product.h"
#include "tosaic/Frontend/Resize.h"

#include <cmath>

namespace mlir::tosaic::frontend::nnapi {

static constexpr int64_t paddingSame = 1, paddingValid = 2;

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

namespace {
/// The inputs of a windowed operation: the padding, as a scheme or as four
/// amounts; two strides; some parameters of its own; the activation; and then,
/// if present, the layout and two dilations.
class Signature {
public:
  Signature(const Call &call, size_t padding, size_t numParameters)
      : call(call), padding(padding), numParameters(numParameters) {
    // With a scheme, the inputs end at the activation or go on with a boolean.
    Expr next = call.getStored(padding + numParameters + 4);
    isExplicit = next && !next.isBool();
  }

  size_t getParameters() const { return padding + (isExplicit ? 6 : 3); }
  size_t getActivation() const { return getParameters() + numParameters; }
  size_t getLayout() const { return getActivation() + 1; }

  /// Returns the window over `x`, or an empty one after an error.
  Window getWindow(const Expr &x, int64_t height, int64_t width) const;

private:
  const Call &call;
  size_t padding;
  size_t numParameters;
  bool isExplicit;
};
} // namespace

/// Pads `window` by the scheme at `index`, for an image of `shape`.
static void applyScheme(const Call &call, size_t index, ArrayRef<int64_t> shape,
                        Window &window) {
  int64_t scheme = call.getInt(index);
  if (scheme == paddingSame)
    for (auto [axis, size] : llvm::zip(window, shape.drop_front()))
      axis.padSame(size);
  else if (scheme != paddingValid)
    call.builder.invalid(Rule::WrongAttribute, "there is no padding scheme {0}",
                         scheme);
}

Window Signature::getWindow(const Expr &x, int64_t height,
                            int64_t width) const {
  Window window = {{.kernel = height}, {.kernel = width}};
  for (auto [i, axis] : llvm::enumerate(llvm::reverse(window))) {
    axis.stride = call.getInt(getParameters() - 2 + i);
    axis.dilation = call.getInt(getLayout() + 1 + i, 1);
    axis.before = isExplicit ? call.getInt(padding + 2 * i) : 0;
    axis.after = isExplicit ? call.getInt(padding + 2 * i + 1) : 0;
  }
  if (!checkWindow(x, window))
    return {};
  if (!isExplicit)
    applyScheme(call, padding, x.getShape(), window);
  return window;
}

/// `getGroups` takes the image and the position of the operation's parameter.
static Expr
translateConvolution(const Call &call, const Expr &weights,
                     size_t numParameters,
                     function_ref<int64_t(const Expr &, size_t)> getGroups) {
  Signature signature(call, 3, numParameters);
  return call.onImage(signature.getLayout(), [&](const Expr &x) {
    Window window = signature.getWindow(x, weights.dim(1), weights.dim(2));
    return call.activate(convolve(x, weights, call.getBias(2), window,
                                  getGroups(x, signature.getParameters())),
                         signature.getActivation());
  });
}

static Expr translateConv(const Call &call) {
  return translateConvolution(call, call[1], 0,
                              [](const Expr &, size_t) { return 1; });
}

static Expr translateGroupedConv(const Call &call) {
  return translateConvolution(call, call[1], 1, [&](const Expr &, size_t at) {
    return call.getInt(at);
  });
}

/// The weights are [1, height, width, outputs], and the parameter repeats how
/// many outputs each channel has.
static Expr translateDepthwiseConv(const Call &call) {
  return translateConvolution(call, transpose(call[1], {3, 1, 2, 0}), 1,
                              [](const Expr &x, size_t) { return x.dim(3); });
}

/// With a padding scheme, input 3 is the shape of the result, and the scheme is
/// that of the forward convolution which takes the result to the input.
static Expr translateTransposeConv(const Call &call) {
  bool hasShape = call.stored.size() == 9;
  Signature signature(call, hasShape ? 4 : 3, 0);
  Expr weights = call[1];
  return call.onImage(signature.getLayout(), [&](const Expr &x) {
    Window window = signature.getWindow(x, weights.dim(1), weights.dim(2));
    if (hasShape) {
      int64_t height = call.getFlag(signature.getLayout()) ? 2 : 1;
      Shape sizes = slice(call[3], 0, height, 2).getInts();
      for (auto [i, axis] : llvm::enumerate(window)) {
        if (sizes.empty())
          break;
        int64_t excess =
            (x.dim(i + 1) - 1) * axis.stride + axis.kernel - sizes[i];
        axis.before = std::max<int64_t>(excess, 0) / 2;
        axis.after = excess - axis.before;
      }
    }
    return call.activate(
        convolveTransposed(x, weights, call.getBias(2), window),
        signature.getActivation());
  });
}

static Translator pooling(Expr (*pool)(const Expr &, Window)) {
  return [=](const Call &call) {
    Signature signature(call, 1, 2);
    size_t kernel = signature.getParameters();
    return call.onImage(signature.getLayout(), [&](const Expr &x) {
      Window window =
          signature.getWindow(x, call.getInt(kernel + 1), call.getInt(kernel));
      return call.activate(pool(x, window), signature.getActivation());
    });
  };
}

static Expr l2Pool(const Expr &x, Window window) {
  return sqrt(averagePool(x * x, window));
}

//===----------------------------------------------------------------------===//
// Resizing
//===----------------------------------------------------------------------===//

/// Inputs 1 and 2 are sizes or scales, then come the layout, whether corners
/// align, and whether pixels are centred.
static Expr translateResize(const Call &call, bool isNearest) {
  Alignment alignment = call.getFlag(4)   ? Alignment::Corners
                        : call.getFlag(5) ? Alignment::HalfPixel
                                          : Alignment::Origin;
  return call.onImage(3, [&](const Expr &x) {
    SmallVector<Sampling> samplings;
    for (int64_t axis : {1, 2}) {
      auto length = static_cast<double>(x.dim(axis));
      double size = call.getFloat(3 - axis);
      if (call[3 - axis].isFloat())
        size = std::floor(static_cast<float>(size * length));
      size = std::fmin(std::fmax(size, 0), INT32_MAX);
      samplings.push_back(getSampling(x, axis, static_cast<int64_t>(size),
                                      length / size, alignment));
    }
    if (!isNearest)
      return resizeFiltered(x, samplings);
    return resizeNearest(x, samplings,
                         alignment == Alignment::Origin ? Rounding::Down
                                                        : Rounding::HalfUp);
  });
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static Translator moveBlocks(Expr (*move)(const Expr &, int64_t, bool)) {
  return [=](const Call &call) {
    return call.onImage(
        2, [&](const Expr &x) { return move(x, call.getInt(1), true); });
  };
}

static Expr translateSpaceToBatch(const Call &call) {
  Shape block = reshape(call.getRequired(1), 2).getInts();
  Shape amounts = reshape(call.getRequired(2), 4).getInts();
  return call.onImage(3, [&](const Expr &image) {
    Expr x = pad(image, {0, amounts[0], amounts[2], 0},
                 {0, amounts[1], amounts[3], 0},
                 call.builder.scalar(image.getType(), 0));
    x = splitAxis(splitAxis(x, 2, {-1, block[1]}), 1, {-1, block[0]});
    return reshape(transpose(x, {2, 4, 0, 1, 3, 5}),
                   {-1, x.dim(1), x.dim(3), x.dim(5)});
  });
}

static Expr translateBatchToSpace(const Call &call) {
  Shape block = reshape(call.getRequired(1), 2).getInts();
  return call.onImage(2, [&](const Expr &x) {
    return reshape(transpose(splitAxis(x, 0, {block[0], block[1], -1}),
                             {2, 3, 0, 4, 1, 5}),
                   {-1, x.dim(1) * block[0], x.dim(2) * block[1], x.dim(3)});
  });
}

OperationTable getImageOperations() {
  return {
      {"AVERAGE_POOL_2D", pooling(averagePool)},
      {"BATCH_TO_SPACE_ND", translateBatchToSpace},
      {"CONV_2D", translateConv},
      {"DEPTHWISE_CONV_2D", translateDepthwiseConv},
      {"DEPTH_TO_SPACE", moveBlocks(depthToSpace)},
      {"GROUPED_CONV_2D", translateGroupedConv},
      {"L2_POOL_2D", pooling(l2Pool)},
      {"MAX_POOL_2D", pooling(maxPool)},
      {"RESIZE_BILINEAR",
       [](const Call &call) { return translateResize(call, false); }},
      {"RESIZE_NEAREST_NEIGHBOR",
       [](const Call &call) { return translateResize(call, true); }},
      {"SPACE_TO_BATCH_ND", translateSpaceToBatch},
      {"SPACE_TO_DEPTH", moveBlocks(spaceToDepth)},
      {"TRANSPOSE_CONV_2D", translateTransposeConv},
  };
}

} // namespace mlir::tosaic::frontend::nnapi

//===- ZeroPoints.cpp - Takes zero points out of the inner loop -----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Select/ZeroPoints.h"

#include "Generics.h"
#include "VectorBuilder.h"
#include "tosaic/Support/Constant.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Returns the type of the result of `c` without the loops that `map` ignores.
static RankedTensorType getSumType(const Contraction &c, AffineMap map) {
  SmallVector<int64_t> shape(c.getResultShape());
  for (auto [loop, size] : llvm::enumerate(shape))
    if (!map.isFunctionOfDim(loop))
      size = 1;
  return RankedTensorType::get(shape, c.sumType);
}

/// Returns `factor * sum(operand - zeroPoint)` over the window, at run time.
static Value sumTensor(ImplicitLocOpBuilder &at, const Contraction &c,
                       Value operand, AffineMap map, bool isUnsigned,
                       int64_t zeroPoint, int64_t factor) {
  VectorBuilder b(at.getLoc(), at);
  RankedTensorType type = getSumType(c, map);
  Value empty = tensor::EmptyOp::create(b, type.getShape(), c.sumType);
  Value start = b.constant(c.sumType, 0);
  Value init = linalg::FillOp::create(b, start, empty).getResult(0);
  ArrayRef<int64_t> bounds = c.getWindow();
  // Only its shape is used, to bound the loops.
  Value window = tensor::EmptyOp::create(b, bounds, b.getI8Type());

  unsigned numLoops = c.sizes.size();
  AffineMap loops = b.getMultiDimIdentityMap(numLoops);
  SmallVector<utils::IteratorType> kinds(c.numParallel,
                                         utils::IteratorType::parallel);
  kinds.resize(numLoops, utils::IteratorType::reduction);
  Value sums =
      linalg::GenericOp::create(
          b, type, ValueRange{operand, window}, init,
          ArrayRef{map, loops.getSliceMap(c.numParallel, bounds.size()),
                   loops.getSliceMap(0, c.numParallel)},
          kinds,
          [&](OpBuilder &nested, Location loc, ValueRange elements) {
            VectorBuilder body(loc, nested);
            Value term = isUnsigned
                             ? body.make<arith::ExtUIOp>(c.sumType, elements[0])
                             : body.convert(elements[0], c.sumType);
            linalg::YieldOp::create(
                body, body.make<arith::AddIOp>(elements[2], term));
          })
          .getResult(0);

  APInt offset(c.sumType.getIntOrFloatBitWidth(),
               zeroPoint * computeProduct(c.getWindow()), /*isSigned=*/true,
               /*implicitTrunc=*/true);
  return createElementwise(
      b, type, sums, [&](ImplicitLocOpBuilder &nested, ValueRange elements) {
        VectorBuilder body(nested.getLoc(), nested);
        Value sum = body.make<arith::SubIOp>(
            elements[0], body.constant(c.sumType, offset.getSExtValue()));
        return body.make<arith::MulIOp>(sum, body.constant(c.sumType, factor));
      });
}

/// Returns `factor * sum(weight - zeroPoint)` over the window, computed now.
static Value sumConstant(ImplicitLocOpBuilder &b, const Contraction &c,
                         ElementsAttr attr, int64_t zeroPoint, int64_t factor) {
  Constant weights(attr);
  Access access = c.getWeightAccess();
  RankedTensorType type = getSumType(c, c.weightMap);
  ArrayRef<int64_t> strides = access.strides;
  SmallVector<int64_t> window =
      enumerateOffsets(c.getWindow(), strides.drop_front(c.numParallel));

  SmallVector<int64_t> sums;
  for (int64_t start : enumerateOffsets(type.getShape(), strides)) {
    int64_t sum = 0;
    for (int64_t distance : window)
      sum += weights.getInt(access.offset + start + distance) - zeroPoint;
    sums.push_back(sum * factor);
  }
  return arith::ConstantOp::create(
      b, cast<TypedAttr>(makeIntConstant(type, sums)));
}

Value tosaic::correctForZeroPoints(ImplicitLocOpBuilder &b,
                                   const Contraction &c, Value sums,
                                   int64_t packedZp, bool isInputUnsigned) {
  SmallVector<Value> terms = {sums};
  if (c.inputZp != 0) {
    ElementsAttr constant = c.getConstantWeights();
    terms.push_back(constant ? sumConstant(b, c, constant, packedZp, -c.inputZp)
                             : sumTensor(b, c, c.weights, c.weightMap, false,
                                         packedZp, -c.inputZp));
  }
  if (c.weightZp != packedZp)
    terms.push_back(sumTensor(b, c, c.input, c.inputMap, isInputUnsigned,
                              c.inputZp, packedZp - c.weightZp));

  auto type = RankedTensorType::get(c.getResultShape(), c.sumType);
  if (terms.size() == 1 && sums.getType() == type)
    return sums;
  return createElementwise(
      b, type, terms, [&](ImplicitLocOpBuilder &nested, ValueRange elements) {
        VectorBuilder body(nested.getLoc(), nested);
        Value total = body.convert(elements.front(), c.sumType);
        for (Value term : elements.drop_front())
          total = body.make<arith::AddIOp>(total, term);
        return total;
      });
}

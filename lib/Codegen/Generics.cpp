//===- Generics.cpp - Creates and recognises simple linalg.generics -------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Generics.h"

using namespace mlir;

static SmallVector<utils::IteratorType> getParallelLoops(int64_t count) {
  return SmallVector<utils::IteratorType>(count, utils::IteratorType::parallel);
}

linalg::GenericOp tosaic::createCopy(OpBuilder &b, Location loc, Value from,
                                     Value to) {
  int64_t rank = cast<ShapedType>(to.getType()).getRank();
  AffineMap identity = b.getMultiDimIdentityMap(rank);
  return linalg::GenericOp::create(
      b, loc, from, to, ArrayRef{identity, identity}, getParallelLoops(rank),
      [](OpBuilder &body, Location at, ValueRange elements) {
        linalg::YieldOp::create(body, at, elements.front());
      });
}

Value tosaic::createElementwise(
    ImplicitLocOpBuilder &b, RankedTensorType type, ValueRange inputs,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> body) {
  SmallVector<AffineMap> maps;
  for (Value input : inputs) {
    SmallVector<AffineExpr> indices;
    for (auto [dim, size] :
         llvm::enumerate(cast<ShapedType>(input.getType()).getShape()))
      indices.push_back(size == type.getDimSize(dim)
                            ? b.getAffineDimExpr(dim)
                            : b.getAffineConstantExpr(0));
    maps.push_back(AffineMap::get(type.getRank(), 0, indices, b.getContext()));
  }
  maps.push_back(b.getMultiDimIdentityMap(type.getRank()));
  Value init =
      tensor::EmptyOp::create(b, type.getShape(), type.getElementType());
  return linalg::GenericOp::create(
             b, type, inputs, init, maps, getParallelLoops(type.getRank()),
             [&](OpBuilder &nested, Location loc, ValueRange elements) {
               ImplicitLocOpBuilder inner(loc, nested);
               linalg::YieldOp::create(inner,
                                       body(inner, elements.drop_back()));
             })
      .getResult(0);
}

std::optional<std::pair<Value, AffineMap>>
tosaic::matchTranspose(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || !op.isSingleInputOutput() ||
      !llvm::hasSingleElement(*op.getBody()) ||
      op.getBody()->front().getOperand(0) != op.getBody()->getArgument(0))
    return std::nullopt;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (!maps[0].isPermutation() || !maps[1].isPermutation())
    return std::nullopt;
  return std::pair(op.getInputs()[0],
                   maps[0].compose(inversePermutation(maps[1])));
}

//===- Access.cpp - Addresses as linear functions of loops ----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conversion/Access.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tosaic;

Access Access::get(AffineMap map, ShapedType type) {
  SmallVector<int64_t> layout = getStrides(type);
  SmallVector<int64_t> point(map.getNumDims(), 0);
  auto evaluate = [&] {
    return layout.empty() ? 0 : linearize(map.compose(point), layout);
  };

  Access access;
  access.offset = evaluate();
  for (int64_t &coordinate : point) {
    coordinate = 1;
    access.strides.push_back(evaluate() - access.offset);
    coordinate = 0;
  }
  return access;
}

SmallVector<int64_t> tosaic::getSizes(ArrayRef<StridedLoop> loops) {
  return llvm::map_to_vector(loops, [](StridedLoop loop) { return loop.size; });
}

StridedLoop tosaic::takeRun(SmallVectorImpl<StridedLoop> &loops, unsigned count,
                            StridedLoop run) {
  for (StridedLoop loop : ArrayRef(loops).take_back(count))
    run = {run.size * loop.size, loop.stride};
  loops.pop_back_n(count);
  return run;
}

SmallVector<int64_t> tosaic::enumerateOffsets(ArrayRef<int64_t> sizes,
                                              ArrayRef<int64_t> strides) {
  SmallVector<int64_t> offsets = {0};
  for (auto [size, stride] : llvm::zip(sizes, strides))
    for (int64_t start : std::exchange(offsets, {}))
      for (int64_t step : llvm::seq(size))
        offsets.push_back(start + step * stride);
  return offsets;
}

bool tosaic::isLinear(AffineMap map) {
  return llvm::none_of(map.getResults(), [](AffineExpr result) {
    return result
        .walk([](AffineExpr expr) {
          bool isLinear = isa<AffineDimExpr, AffineConstantExpr>(expr) ||
                          expr.getKind() == AffineExprKind::Add ||
                          expr.getKind() == AffineExprKind::Mul;
          return isLinear ? WalkResult::advance() : WalkResult::interrupt();
        })
        .wasInterrupted();
  });
}

SmallVector<int64_t> tosaic::getStrides(ShapedType type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.getStridesAndOffset().first;
  return computeStrides(type.getShape());
}

int64_t tosaic::getElementBytes(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (element.isIndex())
    return sizeof(int64_t);
  return llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}

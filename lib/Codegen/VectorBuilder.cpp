//===- VectorBuilder.cpp - Builds operations on 1-D vectors ---------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VectorBuilder.h"

#include "tosaic/Conversion/Scalar.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tosaic;

int64_t tosaic::getLanes(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getNumElements() : 1;
}

Value VectorBuilder::constant(Type type, int64_t value) {
  return Scalar::constant(*this, type, value);
}

Value VectorBuilder::broadcast(Value value, int64_t lanes) {
  if (isa<VectorType>(value.getType()))
    return value;
  return make<vector::BroadcastOp>(VectorType::get(lanes, value.getType()),
                                   value);
}

Value VectorBuilder::convert(Value value, Type element) {
  return Scalar(*this, value).to(element);
}

Value VectorBuilder::bitcast(Value vector, Type element) {
  int64_t bits =
      getLanes(vector) * getElementTypeOrSelf(vector).getIntOrFloatBitWidth();
  return make<vector::BitCastOp>(
      VectorType::get(bits / element.getIntOrFloatBitWidth(), element), vector);
}

Value VectorBuilder::shuffle(Value first, Value second, int64_t lanes,
                             function_ref<int64_t(int64_t)> pick) {
  // LLVM shuffles only vectors of one length.
  int64_t firstLanes = getLanes(first);
  int64_t common = std::max(firstLanes, getLanes(second));
  SmallVector<int64_t> mask;
  for (int64_t lane : llvm::seq(lanes)) {
    int64_t source = pick(lane);
    mask.push_back(source < 0            ? vector::ShuffleOp::kPoisonIndex
                   : source < firstLanes ? source
                                         : source - firstLanes + common);
  }
  first = slice(first, 0, common);
  return make<vector::ShuffleOp>(first, slice(second, 0, common), mask);
}

Value VectorBuilder::slice(Value vector, int64_t start, int64_t lanes) {
  int64_t size = getLanes(vector);
  if (start == 0 && lanes == size)
    return vector;
  return shuffle(vector, lanes, [&](int64_t lane) {
    return start + lane < size ? start + lane : -1;
  });
}

Value VectorBuilder::concat(ArrayRef<Value> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  size_t half = llvm::bit_ceil(vectors.size()) / 2;
  Value first = concat(vectors.take_front(half));
  Value second = concat(vectors.drop_front(half));
  return shuffle(first, second, getLanes(first) + getLanes(second),
                 [](int64_t lane) { return lane; });
}

Value VectorBuilder::mapSlices(ArrayRef<Value> operands, int64_t lanes,
                               function_ref<Value(ArrayRef<Value>)> body) {
  int64_t size = getLanes(operands.front());
  SmallVector<Value> results;
  for (int64_t start = 0; start < size; start += lanes)
    results.push_back(body(llvm::map_to_vector(
        operands, [&](Value vector) { return slice(vector, start, lanes); })));
  return slice(concat(results), 0, size);
}

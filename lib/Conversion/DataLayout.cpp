//===- DataLayout.cpp - Lowers constants and data movement ----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tosaic;

static StoredTensor lower(ConstOp op, TensorBuilder &b) {
  return b.constant(op.getValues());
}

static StoredTensor lower(IdentityOp op, TensorBuilder &b) {
  return b[op.getInput1()];
}

static StoredTensor lower(ConcatOp op, TensorBuilder &b) {
  return {
      b.createOrFold<tensor::ConcatOp>(op.getAxis(), b.lookup(op.getInput1())),
      op.getType().getElementType()};
}

static StoredTensor lower(PadOp op, TensorBuilder &b) {
  return b.pad(b[op.getInput1()], /*firstAxis=*/0, op.getPadding(),
               b.element(b[op.getPadConst()]));
}

static StoredTensor lower(ReshapeOp op, TensorBuilder &b) {
  return b.reshape(b[op.getInput1()], op.getType().getShape());
}

static StoredTensor lower(ReverseOp op, TensorBuilder &b) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  SmallVector<AffineExpr> indices = b.loops(0, shape.size());
  int64_t axis = op.getAxis();
  indices[axis] = shape[axis] - 1 - indices[axis];
  return b.copy(shape, {b[op.getInput1()], indices});
}

static StoredTensor lower(SliceOp op, TensorBuilder &b) {
  return b.slice(b[op.getInput1()], op.getStart(), op.getSize());
}

/// A repeated axis becomes two, of which the outer is a broadcast.
static StoredTensor lower(TileOp op, TensorBuilder &b) {
  StoredTensor input = b[op.getInput1()];
  Shape shape;
  SmallVector<AffineExpr> indices;
  for (auto [size, multiple] : llvm::zip(input.getShape(), op.getMultiples())) {
    if (size == 1) {
      indices.push_back(b.getAffineConstantExpr(0));
      shape.push_back(multiple);
      continue;
    }
    if (multiple > 1)
      shape.push_back(multiple);
    indices.push_back(b.loop(shape.size()));
    shape.push_back(size);
  }
  return b.reshape(b.copy(shape, {input, indices}), op.getType().getShape());
}

static StoredTensor lower(TransposeOp op, TensorBuilder &b) {
  SmallVector<AffineExpr> indices(op.getPerms().size());
  for (auto [loop, axis] : llvm::enumerate(op.getPerms()))
    indices[axis] = b.loop(loop);
  return b.copy(op.getType().getShape(), {b[op.getInput1()], indices});
}

FamilyResult tosaic::lowerDataLayout(Operation *op, TensorBuilder &b) {
  return dispatch<ConstOp, ConcatOp, IdentityOp, PadOp, ReshapeOp, ReverseOp,
                  SliceOp, TileOp, TransposeOp>(
      op, [&](auto typed) { return lower(typed, b); });
}

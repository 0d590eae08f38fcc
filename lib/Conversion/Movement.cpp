//===- Movement.cpp - Builds operations that move elements ----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorBuilder.h"
#include "tosaic/Conversion/Access.h"
#include "tosaic/Support/Constant.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::tosaic;

StoredTensor TensorBuilder::copy(ArrayRef<int64_t> shape, Read input) {
  if (state.options.moveConstants && input.tensor.getConstant())
    return rearrange(shape, input);
  StoredTensor result = map(input.tensor.getType().clone(shape),
                            {Read(input.tensor.raw(), input.indices)},
                            [](Scalar x) { return x; });
  return {result.value, input.tensor.elementType};
}

/// Copies a tensor of `shape` to `to`, from elements of `size` bytes that lie
/// `steps` bytes apart. Returns the end of the copy.
static char *copyStrided(char *to, const char *from, size_t size,
                         ArrayRef<int64_t> shape, ArrayRef<int64_t> steps) {
  if (shape.empty())
    return std::copy_n(from, size, to);
  // A size that the compiler knows saves a call for each element.
  auto copyRow = [&](auto bytes) {
    for (int64_t i : llvm::seq(shape[0]))
      to = std::copy_n(from + i * steps[0], bytes(), to);
    return to;
  };
  if (shape.size() == 1 && size == 1)
    return copyRow(std::integral_constant<size_t, 1>());
  if (shape.size() == 1 && size == 4)
    return copyRow(std::integral_constant<size_t, 4>());
  for (int64_t i : llvm::seq(shape[0]))
    to = copyStrided(to, from + i * steps[0], size, shape.drop_front(),
                     steps.drop_front());
  return to;
}

StoredTensor TensorBuilder::rearrange(ArrayRef<int64_t> shape, Read input) {
  ElementsAttr attr = input.tensor.getConstant();
  if (!attr)
    return copy(shape, input);
  RankedTensorType type = input.tensor.getType().clone(shape);
  if (TypedAttr splat = input.tensor.getSplat())
    return {constant(DenseElementsAttr::get(type, splat)).value,
            input.tensor.elementType};

  Access access = Access::get(AffineMap::get(shape.size(), /*symbolCount=*/0,
                                             input.indices, getContext()),
                              input.tensor.getType());
  int64_t size = getElementBytes(type);
  Shape steps = access.strides;
  for (int64_t &step : steps)
    step *= size;

  auto bytes =
      std::make_shared<std::vector<char>>(type.getNumElements() * size);
  copyStrided(bytes->data(),
              Constant(attr).getBytes().data() + access.offset * size, size,
              shape, steps);
  return {constant(makeConstant(type, *bytes, "moved", bytes)).value,
          input.tensor.elementType};
}

/// Collapses or expands `value` to `type`, if one operation can.
static Value regroup(TensorBuilder &builder, Value value,
                     RankedTensorType type) {
  auto from = cast<RankedTensorType>(value.getType());
  if (from == type)
    return value;
  auto groups = getReassociationIndicesForReshape(from, type);
  if (!groups)
    return {};
  if (from.getRank() > type.getRank())
    return tensor::CollapseShapeOp::create(builder, type, value, *groups);
  return tensor::ExpandShapeOp::create(builder, type, value, *groups);
}

StoredTensor TensorBuilder::reshape(StoredTensor tensor,
                                    ArrayRef<int64_t> shape) {
  RankedTensorType type = tensor.getType().clone(shape);
  if (ElementsAttr attr = tensor.getConstant()) {
    if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr))
      attr = DenseResourceElementsAttr::get(type, resource.getRawHandle());
    else
      attr = cast<DenseElementsAttr>(attr).reshape(type);
    return {constant(attr).value, tensor.elementType};
  }
  if (Value result = regroup(*this, tensor.value, type))
    return {result, tensor.elementType};
  Value flat =
      regroup(*this, tensor.value, type.clone({type.getNumElements()}));
  return {regroup(*this, flat, type), tensor.elementType};
}

StoredTensor TensorBuilder::slice(StoredTensor tensor, ArrayRef<int64_t> start,
                                  ArrayRef<int64_t> size) {
  if (size == tensor.getShape())
    return tensor;
  if (!state.options.moveConstants || !tensor.getConstant())
    return slice(tensor, getAsIndexOpFoldResult(getContext(), start), size);
  SmallVector<AffineExpr> indices;
  for (auto [axis, first] : llvm::enumerate(start))
    indices.push_back(loop(axis) + first);
  return rearrange(size, {tensor, indices});
}

StoredTensor TensorBuilder::slice(StoredTensor tensor,
                                  ArrayRef<OpFoldResult> start,
                                  ArrayRef<int64_t> size) {
  MLIRContext *context = getContext();
  return {tensor::ExtractSliceOp::create(
              *this, tensor.value, start, getAsIndexOpFoldResult(context, size),
              getAsIndexOpFoldResult(context, Shape(size.size(), 1))),
          tensor.elementType};
}

StoredTensor TensorBuilder::insert(StoredTensor part, StoredTensor tensor,
                                   ArrayRef<OpFoldResult> start) {
  MLIRContext *context = getContext();
  return {createOrFold<tensor::InsertSliceOp>(
              part.value, tensor.value, start,
              getAsIndexOpFoldResult(context, part.getShape()),
              getAsIndexOpFoldResult(context, Shape(start.size(), 1))),
          tensor.elementType};
}

StoredTensor TensorBuilder::pad(StoredTensor tensor, unsigned firstAxis,
                                ArrayRef<int64_t> padding, Value filler) {
  if (llvm::all_of(padding, [](int64_t amount) { return amount == 0; }))
    return tensor;
  SmallVector<OpFoldResult> low(tensor.getShape().size(), getIndexAttr(0));
  SmallVector<OpFoldResult> high = low;
  for (size_t axis : llvm::seq(padding.size() / 2)) {
    low[firstAxis + axis] = getIndexAttr(padding[2 * axis]);
    high[firstAxis + axis] = getIndexAttr(padding[2 * axis + 1]);
  }
  return {tensor::PadOp::create(*this, Type(), tensor.value, low, high, filler),
          tensor.elementType};
}

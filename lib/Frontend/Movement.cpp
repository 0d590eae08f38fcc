//===- Movement.cpp - Rearranging elements --------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/Movement.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Quantization.h"
#include "tosaic/Support/Limits.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cstring>

namespace mlir::tosaic::frontend {

bool expectSameType(const Expr &a, const Expr &b) {
  if (a && b && a.getType() != b.getType())
    a.getBuilder().invalid(Rule::WrongInputType,
                           "{0} and {1} must have the same element type",
                           a.str(), b.str());
  return a && b;
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

/// Copies to `target` and returns the end of the copy. Strides are in elements
/// of `size` bytes.
static char *copyElements(char *target, const char *source, int64_t size,
                          ArrayRef<int64_t> shape, ArrayRef<int64_t> strides) {
  if (shape.empty())
    return std::copy_n(source, size, target);
  if (shape.size() == 1 && strides[0] == 1)
    return std::copy_n(source, shape[0] * size, target);
  for (int64_t i : llvm::seq(shape[0]))
    target = copyElements(target, source + i * strides[0] * size, size,
                          shape.drop_front(), strides.drop_front());
  return target;
}

Expr copyStrided(const Expr &constant, ArrayRef<int64_t> shape,
                 ArrayRef<int64_t> strides, int64_t offset) {
  return constant.getBuilder().compute(
      constant.getType(), shape, [&](Tensor &result) {
        int64_t size = getStorageSize(result.getType());
        copyElements(result.getData(),
                     constant.getElements().getBytes().data() + offset * size,
                     size, shape, strides);
      });
}

Expr copyBroadcast(const Expr &constant, ArrayRef<int64_t> shape) {
  Expr x = expandRank(constant, std::ssize(shape));
  if (!x || ArrayRef(x.getShape()) == shape)
    return x;
  Shape strides = computeStrides(x.getShape());
  for (int64_t axis : getUnitAxes(x))
    strides[axis] = 0;
  return copyStrided(x, shape, strides);
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

Expr reshape(const Expr &x, ArrayRef<int64_t> requested) {
  if (!x || ArrayRef(x.getShape()) == requested)
    return x;
  if (x.getScaled())
    return moveScaled(x, [&](const Expr &v) { return reshape(v, requested); });

  GraphBuilder &builder = x.getBuilder();
  Shape shape(requested);
  auto *open = llvm::find(shape, -1);
  if (open != shape.end())
    *open = 1;
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return builder.invalid(Rule::DimensionSmallerOne,
                           "shape [{0}] may have one size of -1 and no other "
                           "negative one",
                           llvm::iterator_range(requested));
  if (!builder.admit(shape))
    return {};
  if (open != shape.end() && llvm::product_of(shape) != 0)
    *open = x.getNumElements() / llvm::product_of(shape);
  if (llvm::product_of(shape) != x.getNumElements())
    return builder.invalid(Rule::TensorSizeInputOutputMismatch,
                           "{0} cannot take the shape [{1}]", x.str(),
                           llvm::iterator_range(requested));
  if (x.isConstant())
    return builder.reinterpret(x, shape);
  if (shape == x.getShape())
    return x;
  return builder.create<ReshapeOp>(x.getType(), shape, x, shape);
}

Expr flatten(const Expr &x, int64_t axis) {
  if (axis != x.getRank() && !x.resolveAxis(axis))
    return {};
  ArrayRef<int64_t> shape = x.getShape();
  return reshape(x, {llvm::product_of(shape.take_front(axis)),
                     llvm::product_of(shape.drop_front(axis))});
}

Expr unsqueeze(const Expr &x, ArrayRef<int64_t> axes) {
  if (!x)
    return {};
  int64_t rank = x.getRank() + std::ssize(axes);
  Shape shape(rank, -1);
  for (int64_t axis : axes) {
    if (axis < -rank || axis >= rank || shape[(axis + rank) % rank] == 1)
      return x.getBuilder().invalid(
          Rule::AxisLargerRank,
          "axes [{0}] must be distinct and within rank {1}",
          llvm::iterator_range(axes), rank);
    shape[(axis + rank) % rank] = 1;
  }
  const int64_t *next = x.getShape().begin();
  for (int64_t &size : shape)
    if (size == -1)
      size = *next++;
  return reshape(x, shape);
}

Expr squeeze(const Expr &x, ArrayRef<int64_t> axes) {
  Shape shape = x.getShape();
  for (int64_t axis : axes) {
    if (!x.resolveAxis(axis))
      return {};
    if (x.dim(axis) != 1)
      return x.getBuilder().invalid(Rule::ShapeOfAxisNotOne,
                                    "axis {0} of {1} must have size 1", axis,
                                    x.str());
    shape[axis] = -1;
  }
  llvm::erase(shape, -1);
  return reshape(x, shape);
}

Shape getUnitAxes(const Expr &x) {
  return llvm::filter_to_vector(llvm::seq(x.getRank()),
                                [&](int64_t axis) { return x.dim(axis) == 1; });
}

Expr expandRank(const Expr &x, int64_t rank) {
  Shape shape(std::max<int64_t>(rank - x.getRank(), 0), 1);
  shape.append(x.getShape());
  return reshape(x, shape);
}

Expr alongAxis(const Expr &vector, const Expr &like, int64_t axis) {
  Shape shape(like.getRank(), 1);
  if (vector.getNumElements() != 1) {
    if (!like.resolveAxis(axis))
      return {};
    shape[axis] = like.dim(axis);
  }
  return reshape(vector, shape);
}

Expr splitAxis(const Expr &x, int64_t axis, ArrayRef<int64_t> sizes) {
  if (!x.resolveAxis(axis))
    return {};
  Shape shape = x.getShape();
  shape.insert(shape.erase(shape.begin() + axis), sizes.begin(), sizes.end());
  return reshape(x, shape);
}

//===----------------------------------------------------------------------===//
// Order
//===----------------------------------------------------------------------===//

Expr transpose(const Expr &x, ArrayRef<int64_t> permutation) {
  if (!x)
    return {};
  GraphBuilder &builder = x.getBuilder();
  if (std::ssize(permutation) != x.getRank() ||
      !isPermutationVector(permutation))
    return builder.invalid(Rule::IndexOutsideBounds,
                           "[{0}] is no permutation of the axes of {1}",
                           llvm::iterator_range(permutation), x.str());
  if (isIdentityPermutation(permutation))
    return x;
  if (const Scaled *scaled = x.getScaled()) {
    Scaled moved = *scaled;
    for (Expr *part : {&moved.values, &moved.scale, &moved.zeroPoint})
      *part = transpose(*part, permutation);
    return builder.defer(x.getType(), moved);
  }

  Shape shape = applyPermutation(x.getShape(), permutation);
  if (x.isConstant())
    return copyStrided(
        x, shape, applyPermutation(computeStrides(x.getShape()), permutation));
  return builder.create<TransposeOp>(x.getType(), shape, x, permutation);
}

Expr reverseAxes(const Expr &x) {
  return transpose(x, llvm::to_vector(llvm::reverse(llvm::seq(x.getRank()))));
}

Expr moveAxis(const Expr &x, int64_t from, int64_t to) {
  if (!x.resolveAxis(from) || !x.resolveAxis(to))
    return {};
  return transpose(x, computePermutationVector(x.getRank(), from, to));
}

Expr reverse(const Expr &x, int64_t axis) {
  return slice(x, axis, x.dim(axis) - 1, x.dim(axis), -1);
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

/// TOSA has no strided slice: this takes the first of each `step` indices.
static Expr sliceStrided(const Expr &x, int64_t axis, int64_t start,
                         int64_t size, int64_t step) {
  // The groups may begin before `start`, if that saves padding the last one.
  int64_t first = std::clamp<int64_t>(x.dim(axis) - size * step, 0, start);
  first = std::max(first, start - step + 1);
  Expr groups = padAxis(x, axis, -first, first + size * step - x.dim(axis),
                        x.getBuilder().scalar(x.getType(), 0));
  return pick(splitAxis(groups, axis, {size, step}), axis + 1, start - first);
}

Expr slice(const Expr &x, int64_t axis, int64_t start, int64_t size,
           int64_t step) {
  if (!x.resolveAxis(axis))
    return {};
  if (x.getScaled())
    return moveScaled(
        x, [&](const Expr &v) { return slice(v, axis, start, size, step); });

  GraphBuilder &builder = x.getBuilder();
  if (size == 0 || size == 1)
    step = 1;
  auto holds = [&](int64_t index) { return index >= 0 && index < x.dim(axis); };
  if (size != 0 && !(holds(start) && size > 0 && size <= x.dim(axis) &&
                     holds(start + (size - 1) * step)))
    return builder.invalid(Rule::StartSizeOutsideBounds,
                           "axis {0} of {1} has no {2} indices from {3}", axis,
                           x.str(), size, start);
  if (step == 1 && size == x.dim(axis))
    return x;

  Shape shape = x.getShape(), starts(shape.size(), 0);
  shape[axis] = size;
  starts[axis] = size == 0 ? 0 : start;
  if (x.isConstant()) {
    Shape strides = computeStrides(x.getShape());
    int64_t offset = starts[axis] * strides[axis];
    strides[axis] *= step;
    return copyStrided(x, shape, strides, offset);
  }
  if (step < 0)
    return builder.create<ReverseOp>(
        x.getType(), shape,
        slice(x, axis, start + (size - 1) * step, size, -step), axis);
  if (step > 1)
    return sliceStrided(x, axis, start, size, step);
  return builder.create<SliceOp>(x.getType(), shape, x, starts, shape);
}

Expr sliceRange(const Expr &x, int64_t axis, int64_t start, int64_t stop,
                int64_t step) {
  if (x && step == 0)
    return x.getBuilder().invalid(Rule::StrideSmallerOne, "a step is 0");
  if (!x)
    return {};
  int64_t length = x.dim(axis), low = step > 0 ? 0 : -1;
  auto resolve = [&](int64_t index) {
    return std::clamp(index < 0 ? index + length : index, low, low + length);
  };
  start = resolve(start);
  step = std::clamp(step, -limits::maxElements, limits::maxElements);
  int64_t size = llvm::divideCeilSigned(resolve(stop) - start, step);
  return slice(x, axis, start, std::max<int64_t>(size, 0), step);
}

Expr pick(const Expr &x, int64_t axis, int64_t index) {
  return squeeze(slice(x, axis, index, 1), axis);
}

Exprs split(const Expr &x, int64_t axis, int64_t count) {
  if (x && (count < 1 || x.dim(axis) % count != 0))
    x.getBuilder().invalid(Rule::DimensionMismatch,
                           "axis {0} of {1} has no {2} equal parts", axis,
                           x.str(), count);
  Exprs parts;
  for (int64_t part = 0; part < count; ++part) {
    int64_t size = x.dim(axis) / count;
    parts.push_back(slice(x, axis, part * size, size));
  }
  return parts;
}

static Expr concatConstants(ArrayRef<Expr> inputs, int64_t axis,
                            ArrayRef<int64_t> shape) {
  return inputs[0].getBuilder().compute(
      inputs[0].getType(), shape, [&](Tensor &result) {
        int64_t rows = llvm::product_of(shape.take_front(axis));
        char *target = result.getData();
        for (int64_t row : llvm::seq(rows)) {
          for (const Expr &input : inputs) {
            ArrayRef<char> bytes = input.getElements().getBytes();
            size_t size = bytes.size() / rows;
            target = llvm::copy(bytes.slice(row * size, size), target);
          }
        }
      });
}

Expr concat(ArrayRef<Expr> inputs, int64_t axis) {
  if (inputs.empty() || !inputs[0].resolveAxis(axis))
    return {};
  const Expr &first = inputs[0];
  GraphBuilder &builder = first.getBuilder();
  Shape shape = first.getShape();
  int64_t total = 0;
  Exprs parts;
  for (const Expr &input : inputs) {
    if (!expectSameType(first, input))
      return {};
    shape[axis] = input.dim(axis);
    if (shape != input.getShape())
      return builder.invalid(Rule::ConcatInputDimMismatch,
                             "{0} and {1} may differ only in axis {2}",
                             first.str(), input.str(), axis);
    total += input.dim(axis);
    if (input.dim(axis) != 0)
      parts.push_back(input);
  }
  shape[axis] = total;
  if (parts.size() <= 1)
    return parts.empty() ? first : parts[0];
  if (builder.shouldFold(shape, parts))
    return concatConstants(parts, axis, shape);
  return builder.create<ConcatOp>(first.getType(), shape, parts, axis);
}

Expr stack(ArrayRef<Expr> inputs, int64_t axis) {
  return concat(llvm::map_to_vector<2>(
                    inputs, [&](const Expr &x) { return unsqueeze(x, axis); }),
                axis);
}

Expr unrollAxis(const Expr &x, int64_t axis, bool backwards,
                function_ref<Expr(int64_t)> step) {
  if (!x)
    return {};
  Exprs results;
  x.getBuilder().unroll(x.dim(axis), [&](int64_t i) {
    results.push_back(step(backwards ? x.dim(axis) - 1 - i : i));
  });
  if (backwards)
    std::reverse(results.begin(), results.end());
  return stack(results, axis);
}

//===----------------------------------------------------------------------===//
// Repetition
//===----------------------------------------------------------------------===//

Expr tile(const Expr &x, ArrayRef<int64_t> multiples) {
  if (!x.expectRank(std::ssize(multiples)) || !x.getBuilder().admit(multiples))
    return {};
  GraphBuilder &builder = x.getBuilder();
  Shape shape = computeElementwiseMul(x.getShape(), multiples);
  if (shape == x.getShape())
    return x;
  if (!builder.shouldFold(shape, x))
    return builder.create<TileOp>(x.getType(), shape, x, multiples);

  Shape sizes, strides;
  for (auto [multiple, size, stride] :
       llvm::zip_equal(multiples, x.getShape(), computeStrides(x.getShape()))) {
    // Steps of one are left out, or the rank could double past its limit.
    for (auto [count, distance] :
         {std::pair{multiple, int64_t{0}}, {size, stride}}) {
      if (count == 1)
        continue;
      sizes.push_back(count);
      strides.push_back(distance);
    }
  }
  return reshape(copyStrided(x, sizes, strides), shape);
}

Shape broadcastShapes(GraphBuilder &builder, ArrayRef<int64_t> a,
                      ArrayRef<int64_t> b) {
  Shape shape(a.size() < b.size() ? b : a);
  for (auto [size, x, y] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(a), llvm::reverse(b))) {
    if (x != y && x != 1 && y != 1)
      builder.invalid(Rule::BroadcastShapesMismatch,
                      "shapes [{0}] and [{1}] do not broadcast",
                      llvm::iterator_range(a), llvm::iterator_range(b));
    size = x == 1 ? y : x;
  }
  return shape;
}

Expr broadcastTo(const Expr &x, ArrayRef<int64_t> shape) {
  if (!x)
    return {};
  if (ArrayRef<int64_t>(broadcastShapes(x.getBuilder(), x.getShape(), shape)) !=
      shape)
    return x.getBuilder().invalid(Rule::BroadcastShapesMismatch,
                                  "{0} does not broadcast to [{1}]", x.str(),
                                  llvm::iterator_range(shape));
  Expr expanded = expandRank(x, std::ssize(shape));
  Shape multiples(shape.size(), 1);
  for (int64_t axis : getUnitAxes(expanded))
    multiples[axis] = shape[axis];
  return tile(expanded, multiples);
}

Expr repeatEach(const Expr &x, int64_t axis, int64_t count) {
  if (!x.resolveAxis(axis) || count == 1 || !x.getBuilder().admit(count))
    return x;
  Shape shape = x.getShape(), multiples(shape.size() + 1, 1);
  shape[axis] *= count;
  multiples[axis + 1] = count;
  return reshape(tile(unsqueeze(x, axis + 1), multiples), shape);
}

} // namespace mlir::tosaic::frontend

//===- Movement.h - Rearranging elements ------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_MOVEMENT_H
#define TOSAIC_FRONTEND_MOVEMENT_H

#include "tosaic/Frontend/GraphBuilder.h"

/// Axes count from the end if they are negative. Constants are rearranged at
/// once, and quantised tensors stay integers where they can.
namespace mlir::tosaic::frontend {

/// One size may be -1, to be inferred.
Expr reshape(const Expr &x, ArrayRef<int64_t> shape);

/// Reshapes to a matrix whose columns are the axes from `axis` on.
Expr flatten(const Expr &x, int64_t axis);

/// Adds axes of size 1 at `axes`, which are positions in the result.
Expr unsqueeze(const Expr &x, ArrayRef<int64_t> axes);

/// Removes `axes`, which have size 1.
Expr squeeze(const Expr &x, ArrayRef<int64_t> axes);

/// The axes of `x` that have size 1.
Shape getUnitAxes(const Expr &x);

/// Adds leading axes of size 1, up to `rank`.
Expr expandRank(const Expr &x, int64_t rank);

/// Lays a vector or a scalar along `axis` of `like`, to broadcast against it.
Expr alongAxis(const Expr &vector, const Expr &like, int64_t axis);

/// Replaces `axis` by axes of `sizes`, one of which may be -1.
Expr splitAxis(const Expr &x, int64_t axis, ArrayRef<int64_t> sizes);

Expr transpose(const Expr &x, ArrayRef<int64_t> permutation);
Expr reverseAxes(const Expr &x);
Expr moveAxis(const Expr &x, int64_t from, int64_t to);
inline Expr toChannelsLast(const Expr &x) { return moveAxis(x, 1, -1); }
inline Expr toChannelsFirst(const Expr &x) { return moveAxis(x, -1, 1); }

Expr reverse(const Expr &x, int64_t axis);

/// Takes `size` indices of `axis`, from `start` on and `step` apart.
Expr slice(const Expr &x, int64_t axis, int64_t start, int64_t size,
           int64_t step = 1);

/// Takes `start:stop:step` of `axis`, as Python does.
Expr sliceRange(const Expr &x, int64_t axis, int64_t start, int64_t stop,
                int64_t step);

/// Takes one index of `axis`, and drops the axis.
Expr pick(const Expr &x, int64_t axis, int64_t index);

/// Cuts `axis` into `count` equal parts. The result always has that many.
Exprs split(const Expr &x, int64_t axis, int64_t count);

Expr concat(ArrayRef<Expr> inputs, int64_t axis);

/// Joins `inputs` along a new axis.
Expr stack(ArrayRef<Expr> inputs, int64_t axis);

/// Calls `step` with each index of `axis` of `x` in turn, and stacks what it
/// returns along that axis, in the order of the indices.
Expr unrollAxis(const Expr &x, int64_t axis, bool backwards,
                function_ref<Expr(int64_t)> step);

Expr tile(const Expr &x, ArrayRef<int64_t> multiples);

/// The shape that `a` and `b` broadcast to. Reports if there is none.
Shape broadcastShapes(GraphBuilder &builder, ArrayRef<int64_t> a,
                      ArrayRef<int64_t> b);

/// Broadcasts `x` to exactly `shape`.
Expr broadcastTo(const Expr &x, ArrayRef<int64_t> shape);

/// Repeats each index of `axis` `count` times in a row.
Expr repeatEach(const Expr &x, int64_t axis, int64_t count);

/// Whether `a` and `b` are true and of one element type. Reports other types.
bool expectSameType(const Expr &a, const Expr &b);

/// Copies the elements of a constant at `offset + dot(index, strides)`, for
/// each index of `shape`.
Expr copyStrided(const Expr &constant, ArrayRef<int64_t> shape,
                 ArrayRef<int64_t> strides, int64_t offset = 0);

/// Broadcasts a constant to `shape`, however large that is.
Expr copyBroadcast(const Expr &constant, ArrayRef<int64_t> shape);

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_MOVEMENT_H

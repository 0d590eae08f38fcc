//===- Indexing.h - Padding, gathering and scattering -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_INDEXING_H
#define TOSAIC_FRONTEND_INDEXING_H

#include "tosaic/Frontend/GraphBuilder.h"

namespace mlir::tosaic::frontend {

/// Adds `before[i]` and `after[i]` copies of the scalar `value` around each
/// axis. A negative amount crops.
Expr pad(const Expr &x, ArrayRef<int64_t> before, ArrayRef<int64_t> after,
         const Expr &value);

/// The same for one axis.
Expr padAxis(const Expr &x, int64_t axis, int64_t before, int64_t after,
             const Expr &value);

/// How the padding of `a b c` goes on: `c c`, `b a`, `c b` or `a b`.
enum class PadMode { Edge, Reflect, Symmetric, Wrap };

/// Pads with the tensor's own elements.
Expr pad(const Expr &x, ArrayRef<int64_t> before, ArrayRef<int64_t> after,
         PadMode mode);

/// Spreads the indices of `axis` `factor` apart, with `value` between them.
Expr dilate(const Expr &x, int64_t axis, int64_t factor, const Expr &value);

/// Returns `indices` into an axis of `size` as i32, with negative ones counted
/// from the end. One that is out of range is an error.
Expr resolveIndices(const Expr &indices, int64_t size);

/// Replaces `axis` by the axes of `indices`, which are resolved.
Expr gather(const Expr &x, int64_t axis, const Expr &indices);

/// Gathers single elements: `indices` has the rank of `x`, is resolved, and
/// replaces the position along `axis`.
Expr gatherElements(const Expr &x, int64_t axis, const Expr &indices);

/// TOSA's GATHER and SCATTER, for every type: `x` is [N, K, C], `indices`
/// [N, W] and `rows` [N, W, C].
Expr gatherRows(const Expr &x, const Expr &indices);
Expr scatterRows(const Expr &x, const Expr &indices, const Expr &rows);

/// Moves blocks of `blockSize` squared channels of an NHWC image into pixels,
/// or back. The position within a block is the slower part of the channel if
/// `blocksFirst` is set, and the faster part otherwise.
Expr depthToSpace(const Expr &x, int64_t blockSize, bool blocksFirst = true);
Expr spaceToDepth(const Expr &x, int64_t blockSize, bool blocksFirst = true);

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_INDEXING_H

//===- Sweep.h - Lets an output overwrite what has been read ----*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_SWEEP_H
#define TOSAIC_LIB_CODEGEN_VECTOR_SWEEP_H

#include "Vector/Body.h"

namespace mlir::tosaic {

/// The order of a kernel's work: it moves forward along its outermost loop, and
/// is never busy with more than a few steps of it. Its output can then follow
/// an input through the same memory, which saves arena and cache.
class Sweep {
public:
  /// `sizes` are those of the loops that index the output, outermost first.
  /// `spans` says how many steps of each would be in progress, were it the
  /// outermost of more than one step.
  Sweep(ArrayRef<int64_t> sizes, ArrayRef<int64_t> spans);

  void addRead(Value buffer, const Access &access);
  void addUnorderedRead(Value buffer) { reads.emplace_back(buffer, nullptr); }
  void addReads(const Body &body);

  /// Marks the arguments of `b`'s kernel with how far the output of `writer`
  /// must stay ahead of each input.
  void annotate(KernelBuilder &b, const Body &writer) const;

private:
  SmallVector<int64_t> sizes;
  size_t loop;
  int64_t span = 1;
  /// A null access stands for reads in an unknown order.
  SmallVector<std::pair<Value, const Access *>> reads;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_SWEEP_H

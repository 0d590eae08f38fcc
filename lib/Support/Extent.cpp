//===- Extent.cpp - How much a model amounts to ---------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/Extent.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Limits.h"

#include "llvm/ADT/DenseMap.h"

using namespace mlir;
using namespace mlir::tosaic;

llvm::Error tosaic::checkOperatorCount(uint64_t count) {
  if (count > limits::maxOperators)
    return makeError("the model is past the limit of {0} operators",
                     limits::maxOperators);
  return llvm::Error::success();
}

namespace {
struct Extent {
  uint64_t numOperators = 0;
  unsigned nesting = 0;
};

struct Measurer {
  /// Records the extent of `graph`, which lies `depth` deep.
  llvm::Error measure(const void *graph, unsigned depth);

  function_ref<GraphOutline(const void *)> getOutline;
  DenseMap<const void *, Extent> measured{};
};
} // namespace

llvm::Error Measurer::measure(const void *graph, unsigned depth) {
  if (depth + measured.lookup(graph).nesting > limits::maxRegionNesting)
    return makeError("a graph runs itself, or nests past the limit of {0}",
                     limits::maxRegionNesting);
  if (measured.contains(graph))
    return llvm::Error::success();

  GraphOutline outline = getOutline(graph);
  Extent extent = {outline.numOperators, 0};
  for (const void *callee : outline.callees) {
    if (llvm::Error error = measure(callee, depth + 1))
      return error;
    Extent inner = measured.lookup(callee);
    extent.numOperators += inner.numOperators;
    extent.nesting = std::max(extent.nesting, inner.nesting + 1);
  }
  measured[graph] = extent;
  return checkOperatorCount(extent.numOperators);
}

llvm::Error
tosaic::checkExtent(const void *main,
                    function_ref<GraphOutline(const void *)> getOutline) {
  return Measurer{getOutline}.measure(main, 0);
}

//===- Occupancy.h - The bytes in use at each time --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_BUFFERS_OCCUPANCY_H
#define TOSAIC_LIB_CODEGEN_BUFFERS_OCCUPANCY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/AddressRanges.h"

#include <vector>

namespace mlir::tosaic {

/// The bytes that are in use over time. It is a segment tree whose nodes merge
/// neighbouring ranges, so that a search visits far fewer ranges than there are
/// buffers. All ranges are half open.
class Occupancy {
public:
  explicit Occupancy(size_t numTimes)
      : numLeaves(llvm::PowerOf2Ceil(numTimes)), nodes(2 * numLeaves) {}

  /// Takes the bytes from `low` to `high` for the times from `begin` to `end`.
  void add(size_t begin, size_t end, uint64_t low, uint64_t high) {
    walk(begin, end, [&](Node &node, bool isCovered) {
      node.sometimes.insert({low, high});
      if (isCovered)
        node.throughout.insert({low, high});
    });
  }

  /// Calls `callback` with ranges, which may overlap, that are together all the
  /// bytes in use at some time from `begin` to `end`.
  void visit(size_t begin, size_t end,
             function_ref<void(int64_t low, int64_t high)> callback) {
    walk(begin, end, [&](Node &node, bool isCovered) {
      for (llvm::AddressRange range :
           isCovered ? node.sometimes : node.throughout)
        callback(static_cast<int64_t>(range.start()),
                 static_cast<int64_t>(range.end()));
    });
  }

private:
  /// A span of time. Node n has the halves 2n and 2n + 1. Bytes that a node has
  /// throughout are not repeated in those.
  struct Node {
    llvm::AddressRanges throughout, sometimes;
  };

  /// Calls `callback` on the largest nodes that the times cover, and on all
  /// that are above those.
  void walk(size_t begin, size_t end,
            function_ref<void(Node &, bool isCovered)> callback,
            size_t node = 1) {
    size_t width = numLeaves >> llvm::Log2_64(node);
    size_t first = node * width - numLeaves;
    if (end <= first || first + width <= begin)
      return;
    bool isCovered = begin <= first && first + width <= end;
    callback(nodes[node], isCovered);
    if (!isCovered)
      for (size_t half : {2 * node, 2 * node + 1})
        walk(begin, end, callback, half);
  }

  size_t numLeaves;
  std::vector<Node> nodes;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_BUFFERS_OCCUPANCY_H

//===- Extent.h - How much a model amounts to -------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_EXTENT_H
#define TOSAIC_SUPPORT_EXTENT_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace mlir::tosaic {

/// Refuses a number of operators that is past the limit.
llvm::Error checkOperatorCount(uint64_t count);

/// A graph, function or block of a model, in any format.
struct GraphOutline {
  /// Its own operators.
  size_t numOperators = 0;
  /// The graphs that those run, once for each use.
  SmallVector<const void *> callees;
};

/// Checks the limits on operators and on nesting as if each use of a graph had
/// its own copy. A few graphs that share one another can amount to very many
/// operators, so this comes before any is built. It asks once for the outline
/// of each graph that `main` reaches.
llvm::Error checkExtent(const void *main,
                        function_ref<GraphOutline(const void *)> getOutline);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_EXTENT_H

//===- Resources.h - Frees weights that are done with -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_RESOURCES_H
#define TOSAIC_SUPPORT_RESOURCES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tosaic {

/// Marks a module whose `dense_resource`s nothing else in the context needs.
constexpr StringLiteral kOwnsResourcesAttr = "tosaic.owns_resources";

/// Counts the uses of each resource of a module that owns them, to free its
/// bytes after the last. They would otherwise live as long as the context.
class ResourceUses {
public:
  explicit ResourceUses(ModuleOp module);

  /// Notes that one use of `value` will never read it. Only constants count.
  void drop(Value value);

private:
  DenseMap<const void *, size_t> uses;
};

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_RESOURCES_H

//===- Resources.cpp - Frees weights that are done with -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/Resources.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tosaic;

ResourceUses::ResourceUses(ModuleOp module) {
  if (!module || !module->hasAttr(kOwnsResourcesAttr))
    return;
  module.walk([&](Operation *op) {
    DenseResourceElementsAttr constant;
    if (matchPattern(op, m_Constant(&constant))) {
      uses[constant.getRawHandle().getResource()] +=
          llvm::range_size(op->getUses());
      return;
    }
    // Any other holder, such as a variable, keeps its resource for good.
    for (NamedAttribute attribute : op->getAttrs())
      if (auto held = dyn_cast<DenseResourceElementsAttr>(attribute.getValue()))
        ++uses[held.getRawHandle().getResource()];
  });
}

void ResourceUses::drop(Value value) {
  DenseResourceElementsAttr constant;
  if (!matchPattern(value, m_Constant(&constant)))
    return;
  auto *resource = constant.getRawHandle().getResource();
  if (auto found = uses.find(resource);
      found != uses.end() && --found->second == 0)
    resource->setBlob(AsmResourceBlob());
}

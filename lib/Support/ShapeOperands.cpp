//===- ShapeOperands.cpp - TOSA's operands that are shapes ----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/ShapeOperands.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

SmallVector<StringRef, 3> tosaic::getShapeOperands(StringRef operatorName) {
  return llvm::StringSwitch<SmallVector<StringRef, 3>>(operatorName)
      .CaseLower("pad", {"padding"})
      .CaseLower("reshape", {"shape"})
      .CaseLower("resize", {"scale", "offset", "border"})
      .CaseLower("slice", {"start", "size"})
      .CaseLower("tile", {"multiples"})
      .Default({});
}

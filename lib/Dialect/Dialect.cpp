//===- Dialect.cpp - The tosaic dialect -----------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::tosaic;

#include "tosaic/Dialect/Dialect.cpp.inc"
#include "tosaic/Dialect/Enums.cpp.inc"
#include "tosaic/Dialect/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "tosaic/Dialect/Ops.cpp.inc"

void TosaicDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "tosaic/Dialect/Ops.cpp.inc"
      >();
}

Operation *TosaicDialect::materializeConstant(OpBuilder &builder,
                                              Attribute value, Type type,
                                              Location loc) {
  auto values = dyn_cast<ElementsAttr>(value);
  if (!values || values.getType() != type)
    return nullptr;
  return ConstOp::create(builder, loc, values);
}

//===- ShapeOperands.h - TOSA's operands that are shapes --------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_SHAPEOPERANDS_H
#define TOSAIC_SUPPORT_SHAPEOPERANDS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::tosaic {

/// Returns the attributes of our dialect that stand for the shape operands of
/// an operator, whose name may be in either case. In a 1.0 file and in the
/// `tosa` dialect those follow the first input, in this order.
SmallVector<StringRef, 3> getShapeOperands(StringRef operatorName);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_SHAPEOPERANDS_H

//===- Ops.td - Every operator of the dialect --------------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_OPS_TD
#define TOSAIC_DIALECT_OPS_TD

include "tosaic/Dialect/ControlOps.td"
include "tosaic/Dialect/DataOps.td"
include "tosaic/Dialect/ElementwiseOps.td"
include "tosaic/Dialect/ReductionOps.td"
include "tosaic/Dialect/TensorOps.td"

#endif // TOSAIC_DIALECT_OPS_TD

//===- Convert.h - To and from MLIR's tosa dialect --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_UPSTREAM_CONVERT_H
#define TOSAIC_UPSTREAM_CONVERT_H

#include "tosaic/Support/ImportOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::tosaic {

/// Adds the dialects that a model in MLIR may be written in.
void registerUpstreamDialects(DialectRegistry &registry);

/// Makes a module of the `tosaic` dialect from one function of `source`, which
/// may use `tosa`, `tosaic` or both. Calls are inlined, and open dimensions
/// follow from the shapes of the inputs. Returns null after an error.
///
/// `source` need not have been verified. It should not be, so that a graph that
/// breaks a rule is refused with that rule's name.
OwningOpRef<ModuleOp> convertFromTosa(ModuleOp source,
                                      const ImportOptions &options);

/// Rewrites a valid module of the `tosaic` dialect into `tosa`, in place.
void convertToTosa(ModuleOp module);

} // namespace mlir::tosaic

#endif // TOSAIC_UPSTREAM_CONVERT_H

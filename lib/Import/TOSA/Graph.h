//===- Graph.h - Imports the graph of a TOSA file ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_TOSA_GRAPH_H
#define TOSAIC_LIB_IMPORT_TOSA_GRAPH_H

#include "tosaic/Serialization/GraphFile.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::tosaic {

/// Builds a module, not yet verified, from the block called `entry`. Without a
/// name that is `main`, or else the first. Returns null after an error at
/// `fileLoc`.
OwningOpRef<ModuleOp> importTosaGraph(const GraphFile &file, StringRef entry,
                                      Location fileLoc);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_IMPORT_TOSA_GRAPH_H

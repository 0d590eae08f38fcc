//===- Block.h - Imports one block of a TOSA file ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_TOSA_BLOCK_H
#define TOSAIC_LIB_IMPORT_TOSA_BLOCK_H

#include "Operator.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tosaic {

/// What the blocks of a file share.
struct FileState {
  const GraphFile &file;
  Location loc;
  SymbolTable symbols;
  llvm::StringMap<Record> blocks = {};
  llvm::StringMap<VariableOp> variables = {};
};

/// Makes `block` the body of `graph`, the last op of its module. It must be
/// within the limit on nesting.
LogicalResult importMainBlock(FileState &state, Record block,
                              func::FuncOp graph);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_IMPORT_TOSA_BLOCK_H

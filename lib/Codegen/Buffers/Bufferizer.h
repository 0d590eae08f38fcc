//===- Bufferizer.h - Rewrites a graph from tensors to buffers --*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_BUFFERS_BUFFERIZER_H
#define TOSAIC_LIB_CODEGEN_BUFFERS_BUFFERIZER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tosaic {

/// The memory that all graphs of a module share: constants and variables.
class ModuleMemory {
public:
  explicit ModuleMemory(ModuleOp module) : symbols(module) {}

  /// Creates a memref of the elements of `value`.
  Value createConstant(OpBuilder &b, Location loc, ElementsAttr value);

  /// The byte offset of each variable in the arena.
  DenseMap<StringAttr, int64_t> variableOffsets;
  SymbolTable symbols;

private:
  DenseMap<Attribute, StringAttr> constants;
};

/// Returns the type of a function on tensors once its results are arguments.
FunctionType getBufferSignature(FunctionType type);

/// Rewrites `graph` to take (inputs..., outputs..., arena) and to compute on
/// views of those, of constants and of `memref.alloc`s.
LogicalResult bufferize(func::FuncOp graph, ModuleMemory &memory, bool inPlace);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_BUFFERS_BUFFERIZER_H

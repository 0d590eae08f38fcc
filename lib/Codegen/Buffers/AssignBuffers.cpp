//===- AssignBuffers.cpp - Gives every tensor a place in memory -----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffers/Bufferizer.h"
#include "Preconditions.h"
#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Conversion/Access.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_ASSIGNBUFFERSPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// Creates the function that gives `variables` their initial values, which are
/// zero unless stated.
static func::FuncOp createReset(func::FuncOp graph,
                                ArrayRef<ml_program::GlobalOp> variables) {
  ImplicitLocOpBuilder b(graph.getLoc(), graph.getContext());
  auto reset = func::FuncOp::create(b, (graph.getName() + kResetSuffix).str(),
                                    b.getFunctionType({}, {}));
  b.setInsertionPointToStart(reset.addEntryBlock());
  for (ml_program::GlobalOp variable : variables) {
    Attribute initial =
        variable.getValue().value_or(b.getZeroAttr(variable.getType()));
    ml_program::GlobalStoreOp::create(
        b, SymbolRefAttr::get(variable),
        arith::ConstantOp::create(b, cast<TypedAttr>(initial)));
  }
  func::ReturnOp::create(b);
  return reset;
}

namespace {
struct AssignBuffersPass
    : tosaic::impl::AssignBuffersPassBase<AssignBuffersPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkOnTensors(getOperation(), getArgument())))
      return signalPassFailure();
    ModuleOp module = getOperation();
    ModuleMemory memory(module);

    auto variables = llvm::to_vector(module.getOps<ml_program::GlobalOp>());
    int64_t stateBytes = 0;
    for (ml_program::GlobalOp variable : variables) {
      auto type = cast<ShapedType>(variable.getType());
      memory.variableOffsets[variable.getSymNameAttr()] = stateBytes;
      stateBytes += llvm::alignTo(type.getNumElements() * getElementBytes(type),
                                  kBufferAlignment);
    }

    SmallVector<func::FuncOp> graphs;
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
      if (function.isDeclaration()) {
        function.setType(getBufferSignature(function.getFunctionType()));
        continue;
      }
      graphs.push_back(function);
      if (!variables.empty())
        memory.symbols.insert(
            graphs.emplace_back(createReset(function, variables)));
    }

    for (func::FuncOp graph : graphs) {
      if (failed(bufferize(graph, memory, inPlace)))
        return signalPassFailure();
      graph->setAttr(kArenaBytesAttr,
                     Builder(module).getI64IntegerAttr(stateBytes));
    }
    for (ml_program::GlobalOp variable : variables)
      variable.erase();
  }
};
} // namespace

//===- Pipelines.cpp - The code generator's passes in order ---------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/AMX/AMXDialect.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace mlir::tosaic::codegen {
#define GEN_PASS_REGISTRATION
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic::codegen

void tosaic::buildLinalgToVectorPipeline(OpPassManager &pm, Lowering lowering,
                                         unsigned threads, bool isChecked) {
  bool isTuned = lowering != Lowering::Loops;
  if (isTuned) {
    // Selection adds conversions and corrections for fusion to absorb.
    OpPassManager &graphs = pm.nest<func::FuncOp>();
    bool mayGrow = lowering != Lowering::Compact;
    graphs.addPass(createSelectKernelsPass({.threads = threads,
                                            .winograd = mayGrow && !isChecked,
                                            .widen = mayGrow}));
    graphs.addPass(createFuseElementwisePass());
    graphs.addPass(createSimplifyScalesPass());
    graphs.addPass(createCSEPass());
  }
  pm.addPass(createAssignBuffersPass({.inPlace = isTuned}));
  pm.addPass(createOutlineKernelsPass(
      {.fuse = isTuned, .threads = isTuned ? threads : 1}));

  OpPassManager &functions = pm.nest<func::FuncOp>();
  if (isTuned) {
    functions.addPass(createVectorizePass());
  } else {
    functions.addPass(createConvertLinalgToLoopsPass());
    functions.addPass(createLowerAffinePass());
  }
  functions.addPass(createCSEPass());

  // Only now is it known in what order each kernel touches its buffers.
  pm.addPass(createPlanArenaPass());
}

void tosaic::buildVectorToLLVMPipeline(OpPassManager &pm) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createSelectInstructionsPass());
  functions.addPass(createCSEPass());
  functions.addPass(createSCFToControlFlowPass());
  pm.addPass(createReturnStatusPass());
  pm.addPass(createKernelsToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
}

void tosaic::registerCodegenPasses() { codegen::registerPasses(); }

void tosaic::registerCodegenDependencies(DialectRegistry &registry) {
  registry.insert<amx::AMXDialect, arith::ArithDialect, cf::ControlFlowDialect,
                  cpu::CPUDialect, func::FuncDialect, linalg::LinalgDialect,
                  LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
                  ml_program::MLProgramDialect, scf::SCFDialect,
                  tensor::TensorDialect, vector::VectorDialect>();
}

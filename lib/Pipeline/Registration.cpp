//===- Registration.cpp - Dialects, passes and pipelines ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Pipeline/Registration.h"

#include "tosaic/Conversion/Passes.h"
#include "tosaic/Dialect/Ops.h"
#include "tosaic/Dialect/Passes.h"
#include "tosaic/Emit/Passes.h"
#include "tosaic/Pipeline/Passes.h"
#include "tosaic/Pipeline/Pipeline.h"
#include "tosaic/Transforms/Passes.h"
#include "tosaic/Upstream/Convert.h"
#include "tosaic/Upstream/Passes.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;

void tosaic::registerDialects(DialectRegistry &registry) {
  registerUpstreamDialects(registry);
  registry.insert<TosaicDialect>();
  registerCodegenDependencies(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void tosaic::registerPasses() {
  registerTosaicDialectPasses();
  registerTosaicTransformsPasses();
  registerTosaicUpstreamPasses();
  registerConversionPasses();
  registerCodegenPasses();
  registerEmitPasses();
  registerTosaicPipelinePasses();
  registerPipelines();
}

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
#include "tosaic/Upstream/Convert.h"
#include "tosaic/Upstream/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

void tosaic::registerDialects(DialectRegistry &registry) {
  registerUpstreamDialects(registry);
  registry.insert<func::FuncDialect, TosaicDialect>();
}

void tosaic::registerPasses() {
  registerTosaicDialectPasses();
  registerTosaicUpstreamPasses();
  registerConversionPasses();
}

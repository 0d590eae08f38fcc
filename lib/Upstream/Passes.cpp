//===- Passes.cpp - The conversions as passes -----------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Upstream/Passes.h"

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Upstream/Convert.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_FROMTOSAPASS
#define GEN_PASS_DEF_TOTOSAPASS
#include "tosaic/Upstream/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

static bool needsConversion(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return isa<func::CallOp>(op) ||
                       isa_and_present<tosa::TosaDialect>(op->getDialect())
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
struct FromTosaPass : tosaic::impl::FromTosaPassBase<FromTosaPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (entry.empty() && !needsConversion(module))
      return markAllAnalysesPreserved();

    ImportOptions options;
    options.entry = entry;
    for (StringRef shape : inputShapes) {
      if (llvm::Error error = options.addInputShape(shape)) {
        emitError(module.getLoc()) << toString(std::move(error));
        return signalPassFailure();
      }
    }
    OwningOpRef<ModuleOp> converted = convertFromTosa(module, options);
    if (!converted)
      return signalPassFailure();
    module.getBodyRegion().takeBody(converted->getBodyRegion());
  }
};

struct ToTosaPass : tosaic::impl::ToTosaPassBase<ToTosaPass> {
  void runOnOperation() override { convertToTosa(getOperation()); }
};
} // namespace

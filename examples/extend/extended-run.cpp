//===- extended-run.cpp - Adds a pass and an operator to Tosaic -----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// There are two ways to give meaning to a CUSTOM operator: rewrite it as TOSA's
// own operators, which then fuse with their neighbours, or supply a function.
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conversion/Custom.h"
#include "tosaic/Dialect/Ops.h"
#include "tosaic/Import/Import.h"
#include "tosaic/Pipeline/Compile.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace {
/// Rewrites `acme.magnitude` as ABS.
struct ExpandMagnitudePass
    : PassWrapper<ExpandMagnitudePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExpandMagnitudePass)

  void runOnOperation() override {
    getOperation().walk([](tosaic::CustomOp op) {
      if (op.getDomainName() != "acme" || op.getOperatorName() != "magnitude")
        return;
      IRRewriter rewriter(op);
      rewriter.replaceOpWithNewOp<tosaic::AbsOp>(op, op.getInputList().front());
    });
  }
};
} // namespace

/// Implements `acme.sort4`.
static void sort4(const int32_t *input, int32_t *output) {
  std::partial_sort_copy(input, input + 4, output, output + 4);
}

int main(int argc, char **argv) {
  llvm::ExitOnError check("error: ");
  if (argc != 2)
    check(tosaic::makeError("expected the path of a model"));

  tosaic::CompileOptions options;
  options.pipeline.extendStage = [](tosaic::Stage stage, OpPassManager &pm) {
    if (stage == tosaic::Stage::Tosaic)
      pm.addPass(std::make_unique<ExpandMagnitudePass>());
  };
  options.runtime.customFunctions[tosaic::getCustomSymbol("acme", "sort4")] =
      reinterpret_cast<void *>(sort4);

  std::unique_ptr<MLIRContext> context = tosaic::createContext();
  OwningOpRef<ModuleOp> module = check(tosaic::importModel(argv[1], *context));
  tosaic::Model model = check(tosaic::compile(*module, options));
  for (const tosaic::Tensor &output : check(model.run({}))) {
    output.printElements(llvm::outs());
    llvm::outs() << '\n';
  }
}

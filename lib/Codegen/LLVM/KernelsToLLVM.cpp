//===- KernelsToLLVM.cpp - Converts kernels to the LLVM dialect -----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Codegen/Target.h"
#include "tosaic/Conversion/Custom.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/AMX/Transforms.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_KERNELSTOLLVMPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

/// Gives the declarations of CUSTOM operators their C symbols. Now that tensors
/// are pointers, those of one symbol are the same function.
static LogicalResult bindCustomSymbols(ModuleOp module) {
  DenseMap<StringAttr, LLVM::LLVMFuncOp> bound;
  DenseMap<Attribute, StringAttr> symbols;
  for (auto function : llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>())) {
    auto symbol =
        cast_if_present<StringAttr>(function->removeAttr(kCustomSymbolAttr));
    if (!symbol)
      continue;
    symbols[FlatSymbolRefAttr::get(function)] = symbol;
    auto [first, isNew] = bound.try_emplace(symbol, function);
    if (first->second.getFunctionType() != function.getFunctionType())
      return function.emitError("CUSTOM operators call ")
             << symbol << " with " << first->second.getNumArguments()
             << " and with " << function.getNumArguments() << " arguments";
    if (isNew)
      function.setName(symbol);
    else
      function.erase();
  }
  if (!symbols.empty())
    module.walk([&](LLVM::CallOp call) {
      if (StringAttr symbol = symbols.lookup(call.getCalleeAttr()))
        call.setCallee(symbol);
    });
  return success();
}

namespace {
struct ViewLowering : ConvertOpToLLVMPattern<cpu::ViewOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(cpu::ViewOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Location loc = op.getLoc();
    Value pointer =
        MemRefDescriptor(adaptor.getSource()).alignedPtr(rewriter, loc);
    auto advance = [&](Value bytes) {
      pointer = LLVM::GEPOp::create(rewriter, loc, pointer.getType(),
                                    rewriter.getI8Type(), pointer, bytes);
    };
    if (op.getOffset() != 0)
      advance(LLVM::ConstantOp::create(rewriter, loc, op.getOffsetAttr()));
    if (op.getDynamicOffset())
      advance(adaptor.getDynamicOffset());
    rewriter.replaceOp(
        op, Value(MemRefDescriptor::fromStaticShape(
                rewriter, loc, *getTypeConverter(), op.getType(), pointer)));
    return success();
  }
};

struct PinLowering : ConvertOpToLLVMPattern<cpu::PinOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(cpu::PinOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    // This intrinsic has a side effect, and is gone before instructions are
    // selected.
    Location loc = op.getLoc();
    Value pointer = LLVM::LaunderInvariantGroupOp::create(
        rewriter, loc,
        MemRefDescriptor(adaptor.getSource()).alignedPtr(rewriter, loc));
    rewriter.replaceOp(
        op, Value(MemRefDescriptor::fromStaticShape(
                rewriter, loc, *getTypeConverter(), op.getType(), pointer)));
    return success();
  }
};

struct KernelsToLLVMPass
    : tosaic::impl::KernelsToLLVMPassBase<KernelsToLLVMPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    MLIRContext *context = &getContext();
    FailureOr<Target> target = Target::lookup(module);
    if (failed(target))
      return signalPassFailure();

    for (auto kernel : module.getOps<func::FuncOp>()) {
      if (kernel.isPublic() || kernel.isDeclaration())
        continue;
      kernel->setAttr("llvm.linkage",
                      LLVM::LinkageAttr::get(context, LLVM::Linkage::Internal));
      // Only the arguments that are marked can overlap.
      for (auto [i, type] : llvm::enumerate(kernel.getArgumentTypes()))
        if (isa<MemRefType>(type) && !kernel.removeArgAttr(i, kLeadAttr) &&
            !kernel.removeArgAttr(i, kOutputAttr))
          kernel.setArgAttr(i, LLVM::LLVMDialect::getNoAliasAttrName(),
                            UnitAttr::get(context));
    }

    LowerToLLVMOptions options(context);
    options.useBarePtrCallConv = true;
    LLVMTypeConverter converter(context, options);
    // Floats that the CPU cannot convert are only moved. LLVM would move some
    // through f32, with calls to a library.
    converter.addConversion([&](Type type) -> std::optional<Type> {
      auto vector = dyn_cast<VectorType>(type);
      Type element = vector ? vector.getElementType() : type;
      if (!element.isBF16() && (!element.isF16() || target->convertsF16()))
        return std::nullopt;
      Type bits = IntegerType::get(context, 16);
      return vector ? vector.clone(bits) : bits;
    });
    SymbolTableCollection symbols;
    RewritePatternSet patterns(context);
    patterns.add<PinLowering, ViewLowering>(converter);
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    ub::populateUBToLLVMConversionPatterns(converter, patterns);
    populateAMXLegalizeForLLVMExportPatterns(converter, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns,
                                                   &symbols);
    populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);
    populateMathToLLVMConversionPatterns(converter, patterns);
    populateVectorToLLVMConversionPatterns(converter, patterns,
                                           /*reassociateFPReductions=*/true);
    LLVMConversionTarget legal(*context);
    legal.addLegalOp<ModuleOp>();
    if (failed(applyFullConversion(module, legal, std::move(patterns))))
      return signalPassFailure();

    if (failed(bindCustomSymbols(module)))
      return signalPassFailure();

    // With these, LLVM's own tools compile the module for the same CPU.
    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    StringAttr::get(context, target->getTriple().str()));
    auto features =
        LLVM::TargetFeaturesAttr::get(context, target->getFeatureString());
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      if (function.isExternal())
        continue;
      function.setTargetCpu(target->getCPU());
      if (!features.nullOrEmpty())
        function.setTargetFeaturesAttr(features);
    }
  }
};
} // namespace

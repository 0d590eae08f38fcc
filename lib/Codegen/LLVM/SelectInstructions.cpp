//===- SelectInstructions.cpp - Lowers arithmetic for one CPU -------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Codegen/Passes.h"
#include "tosaic/Conversion/MathExpansion.h"
#include "tosaic/Conversion/Scalar.h"
#include "LLVM/Instructions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_SELECTINSTRUCTIONSPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

Value tosaic::callIntrinsic(VectorBuilder &b, StringRef name, Type type,
                            ValueRange arguments) {
  return LLVM::CallIntrinsicOp::create(b, type, b.getStringAttr(name),
                                       arguments)
      .getResult(0);
}

static Value lowerDot(VectorBuilder &b, cpu::DotOp op) {
  Value sum = op.getAccumulator(), input = op.getInput();
  Value weights = op.getWeights();
  int64_t bits = getLanes(sum) * 32;
  switch (op.getForm()) {
  case cpu::DotForm::Float:
    return vector::FMAOp::create(b, input, weights, sum);
  case cpu::DotForm::Word:
    input = b.convert(input, b.getI32Type());
    weights = b.convert(weights, b.getI32Type());
    return b.make<arith::AddIOp>(sum, b.make<arith::MulIOp>(weights, input));
  case cpu::DotForm::WordPair: {
    StringRef name = bits == 512   ? "llvm.x86.avx512.pmaddw.d.512"
                     : bits == 256 ? "llvm.x86.avx2.pmadd.wd"
                                   : "llvm.x86.sse2.pmadd.wd";
    return b.make<arith::AddIOp>(
        sum, callIntrinsic(b, name, sum.getType(), {input, weights}));
  }
  case cpu::DotForm::ByteQuad:
    return callIntrinsic(b, "llvm.aarch64.neon.sdot", sum.getType(),
                         {sum, weights, input});
  case cpu::DotForm::UnsignedByteQuad:
    return callIntrinsic(b, "llvm.x86.avx512.vpdpbusd." + std::to_string(bits),
                         sum.getType(), {sum, input, weights});
  case cpu::DotForm::ByteMatrix:
    return callIntrinsic(b, "llvm.aarch64.neon.smmla", sum.getType(),
                         {sum, input, weights});
  case cpu::DotForm::BFloatMatrix: {
    // Up to here, bf16 is moved as integers.
    auto asFloats = [&](Value vector) -> Value {
      return LLVM::BitcastOp::create(b, vector.getType(),
                                     b.bitcast(vector, b.getI16Type()));
    };
    return callIntrinsic(b, "llvm.aarch64.neon.bfmmla", sum.getType(),
                         {sum, asFloats(input), asFloats(weights)});
  }
  case cpu::DotForm::SparseFloat:
  case cpu::DotForm::UnsignedByteTile:
    return nullptr;
  }
  llvm_unreachable("unknown dot form");
}

/// Each tbx fills the lanes whose index lies in its quarter of the table.
static Value lookUpWithTbl(VectorBuilder &b, Value table, Value indices) {
  Value result;
  for (int64_t start = 0; start < 256; start += 64) {
    SmallVector<Value> arguments;
    if (result)
      arguments.push_back(result);
    for (int64_t part = start; part < start + 64; part += 16)
      arguments.push_back(b.slice(table, part, 16));
    arguments.push_back(b.make<arith::XOrIOp>(
        indices, b.constant(indices.getType(), static_cast<int8_t>(start))));
    result = callIntrinsic(
        b, result ? "llvm.aarch64.neon.tbx4" : "llvm.aarch64.neon.tbl4",
        indices.getType(), arguments);
  }
  return result;
}

/// vpshufb picks from 16 bytes, and gives zero for a negative index. So each
/// half of the table is the XOR of the differences between its parts, up to the
/// one at which subtracting 16 makes the index negative.
static Value lookUpWithPshufb(VectorBuilder &b, Value table, Value indices) {
  auto getPart = [&](int64_t start) {
    return Scalar(b, b.shuffle(table, 32, [&](int64_t lane) {
      return start + lane % 16;
    }));
  };
  Scalar index(b, indices);
  std::array<Scalar, 2> halves = {index.like(0), index.like(0)};
  Scalar local = index & 127;
  for (int64_t step = 0; step < 128; step += 16) {
    for (auto [i, half] : llvm::enumerate(halves)) {
      int64_t start = 128 * static_cast<int64_t>(i) + step;
      Scalar difference =
          step == 0 ? getPart(start) : getPart(start) ^ getPart(start - 16);
      half = half ^
             Scalar(b, callIntrinsic(b, "llvm.x86.avx2.pshuf.b",
                                     indices.getType(), {difference, local}));
    }
    // LLVM would fold plain subtractions into eight constants.
    local = Scalar(b, LLVM::SSubSat::create(b, local, local.like(16)));
  }
  return select(index < 0, halves[1], halves[0]);
}

static Value lookUpWithVpermi2b(VectorBuilder &b, Value table, Value indices) {
  auto lookUpHalf = [&](int64_t start) {
    return callIntrinsic(
        b, "llvm.x86.avx512.vpermi2var.qi.512", indices.getType(),
        {b.slice(table, start, 64), indices, b.slice(table, start + 64, 64)});
  };
  Value low = lookUpHalf(0), high = lookUpHalf(128);
  Value isHigh = b.make<arith::CmpIOp>(arith::CmpIPredicate::slt, indices,
                                       b.constant(indices.getType(), 0));
  return b.make<arith::SelectOp>(isHigh, high, low);
}

static Value lowerLookup(VectorBuilder &b, cpu::LookupOp op, LookupKind kind) {
  auto inSlices = [&](int64_t lanes, auto lookUp) {
    return b.mapSlices({op.getIndices()}, lanes, [&](ArrayRef<Value> indices) {
      return lookUp(b, op.getTable(), indices.front());
    });
  };
  switch (kind) {
  case LookupKind::Tbl:
    return inSlices(16, lookUpWithTbl);
  case LookupKind::Pshufb:
    return inSlices(32, lookUpWithPshufb);
  case LookupKind::Vpermi2b:
    return inSlices(64, lookUpWithVpermi2b);
  case LookupKind::None:
    return nullptr;
  }
  llvm_unreachable("unknown lookup");
}

static bool supports(const Target &target, cpu::DotOp op) {
  const CPUModel &model = CPUModel::get(target);
  cpu::DotForm form = op.getForm();
  if (form == cpu::DotForm::Float)
    return !getElementTypeOrSelf(op).isF16() || multipliesF16(target);
  if (form == cpu::DotForm::BFloatMatrix)
    return multipliesBF16(target);
  return form == model.wordForm || form == model.byteForm ||
         form == model.matrixForm;
}

namespace {
struct SelectInstructionsPass
    : tosaic::impl::SelectInstructionsPassBase<SelectInstructionsPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::lookup(getOperation());
    if (failed(target))
      return signalPassFailure();

    getOperation().walk([&](arith::TruncIOp op) {
      VectorBuilder b(op.getLoc(), op);
      lowerNarrowing(b, op, CPUModel::get(*target));
    });
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<cpu::ApplyScaleOp, cpu::DotOp, cpu::LookupOp>(op))
        ops.push_back(op);
    });
    for (Operation *op : ops)
      if (failed(lower(op, *target)))
        return signalPassFailure();

    bool isArm = target->getTriple().isAArch64();
    RewritePatternSet patterns(&getContext());
    populateMathExpansionPatterns(
        patterns, {.fma = isArm || target->has("fma"),
                   .roundingInstructions = isArm || target->has("sse4.1"),
                   .f16Conversions = target->convertsF16()});
    if (failed(applyPatternsGreedily(
            getOperation(), std::move(patterns),
            GreedyRewriteConfig()
                .setUseTopDownTraversal()
                .setRegionSimplificationLevel(
                    GreedySimplifyRegionLevel::Disabled))))
      signalPassFailure();
  }

  static LogicalResult lower(Operation *op, const Target &target) {
    VectorBuilder b(op->getLoc(), op);
    if (auto scale = dyn_cast<cpu::ApplyScaleOp>(op)) {
      lowerApplyScale(b, scale, target);
      return success();
    }

    const CPUModel &model = CPUModel::get(target);
    Value result;
    if (auto lookup = dyn_cast<cpu::LookupOp>(op))
      result = lowerLookup(b, lookup, model.lookup);
    else if (supports(target, cast<cpu::DotOp>(op)))
      result = lowerDot(b, cast<cpu::DotOp>(op));
    if (!result)
      return op->emitOpError() << "has no instruction on " << target.getCPU();
    op->getResult(0).replaceAllUsesWith(result);
    op->erase();
    return success();
  }
};
} // namespace

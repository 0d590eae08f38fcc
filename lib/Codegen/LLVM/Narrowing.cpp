//===- Narrowing.cpp - Saturates words to bytes ---------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LLVM/Instructions.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tosaic;

/// If `value` is an `Op` on `constant`, returns its other operand.
template <typename Op>
static Value matchWith(Value value, int64_t constant) {
  auto op = value ? value.getDefiningOp<Op>() : nullptr;
  APInt actual;
  return op && matchPattern(op.getRhs(), m_ConstantInt(&actual)) &&
                 actual.getSExtValue() == constant
             ? op.getLhs()
             : nullptr;
}

/// Whether `value` is too small to wrap when a zero point is added.
static bool isScaledDown(Value value) {
  auto scale = value.getDefiningOp<cpu::ApplyScaleOp>();
  return scale && scale.getMinShift() >= 32;
}

/// x86 packs two registers at a time, within each 16 bytes. Four registers
/// become one, which a single shuffle puts in order.
static Value narrowWithPacks(VectorBuilder &b, Value words,
                             int64_t vectorBytes) {
  int64_t lanes = vectorBytes / 4;
  auto pack = [&](StringRef name, Type element, Value first, Value second) {
    std::string intrinsic = vectorBytes == 64 ? "avx512." + name.str() + ".512"
                            : vectorBytes == 32 ? "avx2." + name.str()
                                                : "sse2." + name.str() + ".128";
    return callIntrinsic(b, "llvm.x86." + intrinsic,
                         VectorType::get(2 * getLanes(first), element),
                         {first, second});
  };
  auto packWords = [&](int64_t start) {
    Value first = b.slice(words, start, lanes);
    return pack("packssdw", b.getI16Type(), first,
                b.slice(words, start + lanes, lanes));
  };
  Value low = packWords(0);
  Value high = getLanes(words) > 2 * lanes ? packWords(2 * lanes) : low;
  Value quads =
      b.bitcast(pack("packsswb", b.getI8Type(), low, high), b.getI32Type());
  int64_t quadsPerRegister = lanes / 4;
  quads = b.shuffle(quads, getLanes(words) / 4, [&](int64_t quad) {
    return quad % quadsPerRegister * 4 + quad / quadsPerRegister;
  });
  return b.bitcast(quads, b.getI8Type());
}

/// NEON saturates to half the width, where a zero point is added to twice as
/// many lanes at once.
static Value narrowInSteps(VectorBuilder &b, Value words) {
  auto halve = [&](Value vector, int64_t bits) {
    int64_t lanes = 64 / bits;
    return b.mapSlices(vector, lanes, [&](ArrayRef<Value> slice) {
      return callIntrinsic(b, "llvm.aarch64.neon.sqxtn",
                           VectorType::get(lanes, b.getIntegerType(bits)),
                           slice);
    });
  };
  APInt zeroPoint;
  auto add = words.getDefiningOp<arith::AddIOp>();
  if (!add || !matchPattern(add.getRhs(), m_ConstantInt(&zeroPoint)) ||
      !zeroPoint.isSignedIntN(9) || !isScaledDown(add.getLhs()))
    return halve(halve(words, 16), 8);
  Value halves = halve(add.getLhs(), 16);
  return halve(
      LLVM::SAddSat::create(
          b, halves, b.constant(halves.getType(), zeroPoint.getSExtValue())),
      8);
}

void tosaic::lowerNarrowing(VectorBuilder &b, arith::TruncIOp op,
                            const CPUModel &model) {
  Value words = matchWith<arith::MaxSIOp>(
      matchWith<arith::MinSIOp>(op.getIn(), 127), -128);
  if (!words || !getElementTypeOrSelf(words).isInteger(32) ||
      !getElementTypeOrSelf(op).isInteger(8) ||
      !llvm::isPowerOf2_64(getLanes(words)))
    return;

  // A value that is widened again at once is better left wide.
  if (llvm::all_of(op->getUsers(), llvm::IsaPred<arith::ExtSIOp>))
    return;
  int64_t lanes = model.vectorBytes / 4;
  if (model.multipliesByLane && getLanes(words) >= lanes)
    op.replaceAllUsesWith(narrowInSteps(b, words));
  else if (getLanes(words) >= 2 * lanes)
    op.replaceAllUsesWith(b.mapSlices(
        words, std::min(getLanes(words), 4 * lanes),
        [&](ArrayRef<Value> slice) {
          return narrowWithPacks(b, slice.front(), model.vectorBytes);
        }));
}

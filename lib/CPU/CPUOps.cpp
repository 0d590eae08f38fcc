//===- CPUOps.cpp - Operations of the code generator ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/CPU/CPUOps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tosaic::cpu;

#include "tosaic/CPU/CPUDialect.cpp.inc"
#include "tosaic/CPU/CPUEnums.cpp.inc"

#define GET_OP_CLASSES
#include "tosaic/CPU/CPUOps.cpp.inc"

void CPUDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "tosaic/CPU/CPUOps.cpp.inc"
      >();
}

int64_t mlir::tosaic::cpu::getGroupSize(DotForm form) {
  switch (form) {
  case DotForm::Float:
  case DotForm::SparseFloat:
  case DotForm::Word:
    return 1;
  case DotForm::WordPair:
    return 2;
  case DotForm::ByteQuad:
  case DotForm::UnsignedByteQuad:
  case DotForm::UnsignedByteTile:
  case DotForm::BFloatMatrix:
    return 4;
  case DotForm::ByteMatrix:
    return 8;
  }
  llvm_unreachable("unknown dot form");
}

LogicalResult DotOp::verify() {
  int64_t groups = getType().getNumElements();
  if (isTwoByTwo(getForm()))
    groups /= 2;
  int64_t expected = groups * getGroupSize(getForm());
  int64_t actual = getInput().getType().getNumElements();
  if (actual != expected)
    return emitOpError() << "has " << actual << " inputs, must have "
                         << expected;
  return success();
}

LogicalResult ContractOp::verify() {
  if (getOutput().getType().getRank() < 2)
    return emitOpError("needs a loop over pixels and one over channels");
  size_t numLoops = getOutput().getType().getRank() + getWindow().size();
  if (getInputMap().getNumDims() != numLoops ||
      getInputMap().getNumResults() != getInput().getType().getRank())
    return emitOpError() << "needs an input map from " << numLoops
                         << " loops to the input's dimensions";
  if (getRunLoops() > getWindow().size())
    return emitOpError() << "has a run of " << getRunLoops()
                         << " loops in a window of " << getWindow().size();
  if (getWinograd().has_value() != getTilesPerPass().has_value())
    return emitOpError("needs both or neither of winograd and tiles_per_pass");
  if ((getWinograd() || getForm() == DotForm::SparseFloat) !=
      static_cast<bool>(getScratch()))
    return emitOpError(
        "needs a scratch for winograd or sparse_float, and only then");
  return success();
}

int64_t ContractOp::getSpread() {
  return getWeights().getType().getShape().back() / getGroupSize(getForm());
}

int64_t ContractOp::getNumContiguousInputDims() {
  AffineMap map = getInputMap();
  auto contiguousLoops =
      isDepthwise() ? llvm::seq(getChannelLoop(), getChannelLoop() + 1)
                    : llvm::seq<unsigned>(map.getNumDims() - getRunLoops(),
                                          map.getNumDims());
  const auto *first = llvm::find_if(map.getResults(), [&](AffineExpr index) {
    return llvm::any_of(contiguousLoops, [&](unsigned loop) {
      return index.isFunctionOfDim(loop);
    });
  });
  return map.getResults().end() - first;
}

void ContractOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (hasPureTensorSemantics())
    return;
  effects.emplace_back(MemoryEffects::Read::get(), &getInputMutable());
  effects.emplace_back(MemoryEffects::Read::get(), &getWeightsMutable());
  effects.emplace_back(MemoryEffects::Write::get(), &getOutputMutable());
  for (OpOperand &scratch : getScratchMutable())
    effects.emplace_back(MemoryEffects::Write::get(), &scratch);
}

OpFoldResult ViewOp::fold(FoldAdaptor) {
  if (getSource().getType() == getType() && getOffset() == 0 &&
      !getDynamicOffset())
    return getSource();
  return {};
}

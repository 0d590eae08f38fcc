//===- Contraction.cpp - Convolutions and matrix products in linalg -------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Select/Contraction.h"

#include "Generics.h"
#include "tosaic/Conversion/Passes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Matches `extend(argument) - zeroPoint`, in which both steps are optional.
static bool matchFactor(Value factor, Value argument, int64_t &zeroPoint) {
  APInt constant;
  if (auto sub = factor.getDefiningOp<arith::SubIOp>();
      sub && matchPattern(sub.getRhs(), m_ConstantInt(&constant))) {
    zeroPoint = constant.getSExtValue();
    factor = sub.getLhs();
  }
  if (isa_and_present<arith::ExtSIOp, arith::ExtFOp>(factor.getDefiningOp()))
    factor = factor.getDefiningOp()->getOperand(0);
  return factor == argument;
}

/// Matches a body that adds the product of two factors to its sum, and no more.
static bool matchBody(Block &body, Contraction &result) {
  Operation *add = body.getTerminator()->getOperand(0).getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::AddFOp>(add) ||
      !llvm::all_of(body, [](Operation &op) { return isPure(&op); }))
    return false;
  unsigned sum = add->getOperand(0) == body.getArgument(2) ? 0 : 1;
  Operation *multiply = add->getOperand(1 - sum).getDefiningOp();
  if (add->getOperand(sum) != body.getArgument(2) ||
      !isa_and_present<arith::MulIOp, arith::MulFOp>(multiply))
    return false;
  if (auto addf = dyn_cast<arith::AddFOp>(add))
    result.mayTransform =
        bitEnumContainsAll(addf.getFastmath(), arith::FastMathFlags::reassoc);
  return matchFactor(multiply->getOperand(0), body.getArgument(0),
                     result.inputZp) &&
         matchFactor(multiply->getOperand(1), body.getArgument(1),
                     result.weightZp);
}

/// Whether the kernels have instructions for these element types.
static bool hasKernelTypes(const Contraction &c) {
  auto isNarrow = [&](Value operand) {
    Type type = getElementTypeOrSelf(operand);
    return c.sumType.isF32() || type.getIntOrFloatBitWidth() <= 16;
  };
  return (c.sumType.isF32() || c.sumType.isInteger(32) ||
          c.sumType.isInteger(64)) &&
         isNarrow(c.input) && isNarrow(c.weights) &&
         llvm::isInt<8>(c.inputZp) && llvm::isInt<8>(c.weightZp) &&
         (c.weightZp == 0 || getElementTypeOrSelf(c.weights).isInteger(8));
}

std::optional<Contraction> Contraction::match(linalg::GenericOp op) {
  if (op.getNumDpsInputs() != 2 || op.getNumResults() != 1 ||
      op.getNumParallelLoops() < 2 || op.getNumReductionLoops() == 0)
    return std::nullopt;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto fill = op.getOutputs()[0].getDefiningOp<linalg::FillOp>();
  Contraction c{
      op.getInputs()[0], op.getInputs()[1],        maps[0],
      maps[1],           op.getStaticLoopRanges(), op.getNumParallelLoops()};
  c.sumType = getElementTypeOrSelf(op.getResult(0));
  c.isRectified = op->hasAttr(kRectifiedAttr);
  c.maySumInF16 = op->hasAttr(kMaySumInF16Attr);
  if (!fill ||
      !(matchPattern(fill.value(), m_Zero()) ||
        matchPattern(fill.value(), m_AnyZeroFloat())) ||
      !llvm::all_of(maps, isLinear) ||
      maps[2] !=
          AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext())
              .getMajorSubMap(c.numParallel) ||
      !matchBody(*op.getBody(), c) || !hasKernelTypes(c))
    return std::nullopt;

  // A loop of one step moves nothing.
  SmallVector<AffineExpr> loops;
  for (auto [loop, size] : llvm::enumerate(c.sizes))
    loops.push_back(size == 1 ? getAffineConstantExpr(0, op.getContext())
                              : getAffineDimExpr(loop, op.getContext()));
  auto moving = AffineMap::get(loops.size(), 0, loops, op.getContext());
  c.inputMap = c.inputMap.compose(moving);
  c.weightMap = c.weightMap.compose(moving);

  if (auto source = matchTranspose(c.weights)) {
    c.weights = source->first;
    c.weightMap = source->second.compose(c.weightMap);
  }
  // The input must stay contiguous along its last dimension.
  if (auto source = matchTranspose(c.input);
      source &&
      source->second.getResults().back() ==
          getAffineDimExpr(source->second.getNumDims() - 1, op.getContext())) {
    c.input = source->first;
    c.inputMap = source->second.compose(c.inputMap);
  }
  // With one filter for all channels, an ordinary reduction does as well.
  if (c.isDepthwise() && (c.getInputAccess().strides[c.getChannelLoop()] != 1 ||
                          !c.weightMap.isFunctionOfDim(c.getChannelLoop())))
    return std::nullopt;

  // Keep the window's real loops, or one if there are none.
  SmallVector<unsigned> window = llvm::filter_to_vector(
      llvm::seq<unsigned>(c.getWindow().size()),
      [&](unsigned loop) { return c.getWindow()[loop] > 1; });
  window.resize(std::max<size_t>(window.size(), 1));
  c.arrangeWindow(window);
  return c;
}

SmallVector<int64_t> Contraction::getBatchLoops() const {
  return llvm::filter_to_vector(
      llvm::seq<int64_t>(getChannelLoop()),
      [&](int64_t loop) { return weightMap.isFunctionOfDim(loop); });
}

ElementsAttr Contraction::getConstantWeights() const {
  Value source = weights;
  while (isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
      source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  ElementsAttr value;
  return matchPattern(source, m_Constant(&value)) ? value : nullptr;
}

void Contraction::arrangeWindow(ArrayRef<unsigned> order) {
  MLIRContext *context = inputMap.getContext();
  SmallVector<AffineExpr> loops(sizes.size(),
                                getAffineConstantExpr(0, context));
  SmallVector<int64_t> arranged(getResultShape());
  for (unsigned loop : llvm::seq(numParallel))
    loops[loop] = getAffineDimExpr(loop, context);
  for (unsigned loop : order) {
    loops[numParallel + loop] = getAffineDimExpr(arranged.size(), context);
    arranged.push_back(getWindow()[loop]);
  }
  sizes = arranged;
  auto map = AffineMap::get(sizes.size(), 0, loops, context);
  inputMap = inputMap.compose(map);
  weightMap = weightMap.compose(map);
}

unsigned Contraction::countRunLoops() const {
  Access inputs = getInputAccess(), factors = getWeightAccess();
  unsigned count = 0;
  int64_t length = 1;
  for (size_t loop = sizes.size(); loop-- > numParallel; ++count) {
    if (inputs.strides[loop] != length ||
        factors.strides[loop] != factors.strides.back() * length)
      break;
    length *= sizes[loop];
  }
  return count;
}

int64_t Contraction::getRunLength() const {
  return computeProduct(getWindow().take_back(countRunLoops()));
}

//===- SelectKernels.cpp - Chooses the kernel of each contraction ---------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Preconditions.h"
#include "Select/Forms.h"
#include "Select/InputEncoding.h"
#include "Select/Packing.h"
#include "Select/Winograd.h"
#include "Select/ZeroPoints.h"
#include "Sparse.h"
#include "Tiling.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Conversion/Passes.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/Resources.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_SELECTKERNELSPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

using cpu::DotForm;

/// Whether `c` has one channel and long runs, and too few sums to fill a tile.
/// It is then faster as an ordinary reduction.
static bool isDotProduct(const Contraction &c) {
  return c.sizes[c.getChannelLoop()] == 1 &&
         c.getWeightAccess().strides.back() == 1 && c.getRunLength() >= 32 &&
         (!c.getConstantWeights() || computeProduct(c.getResultShape()) < 8);
}

namespace {
/// Rewrites the contractions of one graph.
struct Selector {
  Value select(ImplicitLocOpBuilder &b, Contraction c);
  Value packOnce(ImplicitLocOpBuilder &b, const Packing &packing,
                 ElementsAttr weights);

  const Target &target;
  unsigned threads;
  bool winograd;
  bool widen;
  int64_t graphWeightBytes;
  InputEncoder encoder = {};
  DenseMap<Attribute, SmallVector<std::pair<Packing, TypedAttr>, 0>> packed{};
};
} // namespace

/// Layers that share their weights also share the packed form, where it suits.
Value Selector::packOnce(ImplicitLocOpBuilder &b, const Packing &packing,
                         ElementsAttr weights) {
  for (const auto &[known, elements] : packed[weights])
    if (known == packing)
      return arith::ConstantOp::create(b, elements);
  Value result = packConstant(b, packing, Constant(weights));
  packed[weights].emplace_back(
      packing, result.getDefiningOp<arith::ConstantOp>().getValue());
  return result;
}

Value Selector::select(ImplicitLocOpBuilder &b, Contraction c) {
  const CPUModel &model = CPUModel::get(target);
  bool fitsBytes = weightsFitBytes(c);
  DotForm form = chooseForm(c, target, fitsBytes);
  int64_t groupSize = cpu::getGroupSize(form);
  Type accumulator = chooseAccumulator(c, target);

  // A depthwise group goes down the window, so that pixels side by side share
  // it.
  unsigned runLoops = c.countRunLoops();
  if (c.isDepthwise()) {
    runLoops = groupSize > 1 ? 1 : 0;
    auto order = llvm::to_vector(llvm::seq<unsigned>(c.getWindow().size()));
    std::ranges::rotate(order, order.begin() + runLoops);
    c.arrangeWindow(order);
  }

  Packing packing(c, runLoops);
  ContractionShape shape = getShape(c, form, accumulator, /*steps=*/0);
  shape.spread = chooseSpread(model, shape);
  packing.groupSize = groupSize * shape.spread;
  shape.steps = packing.getNumSteps();
  packing.elementType = getWeightEncoding(c, shape, fitsBytes, widen);
  packing.zeroPoint = fitsBytes || groupSize <= 2 ? c.weightZp : 0;
  RegisterTile tile = chooseRegisterTile(model, shape);
  packing.channelTile = tile.channels;
  packing.paddedChannels =
      padChannels(tile.channels, model.getLanes(form, accumulator));

  int64_t weightBytes =
      computeProduct(packing.getShape()) * getElementBytes(packing.elementType);
  if (std::optional<WinogradPlan> plan =
          winograd ? planWinograd(c, model, graphWeightBytes) : std::nullopt;
      plan &&
      plan->cost < addStreamingCost(model,
                                    tile.cost * static_cast<double>(c.sizes[0]),
                                    weightBytes, 1, graphWeightBytes))
    return correctForZeroPoints(b, c,
                                createWinograd(b, c, *plan, model, threads),
                                c.weightZp, /*isInputUnsigned=*/false);

  ElementsAttr constant = c.getConstantWeights();
  Value weights = constant ? packOnce(b, packing, constant)
                           : packTensor(b, packing, c.weights);

  bool isUnsigned = hasUnsignedInput(form);
  if (Type encoding = getInputEncoding(c, form, accumulator))
    c.input = encoder.encode(c.input, encoding);
  c.inputZp += isUnsigned ? 128 : 0;

  Value scratch;
  if (form == DotForm::SparseFloat) {
    // The kernel may merge loops, and so find more pixels for a tile.
    shape.rows = 1;
    shape.columns = computeProduct(c.getResultShape().drop_back());
    scratch = tensor::EmptyOp::create(
        b,
        ArrayRef<int64_t>{
            threads,
            SparseLayout(model, shape, tile.channels).getScratchBytes()},
        b.getI8Type());
  }
  Value init = tensor::EmptyOp::create(b, c.getResultShape(), accumulator);
  Value sums = cpu::ContractOp::create(
                   b, init.getType(), c.input, weights, scratch, init, form,
                   c.getWindow(), c.inputMap, c.getBatchLoops(), runLoops,
                   packing.channelTile,
                   /*winograd=*/IntegerAttr(), /*tiles_per_pass=*/IntegerAttr())
                   .getResult();
  return correctForZeroPoints(b, c, sums, packing.zeroPoint, isUnsigned);
}

/// Returns what `weights` are reshaped or transposed from, as far back as
/// nothing else uses the steps between.
static Value getOwnSource(Value weights) {
  while (weights.hasOneUse() && !matchPattern(weights, m_Constant()))
    weights = weights.getDefiningOp()->getOperand(0);
  return weights;
}

namespace {
struct SelectKernelsPass
    : tosaic::impl::SelectKernelsPassBase<SelectKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkOnTensors(getOperation(), getArgument())))
      return signalPassFailure();
    func::FuncOp graph = getOperation();
    if (failed(checkThreads(graph, threads)))
      return signalPassFailure();
    eraseDeadOps(graph);
    SmallVector<linalg::GenericOp> reductions;
    int64_t weightBytes = 0;
    graph.walk([&](linalg::GenericOp op) {
      if (std::optional<Contraction> contraction = Contraction::match(op);
          contraction && !isDotProduct(*contraction)) {
        reductions.push_back(op);
        auto type = cast<ShapedType>(contraction->weights.getType());
        weightBytes += type.getNumElements() * getElementBytes(type);
      }
    });
    FailureOr<Target> target = Target::lookup(graph);
    if (failed(target))
      return signalPassFailure();

    // Each is matched anew, since replacing one changes the operands of others.
    Selector selector{*target, threads, winograd, widen, weightBytes};
    ResourceUses resources(graph->getParentOfType<ModuleOp>());
    for (linalg::GenericOp op : reductions) {
      if (std::optional<Contraction> contraction = Contraction::match(op)) {
        ImplicitLocOpBuilder b(op.getLoc(), op);
        op.getResult(0).replaceAllUsesWith(selector.select(b, *contraction));
        if (contraction->getConstantWeights())
          resources.drop(getOwnSource(op.getInputs()[1]));
      }
    }
    eraseDeadOps(graph);
    selector.encoder.redirectOtherUsers();
  }
};
} // namespace

//===- SelectKernels.cpp - Chooses the kernel of each contraction ---------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Preconditions.h"
#include "Select/InputEncoding.h"
#include "Select/Packing.h"
#include "Select/Winograd.h"
#include "Select/ZeroPoints.h"
#include "Sparse.h"
#include "Tiling.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/Resources.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_SELECTKERNELSPASS
#include "tosaic/Codegen/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

using cpu::DotForm;

/// Whether the weights of `c` are bytes still, less their zero point.
static bool weightsFitBytes(const Contraction &c) {
  if (getElementBytes(c.weights.getType()) > 1)
    return false;
  if (c.weightZp == 0)
    return true;
  ElementsAttr attr = c.getConstantWeights();
  if (!attr)
    return false;
  Constant weights(attr);
  return llvm::all_of(llvm::seq(weights.getNumElements()), [&](int64_t i) {
    return llvm::isInt<8>(weights.getInt(i) - c.weightZp);
  });
}

/// Returns how many of the last loops of `c` run through both operands as one,
/// element by element in the input.
static unsigned countRunLoops(const Contraction &c) {
  Access input = c.getInputAccess(), weights = c.getWeightAccess();
  unsigned count = 0;
  int64_t length = 1;
  for (size_t loop = c.sizes.size(); loop-- > c.numParallel; ++count) {
    if (input.strides[loop] != length ||
        weights.strides[loop] != weights.strides.back() * length)
      break;
    length *= c.sizes[loop];
  }
  return count;
}

static int64_t getRunLength(const Contraction &c) {
  return computeProduct(c.getWindow().take_back(countRunLoops(c)));
}

/// Whether `c` has one channel and long runs, and too few sums to fill a tile.
/// It is then faster as an ordinary reduction.
static bool isDotProduct(const Contraction &c) {
  return c.sizes[c.getChannelLoop()] == 1 &&
         c.getWeightAccess().strides.back() == 1 && getRunLength(c) >= 32 &&
         (!c.getConstantWeights() || computeProduct(c.getResultShape()) < 8);
}

static ContractionShape getShape(const Contraction &c, DotForm form,
                                 Type accumulator, int64_t steps) {
  auto loops = getPixelLoops(c.getResultShape().drop_back(), c.getBatchLoops());
  auto getSize = [&](int loop) { return loop < 0 ? 1 : c.sizes[loop]; };
  return {form,
          accumulator,
          c.isDepthwise(),
          getSize(loops[0]),
          getSize(loops[1]),
          c.sizes[c.getChannelLoop()],
          steps,
          getFinishCost(accumulator),
          getRunLength(c),
          getPitch(c.getInputAccess(), loops)};
}

static bool isMatrixFormFaster(const CPUModel &model, ContractionShape shape) {
  // smmla needs two pixels and two channels, and a run that does not leave most
  // of a group empty.
  if (model.matrixForm == DotForm::ByteMatrix)
    return shape.columns > 1 && shape.channels > 1 && shape.run >= 8 &&
           llvm::alignTo(shape.run, 8) < 2 * llvm::alignTo(shape.run, 4);
  if (shape.run % 4 != 0)
    return false;
  double cost = chooseRegisterTile(model, shape).cost;
  shape.form = *model.matrixForm;
  return chooseRegisterTile(model, shape).cost < cost;
}

static bool hasUnsignedInput(DotForm form) {
  return form == DotForm::UnsignedByteQuad || form == DotForm::UnsignedByteTile;
}

/// Whether both operands of `c` have elements of `T`.
template <typename T>
static bool multiplies(const Contraction &c) {
  return isa<T>(getElementTypeOrSelf(c.input)) &&
         isa<T>(getElementTypeOrSelf(c.weights));
}

static Type chooseAccumulator(const Contraction &c, const Target &target) {
  // Doubles hold 48-bit sums exactly, and multiply faster than wide integers.
  if (c.sumType.isInteger(64))
    return Float64Type::get(c.sumType.getContext());
  return c.maySumInF16 && multipliesF16(target) && multiplies<Float16Type>(c)
             ? getElementTypeOrSelf(c.input)
             : c.sumType;
}

/// Whether `c` does better to skip the inputs that are zero.
static bool shouldSkipZeros(const Contraction &c, const CPUModel &model) {
  // Shallow layers are near the image, where few values are zero.
  constexpr int64_t minSteps = 64;
  ContractionShape shape =
      getShape(c, DotForm::Float, c.sumType, computeProduct(c.getWindow()));
  ElementsAttr constant = c.getConstantWeights();
  if (!c.isRectified || !constant || shape.isDepthwise ||
      shape.steps < minSteps || !model.loadsBesideMultiplies() ||
      2 * shape.channels <
          kMinAccumulators * model.getLanes(shape.form, c.sumType))
    return false;
  double cost = chooseRegisterTile(model, shape).cost;
  shape.form = DotForm::SparseFloat;
  if (chooseRegisterTile(model, shape).cost > cost)
    return false;
  // Zero times an infinity is a NaN.
  Constant weights(constant);
  return llvm::all_of(llvm::seq(weights.getNumElements()), [&](int64_t i) {
    return std::isfinite(weights.getDouble(i));
  });
}

static DotForm chooseFloatForm(const Contraction &c, const Target &target) {
  ContractionShape shape = getShape(c, DotForm::Float, c.sumType, /*steps=*/0);
  // The zero weights of a partial group would turn an infinity into a NaN.
  if (multipliesBF16(target) && multiplies<BFloat16Type>(c) &&
      !shape.isDepthwise && shape.channels > 1 &&
      shape.run % cpu::getGroupSize(DotForm::BFloatMatrix) == 0)
    return DotForm::BFloatMatrix;
  return chooseAccumulator(c, target).isF32() &&
                 shouldSkipZeros(c, CPUModel::get(target))
             ? DotForm::SparseFloat
             : DotForm::Float;
}

static DotForm chooseForm(const Contraction &c, const Target &target,
                          bool fitsBytes) {
  if (!c.sumType.isInteger(32))
    return chooseFloatForm(c, target);
  const CPUModel &model = CPUModel::get(target);
  // A zero point that stays in the weights costs a sum of each window, which a
  // depthwise kernel could not share between channels.
  if (!model.byteForm || !getElementTypeOrSelf(c.input).isInteger(8) ||
      !getElementTypeOrSelf(c.weights).isInteger(8) ||
      (c.isDepthwise() && !fitsBytes))
    return model.wordForm;

  if (!model.matrixForm || c.isDepthwise())
    return *model.byteForm;

  ContractionShape shape = getShape(c, *model.byteForm, c.sumType,
                                    computeProduct(c.getWindow()) / 4);
  return isMatrixFormFaster(model, shape) ? *model.matrixForm : *model.byteForm;
}

/// Returns the type in which a kernel of `form` reads its input, or null to
/// read it as it is.
static Type getInputEncoding(const Contraction &c, DotForm form,
                             Type accumulator) {
  Type stored = getElementTypeOrSelf(c.input);
  Type word = IntegerType::get(stored.getContext(), 16);
  if (hasUnsignedInput(form))
    return stored;
  // An input that is broadcast from memory must be widened there.
  Type needed = form == DotForm::Float || form == DotForm::SparseFloat
                    ? accumulator
                : form == DotForm::WordPair && !c.isDepthwise() ? word
                                                                : stored;
  return needed == stored ? nullptr : needed;
}

/// Returns the type in which a kernel of `shape` reads its weights.
static Type getWeightEncoding(const Contraction &c,
                              const ContractionShape &shape, bool fitsBytes,
                              bool widen) {
  Builder b(c.sumType.getContext());
  Type stored = getElementTypeOrSelf(c.weights);
  if (shape.form == DotForm::BFloatMatrix || shape.accumulator.isF16())
    return stored;
  // A weight that few pixels use takes longer to fetch than to widen.
  constexpr int64_t fewPixels = 4;
  widen &= shape.rows * shape.columns > fewPixels;
  if (isa<FloatType>(shape.accumulator))
    return !widen && isa<FloatType>(stored) ? stored : b.getF32Type();
  return cpu::getGroupSize(shape.form) > 2 || (fitsBytes && !widen)
             ? b.getI8Type()
             : b.getI16Type();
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
  unsigned runLoops = countRunLoops(c);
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

/// Erases the operations of `graph` that nothing uses any more.
static void eraseDeadOps(func::FuncOp graph) {
  graph.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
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

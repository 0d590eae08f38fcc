//===- Forms.cpp - Chooses the instruction of a contraction ---------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Select/Forms.h"

#include "tosaic/Support/Constant.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tosaic;

using cpu::DotForm;

bool tosaic::weightsFitBytes(const Contraction &c) {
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

ContractionShape tosaic::getShape(const Contraction &c, DotForm form,
                                  Type accumulator, int64_t steps) {
  auto loops = getPixelLoops(c.getResultShape().drop_back(), c.getBatchLoops());

  return {form,
          accumulator,
          c.isDepthwise(),
          getSize(c.sizes, loops[0]),
          getSize(c.sizes, loops[1]),
          c.sizes[c.getChannelLoop()],
          steps,
          getFinishCost(accumulator),
          c.getRunLength(),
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

bool tosaic::hasUnsignedInput(DotForm form) {
  return form == DotForm::UnsignedByteQuad || form == DotForm::UnsignedByteTile;
}

/// Whether both operands of `c` have elements of `T`.
template <typename T>
static bool multiplies(const Contraction &c) {
  return isa<T>(getElementTypeOrSelf(c.input)) &&
         isa<T>(getElementTypeOrSelf(c.weights));
}

Type tosaic::chooseAccumulator(const Contraction &c, const Target &target) {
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

DotForm tosaic::chooseForm(const Contraction &c, const Target &target,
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

Type tosaic::getInputEncoding(const Contraction &c, DotForm form,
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

Type tosaic::getWeightEncoding(const Contraction &c,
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

//===- Validate.cpp - The check of a whole graph --------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "tosaic/Dialect/Passes.h"
#include "tosaic/Dialect/TypeRows.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/Limits.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_VALIDATEPASS
#include "tosaic/Dialect/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

static bool checkHasData(Operation *op, ElementsAttr values) {
  if (!values || Constant::isReadable(values))
    return true;
  auto resource = dyn_cast<DenseResourceElementsAttr>(values);
  if (resource && resource.getRawHandle().getBlob())
    emitRuleError(op, Rule::ConstantShapeMismatch)
        << "the resource has " << resource.getData().size()
        << " bytes, must hold a " << values.getType();
  else
    emitError(op->getLoc())
        << describeOperator(op) << ": the file does not hold the values";
  return false;
}

/// Returns a constant zero point. One that varies is checked as the graph runs.
static std::optional<double> getZeroPoint(Value operand) {
  auto constant = operand.getDefiningOp<ConstOp>();
  if (!constant)
    return std::nullopt;
  return getDoubleValues(constant.getValues()).front();
}

static bool checkZeroPoint(Operation *op, Rule rule, StringRef name,
                           Value operand) {
  Type type = getElementTypeOrSelf(operand);
  std::optional<double> value = getZeroPoint(operand);
  if (!value || *value == 0 || type.isInteger(8))
    return true;
  emitRuleError(op, rule) << llvm::formatv("{0} is {1}", name,
                                           llvm::format("%.15g", *value))
                          << ", must be 0 for " << type;
  return false;
}

static bool checkRescaleZeroPoint(Operation *op, Rule rule, Rule u16Rule,
                                  StringRef name, Value operand,
                                  bool isUnsigned) {
  if (!isUnsigned || !getElementTypeOrSelf(operand).isInteger(16))
    return checkZeroPoint(op, rule, name, operand);
  unsigned value = static_cast<int>(getZeroPoint(operand).value_or(0)) & 0xffff;
  return Checks(op).that(value == 0 || value == 32768, u16Rule,
                         name + " is " + Twine(value) + ", must be 0 or 32768");
}

static bool checkConstants(Operation *op) {
  constexpr Rule input = Rule::InputZeroPointNotZero;
  constexpr Rule output = Rule::OutputZeroPointNotZero;
  return TypeSwitch<Operation *, bool>(op)
      .Case([](ConstOp op) { return checkHasData(op, op.getValues()); })
      .Case([](VariableOp op) {
        return checkHasData(op, op.getInitialValueAttr());
      })
      .Case<Conv2DOp, Conv3DOp, DepthwiseConv2DOp, TransposeConv2DOp>(
          [](auto op) {
            return checkZeroPoint(op, input, "input_zp", op.getInputZp()) &&
                   checkZeroPoint(op, Rule::WeightZeroPointNotZero, "weight_zp",
                                  op.getWeightZp());
          })
      .Case([](MatMulOp op) {
        return checkZeroPoint(op, input, "A_zp", op.getAZp()) &&
               checkZeroPoint(op, input, "B_zp", op.getBZp());
      })
      .Case([](AvgPool2dOp op) {
        return checkZeroPoint(op, input, "input_zp", op.getInputZp()) &&
               checkZeroPoint(op, output, "output_zp", op.getOutputZp());
      })
      .Case([](NegateOp op) {
        return checkZeroPoint(op, input, "input1_zp", op.getInput1Zp()) &&
               checkZeroPoint(op, output, "output_zp", op.getOutputZp());
      })
      .Case([](RescaleOp op) {
        return checkRescaleZeroPoint(op, input, Rule::U16InputZeroPointNotValid,
                                     "input_zp", op.getInputZp(),
                                     op.getInputUnsigned()) &&
               checkRescaleZeroPoint(
                   op, output, Rule::U16OutputZeroPointNotValid, "output_zp",
                   op.getOutputZp(), op.getOutputUnsigned());
      })
      .Default(true);
}

//===----------------------------------------------------------------------===//
// Profiles and extensions
//===----------------------------------------------------------------------===//

static Features getNeededFeatures(Operation *op) {
  if (isa<IfOp, WhileOp>(op))
    return Features::ControlFlow;
  if (!hasTypeRows(op))
    return Features::None;
  Features features = (*matchTypeRow(op))->features;
  if (auto rescale = dyn_cast<RescaleOp>(op)) {
    if (rescale.getRoundingMode() == RoundingMode::DoubleRound)
      features |= Features::DoubleRound;
    if (rescale.getRoundingMode() == RoundingMode::InexactRound)
      features |= Features::InexactRound;
  }
  return features;
}

/// Returns the operands that must be constants, unless EXT-DYNAMIC is chosen.
static OperandRange getParameters(Operation *op) {
  OperandRange operands = op->getOperands();
  if (auto elementwise = dyn_cast<ElementwiseOpInterface>(op))
    return operands.drop_front(elementwise.getDataOperands().size());
  if (isa<Conv2DOp, Conv3DOp, DepthwiseConv2DOp, TransposeConv2DOp, MatMulOp,
          AvgPool2dOp>(op))
    return operands.take_back(2);
  return operands.take_back(isa<PadOp>(op) ? 1 : 0);
}

static bool checkFeatures(Operation *op, Features chosen) {
  Features needed = getNeededFeatures(op);
  Features profiles = needed & Features::Profiles;
  Features missing = needed & Features::Extensions & ~chosen;
  auto require = [&](bool holds, Rule rule, Features features) {
    return holds || Checks(op).that(false, rule,
                                    "needs " + formatFeatures(features) +
                                        ", which is not chosen");
  };
  if (!require(!any(profiles) || any(profiles & chosen),
               Rule::ProfileNotEnabled, profiles) ||
      !require(!any(missing), Rule::ExtensionNotEnabled, missing))
    return false;
  if (any(chosen & Features::Dynamic))
    return true;
  OperandRange parameters = getParameters(op);
  return forEach(parameters.size(), [&](size_t i) {
    return Checks(op).that(
        parameters[i].getDefiningOp<ConstOp>(), Rule::OperandNotConstant,
        "input " + Twine(parameters.getBeginOperandIndex() + i) +
            " varies, must be a CONST without EXT-DYNAMIC");
  });
}

//===----------------------------------------------------------------------===//
// Levels
//===----------------------------------------------------------------------===//

namespace {
/// Checks one op against the limits of level 8K.
class Level8K {
public:
  explicit Level8K(Operation *op) : op(op) {}

  bool check() const {
    auto tensor = [&](Type type) { return checkTensor(type); };
    return llvm::all_of(op->getOperandTypes(), tensor) &&
           llvm::all_of(op->getResultTypes(), tensor) && checkOperator();
  }

private:
  static constexpr int64_t maxRank = 6;
  static constexpr int64_t maxKernel = 8192;
  static constexpr int64_t maxStride = 8192;
  static constexpr int64_t maxScale = 256;
  static constexpr int64_t maxBytes = (int64_t{1} << 31) - 1;
  static constexpr int64_t maxNesting = 6;
  static constexpr int64_t maxListSize = 64;

  bool atMost(const Twine &what, int64_t value, int64_t limit,
              Rule rule = Rule::LevelExceeded) const {
    return Checks(op).that(value <= limit, rule,
                           what + " is " + Twine(value) + ", must be at most " +
                               Twine(limit) + " at level 8K");
  }

  bool allAtMost(StringRef name, ArrayRef<int64_t> values,
                 int64_t limit) const {
    return forEach(values.size(), [&](size_t i) {
      return atMost(name + "[" + Twine(i) + "]", values[i], limit);
    });
  }

  bool checkTensor(Type type) const {
    auto tensor = cast<RankedTensorType>(type);
    int64_t bytes = (tensor.getElementTypeBitWidth() + 7) / 8;
    // The conformance tests count this one of a level's limits as an ERROR_IF.
    return atMost("a tensor's rank", tensor.getRank(), maxRank,
                  Rule::WrongRank) &&
           atMost("a tensor's size in bytes", tensor.getNumElements() * bytes,
                  maxBytes);
  }

  bool checkWindow(ArrayRef<int64_t> kernel, ArrayRef<int64_t> pad,
                   ArrayRef<int64_t> stride) const {
    return allAtMost("kernel", kernel, maxKernel) &&
           allAtMost("pad", pad, maxKernel) &&
           allAtMost("stride", stride, maxStride);
  }

  template <typename Op>
  bool checkConv(Op conv, size_t firstKernelAxis) const {
    Shape dilated(conv.getDilation());
    for (auto [axis, size] : llvm::enumerate(dilated))
      size *= getShape(conv.getWeight())[firstKernelAxis + axis];
    return allAtMost("dilation * kernel", dilated, maxKernel) &&
           checkWindow({}, conv.getPad(), conv.getStride());
  }

  bool checkLists(ValueRange inputs) const {
    return atMost("the number of inputs", std::ssize(inputs), maxListSize) &&
           atMost("the number of outputs", op->getNumResults(), maxListSize);
  }

  bool checkOperator() const;

  Operation *op;
};
} // namespace

/// Returns the number of COND_IF and WHILE_LOOP from `op` outwards.
static int64_t getNesting(Operation *op) {
  int64_t depth = 0;
  for (; isa<IfOp, WhileOp>(op); op = op->getParentOp())
    ++depth;
  return depth;
}

bool Level8K::checkOperator() const {
  return TypeSwitch<Operation *, bool>(op)
      .Case<Conv2DOp, Conv3DOp>([&](auto op) { return checkConv(op, 1); })
      .Case([&](DepthwiseConv2DOp op) { return checkConv(op, 0); })
      .Case([&](TransposeConv2DOp op) {
        return checkWindow(getShape(op.getWeight()).slice(1, 2), op.getOutPad(),
                           op.getStride());
      })
      .Case<AvgPool2dOp, MaxPool2dOp>([&](auto op) {
        return checkWindow(op.getKernel(), op.getPad(), op.getStride());
      })
      .Case<FFT2dOp, RFFT2dOp>([&](auto op) {
        return checkWindow(getShape(op.getInputReal()).drop_front(), {}, {});
      })
      .Case([&](ResizeOp op) {
        ArrayRef<int64_t> scale = op.getScale();
        return atMost("the scale of y", scale[0] / scale[1], maxScale) &&
               atMost("the scale of x", scale[2] / scale[3], maxScale);
      })
      .Case<ConcatOp, CustomOp>(
          [&](Operation *op) { return checkLists(op->getOperands()); })
      .Case<IfOp, WhileOp>([&](auto op) {
        return checkLists(op.getInputList()) &&
               atMost("the depth of nesting", getNesting(op), maxNesting);
      })
      .Case([&](VariableOp op) { return checkTensor(op.getType()); })
      .Default(true);
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

/// Checks a tensor that enters or leaves a graph or an op without type rows.
static bool checkPassedTensor(Operation *op, Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape() || tensor.getEncoding()) {
    emitError(op->getLoc()) << type << " must be a tensor of static shape";
    return false;
  }
  Type element = tensor.getElementType();
  if (!findTypeRow(IdentityOp::getOperationName(), element) &&
      !findTypeRow(NarrowOp::getOperationName(), element)) {
    emitRuleError(op->getLoc(), Rule::WrongInputType)
        << "a tensor is " << element << ", must have one of TOSA's types";
    return false;
  }
  return succeeded(verifyShape(op->getLoc(), "a tensor", tensor.getShape()));
}

static bool checkPassedTensors(Operation *op, TypeRange inputs,
                               TypeRange outputs) {
  auto check = [&](Type type) { return checkPassedTensor(op, type); };
  return llvm::all_of(inputs, check) && llvm::all_of(outputs, check);
}

/// Checks that `op` is an operator in a graph, or the frame around them.
static bool checkStructure(Operation *op) {
  if (auto graph = dyn_cast<func::FuncOp>(op))
    return checkPassedTensors(op, graph.getArgumentTypes(),
                              graph.getResultTypes());
  if (isa<func::ReturnOp>(op) || (isa<ModuleOp>(op) && !op->getParentOp()))
    return true;
  if (!op->hasTrait<Operator>() ||
      (isa<ModuleOp>(op->getParentOp()) && !isa<VariableOp>(op))) {
    emitError(op->getLoc())
        << "'" << op->getName() << "' is not an operator of a graph";
    return false;
  }
  if (getNesting(op) > limits::maxRegionNesting) {
    emitError(op->getLoc()) << "control flow is nested past the limit of "
                            << limits::maxRegionNesting;
    return false;
  }
  return !isa<CustomOp>(op) ||
         checkPassedTensors(op, op->getOperandTypes(), op->getResultTypes());
}

/// Returns the members of `all` that are named, or all of them if none is.
static FailureOr<Features> parseFeatures(Location loc, StringRef kind,
                                         ArrayRef<std::string> names,
                                         Features all) {
  Features features = names.empty() ? all : Features::None;
  for (StringRef name : names) {
    if (all == Features::Extensions && name.equals_insensitive("none"))
      continue;
    std::optional<Features> feature = parseFeature(name);
    if (!feature || !any(*feature & all))
      return emitError(loc) << "unknown " << kind << " '" << name
                            << "', must be among " << formatFeatures(all);
    features |= *feature;
  }
  return features;
}

namespace {
struct ValidatePass : tosaic::impl::ValidatePassBase<ValidatePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(validate(getOperation())))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }

  LogicalResult validate(ModuleOp module) {
    Location loc = module.getLoc();
    bool is8K = StringRef(level).equals_insensitive("8k");
    if (!is8K && !level.empty() && !StringRef(level).equals_insensitive("none"))
      return emitError(loc)
             << "unknown level '" << level << "'; TOSA has 8k and none";
    FailureOr<Features> chosenProfiles =
        parseFeatures(loc, "profile", profiles, Features::Profiles);
    FailureOr<Features> chosenExtensions =
        parseFeatures(loc, "extension", extensions, Features::Extensions);
    if (failed(chosenProfiles) || failed(chosenExtensions))
      return failure();

    // A constant comes before its users, so they can read it.
    WalkResult result = module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!checkStructure(op))
        return WalkResult::interrupt();
      return WalkResult(
          success(!op->hasTrait<Operator>() ||
                  (checkConstants(op) &&
                   checkFeatures(op, *chosenProfiles | *chosenExtensions) &&
                   (!is8K || Level8K(op).check()))));
    });
    return failure(result.wasInterrupted());
  }
};
} // namespace

//===- Tabulate.cpp - Functions of an int8 as tables ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplifier.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Transforms/Passes.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_TABULATEPASS
#include "tosaic/Transforms/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

static constexpr int64_t tableSize = 256;

namespace {
/// Says that each element of a tensor depends only on that of `root`, an i8.
struct Function {
  Value root;
  /// Whether a look-up is quicker than the ops since the root.
  bool isCostly = false;
};

using Functions = llvm::MapVector<Value, Function>;
} // namespace

static bool isInt8(Value value) {
  return getTensorType(value).getElementType().isInteger(8);
}

static bool isScalarConstant(Value value) {
  if (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getInput1();
  return value.getDefiningOp<ConstOp>() &&
         getTensorType(value).getNumElements() == 1;
}

static std::optional<Function> getFunction(ElementwiseOpInterface op,
                                           const Functions &functions) {
  auto rescale = dyn_cast<RescaleOp>(*op);
  if (isa<RequireOp>(op) || (rescale && rescale.getPerChannel()))
    return std::nullopt;
  OperandRange data = op.getDataOperands();
  for (Value parameter : op->getOperands().drop_front(data.size()))
    if (!parameter.getDefiningOp<ConstOp>())
      return std::nullopt;

  Function function;
  function.isCostly = isa<CosOp, ErfOp, ExpOp, IntDivOp, LogOp, PowOp, RsqrtOp,
                          SigmoidOp, SinOp, TableOp, TanhOp>(op);
  for (Value operand : data) {
    if (isScalarConstant(operand))
      continue;
    Function input = functions.lookup(operand);
    if (!input.root && isInt8(operand))
      input.root = operand;
    if (!input.root || (function.root && function.root != input.root))
      return std::nullopt;
    function = {input.root, function.isCostly || input.isCostly};
  }
  if (!function.root)
    return std::nullopt;
  return function;
}

static bool isWorthATable(Value value, const Function &function) {
  auto table = value.getDefiningOp<TableOp>();
  return function.isCostly && isInt8(value) &&
         getTensorType(value).getNumElements() > tableSize &&
         (!table || table.getInput1() != function.root);
}

/// Copies `op` to work on the 256 inputs of a table. `images` holds the copies
/// of earlier results.
static Value createImage(OpBuilder &builder, ElementwiseOpInterface op,
                         const IRMapping &images) {
  Location loc = op.getLoc();
  SmallVector<Value> inputs;
  for (Value operand : op.getDataOperands()) {
    if (images.contains(operand))
      inputs.push_back(images.lookup(operand));
    else if (isScalarConstant(operand))
      inputs.push_back(
          ReshapeOp::create(builder, loc, operand, ArrayRef<int64_t>{1}));
    else
      inputs.push_back(ConstOp::create(
          builder, loc,
          makeIntConstant(getTensorType(operand).clone({tableSize}),
                          llvm::to_vector(llvm::seq<int64_t>(-128, 128)))));
  }
  Operation *copy = builder.clone(*op);
  copy->setOperands(0, inputs.size(), inputs);
  Value image = copy->getResult(0);
  image.setType(getTensorType(image).clone({tableSize}));
  return image;
}

static void tabulate(Block *graph) {
  Functions functions;
  for (auto op : graph->getOps<ElementwiseOpInterface>())
    if (std::optional<Function> function = getFunction(op, functions))
      functions.insert({op->getResult(0), *function});
  auto isWorth = [](const auto &entry) {
    return isWorthATable(entry.first, entry.second);
  };
  if (llvm::none_of(functions, isWorth))
    return;

  // Every candidate gets a table, and those within a longer one end up unused.
  IRMapping images;
  for (auto [value, function] : functions) {
    auto op = value.getDefiningOp<ElementwiseOpInterface>();
    OpBuilder builder(op);
    images.map(value, createImage(builder, op, images));
  }
  for (auto [value, function] : llvm::filter_to_vector(functions, isWorth)) {
    OpBuilder builder(value.getDefiningOp());
    value.replaceAllUsesWith(TableOp::create(
        builder, value.getLoc(), function.root, images.lookup(value)));
  }
  eraseUnused(*graph);
}

namespace {
struct TabulatePass : tosaic::impl::TabulatePassBase<TabulatePass> {
  void runOnOperation() override { getOperation().walk(tabulate); }
};
} // namespace

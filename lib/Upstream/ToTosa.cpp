//===- ToTosa.cpp - A module of tosaic to one of tosa ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Support/ShapeOperands.h"
#include "tosaic/Upstream/Convert.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::tosaic;

/// The cases of the enumerations have the same names in both dialects.
template <typename Attr, typename Enum>
static Attribute convertEnum(MLIRContext *context, Enum value) {
  return Attr::get(context, *tosa::symbolizeEnum<decltype(Attr().getValue())>(
                                stringifyEnum(value)));
}

/// Returns upstream's attribute `name` for `op`.
static Attribute convertAttribute(Builder &builder, Operation *op,
                                  StringRef name) {
  MLIRContext *context = builder.getContext();
  Attribute value = op->getAttr(name);
  if (name == "name")
    return op->getAttrOfType<FlatSymbolRefAttr>("variable").getAttr();
  if (name == "axis")
    return builder.getI32IntegerAttr(
        static_cast<int32_t>(cast<IntegerAttr>(value).getSInt()));
  if (name == "perms")
    return builder.getDenseI32ArrayAttr(llvm::to_vector_of<int32_t>(
        cast<DenseI64ArrayAttr>(value).asArrayRef()));
  if (name == "nan_mode")
    return convertEnum<tosa::NanPropagationModeAttr>(
        context,
        value ? cast<NanModeAttr>(value).getValue() : NanMode::Propagate);
  if (name == "mode")
    return convertEnum<tosa::ResizeModeAttr>(
        context, cast<ResizeModeAttr>(value).getValue());
  if (name == "rounding_mode")
    return convertEnum<tosa::RoundingModeAttr>(
        context, cast<RoundingModeAttr>(value).getValue());
  // What remains absent is a flag.
  if (!value || isa<UnitAttr>(value))
    return builder.getBoolAttr(value != nullptr);
  return value;
}

static Value createShape(OpBuilder &builder, Location loc,
                         ArrayRef<int64_t> shape) {
  return tosa::ConstShapeOp::create(
      builder, loc,
      tosa::shapeType::get(builder.getContext(),
                           static_cast<int>(shape.size())),
      builder.getIndexTensorAttr(shape));
}

static Operation *convertOperator(OpBuilder &builder, Operation *op) {
  StringRef mnemonic =
      isa<NarrowOp, WidenOp>(op) ? "cast" : op->getName().stripDialect();
  OperationState state(op->getLoc(), ("tosa." + mnemonic).str());
  state.addTypes(op->getResultTypes());
  state.addOperands(op->getOperands());
  for (auto [index, name] : llvm::enumerate(getShapeOperands(mnemonic)))
    state.operands.insert(
        state.operands.begin() + 1 + index,
        createShape(builder, op->getLoc(),
                    op->getAttrOfType<DenseI64ArrayAttr>(name)));
  for (StringAttr name : state.name.getAttributeNames())
    state.addAttribute(name, convertAttribute(builder, op, name));
  for (Region &graph : op->getRegions())
    state.addRegion()->takeBody(graph);
  return builder.create(state);
}

void tosaic::convertToTosa(ModuleOp module) {
  module.getContext()->loadDialect<tosa::TosaDialect>();
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    if (!op->hasTrait<Operator>())
      return;
    rewriter.setInsertionPoint(op);
    if (auto require = dyn_cast<RequireOp>(op)) {
      // A select keeps the broadcast that the condition may cause.
      Value value = require.getValue();
      if (value.getType() != require.getType())
        value =
            tosa::SelectOp::create(rewriter, op->getLoc(), require.getType(),
                                   require.getCondition(), value, value);
      rewriter.replaceOp(op, value);
    } else if (auto variable = dyn_cast<VariableOp>(op)) {
      RankedTensorType type = variable.getType();
      rewriter.replaceOpWithNewOp<tosa::VariableOp>(
          op, variable.getSymNameAttr(),
          rewriter.getIndexTensorAttr(type.getShape()),
          TypeAttr::get(type.getElementType()), variable.getInitialValueAttr());
    } else {
      rewriter.replaceOp(op, convertOperator(rewriter, op));
    }
  });
}

//===- InputEncoding.cpp - Stores inputs as multiplies read them ----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Select/InputEncoding.h"

#include "Generics.h"
#include "VectorBuilder.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tosaic;

/// Encodes or decodes one element.
static Value convertElement(ImplicitLocOpBuilder &at, Value element,
                            Type type) {
  VectorBuilder b(at.getLoc(), at);
  if (element.getType() != type)
    return b.convert(element, type);
  return b.make<arith::XOrIOp>(element, b.constant(type, -128));
}

static Value convertTensor(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  return createElementwise(
      b, cast<RankedTensorType>(tensor.getType()).clone(type), tensor,
      [&](ImplicitLocOpBuilder &body, ValueRange elements) {
        return convertElement(body, elements.front(), type);
      });
}

Value InputEncoder::encode(Value tensor, Type type) {
  if (Value known = encoded.lookup({tensor, type}))
    return known;

  ImplicitLocOpBuilder b(tensor.getLoc(), tensor.getContext());
  b.setInsertionPointAfterValue(tensor);
  auto resultType = cast<RankedTensorType>(tensor.getType()).clone(type);
  Operation *op = tensor.getDefiningOp();
  Value result;
  if (auto pad = dyn_cast_if_present<tensor::PadOp>(op)) {
    Value source = encode(pad.getSource(), type);
    Value value = pad.getConstantPaddingValue();
    if (value.getParentRegion() == &pad.getRegion())
      value = b.clone(*value.getDefiningOp())->getResult(0);
    result = tensor::PadOp::create(b, resultType, source, pad.getMixedLowPad(),
                                   pad.getMixedHighPad(),
                                   convertElement(b, value, type));
  } else if (isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                             tensor::ExtractSliceOp>(op)) {
    IRMapping mapping;
    mapping.map(op->getOperand(0), encode(op->getOperand(0), type));
    result = b.clone(*op, mapping)->getResult(0);
    result.setType(resultType);
  } else {
    result = conversions.emplace_back(convertTensor(b, tensor, type));
  }
  return encoded[{tensor, type}] = result;
}

void InputEncoder::redirectOtherUsers() {
  for (Value conversion : conversions) {
    Operation *encoder = conversion.getDefiningOp();
    Value source = encoder->getOperand(0);
    // Floats are widened for one kernel's sake, and others read them as they
    // are.
    if (!source.getDefiningOp<linalg::GenericOp>() ||
        !isa<IntegerType>(getElementTypeOrSelf(conversion)) ||
        !llvm::all_of(source.getUses(), [&](OpOperand &use) {
          auto user = dyn_cast<linalg::GenericOp>(use.getOwner());
          return user && user.isDpsInput(&use) &&
                 user.getNumReductionLoops() == 0 &&
                 (user == encoder || encoder->getBlock() != user->getBlock() ||
                  encoder->isBeforeInBlock(user));
        }))
      continue;
    for (OpOperand &use : llvm::make_early_inc_range(source.getUses())) {
      if (use.getOwner() == encoder)
        continue;
      ImplicitLocOpBuilder b(use.getOwner()->getLoc(), use.getOwner());
      use.set(convertTensor(b, conversion, getElementTypeOrSelf(source)));
    }
  }
}

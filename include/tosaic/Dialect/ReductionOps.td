//===- ReductionOps.td - Reductions along an axis ----------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_REDUCTIONOPS_TD
#define TOSAIC_DIALECT_REDUCTIONOPS_TD

include "tosaic/Dialect/Base.td"

class Tosaic_ReduceOp<string mnemonic, string summary_, string modeFormat = "">
    : Tosaic_InferredOp<mnemonic, "`axis` $axis " # modeFormat> {
  let summary = summary_;
  let description = "The result keeps `axis`, with size 1.";
  let arguments = (ins Tosaic_Tensor:$input, SI64Attr:$axis);
  let extraClassDefinition = [{
    RankedTensorType $cppClass::inferType(Adaptor adaptor) {
      return inferReducedType(adaptor.getInput(), adaptor.getAxis());
    }
    LogicalResult $cppClass::verify() {
      return verifyReduction(*this, getAxis());
    }
  }];
}

class Tosaic_ReduceExtremumOp<string mnemonic, string summary>
    : Tosaic_ReduceOp<mnemonic, summary, nanModeFormat> {
  let arguments = (ins Tosaic_Tensor:$input, SI64Attr:$axis,
                       Tosaic_NanModeAttr:$nan_mode);
}

def Tosaic_ReduceAllOp
    : Tosaic_ReduceOp<"reduce_all", "Conjunction along an axis">;
def Tosaic_ReduceAnyOp
    : Tosaic_ReduceOp<"reduce_any", "Disjunction along an axis">;
def Tosaic_ReduceMaxOp
    : Tosaic_ReduceExtremumOp<"reduce_max", "Maximum along an axis">;
def Tosaic_ReduceMinOp
    : Tosaic_ReduceExtremumOp<"reduce_min", "Minimum along an axis">;
def Tosaic_ReduceProductOp
    : Tosaic_ReduceOp<"reduce_product", "Product along an axis">;
def Tosaic_ReduceSumOp : Tosaic_ReduceOp<"reduce_sum", "Sum along an axis">;

def Tosaic_ArgMaxOp
    : Tosaic_InferredOp<"argmax", !strconcat("`axis` $axis ", nanModeFormat)> {
  let summary = "Index of the maximum along an axis";
  let description = [{
    Gives the first index of the maximum, as i32, and drops `axis`. NaN counts
    as the maximum unless `nan_mode` is IGNORE.
  }];
  let arguments = (ins Tosaic_Tensor:$input, SI64Attr:$axis,
                       Tosaic_NanModeAttr:$nan_mode);
}

#endif // TOSAIC_DIALECT_REDUCTIONOPS_TD

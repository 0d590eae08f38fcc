//===- ElementwiseOps.td - Elementwise operators -----------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_ELEMENTWISEOPS_TD
#define TOSAIC_DIALECT_ELEMENTWISEOPS_TD

include "tosaic/Dialect/Base.td"

// The members of this family share one verifier and one result shape.
class Tosaic_ElementwiseOp<string mnemonic, int numDataOperands,
                           string attributeFormat = "", list<Trait> traits = []>
    : Tosaic_InferredOp<mnemonic, attributeFormat,
          !listconcat([Tosaic_Elementwise<numDataOperands>], traits)> {
  // The element type that the builders give the result.
  code elementType = "getElementTypeOrSelf(adaptor.getOperands()[0])";
  // Checks of the op's own, which follow those of the family.
  code ownChecks = "success()";

  let extraClassDefinition = [{
    RankedTensorType $cppClass::inferType(Adaptor adaptor) {
      return inferBroadcastType(
          adaptor.getOperands().take_front(}] # numDataOperands # [{),
          }] # elementType # [{);
    }
    LogicalResult $cppClass::verify() {
      return failed(verifyElementwise(*this)) ? failure() : }] # ownChecks # [{;
    }
  }];
}

class Tosaic_UnaryOp<string mnemonic, string summary_, string description_>
    : Tosaic_ElementwiseOp<mnemonic, 1> {
  let summary = summary_;
  let description = description_;
  let arguments = (ins Tosaic_Tensor:$input1);
}

class Tosaic_ActivationOp<string mnemonic, string summary_, string description_>
    : Tosaic_UnaryOp<mnemonic, summary_, description_> {
  let arguments = (ins Tosaic_Tensor:$input);
}

class Tosaic_BinaryOp<string mnemonic, string summary_, string description_,
                      string attributeFormat = "">
    : Tosaic_ElementwiseOp<mnemonic, 2, attributeFormat> {
  let summary = summary_;
  let description = description_;
  let arguments = (ins Tosaic_Tensor:$input1, Tosaic_Tensor:$input2);
}

class Tosaic_ExtremumOp<string mnemonic, string summary>
    : Tosaic_BinaryOp<mnemonic, summary, [{
    With `nan_mode IGNORE`, the result is NaN only where both inputs are.
  }], nanModeFormat> {
  let arguments = (ins Tosaic_Tensor:$input1, Tosaic_Tensor:$input2,
                       Tosaic_NanModeAttr:$nan_mode);
}

class Tosaic_ComparisonOp<string mnemonic, string summary>
    : Tosaic_BinaryOp<mnemonic, summary,
          "Gives a tensor of i1, which is false where an input is NaN."> {
  let elementType =
      "IntegerType::get(adaptor.getInput1().getContext(), 1)";
}

//===----------------------------------------------------------------------===//
// One input
//===----------------------------------------------------------------------===//

def Tosaic_AbsOp : Tosaic_UnaryOp<"abs",
    "Absolute value",
    "The result for the least i32 is unpredictable.">;
def Tosaic_BitwiseNotOp : Tosaic_UnaryOp<"bitwise_not",
    "Bitwise complement",
    "Flips every bit of each integer.">;
def Tosaic_CeilOp : Tosaic_UnaryOp<"ceil",
    "Rounding up",
    "Gives the least whole number that is not below the input.">;
def Tosaic_ClzOp : Tosaic_UnaryOp<"clz",
    "Count of leading zeros",
    "Gives 32 for 0, and 0 for a negative input.">;
def Tosaic_CosOp : Tosaic_UnaryOp<"cos",
    "Cosine",
    "The input is in radians.">;
def Tosaic_ExpOp : Tosaic_UnaryOp<"exp",
    "Exponential",
    "Raises e to the power of each element.">;
def Tosaic_FloorOp : Tosaic_UnaryOp<"floor",
    "Rounding down",
    "Gives the greatest whole number that is not above the input.">;
def Tosaic_LogOp : Tosaic_UnaryOp<"log",
    "Natural logarithm",
    "Gives -inf for zero and NaN for a negative input.">;
def Tosaic_LogicalNotOp : Tosaic_UnaryOp<"logical_not",
    "Boolean negation",
    "True where the input is false.">;
def Tosaic_ReciprocalOp : Tosaic_UnaryOp<"reciprocal",
    "Reciprocal",
    "Computes `1 / x`. A zero gives the infinity of its sign.">;
def Tosaic_RsqrtOp : Tosaic_UnaryOp<"rsqrt",
    "Reciprocal square root",
    "Computes `1 / sqrt(x)`. A negative input gives NaN.">;
def Tosaic_SinOp : Tosaic_UnaryOp<"sin",
    "Sine",
    "The input is in radians.">;

def Tosaic_ErfOp : Tosaic_ActivationOp<"erf",
    "Error function",
    "For floats; a quantised graph uses `table`.">;
def Tosaic_SigmoidOp : Tosaic_ActivationOp<"sigmoid",
    "Logistic function",
    "Computes `1 / (1 + exp(-x))`; a quantised graph uses `table`.">;
def Tosaic_TanhOp : Tosaic_ActivationOp<"tanh",
    "Hyperbolic tangent",
    "For floats; a quantised graph uses `table`.">;

def Tosaic_ClampOp : Tosaic_ElementwiseOp<"clamp", 1,
    !strconcat("`min_val` `(` $min_val `)` `max_val` `(` $max_val `)`",
               nanModeFormat)> {
  let summary = "Limits values to a range";
  let description = [{
    The bounds have the input's element type. With `nan_mode IGNORE`, NaN
    becomes `min_val`.

    ```mlir
    %y = tosaic.clamp %x min_val(0.0 : f32) max_val(6.0 : f32)
        : (tensor<8xf32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins Tosaic_Tensor:$input, TypedAttrInterface:$min_val,
      TypedAttrInterface:$max_val, Tosaic_NanModeAttr:$nan_mode);
  let ownChecks = "verifyParameters(*this)";
}

def Tosaic_NegateOp : Tosaic_ElementwiseOp<"negate", 1> {
  let summary = "Negation";
  let description = [{
    Computes `output_zp - (input1 - input1_zp)`. i8 and i16 results saturate.
  }];
  let arguments = (ins Tosaic_Tensor:$input1, Tosaic_Tensor:$input1_zp,
                       Tosaic_Tensor:$output_zp);
  let ownChecks = "verifyParameters(*this)";
}

def Tosaic_TableOp : Tosaic_ElementwiseOp<"table", 1> {
  let summary = "Table look-up";
  let description = [{
    An i8 input `x` selects entry `x + 128` of 256. The top nine bits of an i16
    input select two neighbours among 513 entries and the low seven interpolate
    between them, which gives an i32 with seven fraction bits.
  }];
  let arguments = (ins Tosaic_Tensor:$input1, Tosaic_Tensor:$table);
  let elementType = "inferElementType<TableOp>(adaptor.getInput1())";
  let ownChecks = "verifyParameters(*this)";
}

//===----------------------------------------------------------------------===//
// Several inputs
//===----------------------------------------------------------------------===//

def Tosaic_AddOp : Tosaic_BinaryOp<"add",
    "Addition",
    "An integer result that overflows is unpredictable.">;
def Tosaic_SubOp : Tosaic_BinaryOp<"sub",
    "Subtraction",
    "An integer result that overflows is unpredictable.">;
def Tosaic_IntDivOp : Tosaic_BinaryOp<"intdiv",
    "Integer division",
    "Rounds towards zero. Overflow and division by zero are unpredictable.">;
def Tosaic_PowOp : Tosaic_BinaryOp<"pow",
    "Power",
    "Raises `input1`, which must not be negative, to `input2`.">;
def Tosaic_BitwiseAndOp : Tosaic_BinaryOp<"bitwise_and",
    "Bitwise conjunction",
    "Sets the bits that both integers have.">;
def Tosaic_BitwiseOrOp : Tosaic_BinaryOp<"bitwise_or",
    "Bitwise disjunction",
    "Sets the bits that either integer has.">;
def Tosaic_BitwiseXorOp : Tosaic_BinaryOp<"bitwise_xor",
    "Bitwise exclusive or",
    "Sets the bits in which the integers differ.">;
def Tosaic_LogicalAndOp : Tosaic_BinaryOp<"logical_and",
    "Boolean conjunction",
    "True where both inputs are.">;
def Tosaic_LogicalOrOp : Tosaic_BinaryOp<"logical_or",
    "Boolean disjunction",
    "True where either input is.">;
def Tosaic_LogicalXorOp : Tosaic_BinaryOp<"logical_xor",
    "Boolean exclusive or",
    "True where the inputs differ.">;
def Tosaic_LogicalLeftShiftOp : Tosaic_BinaryOp<"logical_left_shift",
    "Left shift",
    "`input2` must be from 0 to one less than the width.">;
def Tosaic_LogicalRightShiftOp : Tosaic_BinaryOp<"logical_right_shift",
    "Right shift that brings in zeros",
    "`input2` must be from 0 to one less than the width.">;

def Tosaic_MaximumOp : Tosaic_ExtremumOp<"maximum",
    "The greater of two values">;
def Tosaic_MinimumOp : Tosaic_ExtremumOp<"minimum",
    "The lesser of two values">;

def Tosaic_EqualOp : Tosaic_ComparisonOp<"equal",
    "Tests `input1 == input2`">;
def Tosaic_GreaterOp : Tosaic_ComparisonOp<"greater",
    "Tests `input1 > input2`">;
def Tosaic_GreaterEqualOp : Tosaic_ComparisonOp<"greater_equal",
    "Tests `input1 >= input2`">;

def Tosaic_ArithmeticRightShiftOp : Tosaic_BinaryOp<"arithmetic_right_shift",
    "Right shift that keeps the sign", [{
    `input2` must be from 0 to one less than the width. With `round`, the last
    bit shifted out is added to the result.
  }], "(`round` $round^)?"> {
  let arguments = (ins Tosaic_Tensor:$input1, Tosaic_Tensor:$input2,
                       UnitAttr:$round);
}

def Tosaic_MulOp : Tosaic_BinaryOp<"mul", "Multiplication", [{
    Integer products are i32. For i32 inputs, a `shift` above zero shifts the
    64-bit product right, with rounding; for other types it must be zero.
  }]> {
  let arguments = (ins Tosaic_Tensor:$input1, Tosaic_Tensor:$input2,
                       Tosaic_Tensor:$shift);
  let elementType = "inferElementType<MulOp>(adaptor.getInput1())";
  let ownChecks = "verifyParameters(*this)";
}

def Tosaic_SelectOp : Tosaic_ElementwiseOp<"select", 3> {
  let summary = "Choice between two values";
  let description = "Gives `input2` where `input1` is true, else `input3`.";
  let arguments = (ins Tosaic_Tensor:$input1, Tosaic_Tensor:$input2,
                       Tosaic_Tensor:$input3);
  let elementType = "getElementTypeOrSelf(adaptor.getInput2())";
}

//===----------------------------------------------------------------------===//
// Type conversions
//===----------------------------------------------------------------------===//

def Tosaic_CastOp : Tosaic_PureOp<"cast", "", [Tosaic_Elementwise<1>]> {
  let summary = "Conversion to another element type";
  let description = [{
    A float becomes the nearest integer, ties to even, and saturates. An integer
    is sign-extended or truncated. Anything but zero becomes true.
  }];
  let arguments = (ins Tosaic_Tensor:$input);
}

def Tosaic_RescaleOp : Tosaic_PureOp<"rescale", [{
    (`scale32` $scale32^)? `rounding_mode` $rounding_mode
    (`per_channel` $per_channel^)? (`input_unsigned` $input_unsigned^)?
    (`output_unsigned` $output_unsigned^)?}], [Tosaic_Elementwise<1>]> {
  let summary = "Requantisation";
  let description = [{
    Computes `(input - input_zp) * multiplier / 2^shift + output_zp`, rounded and
    saturated. The multiplier is i32 with `scale32`, else i16. With
    `per_channel`, each index of the last axis has its own multiplier and shift.

    ```mlir
    %y = tosaic.rescale %x, %multiplier, %shift, %x_zp, %y_zp
        scale32 rounding_mode SINGLE_ROUND per_channel
        : (tensor<4x8xi32>, tensor<8xi32>, tensor<8xi8>, tensor<1xi32>,
           tensor<1xi8>) -> tensor<4x8xi8>
    ```
  }];
  let arguments = (ins
    Tosaic_Tensor:$input, Tosaic_Tensor:$multiplier, Tosaic_Tensor:$shift,
    Tosaic_Tensor:$input_zp, Tosaic_Tensor:$output_zp, UnitAttr:$scale32,
    Tosaic_RoundingMode:$rounding_mode, UnitAttr:$per_channel,
    UnitAttr:$input_unsigned, UnitAttr:$output_unsigned);
}

def Tosaic_NarrowOp : Tosaic_ActivationOp<"narrow",
    "Checked conversion from i64 to i32", [{
    Not a TOSA operator: it takes in the 64-bit inputs of models from other
    formats. A value that does not fit stops the run with an error.
  }]> {
  let elementType = "inferElementType<NarrowOp>(adaptor.getInput())";
}

def Tosaic_WidenOp : Tosaic_ActivationOp<"widen",
    "Conversion from i32 to i64", [{
    Not a TOSA operator: it makes the 64-bit outputs of models from other
    formats.
  }]> {
  let elementType = "inferElementType<WidenOp>(adaptor.getInput())";
}

def Tosaic_RequireOp : Tosaic_ElementwiseOp<"require", 2, "`message` $message"> {
  let summary = "Passes a value on, if a condition holds";
  let description = [{
    Not a TOSA operator: it guards 64-bit arithmetic that is carried out in 32
    bits. Where `condition` is false, the run stops with `message`.
  }];
  let arguments = (ins Tosaic_Tensor:$value, Tosaic_Tensor:$condition,
                       StrAttr:$message);
}

#endif // TOSAIC_DIALECT_ELEMENTWISEOPS_TD

//===- DataOps.td - Constants and data movement ------------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_DATAOPS_TD
#define TOSAIC_DIALECT_DATAOPS_TD

include "tosaic/Dialect/Base.td"

def Tosaic_ConstOp : Tosaic_Op<"const",
    [ConstantLike, Pure, AllTypesMatch<["values", "output"]>]> {
  let summary = "Constant tensor";
  let description = [{
    `values` is `dense` or `dense_resource`.

    ```mlir
    %zp = tosaic.const dense<-128> : tensor<1xi8>
    ```
  }];
  let arguments = (ins ElementsAttr:$values);
  let results = (outs Tosaic_Tensor:$output);
  let assemblyFormat = "attr-dict $values";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Tosaic_IdentityOp : Tosaic_InferredOp<"identity"> {
  let summary = "The input, unchanged";
  let description = "Gives a tensor a second name.";
  let arguments = (ins Tosaic_Tensor:$input1);
}

def Tosaic_ConcatOp : Tosaic_InferredOp<"concat", "`axis` $axis"> {
  let summary = "Joins tensors along an axis";
  let description = "The inputs have equal sizes on every other axis.";
  let arguments = (ins Variadic<Tosaic_Tensor>:$input1, SI64Attr:$axis);
}

def Tosaic_PadOp : Tosaic_InferredOp<"pad", "`padding` $padding"> {
  let summary = "Surrounds a tensor with one value";
  let description = [{
    `padding` holds the amounts before and after each axis in turn.

    ```mlir
    %y = tosaic.pad %x, %value padding [0, 0, 1, 2]
        : (tensor<2x3xf32>, tensor<1xf32>) -> tensor<2x6xf32>
    ```
  }];
  let arguments = (ins Tosaic_Tensor:$input1, DenseI64ArrayAttr:$padding,
                       Tosaic_Tensor:$pad_const);
}

def Tosaic_ReshapeOp : Tosaic_InferredOp<"reshape", "`shape` $shape"> {
  let summary = "The same elements in another shape";
  let description = "Keeps the row-major order. No size may be left as -1.";
  let arguments = (ins Tosaic_Tensor:$input1, DenseI64ArrayAttr:$shape);
}

def Tosaic_ReverseOp : Tosaic_InferredOp<"reverse", "`axis` $axis"> {
  let summary = "Reverses an axis";
  let description = "Index `i` of an axis of size `n` moves to `n - 1 - i`.";
  let arguments = (ins Tosaic_Tensor:$input1, SI64Attr:$axis);
}

def Tosaic_SliceOp : Tosaic_InferredOp<"slice", "`start` $start `size` $size"> {
  let summary = "A box within a tensor";
  let description = "Takes `size[i]` elements of axis `i`, from `start[i]` on.";
  let arguments = (ins Tosaic_Tensor:$input1, DenseI64ArrayAttr:$start,
                       DenseI64ArrayAttr:$size);
}

def Tosaic_TileOp : Tosaic_InferredOp<"tile", "`multiples` $multiples"> {
  let summary = "Repeats a tensor";
  let description = "Lays `multiples[i]` copies end to end along axis `i`.";
  let arguments = (ins Tosaic_Tensor:$input1, DenseI64ArrayAttr:$multiples);
}

def Tosaic_TransposeOp : Tosaic_InferredOp<"transpose", "`perms` $perms"> {
  let summary = "Permutes the axes";
  let description = "Axis `i` of the result is axis `perms[i]` of the input.";
  let arguments = (ins Tosaic_Tensor:$input1, DenseI64ArrayAttr:$perms);
}

def Tosaic_GatherOp : Tosaic_InferredOp<"gather"> {
  let summary = "Reads rows by index";
  let description = [{
    `output[n, w, c]` is `values[n, indices[n, w], c]`. An index out of range is
    unpredictable.
  }];
  let arguments = (ins Tosaic_Tensor:$values, Tosaic_Tensor:$indices);
}

def Tosaic_ScatterOp : Tosaic_InferredOp<"scatter"> {
  let summary = "Writes rows by index";
  let description = [{
    Copies `values_in`, then sets `values_out[n, indices[n, w], c]` to
    `input[n, w, c]`. An index that is out of range or repeated is
    unpredictable.
  }];
  let arguments = (ins Tosaic_Tensor:$values_in, Tosaic_Tensor:$indices,
                       Tosaic_Tensor:$input);
  let results = (outs Tosaic_Tensor:$values_out);
}

#endif // TOSAIC_DIALECT_DATAOPS_TD

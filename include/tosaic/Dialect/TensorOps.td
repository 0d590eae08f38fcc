//===- TensorOps.td - Convolutions, pools and transforms ---*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_TENSOROPS_TD
#define TOSAIC_DIALECT_TENSOROPS_TD

include "tosaic/Dialect/Base.td"

class Tosaic_ConvOp<string mnemonic> : Tosaic_InferredOp<mnemonic, [{
    `pad` $pad `stride` $stride `dilation` $dilation `acc_type` $acc_type
    (`local_bound` $local_bound^)?}]> {
  let arguments = (ins
    Tosaic_Tensor:$input, Tosaic_Tensor:$weight, Tosaic_Tensor:$bias,
    Tosaic_Tensor:$input_zp, Tosaic_Tensor:$weight_zp,
    DenseI64ArrayAttr:$pad, DenseI64ArrayAttr:$stride,
    DenseI64ArrayAttr:$dilation, TypeAttr:$acc_type, UnitAttr:$local_bound);
}

def Tosaic_Conv2DOp : Tosaic_ConvOp<"conv2d"> {
  let summary = "Two-dimensional convolution";
  let description = [{
    Convolves `input` [N, IH, IW, IC] with `weight` [OC, KH, KW, IC], each less
    its zero point, and adds `bias`, which is [OC] or [1]. `pad` is
    [top, bottom, left, right], and padding adds nothing to a sum. Sums have at
    least the precision of `acc_type`. `local_bound` asks for the tighter of the
    two floating-point error bounds.

    ```mlir
    %y = tosaic.conv2d %x, %w, %b, %x_zp, %w_zp
        pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type i32
        : (tensor<1x8x8x3xi8>, tensor<16x3x3x3xi8>, tensor<16xi32>,
           tensor<1xi8>, tensor<1xi8>) -> tensor<1x8x8x16xi32>
    ```
  }];
}

def Tosaic_Conv3DOp : Tosaic_ConvOp<"conv3d"> {
  let summary = "Three-dimensional convolution";
  let description = [{
    As `conv2d`, for `input` [N, ID, IH, IW, IC] and `weight`
    [OC, KD, KH, KW, IC]. The depth comes first in `pad`, `stride` and
    `dilation`.
  }];
}

def Tosaic_DepthwiseConv2DOp : Tosaic_ConvOp<"depthwise_conv2d"> {
  let summary = "Two-dimensional convolution of each channel alone";
  let description = [{
    As `conv2d`, with `weight` [KH, KW, C, M]: filter `m` of input channel `c`
    makes output channel `c * M + m`.
  }];
}

def Tosaic_TransposeConv2DOp : Tosaic_InferredOp<"transpose_conv2d", [{
    `out_pad` $out_pad `stride` $stride `acc_type` $acc_type
    (`local_bound` $local_bound^)?}]> {
  let summary = "Transposed two-dimensional convolution";
  let description = [{
    Each pixel of `input` [N, IH, IW, IC] adds its product with `weight`
    [OC, KH, KW, IC] to a window of the output; the windows are `stride` apart.
    `out_pad`, [top, bottom, left, right], grows the output, or crops it where
    it is negative.
  }];
  let arguments = (ins
    Tosaic_Tensor:$input, Tosaic_Tensor:$weight, Tosaic_Tensor:$bias,
    Tosaic_Tensor:$input_zp, Tosaic_Tensor:$weight_zp,
    DenseI64ArrayAttr:$out_pad, DenseI64ArrayAttr:$stride, TypeAttr:$acc_type,
    UnitAttr:$local_bound);
}

def Tosaic_MatMulOp : Tosaic_InferredOp<"matmul"> {
  let summary = "Batched matrix product";
  let description = [{
    Multiplies `a` [N, H, C] by `b` [N, C, W], each less its zero point. For f16
    the result may be f16, which the builder picks, or f32.
  }];
  let arguments = (ins Tosaic_Tensor:$a, Tosaic_Tensor:$b,
                       Tosaic_Tensor:$a_zp, Tosaic_Tensor:$b_zp);
}

defvar windowFormat = "`kernel` $kernel `stride` $stride `pad` $pad ";

def Tosaic_AvgPool2dOp
    : Tosaic_InferredOp<"avg_pool2d", windowFormat # "`acc_type` $acc_type"> {
  let summary = "Mean of each window";
  let description = [{
    Averages windows of `input` [N, IH, IW, C]. Padding counts towards neither
    the sum nor the divisor.
  }];
  let arguments = (ins
    Tosaic_Tensor:$input, Tosaic_Tensor:$input_zp, Tosaic_Tensor:$output_zp,
    DenseI64ArrayAttr:$kernel, DenseI64ArrayAttr:$stride,
    DenseI64ArrayAttr:$pad, TypeAttr:$acc_type);
}

def Tosaic_MaxPool2dOp
    : Tosaic_InferredOp<"max_pool2d", !strconcat(windowFormat, nanModeFormat)> {
  let summary = "Maximum of each window";
  let description = [{
    Takes the maximum of windows of `input` [N, IH, IW, C], leaving out padding.

    ```mlir
    %y = tosaic.max_pool2d %x kernel [2, 2] stride [2, 2] pad [0, 0, 0, 0]
        nan_mode IGNORE : (tensor<1x8x8x3xf32>) -> tensor<1x4x4x3xf32>
    ```
  }];
  let arguments = (ins
    Tosaic_Tensor:$input, DenseI64ArrayAttr:$kernel, DenseI64ArrayAttr:$stride,
    DenseI64ArrayAttr:$pad, Tosaic_NanModeAttr:$nan_mode);
}

def Tosaic_FFT2dOp : Tosaic_PureOp<"fft2d",
    "(`inverse` $inverse^)? (`local_bound` $local_bound^)?"> {
  let summary = "Fourier transform of complex images";
  let description = [{
    Transforms a batch [N, H, W], where H and W are powers of two. Neither
    direction is normalised.
  }];
  let arguments = (ins Tosaic_Tensor:$input_real, Tosaic_Tensor:$input_imag,
                       UnitAttr:$inverse, UnitAttr:$local_bound);
  let results = (outs Tosaic_Tensor:$output_real, Tosaic_Tensor:$output_imag);
}

def Tosaic_RFFT2dOp
    : Tosaic_PureOp<"rfft2d", "(`local_bound` $local_bound^)?"> {
  let summary = "Fourier transform of real images";
  let description = [{
    As a forward `fft2d` with no imaginary input. The results are
    [N, H, W / 2 + 1], since the other columns follow by symmetry.
  }];
  let arguments = (ins Tosaic_Tensor:$input_real, UnitAttr:$local_bound);
  let results = (outs Tosaic_Tensor:$output_real, Tosaic_Tensor:$output_imag);
}

def Tosaic_ResizeOp : Tosaic_InferredOp<"resize",
    "`scale` $scale `offset` $offset `border` $border `mode` $mode"> {
  let summary = "Resamples images";
  let description = [{
    `scale` is [y_n, y_d, x_n, x_d]. Output row `y` samples `input`
    [N, IH, IW, C] at `(y * y_d + offset[0]) / y_n`, and columns likewise.
    `border` places the last sample relative to the last pixel. An integer
    BILINEAR result is wider than the input and `y_n * x_n` times too large.
  }];
  let arguments = (ins
    Tosaic_Tensor:$input, DenseI64ArrayAttr:$scale, DenseI64ArrayAttr:$offset,
    DenseI64ArrayAttr:$border, Tosaic_ResizeMode:$mode);
}

#endif // TOSAIC_DIALECT_TENSOROPS_TD

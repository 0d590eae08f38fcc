// f32 layers use fused multiply-adds on whole registers, and CLAMP follows in the
// same kernel.

// DEFINE: %{layer} =
// DEFINE: %{asm} = tosa-run %s --entry=%{layer} --emit=asm
// DEFINE: %{check} = \
// DEFINE:   %{asm} --target=aarch64 --cpu=neoverse-n1 | FileCheck %s --check-prefixes=CHECK,ARM && \
// DEFINE:   %{asm} --target=x86_64 --cpu=haswell | FileCheck %s --check-prefixes=CHECK,X86 -DREGISTER=ymm && \
// DEFINE:   %{asm} --target=x86_64 --cpu=znver4 | FileCheck %s --check-prefixes=CHECK,X86 -DREGISTER=zmm

// CHECK-LABEL: {{^(contraction|depthwise)_[0-9]+}}:
// ARM: fmla v{{[0-9]+}}.4s
// ARM: fmin v{{[0-9]+}}.4s
// X86: vfmadd{{[0-9]+}}ps {{.*}}%[[REGISTER]]
// X86: vminps
// CHECK-LABEL: .Lfunc_end

!zp = tensor<1xf32>

// REDEFINE: %{layer} = conv2d
// RUN: %{check}
func.func @conv2d(%x: tensor<1x8x8x32xf32>, %b: tensor<32xf32>) -> tensor<1x8x8x32xf32> {
  %w = tosaic.const dense<3.0> : tensor<32x5x5x32xf32>
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.conv2d %x, %w, %b, %zero, %zero pad [2, 2, 2, 2] stride [1, 1] dilation [1, 1] acc_type f32
      : (tensor<1x8x8x32xf32>, tensor<32x5x5x32xf32>, tensor<32xf32>, !zp, !zp) -> tensor<1x8x8x32xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<1x8x8x32xf32>) -> tensor<1x8x8x32xf32>
  return %1 : tensor<1x8x8x32xf32>
}

// REDEFINE: %{layer} = conv2d_with_remainders
// RUN: %{check}
func.func @conv2d_with_remainders(%x: tensor<1x13x13x19xf32>, %b: tensor<23xf32>) -> tensor<1x7x7x23xf32> {
  %w = tosaic.const dense<3.0> : tensor<23x3x3x19xf32>
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.conv2d %x, %w, %b, %zero, %zero pad [1, 1, 1, 1] stride [2, 2] dilation [1, 1] acc_type f32
      : (tensor<1x13x13x19xf32>, tensor<23x3x3x19xf32>, tensor<23xf32>, !zp, !zp) -> tensor<1x7x7x23xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<1x7x7x23xf32>) -> tensor<1x7x7x23xf32>
  return %1 : tensor<1x7x7x23xf32>
}

// REDEFINE: %{layer} = conv2d_with_run_time_weights
// RUN: %{check}
func.func @conv2d_with_run_time_weights(%x: tensor<1x5x7x37xf32>, %w: tensor<19x1x1x37xf32>, %b: tensor<19xf32>) -> tensor<1x5x7x19xf32> {
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.conv2d %x, %w, %b, %zero, %zero pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type f32
      : (tensor<1x5x7x37xf32>, tensor<19x1x1x37xf32>, tensor<19xf32>, !zp, !zp) -> tensor<1x5x7x19xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<1x5x7x19xf32>) -> tensor<1x5x7x19xf32>
  return %1 : tensor<1x5x7x19xf32>
}

// REDEFINE: %{layer} = matmul
// RUN: %{check}
func.func @matmul(%x: tensor<1x16x64xf32>) -> tensor<1x16x32xf32> {
  %w = tosaic.const dense<3.0> : tensor<1x64x32xf32>
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.matmul %x, %w, %zero, %zero
      : (tensor<1x16x64xf32>, tensor<1x64x32xf32>, !zp, !zp) -> tensor<1x16x32xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<1x16x32xf32>) -> tensor<1x16x32xf32>
  return %1 : tensor<1x16x32xf32>
}

// REDEFINE: %{layer} = matmul_with_remainders
// RUN: %{check}
func.func @matmul_with_remainders(%x: tensor<1x13x37xf32>) -> tensor<1x13x19xf32> {
  %w = tosaic.const dense<3.0> : tensor<1x37x19xf32>
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.matmul %x, %w, %zero, %zero
      : (tensor<1x13x37xf32>, tensor<1x37x19xf32>, !zp, !zp) -> tensor<1x13x19xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<1x13x19xf32>) -> tensor<1x13x19xf32>
  return %1 : tensor<1x13x19xf32>
}

// REDEFINE: %{layer} = matmul_with_run_time_weights
// RUN: %{check}
func.func @matmul_with_run_time_weights(%x: tensor<2x13x37xf32>, %w: tensor<2x37x19xf32>) -> tensor<2x13x19xf32> {
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.matmul %x, %w, %zero, %zero
      : (tensor<2x13x37xf32>, tensor<2x37x19xf32>, !zp, !zp) -> tensor<2x13x19xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<2x13x19xf32>) -> tensor<2x13x19xf32>
  return %1 : tensor<2x13x19xf32>
}

// REDEFINE: %{layer} = depthwise
// RUN: %{check}
func.func @depthwise(%x: tensor<1x8x8x32xf32>, %b: tensor<32xf32>) -> tensor<1x8x8x32xf32> {
  %w = tosaic.const dense<3.0> : tensor<3x3x32x1xf32>
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.depthwise_conv2d %x, %w, %b, %zero, %zero pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type f32
      : (tensor<1x8x8x32xf32>, tensor<3x3x32x1xf32>, tensor<32xf32>, !zp, !zp) -> tensor<1x8x8x32xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<1x8x8x32xf32>) -> tensor<1x8x8x32xf32>
  return %1 : tensor<1x8x8x32xf32>
}

// REDEFINE: %{layer} = depthwise_with_remainders
// RUN: %{check}
func.func @depthwise_with_remainders(%x: tensor<1x13x13x19xf32>, %b: tensor<19xf32>) -> tensor<1x7x7x19xf32> {
  %w = tosaic.const dense<3.0> : tensor<3x3x19x1xf32>
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.depthwise_conv2d %x, %w, %b, %zero, %zero pad [1, 1, 1, 1] stride [2, 2] dilation [1, 1] acc_type f32
      : (tensor<1x13x13x19xf32>, tensor<3x3x19x1xf32>, tensor<19xf32>, !zp, !zp) -> tensor<1x7x7x19xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<1x7x7x19xf32>) -> tensor<1x7x7x19xf32>
  return %1 : tensor<1x7x7x19xf32>
}

// REDEFINE: %{layer} = depthwise_with_run_time_weights
// RUN: %{check}
func.func @depthwise_with_run_time_weights(%x: tensor<1x5x7x37xf32>, %w: tensor<3x3x37x1xf32>, %b: tensor<37xf32>) -> tensor<1x5x7x37xf32> {
  %zero = tosaic.const dense<0.0> : !zp
  %0 = tosaic.depthwise_conv2d %x, %w, %b, %zero, %zero pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type f32
      : (tensor<1x5x7x37xf32>, tensor<3x3x37x1xf32>, tensor<37xf32>, !zp, !zp) -> tensor<1x5x7x37xf32>
  %1 = tosaic.clamp %0 min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<1x5x7x37xf32>) -> tensor<1x5x7x37xf32>
  return %1 : tensor<1x5x7x37xf32>
}

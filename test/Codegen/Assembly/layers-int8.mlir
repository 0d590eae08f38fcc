// int8 layers multiply with each CPU's best instruction, and RESCALE and CLAMP
// follow in the same kernel.

// DEFINE: %{layer} =
// DEFINE: %{i8mm} = smmla
// DEFINE: %{asm} = tosa-run %s --entry=%{layer} --emit=asm
// DEFINE: %{arm} = FileCheck %s --check-prefixes=CHECK,ARM
// DEFINE: %{x86} = FileCheck %s --check-prefixes=CHECK,X86
// DEFINE: %{check} = \
// DEFINE:   %{asm} --target=aarch64 --cpu=cortex-a53 | %{arm} -DMULTIPLY=smlal && \
// DEFINE:   %{asm} --target=aarch64 --cpu=neoverse-n1 | %{arm} -DMULTIPLY=sdot && \
// DEFINE:   %{asm} --target=aarch64 --cpu=neoverse-v1 | %{arm} -DMULTIPLY=%{i8mm} && \
// DEFINE:   %{asm} --target=x86_64 --cpu=haswell | %{x86} -DMULTIPLY=vpmaddwd && \
// DEFINE:   %{asm} --target=x86_64 --cpu=znver4 | %{x86} -DMULTIPLY=vpdpbusd

// CHECK-LABEL: {{^(contraction|depthwise)_[0-9]+}}:
// CHECK: [[MULTIPLY]]
// ARM: {{sqr?dmulh}} v
// ARM: {{[su]min}} v
// X86: vpmuldq
// X86: {{vpmin[su]}}
// CHECK-LABEL: .Lfunc_end

!zp = tensor<1xi8>
!i32 = tensor<1xi32>

// REDEFINE: %{layer} = conv2d
// RUN: %{check}
func.func @conv2d(%x: tensor<1x8x8x32xi8>, %b: tensor<32xi32>) -> tensor<1x8x8x32xi8> {
  %w = tosaic.const dense<3> : tensor<32x5x5x32xi8>
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.conv2d %x, %w, %b, %zp, %zero pad [2, 2, 2, 2] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x8x8x32xi8>, tensor<32x5x5x32xi8>, tensor<32xi32>, !zp, !zp) -> tensor<1x8x8x32xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<1x8x8x32xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<1x8x8x32xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<1x8x8x32xi8>) -> tensor<1x8x8x32xi8>
  return %2 : tensor<1x8x8x32xi8>
}

// With AMX the graph first asks Linux for the registers, and for nothing elsewhere.
// RUN: %{asm} --target=x86_64 --cpu=sapphirerapids > %t.s
// RUN: %{x86} -DMULTIPLY=tdpbusd < %t.s
// RUN: grep syscall %t.s
// RUN: %{asm} --triple=x86_64-none-elf --cpu=sapphirerapids | not grep syscall

// REDEFINE: %{layer} = conv2d_with_remainders
// RUN: %{check}
func.func @conv2d_with_remainders(%x: tensor<1x13x13x19xi8>, %b: tensor<23xi32>) -> tensor<1x7x7x23xi8> {
  %w = tosaic.const dense<3> : tensor<23x3x3x19xi8>
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.conv2d %x, %w, %b, %zp, %zero pad [1, 1, 1, 1] stride [2, 2] dilation [1, 1] acc_type i32
      : (tensor<1x13x13x19xi8>, tensor<23x3x3x19xi8>, tensor<23xi32>, !zp, !zp) -> tensor<1x7x7x23xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<1x7x7x23xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<1x7x7x23xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<1x7x7x23xi8>) -> tensor<1x7x7x23xi8>
  return %2 : tensor<1x7x7x23xi8>
}

// REDEFINE: %{layer} = conv2d_with_run_time_weights
// RUN: %{check}
func.func @conv2d_with_run_time_weights(%x: tensor<1x5x7x37xi8>, %w: tensor<19x1x1x37xi8>, %b: tensor<19xi32>) -> tensor<1x5x7x19xi8> {
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.conv2d %x, %w, %b, %zp, %zero pad [0, 0, 0, 0] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x5x7x37xi8>, tensor<19x1x1x37xi8>, tensor<19xi32>, !zp, !zp) -> tensor<1x5x7x19xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<1x5x7x19xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<1x5x7x19xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<1x5x7x19xi8>) -> tensor<1x5x7x19xi8>
  return %2 : tensor<1x5x7x19xi8>
}

// REDEFINE: %{layer} = matmul
// RUN: %{check}
func.func @matmul(%x: tensor<1x16x64xi8>) -> tensor<1x16x32xi8> {
  %w = tosaic.const dense<3> : tensor<1x64x32xi8>
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.matmul %x, %w, %zp, %zero
      : (tensor<1x16x64xi8>, tensor<1x64x32xi8>, !zp, !zp) -> tensor<1x16x32xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<1x16x32xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<1x16x32xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<1x16x32xi8>) -> tensor<1x16x32xi8>
  return %2 : tensor<1x16x32xi8>
}

// REDEFINE: %{layer} = matmul_with_remainders
// RUN: %{check}
func.func @matmul_with_remainders(%x: tensor<1x13x37xi8>) -> tensor<1x13x19xi8> {
  %w = tosaic.const dense<3> : tensor<1x37x19xi8>
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.matmul %x, %w, %zp, %zero
      : (tensor<1x13x37xi8>, tensor<1x37x19xi8>, !zp, !zp) -> tensor<1x13x19xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<1x13x19xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<1x13x19xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<1x13x19xi8>) -> tensor<1x13x19xi8>
  return %2 : tensor<1x13x19xi8>
}

// REDEFINE: %{layer} = matmul_with_run_time_weights
// RUN: %{check}
func.func @matmul_with_run_time_weights(%x: tensor<2x13x37xi8>, %w: tensor<2x37x19xi8>) -> tensor<2x13x19xi8> {
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.matmul %x, %w, %zp, %zero
      : (tensor<2x13x37xi8>, tensor<2x37x19xi8>, !zp, !zp) -> tensor<2x13x19xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<2x13x19xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<2x13x19xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<2x13x19xi8>) -> tensor<2x13x19xi8>
  return %2 : tensor<2x13x19xi8>
}

// Channels share no input, which the matrix instruction needs.
// REDEFINE: %{i8mm} = sdot
// REDEFINE: %{layer} = depthwise
// RUN: %{check}
func.func @depthwise(%x: tensor<1x8x8x32xi8>, %b: tensor<32xi32>) -> tensor<1x8x8x32xi8> {
  %w = tosaic.const dense<3> : tensor<3x3x32x1xi8>
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.depthwise_conv2d %x, %w, %b, %zp, %zero pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x8x8x32xi8>, tensor<3x3x32x1xi8>, tensor<32xi32>, !zp, !zp) -> tensor<1x8x8x32xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<1x8x8x32xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<1x8x8x32xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<1x8x8x32xi8>) -> tensor<1x8x8x32xi8>
  return %2 : tensor<1x8x8x32xi8>
}

// REDEFINE: %{layer} = depthwise_with_remainders
// RUN: %{check}
func.func @depthwise_with_remainders(%x: tensor<1x13x13x19xi8>, %b: tensor<19xi32>) -> tensor<1x7x7x19xi8> {
  %w = tosaic.const dense<3> : tensor<3x3x19x1xi8>
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.depthwise_conv2d %x, %w, %b, %zp, %zero pad [1, 1, 1, 1] stride [2, 2] dilation [1, 1] acc_type i32
      : (tensor<1x13x13x19xi8>, tensor<3x3x19x1xi8>, tensor<19xi32>, !zp, !zp) -> tensor<1x7x7x19xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<1x7x7x19xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<1x7x7x19xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<1x7x7x19xi8>) -> tensor<1x7x7x19xi8>
  return %2 : tensor<1x7x7x19xi8>
}

// REDEFINE: %{layer} = depthwise_with_run_time_weights
// RUN: %{check}
func.func @depthwise_with_run_time_weights(%x: tensor<1x5x7x37xi8>, %w: tensor<3x3x37x1xi8>, %b: tensor<37xi32>) -> tensor<1x5x7x37xi8> {
  %zero = tosaic.const dense<0> : !zp
  %zp = tosaic.const dense<-5> : !zp
  %0 = tosaic.depthwise_conv2d %x, %w, %b, %zp, %zero pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x5x7x37xi8>, tensor<3x3x37x1xi8>, tensor<37xi32>, !zp, !zp) -> tensor<1x5x7x37xi32>
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : tensor<1xi8>
  %none = tosaic.const dense<0> : !i32
  %1 = tosaic.rescale %0, %m, %s, %none, %zp scale32 rounding_mode DOUBLE_ROUND
      : (tensor<1x5x7x37xi32>, !i32, tensor<1xi8>, !i32, !zp) -> tensor<1x5x7x37xi8>
  %2 = tosaic.clamp %1 min_val(-5 : i8) max_val(99 : i8) : (tensor<1x5x7x37xi8>) -> tensor<1x5x7x37xi8>
  return %2 : tensor<1x5x7x37xi8>
}

// A pixel with no partner in a matrix takes short loads, and no shuffle.
// RUN: tosa-run %s --entry=odd_rows --emit=asm --target=aarch64 --cpu=neoverse-v1 | FileCheck %s --check-prefix=ODD
// ODD-LABEL: {{^contraction_[0-9]+}}:
// ODD: ldr d{{[0-9]+}}, [x
// ODD-NOT: dup v{{[0-9]+}}.2d
// ODD: smmla
func.func @odd_rows(%x: tensor<1x3x256xi8>) -> tensor<1x3x32xi32> {
  %w = tosaic.const dense<3> : tensor<1x256x32xi8>
  %zero = tosaic.const dense<0> : !zp
  %0 = tosaic.matmul %x, %w, %zero, %zero
      : (tensor<1x3x256xi8>, tensor<1x256x32xi8>, !zp, !zp) -> tensor<1x3x32xi32>
  return %0 : tensor<1x3x32xi32>
}

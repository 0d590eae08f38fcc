// These weights take 36,864 bytes. Winograd's method stores 36 words for every 9.
// RUN: tosaic-compile %s --target aarch64 --cpu cortex-a53 --emit vector | FileCheck %s --check-prefix=TUNED
// TUNED: memref.global {{.*}}x36x{{.*}}xi16>

// RUN: tosaic-compile %s --target aarch64 --cpu cortex-a53 --lowering compact -o %t
// RUN: sh -c 'test $(wc -c < %t.o) -lt 50000'

!zp = tensor<1xi8>
func.func @main(%x: tensor<1x32x32x64xi8>) -> tensor<1x32x32x64xi32> {
  %w = tosaic.const dense<3> : tensor<64x3x3x64xi8>
  %bias = tosaic.const dense<1> : tensor<1xi32>
  %zero = tosaic.const dense<0> : !zp
  %y = tosaic.conv2d %x, %w, %bias, %zero, %zero pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x32x32x64xi8>, tensor<64x3x3x64xi8>, tensor<1xi32>, !zp, !zp) -> tensor<1x32x32x64xi32>
  return %y : tensor<1x32x32x64xi32>
}

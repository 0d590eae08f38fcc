// RUN: tosaic-opt %s -tosaic-attach-target='target=aarch64 cpu=neoverse-n1' -tosaic-to-linalg -tosaic-select-kernels | FileCheck %s --check-prefixes=CHECK,DOT
// RUN: tosaic-opt %s -tosaic-attach-target='target=aarch64 cpu=cortex-a53' -tosaic-to-linalg -tosaic-select-kernels | FileCheck %s --check-prefixes=CHECK,NEON
// RUN: tosaic-opt %s -tosaic-attach-target='target=aarch64 cpu=neoverse-v1' -tosaic-to-linalg -tosaic-select-kernels | FileCheck %s --check-prefixes=CHECK,I8MM
// RUN: tosaic-opt %s -tosaic-attach-target='target=x86_64 cpu=haswell' -tosaic-to-linalg -tosaic-select-kernels | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: tosaic-opt %s -tosaic-attach-target='target=x86_64 cpu=znver4' -tosaic-to-linalg -tosaic-select-kernels | FileCheck %s --check-prefixes=CHECK,VNNI

!zp = tensor<1xi8>

// The weights of a channel lie in groups, as the instruction reads them. A last
// group that would be partial moves back, and repeats weights as zeros.
// CHECK-LABEL: @packing
// NEON: dense<{{\[+}}1], [11]], {{\[\[}}2], [12]], {{.*}} : tensor<1x9x2x1xi16>
// NEON: tosaic_cpu.contract word ins(%arg0,
// AVX2: dense<{{\[+}}1, 2], [11, 12]], {{.*}}[0, 9], [0, 19]{{\]+}}> : tensor<1x5x2x2xi16>
// AVX2: tosaic_cpu.contract word_pair
// DOT: dense<{{\[+}}1, 2, 3, 4], [11, 12, 13, 14]], {{.*}}[0, 0, 0, 9], [0, 0, 0, 19]{{\]+}}> : tensor<1x3x2x4xi8>
// DOT: tosaic_cpu.contract byte_quad ins(%arg0,
// I8MM: dense<{{\[+}}1, 2, 3, 4, 5, 6, 7, 8], [11, 12, {{.*}} : tensor<1x2x2x8xi8>
// I8MM: tosaic_cpu.contract byte_matrix ins(%arg0,
// VNNI: tosaic_cpu.contract unsigned_byte_quad
func.func @packing(%a: tensor<1x5x9xi8>) -> tensor<1x5x2xi32> {
  %b = tosaic.const dense<[[[1, 11], [2, 12], [3, 13], [4, 14], [5, 15], [6, 16], [7, 17], [8, 18], [9, 19]]]> : tensor<1x9x2xi8>
  %zero = tosaic.const dense<0> : !zp
  %y = tosaic.matmul %a, %b, %zero, %zero : (tensor<1x5x9xi8>, tensor<1x9x2xi8>, !zp, !zp) -> tensor<1x5x2xi32>
  return %y : tensor<1x5x2xi32>
}

// CHECK-LABEL: @packing_at_run_time
// DOT: %[[PACKED:.+]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<{{.*}}x2x4xi8>)
// DOT: tosaic_cpu.contract byte_quad ins(%arg0, %[[PACKED]] :
func.func @packing_at_run_time(%a: tensor<1x4x8xi8>, %b: tensor<1x8x2xi8>) -> tensor<1x4x2xi32> {
  %zero = tosaic.const dense<0> : !zp
  %y = tosaic.matmul %a, %b, %zero, %zero : (tensor<1x4x8xi8>, tensor<1x8x2xi8>, !zp, !zp) -> tensor<1x4x2xi32>
  return %y : tensor<1x4x2xi32>
}

// Weights that few pixels use stay bytes, and are widened as they are loaded.
// CHECK-LABEL: @one_pixel
// NEON: tosaic_cpu.contract word ins(%arg0, %{{.*}} : tensor<1x1x8xi8>, tensor<{{.*}}x1xi8>)
// AVX2: tosaic_cpu.contract word_pair ins({{.*}} : tensor<1x1x8xi16>, tensor<{{.*}}x2xi8>)
func.func @one_pixel(%a: tensor<1x1x8xi8>) -> tensor<1x1x8xi32> {
  %b = tosaic.const dense<3> : tensor<1x8x8xi8>
  %zero = tosaic.const dense<0> : !zp
  %y = tosaic.matmul %a, %b, %zero, %zero : (tensor<1x1x8xi8>, tensor<1x8x8xi8>, !zp, !zp) -> tensor<1x1x8xi32>
  return %y : tensor<1x1x8xi32>
}

// The weights lose their zero point of 1, and then sum to 6 and -10. The input's
// zero point, 3, adds a multiple of those sums. An unsigned input adds 128 to it.
// CHECK-LABEL: @zero_points
// DOT: dense<{{\[+}}0, 1, 2, 3], [-1, -2, -3, -4]
// CHECK: %[[SUMS:.+]] = tosaic_cpu.contract
// DOT: %[[TERM:.+]] = arith.constant dense<{{\[+}}-18, 30]
// VNNI: %[[TERM:.+]] = arith.constant dense<{{\[+}}-786, 1310]
// DOT: linalg.generic {{.*}} ins(%[[SUMS]], %[[TERM]] :
// CHECK-NOT: "reduction"
func.func @zero_points(%a: tensor<1x4x4xi8>) -> tensor<1x4x2xi32> {
  %b = tosaic.const dense<[[[1, 0], [2, -1], [3, -2], [4, -3]]]> : tensor<1x4x2xi8>
  %a_zp = tosaic.const dense<3> : !zp
  %b_zp = tosaic.const dense<1> : !zp
  %y = tosaic.matmul %a, %b, %a_zp, %b_zp : (tensor<1x4x4xi8>, tensor<1x4x2xi8>, !zp, !zp) -> tensor<1x4x2xi32>
  return %y : tensor<1x4x2xi32>
}

// -129 is no byte, so the zero point stays and costs a sum of the inputs. Words
// have room for it.
// CHECK-LABEL: @weight_beyond_a_byte
// DOT: dense<-128>
// DOT: linalg.generic {{.*}}"reduction"]} ins(%arg0,
// NEON: dense<-129>
// NEON-NOT: "reduction"
func.func @weight_beyond_a_byte(%a: tensor<1x4x4xi8>) -> tensor<1x4x2xi32> {
  %b = tosaic.const dense<-128> : tensor<1x4x2xi8>
  %a_zp = tosaic.const dense<0> : !zp
  %b_zp = tosaic.const dense<1> : !zp
  %y = tosaic.matmul %a, %b, %a_zp, %b_zp : (tensor<1x4x4xi8>, tensor<1x4x2xi8>, !zp, !zp) -> tensor<1x4x2xi32>
  return %y : tensor<1x4x2xi32>
}

// An input is encoded before it is padded, so that its producer can do both.
// CHECK-LABEL: @input_encoding
// VNNI: arith.xori
// AVX2: arith.extsi {{.*}} : i8 to i16
// DOT-NOT: linalg.generic
// CHECK: %[[PADDED:.+]] = tensor.pad
// CHECK: tosaic_cpu.contract {{.*}} ins(%[[PADDED]],
func.func @input_encoding(%x: tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi32> {
  %w = tosaic.const dense<1> : tensor<8x2x2x8xi8>
  %b = tosaic.const dense<0> : tensor<1xi32>
  %zero = tosaic.const dense<0> : !zp
  %y = tosaic.conv2d %x, %w, %b, %zero, %zero pad [1, 0, 1, 0] stride [1, 1] dilation [1, 1] acc_type i32
      : (tensor<1x4x4x8xi8>, tensor<8x2x2x8xi8>, tensor<1xi32>, !zp, !zp) -> tensor<1x4x4x8xi32>
  return %y : tensor<1x4x4x8xi32>
}

// Doubles hold 48-bit sums exactly.
// CHECK-LABEL: @wide_sums
// CHECK: tosaic_cpu.contract float {{.*}} -> tensor<1x4x2xf64>
func.func @wide_sums(%a: tensor<1x4x8xi16>, %b: tensor<1x8x2xi16>) -> tensor<1x4x2xi48> {
  %zero = tosaic.const dense<0> : tensor<1xi16>
  %y = tosaic.matmul %a, %b, %zero, %zero
      : (tensor<1x4x8xi16>, tensor<1x8x2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x4x2xi48>
  return %y : tensor<1x4x2xi48>
}

// Combinations on which random graphs once parted from the reference model.
// RUN: %run_on_each_cpu %s --no-fold --print | FileCheck %s

func.func @main() -> (tensor<1x2x4xi32>, tensor<1x2x2xi32>) {
  // A body that reads its loop counters is fused into a consumer.
  // CHECK: {{^}}5 6 7 8 1 2 3 4{{$}}
  %rows = tosaic.const dense<[[[-1, -2, -3, -4], [-5, -6, -7, -8]]]> : tensor<1x2x4xi32>
  %indices = tosaic.const dense<[[1, 0]]> : tensor<1x2xi32>
  %gathered = tosaic.gather %rows, %indices : (tensor<1x2x4xi32>, tensor<1x2xi32>) -> tensor<1x2x4xi32>
  %magnitudes = tosaic.abs %gathered : (tensor<1x2x4xi32>) -> tensor<1x2x4xi32>

  // Sums of one term are corrected for both zero points: [5, 6] by [-124, -123].
  // CHECK: {{^}}-620 -615 -744 -738{{$}}
  %a = tosaic.const dense<[[[1], [2]]]> : tensor<1x2x1xi8>
  %b = tosaic.const dense<[[[3, 4]]]> : tensor<1x1x2xi8>
  %a_zp = tosaic.const dense<-4> : tensor<1xi8>
  %b_zp = tosaic.const dense<127> : tensor<1xi8>
  %products = tosaic.matmul %a, %b, %a_zp, %b_zp
      : (tensor<1x2x1xi8>, tensor<1x1x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>

  return %magnitudes, %products : tensor<1x2x4xi32>, tensor<1x2x2xi32>
}

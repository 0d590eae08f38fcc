// RUN: tosaic-opt %s -tosaic-fuse-elementwise | FileCheck %s --implicit-check-not=linalg.generic

#all = affine_map<(i, j) -> (i, j)>
!t = tensor<4x4xf32>

// CHECK: linalg.generic {{.*}}"reduction"]} ins(%arg0 :
// CHECK: math.absf
// CHECK: arith.addf
func.func @sum_of_magnitudes(%x: !t, %zeros: tensor<4xf32>) -> tensor<4xf32> {
  %empty = tensor.empty() : !t
  %0 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x : !t) outs(%empty : !t) {
  ^bb0(%in: f32, %out: f32):
    %magnitude = math.absf %in : f32
    linalg.yield %magnitude : f32
  } -> !t
  %1 = linalg.generic {indexing_maps = [#all, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%0 : !t) outs(%zeros : tensor<4xf32>) {
  ^bb0(%in: f32, %sum: f32):
    %next = arith.addf %sum, %in : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

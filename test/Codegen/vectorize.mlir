// RUN: tosaic-opt %s -split-input-file -verify-diagnostics -tosaic-attach-target='target=aarch64 cpu=neoverse-n1' -tosaic-vectorize \
// RUN:   | FileCheck %s --implicit-check-not=linalg --implicit-check-not=mask --implicit-check-not=memref.alloca --implicit-check-not=memref.load --implicit-check-not=memref.store

#all = affine_map<(i, j) -> (i, j)>

// Dense loops merge into one, whose last tile moves back.
// CHECK-LABEL: @remainder
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: arith.min
// CHECK: math.absf {{.*}} : vector<
// CHECK-NOT: math.absf
func.func private @remainder(%x: memref<31x37xf32>, %y: memref<31x37xf32>) {
  linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x : memref<31x37xf32>) outs(%y : memref<31x37xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.absf %in : f32
    linalg.yield %0 : f32
  }
  return
}

// The loop over the window carries the sums, and the consumer takes them from there.
// CHECK-LABEL: @contraction
// CHECK: scf.for {{.*}} iter_args({{.*}}) -> (vector<4xi32>,
// CHECK: tosaic_cpu.dot byte_quad {{.*}} : vector<16xi8> into vector<4xi32>
// CHECK-NOT: vector.store
// CHECK: arith.trunci {{.*}} : vector<
// CHECK: vector.store {{.*}}xi8>
func.func private @contraction(%a: memref<23x256xi8>, %b: memref<1x64x16x4xi8>, %y: memref<23x16xi8>) {
  %sums = memref.alloca() : memref<23x16xi32>
  tosaic_cpu.contract byte_quad ins(%a, %b : memref<23x256xi8>, memref<1x64x16x4xi8>)
      outs(%sums : memref<23x16xi32>)
      {window = array<i64: 256>, input_map = affine_map<(m, n, k) -> (m, k)>,
       batch_loops = array<i64>, run_loops = 1, channel_tile = 16}
  linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%sums : memref<23x16xi32>) outs(%y : memref<23x16xi8>) {
  ^bb0(%in: i32, %out: i8):
    %0 = arith.trunci %in : i32 to i8
    linalg.yield %0 : i8
  }
  return
}

// -----

func.func private @not_linear(%x: memref<4xf32>, %y: memref<8xf32>) {
  // expected-error @+1 {{must access memrefs through linear maps}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>],
                  iterator_types = ["parallel"]} ins(%x : memref<4xf32>) outs(%y : memref<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

// -----

// An overlapping tile would update some elements twice.
func.func private @in_place(%y: memref<7xf32>) {
  // expected-error @+1 {{must start each result that it reads from a fill}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%y : memref<7xf32>) {
  ^bb0(%out: f32):
    %0 = arith.negf %out : f32
    linalg.yield %0 : f32
  }
  return
}

// RUN: tosaic-opt %s | tosaic-opt | FileCheck %s
// RUN: tosaic-opt %s -mlir-print-op-generic | tosaic-opt | FileCheck %s
// RUN: tosaic-opt %s -canonicalize | FileCheck %s --check-prefix=FOLDED

// CHECK-LABEL: @apply_scale
// CHECK: tosaic_cpu.apply_scale %arg0, %arg0, %arg0 : i32
// CHECK: {double_round, ignore_sign = true, max_shift = 40 : i32, min_shift = 33 : i32} : vector<4xi32>
func.func @apply_scale(%x: i32, %v: vector<4xi32>) {
  %0 = tosaic_cpu.apply_scale %x, %x, %x : i32
  %1 = tosaic_cpu.apply_scale %v, %v, %v
      {double_round, ignore_sign = true, min_shift = 33 : i32, max_shift = 40 : i32} : vector<4xi32>
  return
}

// CHECK-LABEL: @dot
// CHECK: tosaic_cpu.dot float %arg0, %arg0, %arg0 : vector<4xf32> into vector<4xf32>
// CHECK: tosaic_cpu.dot word %
// CHECK: tosaic_cpu.dot word_pair %
// CHECK: tosaic_cpu.dot byte_quad %
// CHECK: tosaic_cpu.dot unsigned_byte_quad %
// CHECK: tosaic_cpu.dot byte_matrix %arg1, %arg4, %arg4 : vector<16xi8> into vector<4xi32>
func.func @dot(%f: vector<4xf32>, %sum: vector<4xi32>, %words: vector<4xi16>,
               %pairs: vector<8xi16>, %bytes: vector<16xi8>) {
  %0 = tosaic_cpu.dot float %f, %f, %f : vector<4xf32> into vector<4xf32>
  %1 = tosaic_cpu.dot word %sum, %words, %words : vector<4xi16> into vector<4xi32>
  %2 = tosaic_cpu.dot word_pair %sum, %pairs, %pairs : vector<8xi16> into vector<4xi32>
  %3 = tosaic_cpu.dot byte_quad %sum, %bytes, %bytes : vector<16xi8> into vector<4xi32>
  %4 = tosaic_cpu.dot unsigned_byte_quad %sum, %bytes, %bytes : vector<16xi8> into vector<4xi32>
  %5 = tosaic_cpu.dot byte_matrix %sum, %bytes, %bytes : vector<16xi8> into vector<4xi32>
  return
}

// CHECK-LABEL: @lookup
// CHECK: tosaic_cpu.lookup %arg0[%arg1] : vector<256xi8>, vector<16xi8>
func.func @lookup(%table: vector<256xi8>, %indices: vector<16xi8>) {
  %0 = tosaic_cpu.lookup %table[%indices] : vector<256xi8>, vector<16xi8>
  return
}

// On tensors an unused contraction is dead. On buffers it writes its output.
// CHECK-LABEL: @contract
// CHECK: tosaic_cpu.contract float ins(%arg0, %arg1 : tensor<2x3xf32>, tensor<1x3x4x1xf32>) outs(%arg2 : tensor<2x4xf32>) {{.*}} -> tensor<2x4xf32>
// CHECK: scratch(%arg5 : memref<1x16x128xi8>) outs(%arg6 : memref<1x2x2x4xf32>) {{.*}}winograd = 2 : i64}{{$}}
// FOLDED-LABEL: @contract
// FOLDED-NEXT: tosaic_cpu.contract {{.*}} scratch
// FOLDED-NEXT: return
func.func @contract(%a: tensor<2x3xf32>, %b: tensor<1x3x4x1xf32>, %c: tensor<2x4xf32>,
                    %x: memref<1x4x4x1xf32>, %w: memref<1x16x1x4x1xf32>,
                    %scratch: memref<1x16x128xi8>, %y: memref<1x2x2x4xf32>) {
  %0 = tosaic_cpu.contract float ins(%a, %b : tensor<2x3xf32>, tensor<1x3x4x1xf32>)
      outs(%c : tensor<2x4xf32>)
      {window = array<i64: 3>, input_map = affine_map<(m, n, k) -> (m, k)>,
       batch_loops = array<i64>, run_loops = 1, channel_tile = 4} -> tensor<2x4xf32>
  tosaic_cpu.contract float ins(%x, %w : memref<1x4x4x1xf32>, memref<1x16x1x4x1xf32>)
      scratch(%scratch : memref<1x16x128xi8>) outs(%y : memref<1x2x2x4xf32>)
      {window = array<i64: 3, 3, 1>,
       input_map = affine_map<(n, y, x, o, ky, kx, i) -> (n, y + ky, x + kx, i)>,
       batch_loops = array<i64>, run_loops = 1, channel_tile = 4, winograd = 2, tiles_per_pass = 1}
  return
}

// Pins of one buffer stay apart, or loads through them would be merged again.
// CHECK-LABEL: @pin
// CHECK: tosaic_cpu.pin %arg0 : memref<4xf32>
// FOLDED-LABEL: @pin
// FOLDED-COUNT-2: tosaic_cpu.pin
func.func @pin(%m: memref<4xf32>) -> (memref<4xf32>, memref<4xf32>) {
  %0 = tosaic_cpu.pin %m : memref<4xf32>
  %1 = tosaic_cpu.pin %m : memref<4xf32>
  return %0, %1 : memref<4xf32>, memref<4xf32>
}

// Only a view that changes nothing folds away.
// CHECK-LABEL: @view
// CHECK: tosaic_cpu.view %arg0[16] : memref<64xi8> to memref<2x2xf32, strided<[4, 1]>>
// CHECK: tosaic_cpu.view %arg0[0 + %arg1] : memref<64xi8> to memref<64xi8>
// FOLDED-LABEL: @view
// FOLDED: return %0, %1, %arg0
func.func @view(%bytes: memref<64xi8>, %offset: index)
    -> (memref<2x2xf32, strided<[4, 1]>>, memref<64xi8>, memref<64xi8>) {
  %0 = tosaic_cpu.view %bytes[16] : memref<64xi8> to memref<2x2xf32, strided<[4, 1]>>
  %1 = tosaic_cpu.view %bytes[0 + %offset] : memref<64xi8> to memref<64xi8>
  %2 = tosaic_cpu.view %bytes[0] : memref<64xi8> to memref<64xi8>
  return %0, %1, %2 : memref<2x2xf32, strided<[4, 1]>>, memref<64xi8>, memref<64xi8>
}

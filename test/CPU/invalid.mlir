// RUN: tosaic-opt %s -split-input-file -verify-diagnostics

func.func @scale_of_words(%x: i16) {
  // expected-error @+1 {{operand #0 must be 32-bit signless integer}}
  %0 = tosaic_cpu.apply_scale %x, %x, %x : i16
  return
}

// -----

func.func @short_groups(%sum: vector<4xi32>, %bytes: vector<8xi8>) {
  // expected-error @+1 {{has 8 inputs, must have 16}}
  %0 = tosaic_cpu.dot byte_quad %sum, %bytes, %bytes : vector<8xi8> into vector<4xi32>
  return
}

// -----

func.func @matrix_with_a_group_for_each_lane(%sum: vector<4xi32>, %bytes: vector<32xi8>) {
  // expected-error @+1 {{has 32 inputs, must have 16}}
  %0 = tosaic_cpu.dot byte_matrix %sum, %bytes, %bytes : vector<32xi8> into vector<4xi32>
  return
}

// -----

func.func @short_table(%table: vector<255xi8>, %indices: vector<16xi8>) {
  // expected-error @+1 {{of length 256}}
  %0 = tosaic_cpu.lookup %table[%indices] : vector<255xi8>, vector<16xi8>
  return
}

// -----

!m = memref<4x4xf32>
func.func @map_without_the_window(%m: !m) {
  // expected-error @+1 {{needs an input map from 3 loops to the input's dimensions}}
  tosaic_cpu.contract float ins(%m, %m : !m, !m) outs(%m : !m)
      {window = array<i64: 4>, input_map = affine_map<(m, n) -> (m, n)>,
       batch_loops = array<i64>, run_loops = 1, channel_tile = 4}
  return
}

// -----

!m = memref<4x4xf32>
func.func @run_beyond_the_window(%m: !m) {
  // expected-error @+1 {{has a run of 2 loops in a window of 1}}
  tosaic_cpu.contract float ins(%m, %m : !m, !m) outs(%m : !m)
      {window = array<i64: 4>, input_map = affine_map<(m, n, k) -> (m, k)>,
       batch_loops = array<i64>, run_loops = 2, channel_tile = 4}
  return
}

// -----

!m = memref<4x4xf32>
func.func @winograd_without_scratch(%m: !m) {
  // expected-error @+1 {{needs a scratch for winograd or sparse_float, and only then}}
  tosaic_cpu.contract float ins(%m, %m : !m, !m) outs(%m : !m)
      {window = array<i64: 4>, input_map = affine_map<(m, n, k) -> (m, k)>,
       batch_loops = array<i64>, run_loops = 1, channel_tile = 4, winograd = 2, tiles_per_pass = 1}
  return
}

// -----

!m = memref<4x4xf32>
func.func @sparse_without_scratch(%m: !m) {
  // expected-error @+1 {{needs a scratch for winograd or sparse_float, and only then}}
  tosaic_cpu.contract sparse_float ins(%m, %m : !m, !m) outs(%m : !m)
      {window = array<i64: 4>, input_map = affine_map<(m, n, k) -> (m, k)>,
       batch_loops = array<i64>, run_loops = 1, channel_tile = 4}
  return
}

// -----

!m = memref<4x4xf32>
func.func @winograd_without_passes(%m: !m) {
  // expected-error @+1 {{needs both or neither of winograd and tiles_per_pass}}
  tosaic_cpu.contract float ins(%m, %m : !m, !m) outs(%m : !m)
      {window = array<i64: 4>, input_map = affine_map<(m, n, k) -> (m, k)>,
       batch_loops = array<i64>, run_loops = 1, channel_tile = 4, winograd = 2}
  return
}

// -----

func.func @view_of_open_size(%bytes: memref<64xi8>) {
  // expected-error @+1 {{must be statically shaped memref}}
  %0 = tosaic_cpu.view %bytes[0] : memref<64xi8> to memref<?xf32>
  return
}

// RUN: split-file %s %t
// RUN: tosaic-opt %t/any.mlir -tosaic-attach-target='target=aarch64 cpu=neoverse-n1' -tosaic-select-instructions | FileCheck %s --check-prefixes=CHECK,NEON --implicit-check-not=tosaic_cpu
// RUN: tosaic-opt %t/any.mlir -tosaic-attach-target='target=x86_64 cpu=haswell' -tosaic-select-instructions | FileCheck %s --check-prefixes=CHECK,AVX2 --implicit-check-not=tosaic_cpu
// RUN: tosaic-opt %t/dot.mlir -tosaic-attach-target='target=aarch64 cpu=neoverse-n1' -tosaic-select-instructions | FileCheck %s --check-prefix=DOT
// RUN: tosaic-opt %t/dot.mlir -tosaic-attach-target='target=aarch64 cpu=cortex-a53' -tosaic-select-instructions -verify-diagnostics

//--- any.mlir
!v = vector<8xi32>

// CHECK-LABEL: @single_round
// NEON: "llvm.aarch64.neon.sqdmulh"
// NEON: "llvm.aarch64.neon.srshl"
// AVX2-COUNT-2: arith.muli {{.*}} : vector<4xi64>
func.func @single_round(%x: !v, %m: !v, %s: !v) -> !v {
  %0 = tosaic_cpu.apply_scale %x, %m, %s {min_shift = 32 : i32} : !v
  return %0 : !v
}

// CHECK-LABEL: @double_round
// NEON: "llvm.aarch64.neon.sqrdmulh"
// NEON: arith.shrsi
// NEON: "llvm.aarch64.neon.srshl"
func.func @double_round(%x: !v, %m: !v, %s: !v) -> !v {
  %0 = tosaic_cpu.apply_scale %x, %m, %s {double_round, min_shift = 32 : i32} : !v
  return %0 : !v
}

// CHECK-LABEL: @saturate
// NEON: "llvm.aarch64.neon.sqxtn"
// AVX2: "llvm.x86.avx2.packssdw"
// AVX2: "llvm.x86.avx2.packsswb"
func.func @saturate(%x: vector<32xi32>) -> vector<32xi8> {
  %least = arith.constant dense<-128> : vector<32xi32>
  %most = arith.constant dense<127> : vector<32xi32>
  %0 = arith.maxsi %x, %least : vector<32xi32>
  %1 = arith.minsi %0, %most : vector<32xi32>
  %2 = arith.trunci %1 : vector<32xi32> to vector<32xi8>
  return %2 : vector<32xi8>
}

// CHECK-LABEL: @lookup
// NEON: "llvm.aarch64.neon.tbl4"
// NEON-COUNT-3: "llvm.aarch64.neon.tbx4"
// AVX2-COUNT-16: "llvm.x86.avx2.pshuf.b"
func.func @lookup(%table: vector<256xi8>, %x: vector<32xi8>) -> vector<32xi8> {
  %0 = tosaic_cpu.lookup %table[%x] : vector<256xi8>, vector<32xi8>
  return %0 : vector<32xi8>
}

// CHECK-LABEL: @no_library_call
// CHECK-NOT: math.tanh
// CHECK: math.fma
// CHECK-NOT: math.tanh
func.func @no_library_call(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.tanh %x : vector<8xf32>
  return %0 : vector<8xf32>
}

//--- dot.mlir
// The input comes last, where the instruction can take it from one lane.
// DOT: "llvm.aarch64.neon.sdot"(%arg0, %arg2, %arg1)
func.func @dot(%sum: vector<4xi32>, %x: vector<16xi8>, %w: vector<16xi8>) -> vector<4xi32> {
  // expected-error @+1 {{has no instruction on cortex-a53}}
  %0 = tosaic_cpu.dot byte_quad %sum, %x, %w : vector<16xi8> into vector<4xi32>
  return %0 : vector<4xi32>
}

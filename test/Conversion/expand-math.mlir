// RUN: tosaic-opt %s -tosaic-expand-math | FileCheck %s --check-prefix=BASELINE \
// RUN:   --implicit-check-not='math.{{[^a]}}' --implicit-check-not='{{extf|truncf}} {{.*}}f16'
// RUN: tosaic-opt %s -tosaic-expand-math='fma rounding-instructions f16-conversions' | FileCheck %s

// BASELINE-LABEL: @elementary
// CHECK-LABEL: @elementary
// CHECK: math.fma {{.*}} : vector<4xf32>
// CHECK: math.floor
func.func @elementary(%x: vector<4xf32>, %y: f32) -> (vector<4xf32>, f32) {
  %0 = math.exp %x : vector<4xf32>
  %1 = math.log %0 : vector<4xf32>
  %2 = math.tanh %1 : vector<4xf32>
  %3 = math.powf %2, %x : vector<4xf32>
  %4 = math.erf %y : f32
  %5 = math.sin %4 : f32
  %6 = math.cos %5 : f32
  %7 = math.floor %6 : f32
  %8 = math.ceil %7 : f32
  %9 = math.roundeven %8 : f32
  return %3, %9 : vector<4xf32>, f32
}

// BASELINE-LABEL: @conversions
// CHECK-LABEL: @conversions
// CHECK: arith.extf {{.*}} : f16 to f32
// CHECK-NOT: arith.truncf
// CHECK: arith.bitcast {{.*}} : i16 to bf16
func.func @conversions(%x: f16) -> bf16 {
  %0 = arith.extf %x : f16 to f32
  %1 = arith.truncf %0 : f32 to bf16
  return %1 : bf16
}

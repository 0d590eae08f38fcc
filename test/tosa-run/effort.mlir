// A quick effort leaves the kernels as the lowering made them: vectorised, but
// with their memref descriptors still in place.

// DEFINE: %{emit} = tosa-run %s --target aarch64 --emit llvm-ir
// RUN: %{emit} --effort quick | FileCheck %s --check-prefix QUICK
// RUN: %{emit} --effort full | FileCheck %s --implicit-check-not insertvalue
// RUN: %{emit} | FileCheck %s --implicit-check-not insertvalue

// QUICK: insertvalue
// QUICK: fadd <{{[0-9]+}} x float>
// CHECK: fadd <{{[0-9]+}} x float>
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = tosaic.add %x, %x : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

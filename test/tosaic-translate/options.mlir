// A model is checked against the profiles. Options that would change nothing are refused.

// RUN: tosaic-translate %s --profiles=PRO-FP | FileCheck %s
// RUN: not tosaic-translate %s --profiles=PRO-INT 2>&1 | FileCheck %s --check-prefix=PROFILE
// RUN: not tosaic-translate %s --cpu=haswell 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not tosaic-translate %s -o %t.JSON 2>&1 | FileCheck %s --check-prefix=NAME

// CHECK: tosaic.exp
// PROFILE: options.mlir{{.*}}PRO-FP
// CPU: Unknown command line argument '--cpu=haswell'
// NAME: .json is not among the formats of --to
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosaic.exp %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

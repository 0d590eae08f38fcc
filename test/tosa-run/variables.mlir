// A variable changes once a run, even where a run is repeated against guard pages.

// RUN: %run_on_each_cpu %s --repeat 3 --print | FileCheck %s
// RUN: tosa-run %s --repeat 3 --print | FileCheck %s
// CHECK: {{^}}2{{$}}
// CHECK: {{^}}4{{$}}
// CHECK: {{^}}8{{$}}

tosaic.variable @power : tensor<1xf32> = dense<1.0> : tensor<1xf32>

func.func @main() -> tensor<1xf32> {
  %old = tosaic.variable_read @power : tensor<1xf32>
  %new = tosaic.add %old, %old : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  tosaic.variable_write @power, %new : tensor<1xf32>
  return %new : tensor<1xf32>
}

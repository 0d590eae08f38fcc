// RUN: %run_on_each_cpu %s --no-fold --print | FileCheck %s
// RUN: tosa-run %s --lowering loops --no-fold --print | FileCheck %s

// The NaNs are signalling ones, which some instructions would not ignore.
func.func @main() -> (tensor<2x3xf16>, tensor<2x3xf16>, tensor<2x3xf16>, tensor<2x1xf32>, tensor<2xi32>, tensor<2xi32>) {
  %x = tosaic.const dense<[[0x7C01, 1.0, -2.0], [0x7C01, 0x7C01, 0x7C01]]> : tensor<2x3xf16>
  %y = tosaic.const dense<[[3.0, 0x7C01, 4.0]]> : tensor<1x3xf16>
  %z = tosaic.const dense<[[-1.0, 0x7F800001, 5.0], [0x7F800001, 0x7F800001, 0x7F800001]]> : tensor<2x3xf32>

  // CHECK: {{^}}3 1 -2 3 nan 4{{$}}
  %0 = tosaic.minimum %x, %y nan_mode IGNORE : (tensor<2x3xf16>, tensor<1x3xf16>) -> tensor<2x3xf16>
  // CHECK: {{^}}nan nan 4 nan nan nan{{$}}
  %1 = tosaic.maximum %x, %y : (tensor<2x3xf16>, tensor<1x3xf16>) -> tensor<2x3xf16>
  // CHECK: {{^}}-1 0 -1 -1 -1 -1{{$}}
  %2 = tosaic.clamp %x min_val(-1.0 : f16) max_val(0.0 : f16) nan_mode IGNORE : (tensor<2x3xf16>) -> tensor<2x3xf16>
  // CHECK: {{^}}5 nan{{$}}
  %3 = tosaic.reduce_max %z axis 1 nan_mode IGNORE : (tensor<2x3xf32>) -> tensor<2x1xf32>
  // CHECK: {{^}}2 0{{$}}
  %4 = tosaic.argmax %z axis 1 nan_mode IGNORE : (tensor<2x3xf32>) -> tensor<2xi32>
  // CHECK: {{^}}1 0{{$}}
  %5 = tosaic.argmax %z axis 1 : (tensor<2x3xf32>) -> tensor<2xi32>
  return %0, %1, %2, %3, %4, %5 : tensor<2x3xf16>, tensor<2x3xf16>, tensor<2x3xf16>, tensor<2x1xf32>, tensor<2xi32>, tensor<2xi32>
}

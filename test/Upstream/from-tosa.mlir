// RUN: tosaic-opt %s --split-input-file --tosaic-from-tosa=input-shapes=image=2x6x6x1 | FileCheck %s

// Open dimensions follow from the input, through every kind of shape rule.
// CHECK-LABEL: @open_dimensions(
// CHECK-SAME: tensor<2x6x6x1xf32> {tosaic.name = "image"}
// CHECK-SAME: tensor<2x4x3xf32> {tosaic.name = "real"}, tensor<2x4x3xf32> {tosaic.name = "imag"}
// CHECK: max_pool2d {{.*}} nan_mode IGNORE : {{.*}} -> tensor<2x3x3x1xf32>
// CHECK: resize {{.*}} mode BILINEAR : {{.*}} -> tensor<2x5x5x1xf32>
// CHECK: slice {{.*}} start [0, 1, 1, 0] size [2, 4, 4, 1]
// CHECK: reshape {{.*}} shape [2, 4, 4]
func.func @open_dimensions(%x: tensor<?x?x?x1xf32>) -> (tensor<*xf32>, tensor<?x4x?xf32>)
    attributes {tf.entry_function = {inputs = "image", outputs = "real,imag"}} {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %start = tosa.const_shape {values = dense<[0, 1, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<-1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %shape = tosa.const_shape {values = dense<[-1, 4, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>,
      pad = array<i64: 0, 0, 0, 0>, nan_mode = IGNORE} : (tensor<?x?x?x1xf32>) -> tensor<?x?x?x1xf32>
  %1 = tosa.resize %0, %scale, %none, %none {mode = BILINEAR}
      : (tensor<?x?x?x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x?x?x?xf32>
  %2 = tosa.slice %1, %start, %size
      : (tensor<?x?x?x?xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<?x?x?x?xf32>
  %3 = tosa.reshape %2, %shape : (tensor<?x?x?x?xf32>, !tosa.shape<3>) -> tensor<?x4x4xf32>
  %4:2 = tosa.rfft2d %3 : (tensor<?x4x4xf32>) -> (tensor<?x4x?xf32>, tensor<?x4x?xf32>)
  %5 = tensor.cast %4#0 : tensor<?x4x?xf32> to tensor<*xf32>
  return %5, %4#1 : tensor<*xf32>, tensor<?x4x?xf32>
}

// -----

// Quantised types leave their parameters on the boundary.
// CHECK-LABEL: @quantized(
// CHECK-SAME: tensor<2xi8> {tosaic.scale = 5.000000e-01 : f64, tosaic.unsigned, tosaic.zero_point = 128 : i64}
// CHECK: tosaic.const dense<[1, -1]> : tensor<2xi8>
// CHECK: tosaic.concat {{.*}} -> tensor<4xi8>
!q = !quant.uniform<u8:f32, 0.5:128>
func.func @quantized(%x: tensor<2x!q>) -> tensor<4x!q> {
  %c = "tosa.const"() <{values = dense<[1, 255]> : tensor<2xui8>}> : () -> tensor<2x!q>
  %y = tosa.concat %x, %c {axis = 0 : i32} : (tensor<2x!q>, tensor<2x!q>) -> tensor<4x!q>
  return %y : tensor<4x!q>
}

// -----

// Calls are inlined, once for each shape, and only the entry is kept.
// CHECK-NOT: @twice
// CHECK-LABEL: @main(
// CHECK-NEXT: tosaic.add %arg0, %arg0 {{.*}} -> tensor<2xf32>
// CHECK-NEXT: tosaic.add %arg1, %arg1 {{.*}} -> tensor<3xf32>
// CHECK-NEXT: return
func.func @twice(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = tosa.add %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func @main(%a: tensor<2xf32>, %b: tensor<3xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %open_a = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  %open_b = tensor.cast %b : tensor<3xf32> to tensor<?xf32>
  %0 = call @twice(%open_a) : (tensor<?xf32>) -> tensor<?xf32>
  %1 = call @twice(%open_b) : (tensor<?xf32>) -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// -----

// CHECK-LABEL: @int64_at_the_boundary(
// CHECK-NEXT: tosaic.narrow
// CHECK-NEXT: tosaic.widen
func.func @int64_at_the_boundary(%x: tensor<2xi64>) -> tensor<2xi64> {
  %0 = tosa.cast %x : (tensor<2xi64>) -> tensor<2xi32>
  %1 = tosa.cast %0 : (tensor<2xi32>) -> tensor<2xi64>
  return %1 : tensor<2xi64>
}

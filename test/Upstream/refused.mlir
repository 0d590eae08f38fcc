// A broken rule gives status 2 and the rule's name, and any other fault status 3.
// RUN: split-file %s %t
// DEFINE: %{refuse} = sh -c 'tosa-run --emit tosaic "$@" 2>&1; echo status $?' sh
// RUN: %{refuse} %t/input-count.mlir | FileCheck %t/input-count.mlir
// RUN: %{refuse} %t/output-count.mlir | FileCheck %t/output-count.mlir
// RUN: %{refuse} %t/no-axis.mlir | FileCheck %t/no-axis.mlir
// RUN: %{refuse} %t/named.mlir | FileCheck %t/named.mlir
// RUN: %{refuse} %t/two-open-sizes.mlir | FileCheck %t/two-open-sizes.mlir
// RUN: %{refuse} %t/uneven-size.mlir | FileCheck %t/uneven-size.mlir
// RUN: %{refuse} %t/contradiction.mlir | FileCheck %t/contradiction.mlir
// RUN: %{refuse} %t/zero-size.mlir | FileCheck %t/zero-size.mlir
// RUN: %{refuse} %t/unsigned.mlir | FileCheck %t/unsigned.mlir
// RUN: %{refuse} %t/short-constant.mlir | FileCheck %t/short-constant.mlir
// RUN: %{refuse} %t/redeclared.mlir | FileCheck %t/redeclared.mlir
// RUN: %{refuse} %t/leftovers.mlir | FileCheck %t/leftovers.mlir
// RUN: %{refuse} %t/open.mlir | FileCheck %t/open.mlir
// RUN: %{refuse} %t/wrong-shape.mlir --input-shape 0=2x4 | FileCheck %t/wrong-shape.mlir
// RUN: %{refuse} %t/cycle.mlir | FileCheck %t/cycle.mlir
// RUN: %{refuse} %t/recursion.mlir | FileCheck %t/recursion.mlir
// RUN: %{refuse} %t/undefined.mlir | FileCheck %t/undefined.mlir
// RUN: %{refuse} %t/two-entries.mlir | FileCheck %t/two-entries.mlir

//--- input-count.mlir
// CHECK: ADD 'add_1': WrongInputList: there are 1 inputs, must be 2
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %y = "tosa.add"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

//--- output-count.mlir
// CHECK: WrongOutputList: there are 2 outputs, must be 1
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %y:2 = "tosa.abs"(%x) : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>)
  return
}

//--- no-axis.mlir
// CHECK: WrongAttribute: axis must be given
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %y = "tosa.reverse"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

//--- named.mlir
// CHECK: named.mlir:{{.*}}REVERSE 'flipped': AxisSmallerZero
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %y = tosa.reverse %x {axis = -1 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32> loc("flipped")
  return
}

//--- two-open-sizes.mlir
// CHECK: ReshapeOutputSizeMultiInference: 2 sizes are -1
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %s = tosa.const_shape {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.reshape %x, %s : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return
}

//--- uneven-size.mlir
// CHECK: ReshapeOutputSizeNonInteger: a size is 4, must divide 6
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %s = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.reshape %x, %s : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
  return
}

//--- contradiction.mlir
// CHECK: DimensionMismatch: the shape of the output is [2, 4], must be [2, 3]
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %y = tosa.abs %x : (tensor<2x3xf32>) -> tensor<?x4xf32>
  return
}

//--- zero-size.mlir
// CHECK: DimensionSmallerOne
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %y = tosa.abs %x : (tensor<2x3xf32>) -> tensor<0x3xf32>
  return
}

//--- unsigned.mlir
// CHECK: WrongInputType: an input is 'tensor<2xui8>', must be signed
// CHECK: status 2
func.func @main(%x: tensor<2xui8>) {
  %y = tosa.reduce_max %x {axis = 0 : i32} : (tensor<2xui8>) -> tensor<1xui8>
  return
}

//--- short-constant.mlir
// CHECK: ConstantShapeMismatch
// CHECK: status 2
func.func @main(%x: tensor<2x3xf32>) {
  %y = "tosa.const"() <{values = dense<1> : tensor<2xi8>}> : () -> tensor<3xi8>
  return
}

//--- redeclared.mlir
// CHECK: VariableRedeclared: "v" is declared twice
// CHECK: status 2
tosa.variable @v : tensor<2xf32>
tosa.variable @v : tensor<2xf32>
func.func @main(%x: tensor<2x3xf32>) {
  return
}

//--- leftovers.mlir
// CHECK: not part of TOSA 1.0: tfl.top_k (2), tosa.dim (1)
// CHECK: status 3
func.func @main(%x: tensor<2x3xf32>) {
  %a = "tfl.top_k"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %b = "tfl.top_k"(%a) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %d = tosa.dim %b {axis = 0 : i32} : (tensor<2x3xf32>) -> !tosa.shape<1>
  return
}

//--- open.mlir
// CHECK: input '0' is 'tensor<?x3xf32>'; fix its open dimensions with --input-shape
// CHECK: status 3
func.func @main(%x: tensor<?x3xf32>) {
  return
}

//--- wrong-shape.mlir
// CHECK: cannot have the shape [2, 4]
// CHECK: status 3
func.func @main(%x: tensor<?x3xf32>) {
  return
}

//--- cycle.mlir
// CHECK: uses a tensor that no earlier op makes
// CHECK: status 3
func.func @main(%x: tensor<2x3xf32>) {
  %a = tosa.abs %b : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %b = tosa.abs %a : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

//--- recursion.mlir
// CHECK: a graph runs itself, or nests past the limit of 64
// CHECK: status 3
func.func @main(%x: tensor<2x3xf32>) {
  call @main(%x) : (tensor<2x3xf32>) -> ()
  return
}

//--- undefined.mlir
// CHECK: the function @other is not defined
// CHECK: status 3
func.func private @other(tensor<2x3xf32>)
func.func @main(%x: tensor<2x3xf32>) {
  call @other(%x) : (tensor<2x3xf32>) -> ()
  return
}

//--- two-entries.mlir
// CHECK: there is no function 'main'; choose the entry among 'a', 'b'
// CHECK: status 3
func.func @a() {
  return
}
func.func @b() {
  return
}

// RUN: tosaic-opt %s -split-input-file -verify-diagnostics -tosaic-attach-target='target=aarch64 cpu=cortex-a55' -tosaic-kernels-to-llvm | FileCheck %s

// CHECK: module attributes {llvm.target_triple = "aarch64-unknown-linux-gnu"

// CHECK-LABEL: llvm.func @graph(%arg0: !llvm.ptr, %arg1: !llvm.ptr)
// CHECK-SAME: target_cpu = "cortex-a55"
// CHECK: %[[OFFSET:.+]] = llvm.mlir.constant(64 : i64)
// CHECK: llvm.getelementptr %{{.*}}[%[[OFFSET]]] : (!llvm.ptr, i64) -> !llvm.ptr, i8
// CHECK: llvm.call @kernel({{.*}}) : (!llvm.ptr, !llvm.ptr) -> ()
func.func @graph(%x: memref<4xf32>, %arena: memref<128xi8>) {
  %y = tosaic_cpu.view %arena[64] : memref<128xi8> to memref<4xf32>
  call @kernel(%x, %y) : (memref<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: llvm.func internal @kernel(%arg0: !llvm.ptr {llvm.noalias}, %arg1: !llvm.ptr {llvm.noalias})
func.func private @kernel(%x: memref<4xf32>, %y: memref<4xf32>) {
  return
}

// -----

// CUSTOM operators of one name call one C function, whatever their shapes.
// CHECK: llvm.func @blur(!llvm.ptr)
// CHECK-NOT: @blur_0
// CHECK-COUNT-2: llvm.call @blur(
func.func private @blur(memref<4xf32>) attributes {tosaic.symbol = "blur"}
func.func private @blur_0(memref<8xf32>) attributes {tosaic.symbol = "blur"}
func.func @custom(%x: memref<4xf32>, %y: memref<8xf32>) {
  call @blur(%x) : (memref<4xf32>) -> ()
  call @blur_0(%y) : (memref<8xf32>) -> ()
  return
}

// -----

func.func private @blur(memref<4xf32>) attributes {tosaic.symbol = "blur"}
// expected-error @+1 {{CUSTOM operators call "blur" with 1 and with 2 arguments}}
func.func private @blur_0(memref<4xf32>, memref<4xf32>) attributes {tosaic.symbol = "blur"}

// RUN: tosaic-opt %s --tosaic-dispatch-parallel | FileCheck %s

llvm.func @kernel(!llvm.ptr, i64) attributes {tosaic.parts = 2}
// CHECK-LABEL: llvm.func internal @kernel.task(
// CHECK:         llvm.call @kernel(%{{.+}}, %arg1)

// CHECK-LABEL: llvm.func internal @kernel.dispatch(
// CHECK:         llvm.call @kernel.all(%arg0)
// CHECK:         %[[TASK:.+]] = llvm.mlir.addressof @kernel.task
// CHECK:         %[[PARTS:.+]] = llvm.mlir.constant(2 : i64)
// CHECK:         llvm.call %arg1(%arg2, %[[TASK]], %{{.+}}, %[[PARTS]])
llvm.func @kernel.all(!llvm.ptr) attributes {tosaic.task = @kernel}

// CHECK-LABEL: llvm.func @graph(
// CHECK-SAME:    tosaic.parallel
// CHECK:         llvm.call @kernel.dispatch(%arg0, %arg1, %arg2)
llvm.func @graph(%arena: !llvm.ptr) -> i32 attributes {tosaic.arena_bytes = 64} {
  llvm.call @kernel.all(%arena) : (!llvm.ptr) -> ()
  %status = llvm.mlir.zero : i32
  llvm.return %status : i32
}

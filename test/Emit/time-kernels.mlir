// RUN: tosaic-opt %s --tosaic-time-kernels | FileCheck %s

llvm.func @conv(!llvm.ptr)

// CHECK-LABEL: llvm.func @graph(%arg0: !llvm.ptr, %arg1: !llvm.ptr)
// CHECK-SAME:    tosaic.kernels = [{macs = 64 : i64, name = "conv", operators = ["sums", "relu"]}]
// CHECK-NEXT:  %[[START:.+]] = llvm.call_intrinsic "llvm.readcyclecounter"
// CHECK-NEXT:  llvm.call @conv
// CHECK-NEXT:  %[[END:.+]] = llvm.call_intrinsic "llvm.readcyclecounter"
// CHECK-NEXT:  llvm.sub %[[END]], %[[START]]
// CHECK:       llvm.store
llvm.func @graph(%arena: !llvm.ptr) -> i32 attributes {tosaic.arena_bytes = 64} {
  llvm.call @conv(%arena) {tosaic.macs = 64} : (!llvm.ptr) -> () loc(fused["sums", "relu"])
  %status = llvm.mlir.zero : i32
  llvm.return %status : i32
}

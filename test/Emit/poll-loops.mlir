// RUN: tosaic-opt %s --tosaic-poll-loops | FileCheck %s

llvm.func @step(!llvm.ptr)

// CHECK-LABEL: llvm.func @graph(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr)
// CHECK-SAME:    tosaic.interruptible
// CHECK:       ^bb1:
// CHECK:         llvm.call %arg1(%arg2)
// CHECK:         %[[STOPPED:.+]] = llvm.mlir.constant(-2 : i32)
// CHECK-NEXT:    llvm.return %[[STOPPED]]
// CHECK:         llvm.call @step
// CHECK-NEXT:    llvm.br ^bb1
llvm.func @graph(%arena: !llvm.ptr) -> i32 attributes {tosaic.arena_bytes = 64} {
  llvm.br ^loop
^loop:
  llvm.call @step(%arena) : (!llvm.ptr) -> ()
  llvm.br ^loop
}

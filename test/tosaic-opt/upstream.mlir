// RUN: tosaic-opt %s --canonicalize | FileCheck %s

// Upstream's dialects and passes are there beside ours.

// CHECK-LABEL: func @fold
// CHECK-NEXT: arith.constant 5 : i32
func.func @fold() -> i32 {
  %a = arith.constant 2 : i32
  %b = arith.constant 3 : i32
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// RUN: tosaic-opt %s -tosaic-return-status | FileCheck %s --implicit-check-not=cf.assert

// Equal messages share a status.
// CHECK: module attributes {tosaic.checks = ["too large", "negative"]}

// CHECK-LABEL: @checked(%arg0: i1, %arg1: i1) -> i32
// CHECK: %[[FIRST:.+]] = arith.constant 1 : i32
// CHECK: cf.cond_br %arg0, ^{{.*}}, ^[[FAILED:.+]]
// CHECK: ^[[FAILED]]:
// CHECK-NEXT: return %[[FIRST]]
// CHECK: arith.constant 1 : i32
func.func private @checked(%a: i1, %b: i1) {
  cf.assert %a, "too large"
  cf.assert %b, "too large"
  return
}

// CHECK-LABEL: @unchecked() {
func.func private @unchecked() {
  return
}

// CHECK-LABEL: @graph(%arg0: i1) -> i32
// CHECK: call @unchecked() : () -> ()
// CHECK: %[[STATUS:.+]] = call @checked
// CHECK: return %[[STATUS]]
// CHECK: %[[SECOND:.+]] = arith.constant 2 : i32
// CHECK: return %[[SECOND]]
// CHECK: %[[FINE:.+]] = arith.constant 0 : i32
// CHECK: return %[[FINE]]
func.func @graph(%a: i1) {
  call @unchecked() : () -> ()
  call @checked(%a, %a) : (i1, i1) -> ()
  cf.assert %a, "negative"
  return
}

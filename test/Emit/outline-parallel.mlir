// RUN: tosaic-opt %s --tosaic-outline-parallel | FileCheck %s

func.func private @kernel(%x: memref<8xi32>, %part: index) attributes {tosaic.parts = 2} {
  return
}
// CHECK-LABEL: func private @kernel.all(
// CHECK-SAME:    tosaic.task = @kernel
// CHECK:       scf.for %[[PART:.+]] = %c0 to %c2
// CHECK-NEXT:    call @kernel(%arg0, %[[PART]])

// CHECK-LABEL: func @graph
// CHECK-NOT:   scf.parallel
// CHECK:       call @kernel.all(%arg0) {tosaic.macs = 8
func.func @graph(%x: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%part) = (%c0) to (%c2) step (%c1) {
    func.call @kernel(%x, %part) {tosaic.macs = 8} : (memref<8xi32>, index) -> ()
  }
  return
}

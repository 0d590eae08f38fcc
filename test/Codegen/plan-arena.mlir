// RUN: tosaic-opt %s -tosaic-plan-arena | FileCheck %s --implicit-check-not=memref.alloc

!small = memref<10xf32>
!large = memref<32xf32>
func.func private @use(!small)
func.func private @use_both(!small, !large)

// Sizes are rounded up to 64 bytes, and the last buffer takes the first one's place.
// CHECK-LABEL: @chain(%arg0: memref<192xi8>) attributes {tosaic.arena_bytes = 192 : i64}
// CHECK-NEXT: tosaic_cpu.view %arg0[128]
// CHECK-NEXT: tosaic_cpu.view %arg0[0]
// CHECK-NEXT: tosaic_cpu.view %arg0[128]
func.func @chain(%arena: memref<0xi8>) attributes {tosaic.arena_bytes = 0} {
  %a = memref.alloc() : !small
  %b = memref.alloc() : !large
  %c = memref.alloc() : !small
  call @use_both(%a, %b) : (!small, !large) -> ()
  call @use_both(%c, %b) : (!small, !large) -> ()
  return
}

// A view keeps its buffer alive, and the bytes of variables stay reserved.
// CHECK-LABEL: @view({{.*}} {tosaic.arena_bytes = 256 : i64}
// CHECK-DAG: tosaic_cpu.view %arg0[64] {{.*}} to memref<32xf32>
// CHECK-DAG: tosaic_cpu.view %arg0[192]
func.func @view(%arena: memref<64xi8>) attributes {tosaic.arena_bytes = 64} {
  %a = memref.alloc() : !large
  %part = tosaic_cpu.view %a[4] : !large to !small
  %b = memref.alloc() : !small
  call @use(%part) : (!small) -> ()
  call @use(%b) : (!small) -> ()
  call @use(%part) : (!small) -> ()
  return
}

// The next iteration needs what this one has finished with.
// CHECK-LABEL: @loop({{.*}} {tosaic.arena_bytes = 128 : i64}
func.func @loop(%n: index, %arena: memref<0xi8>) attributes {tosaic.arena_bytes = 0} {
  %a = memref.alloc() : !small
  scf.for %i = %n to %n step %n {
    func.call @use(%a) : (!small) -> ()
    %b = memref.alloc() : !small
    func.call @use(%b) : (!small) -> ()
  }
  return
}

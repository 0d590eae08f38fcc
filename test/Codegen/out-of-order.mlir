// RUN: tosaic-opt %s -tosaic-to-linalg -o %t.tensors
// RUN: not tosaic-opt %t.tensors -tosaic-outline-kernels 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: takes 'tensor<4xf32>', but tosaic-outline-kernels must run on buffers

// RUN: tosaic-opt %t.tensors -tosaic-assign-buffers -o %t.buffers
// RUN: not tosaic-opt %t.buffers -tosaic-select-kernels 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: not tosaic-opt %t.buffers -tosaic-fuse-elementwise 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: not tosaic-opt %t.buffers -tosaic-assign-buffers 2>&1 | FileCheck %s --check-prefix=LATE
// LATE: takes 'memref<4xf32>', but tosaic-{{.*}} must run on tensors

// RUN: not tosaic-opt %t.tensors -tosaic-stage-vector=threads=0 2>&1 | FileCheck %s --check-prefix=THREADS
// RUN: not tosaic-opt %t.tensors -tosaic-stage-vector=threads=1025 2>&1 | FileCheck %s --check-prefix=THREADS
// THREADS: the number of threads is {{0|1025}}, must be from 1 to 1024

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosaic.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

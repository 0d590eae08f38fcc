// The weights, the input, the output and the arena all start at a guard page in
// the first run, and end at one in the second. No host has both CPUs, so a
// stand-in for QEMU sees at least one of the jobs.

// RUN: rm -rf %t && mkdir %t && ln -s %python %t/python3
// RUN: ln -s %S/Inputs/show_job.py %t/qemu-aarch64 && ln -s %S/Inputs/show_job.py %t/qemu-x86_64
// DEFINE: %{run} = env PATH=%t:%{binary_dir}/bin tosa-run %s --random-inputs --guard-pages
// RUN: %{run} --target=aarch64 > %t/jobs && %{run} --target=x86_64 >> %t/jobs
// RUN: FileCheck %s --match-full-lines < %t/jobs

// CHECK-COUNT-4: 0 from a guard, 65536 to the next
// CHECK-NEXT: {{.*}}, 128 to the next
// CHECK-NEXT: {{.*}}, 12 to the next
// CHECK-NEXT: {{.*}}, 96 to the next
// CHECK-NEXT: {{.*}}, 128 to the next

func.func @main(%rows: tensor<1x3xi32>) -> tensor<1x3x8xi32> {
  %weights = tosaic.const dense<[[
      [0, 1, 2, 3, 4, 5, 6, 7], [1, 2, 3, 4, 5, 6, 7, 0],
      [2, 3, 4, 5, 6, 7, 0, 1], [3, 4, 5, 6, 7, 0, 1, 2]]]> : tensor<1x4x8xi32>
  %0 = tosaic.gather %weights, %rows : (tensor<1x4x8xi32>, tensor<1x3xi32>) -> tensor<1x3x8xi32>
  %1 = tosaic.gather %0, %rows : (tensor<1x3x8xi32>, tensor<1x3xi32>) -> tensor<1x3x8xi32>
  return %1 : tensor<1x3x8xi32>
}

// RUN: rm -rf %t && mkdir -p %t
// RUN: %python -c "import numpy as np; np.save(r'%t/x y.npy', np.float32([0.1, -np.inf, np.nan]))"

// RUN: %run_on_each_cpu %s --input "x=%t/x y.npy" --print | FileCheck %s --match-full-lines
// RUN: tosa-run %s --input "0=%t/x y.npy" --print | FileCheck %s --match-full-lines
// CHECK:      ../size: 3xf32
// CHECK-NEXT: 0.1{{0*1?}} inf nan
// CHECK-NEXT: same: 3xi1
// CHECK-NEXT: 1 1 0
// CHECK-NEXT: same_2: 3xf32
// CHECK-NEXT: 0.1{{0*1?}} -inf nan

// Each output gets a file of its own, inside the folder whatever its name.
// RUN: tosa-run %s --input "x=%t/x y.npy" --output-dir %t/new/out
// RUN: %python -c "import numpy as np, pathlib; \
// RUN:   print(sorted(str(np.load(p)) for p in pathlib.Path(r'%t/new/out').iterdir()))" \
// RUN:   | FileCheck %s --check-prefix=FILES
// FILES: ['[ 0.1 -inf nan]', '[ True True False]', '[0.1 inf nan]']

// Random inputs depend on the seed and on nothing else.
// RUN: tosa-run %s --random-inputs --print > %t/first
// RUN: tosa-run %s --random-inputs --print --target aarch64 | diff - %t/first
// RUN: tosa-run %s --random-inputs --print --seed 1 | not diff - %t/first

// RUN: tosa-run %s --bench --bench-seconds 0 --json | FileCheck %s --check-prefix=JSON
// JSON: {"arena_bytes":{{[0-9]+}},"compile_ms":{{.+}},"median_us":{{.+}},"min_us":{{.+}}}

// RUN: tosa-run %s --profile --bench-seconds 0 | FileCheck %s --check-prefix=PROFILE
// PROFILE: us share GMAC/s kernel operators
// PROFILE-DAG: % - {{.+}} magnitude
// PROFILE-DAG: % - {{.+}} comparison
// PROFILE: median {{.+}} us

func.func @main(%x: tensor<3xf32> {tosaic.name = "x"})
    -> (tensor<3xf32> {tosaic.name = "../size"}, tensor<3xi1> {tosaic.name = "same"},
        tensor<3xf32> {tosaic.name = "same"}) {
  %size = tosaic.abs %x : (tensor<3xf32>) -> tensor<3xf32> loc("magnitude")
  %same = tosaic.equal %x, %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1> loc("comparison")
  return %size, %same, %x : tensor<3xf32>, tensor<3xi1>, tensor<3xf32>
}

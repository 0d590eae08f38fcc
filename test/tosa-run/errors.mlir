// Each mistake has a message that names it, and the documented exit status.

// RUN: rm -rf %t && mkdir -p %t && cd %t
// RUN: %python -c "import numpy as np; np.save('zeros', np.zeros(2, np.int32)); \
// RUN:   np.save('long', np.ones(3, np.int32)); np.save('float', np.ones(2, np.float32))"
// RUN: head -c 130 zeros.npy > cut.npy

// DEFINE: %{run} = sh -c 'tosa-run "$@" 2>&1; echo "status $?"' sh

// RUN: %{run} %s --input x=zeros.npy > log
// CHECK: {{^}}status 0

// RUN: %{run} %s --input x=zeros.npy --checked >> log
// RUN: %{run} %s --input x=zeros.npy --checked --target aarch64 >> log
// CHECK-NEXT: errors.mlir: INTDIV 'quotient':
// CHECK-NEXT: status 1
// CHECK-NEXT: errors.mlir: INTDIV 'quotient':
// CHECK-NEXT: status 1

// RUN: %{run} %examples/refused-pool/graph.mlir >> log
// CHECK-NEXT: graph.mlir:{{.*}} MAX_POOL2D {{.*}}PadLargerEqualKernel:
// CHECK-NEXT: status 2

// RUN: %{run} missing.tosa >> log
// CHECK-NEXT: 'missing.tosa': No such file
// CHECK-NEXT: status 3

// RUN: %{run} %s >> log
// CHECK-NEXT: input 'x' (2xi32) needs --input or --random-inputs
// CHECK-NEXT: status 3

// RUN: %{run} %s --input y=zeros.npy >> log
// CHECK-NEXT: --input: the graph has no input 'y', only 'x'
// CHECK-NEXT: status 3

// RUN: %{run} %s --input x=zeros.npy --input 0=zeros.npy >> log
// CHECK-NEXT: input 'x' is given twice
// CHECK-NEXT: status 3

// RUN: %{run} %s --input zeros.npy >> log
// CHECK-NEXT: --input is 'zeros.npy', must be like name=file.npy
// CHECK-NEXT: status 3

// RUN: %{run} %s --input x=long.npy >> log
// CHECK-NEXT: long.npy: {{.*}}3xi32{{.*}}2xi32
// CHECK-NEXT: status 3

// RUN: %{run} %s --input x=float.npy >> log
// CHECK-NEXT: float.npy: {{.*}}2xf32{{.*}}2xi32
// CHECK-NEXT: status 3

// RUN: %{run} %s --input x=cut.npy >> log
// CHECK-NEXT: cut.npy:
// CHECK-NEXT: status 3

// RUN: %{run} %s --random-inputs --input-shape x=3 >> log
// CHECK-NEXT: input 'x' is 2xi32, and cannot be 3xi32
// CHECK-NEXT: status 3

// RUN: %{run} %s --random-inputs --output-dir zeros.npy/out >> log
// CHECK-NEXT: zeros.npy/out: Not a directory
// CHECK-NEXT: status 3

// RUN: %{run} %s --target aarch64 --cpu haswell >> log
// CHECK-NEXT: unknown CPU 'haswell' for target aarch64
// CHECK-NEXT: status 3

// RUN: %{run} %s --random-inputs --triple arm64-apple-macos >> log
// CHECK-NEXT: can be compiled here, but not run
// CHECK-NEXT: status 3

// RUN: %{run} %s --threads 0 >> log
// CHECK-NEXT: the number of threads is 0
// CHECK-NEXT: status 3

// RUN: %{run} %s --bench --guard-pages >> log
// CHECK-NEXT: code cannot be timed
// CHECK-NEXT: status 3

// RUN: %{run} %s --bench --bench-seconds nan >> log
// CHECK-NEXT: --bench-seconds is nan
// CHECK-NEXT: status 3

// RUN: %{run} %s --junit report.xml >> log
// CHECK-NEXT: option 'junit' does not apply to one model
// CHECK-NEXT: status 3

// RUN: %{run} %examples --print >> log
// CHECK-NEXT: option 'print' does not apply to a suite
// CHECK-NEXT: status 3

// RUN: %{run} %examples --entry other >> log
// CHECK-NEXT: option 'entry' does not apply to a suite
// CHECK-NEXT: status 3

// RUN: %{run} --test_desc %examples/gcd-loop/desc.json --input-shape a=3 >> log
// CHECK-NEXT: option 'input-shape' does not apply to --test_desc
// CHECK-NEXT: status 3

// RUN: %{run} %examples/refused-pool --level 9k >> log
// CHECK-NEXT: error: unknown level '9k'
// CHECK-NEXT: status 3

// RUN: %{run} %examples/refused-pool --extensions int17 >> log
// CHECK-NEXT: error: unknown extension 'int17'
// CHECK-NEXT: status 3

// RUN: %{run} %s %s >> log
// CHECK-NEXT: errors.mlir' is neither a desc.json nor a folder
// CHECK-NEXT: status 3

// RUN: %{run} zeros.npy >> log
// CHECK-NEXT: zeros.npy: not a model
// CHECK-NEXT: status 3

// RUN: %python -c "open('net.tflite', 'wb').write(bytes(4) + b'TFL3')"
// RUN: %{run} net.tflite >> log
// CHECK-NEXT: net.tflite: this is a TensorFlow Lite model; convert it with
// CHECK-NEXT: status 3

// RUN: sh -c 'tosa-run %s --random-inputs --print 2>&1 > /dev/full; echo "status $?"' >> log
// CHECK-NEXT: cannot write the standard output
// CHECK-NEXT: status 3

// RUN: %{run} %s --no-such-option >> log
// CHECK-NEXT: Unknown command line argument '--no-such-option'
// CHECK: status 3

// RUN: FileCheck %s < log

func.func @main(%x: tensor<2xi32> {tosaic.name = "x"}) -> tensor<2xi32> {
  %y = tosaic.intdiv %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32> loc("quotient")
  return %y : tensor<2xi32>
}

// RUN: split-file %s %t
// RUN: %run_on_each_cpu %t/order.mlir --checked --print | FileCheck %s
// RUN: not tosa-run %t/unwritten.mlir --checked 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// RUN: tosa-run %t/unwritten.mlir --print | FileCheck %s --check-prefix=ZERO

//--- order.mlir
// A read keeps its value when the variable is written afterwards, in a loop too.
// CHECK: {{^}}1 2{{$}}
// CHECK: {{^}}16 32{{$}}
// CHECK: {{^}}1 2{{$}}
tosaic.variable @state : tensor<2xf32> = dense<[1.0, 2.0]> : tensor<2xf32>
tosaic.variable @copy : tensor<2xf32>
func.func @main() -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %before = tosaic.variable_read @state : tensor<2xf32>
  tosaic.variable_write @copy, %before : tensor<2xf32>
  tosaic.while_loop : () -> () cond {
    %x = tosaic.variable_read @state : tensor<2xf32>
    %least = tosaic.reduce_min %x axis 0 : (tensor<2xf32>) -> tensor<1xf32>
    %ten = tosaic.const dense<10.0> : tensor<1xf32>
    %more = tosaic.greater %ten, %least : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xi1>
    tosaic.yield %more : tensor<1xi1>
  } body {
    %x = tosaic.variable_read @state : tensor<2xf32>
    %twice = tosaic.add %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    tosaic.variable_write @state, %twice : tensor<2xf32>
    tosaic.yield
  }
  %after = tosaic.variable_read @state : tensor<2xf32>
  %copied = tosaic.variable_read @copy : tensor<2xf32>
  return %before, %after, %copied : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

//--- unwritten.mlir
// UNWRITTEN: VARIABLE_READ {{.*}}: variable 'state' has not been written
// ZERO: {{^}}0 0{{$}}
tosaic.variable @state : tensor<2xi8>
func.func @main() -> tensor<2xi8> {
  %x = tosaic.variable_read @state : tensor<2xi8>
  return %x : tensor<2xi8>
}

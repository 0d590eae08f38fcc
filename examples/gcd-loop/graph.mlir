// Euclid's algorithm on 20 pairs at once, until every remainder is zero.
!ints = tensor<20xi32>
!flags = tensor<20xi1>

func.func @gcd(%a: !ints {tosaic.name = "a"}, %b: !ints {tosaic.name = "b"})
    -> (!ints {tosaic.name = "divisors"}) {
  %divisors, %zeros = tosaic.while_loop %a, %b : (!ints, !ints) -> (!ints, !ints) cond {
  ^bb0(%x: !ints, %y: !ints):
    %zero = tosaic.const dense<0> : tensor<1xi32>
    %running = tosaic.greater %y, %zero : (!ints, tensor<1xi32>) -> !flags
    %any = tosaic.reduce_any %running axis 0 : (!flags) -> tensor<1xi1>
    tosaic.yield %any : tensor<1xi1>
  } body {
  ^bb0(%x: !ints, %y: !ints):
    // A pair that has finished divides by itself, which changes nothing.
    %zero = tosaic.const dense<0> : tensor<1xi32>
    %running = tosaic.greater %y, %zero : (!ints, tensor<1xi32>) -> !flags
    %divisor = tosaic.select %running, %y, %x : (!flags, !ints, !ints) -> !ints
    %quotient = tosaic.intdiv %x, %divisor : (!ints, !ints) -> !ints
    %no_shift = tosaic.const dense<0> : tensor<1xi8>
    %multiple = tosaic.mul %quotient, %divisor, %no_shift : (!ints, !ints, tensor<1xi8>) -> !ints
    %remainder = tosaic.sub %x, %multiple : (!ints, !ints) -> !ints
    tosaic.yield %divisor, %remainder : !ints, !ints
  }
  return %divisors : !ints
}

// Operators other than products are vectorised too, at sizes that leave a remainder.

// DEFINE: %{name} =
// DEFINE: %{asm} = tosa-run %s --entry=%{name} --emit=asm
// DEFINE: %{check} = \
// DEFINE:   %{asm} --target=aarch64 --cpu=cortex-a53 | FileCheck %s --check-prefix=%{name}-ARM && \
// DEFINE:   %{asm} --target=x86_64 --cpu=haswell | FileCheck %s --check-prefix=%{name}-X86

!floats = tensor<1x9x9x37xf32>
!sums = tensor<1x9x9x37xi32>
!bytes = tensor<1x9x9x37xi8>
!i8 = tensor<1xi8>
!i32 = tensor<1xi32>

// REDEFINE: %{name} = broadcast
// RUN: %{check}
// broadcast-ARM: add v{{[0-9]+}}.4s
// broadcast-X86: vpaddd {{.*}}%ymm
func.func @broadcast(%x: !sums, %y: tensor<1x9x1x37xi32>) -> !sums {
  %0 = tosaic.add %x, %y : (!sums, tensor<1x9x1x37xi32>) -> !sums
  return %0 : !sums
}

// REDEFINE: %{name} = function
// RUN: %{check}
// function-ARM: fmla v{{[0-9]+}}.4s
// function-X86: vfmadd{{[0-9]+}}ps {{.*}}%ymm
func.func @function(%x: !floats) -> !floats {
  %0 = tosaic.sigmoid %x : (!floats) -> !floats
  return %0 : !floats
}

// REDEFINE: %{name} = max_pool
// RUN: %{check}
// max_pool-ARM: smax v{{[0-9]+}}.16b
// max_pool-X86: vpmaxsb {{.*}}%ymm
func.func @max_pool(%x: !bytes) -> tensor<1x5x5x37xi8> {
  %0 = tosaic.max_pool2d %x kernel [3, 3] stride [2, 2] pad [1, 1, 1, 1] : (!bytes) -> tensor<1x5x5x37xi8>
  return %0 : tensor<1x5x5x37xi8>
}

// REDEFINE: %{name} = average_pool
// RUN: %{check}
// average_pool-ARM: {{s?add[wl]?2?}} v{{[0-9]+}}.{{4s|8h}}
// average_pool-X86: vpadd{{[wd]}} {{.*}}%ymm
func.func @average_pool(%x: !bytes) -> !bytes {
  %zp = tosaic.const dense<3> : !i8
  %0 = tosaic.avg_pool2d %x, %zp, %zp kernel [3, 3] stride [1, 1] pad [1, 1, 1, 1] acc_type i32
      : (!bytes, !i8, !i8) -> !bytes
  return %0 : !bytes
}

// REDEFINE: %{name} = outer_reduction
// RUN: %{check}
// outer_reduction-ARM: fadd v{{[0-9]+}}.4s
// outer_reduction-X86: vaddps {{.*}}%ymm
func.func @outer_reduction(%x: !floats) -> tensor<1x1x9x37xf32> {
  %0 = tosaic.reduce_sum %x axis 1 : (!floats) -> tensor<1x1x9x37xf32>
  return %0 : tensor<1x1x9x37xf32>
}

// REDEFINE: %{name} = inner_reduction
// RUN: %{check}
// inner_reduction-ARM: smax v{{[0-9]+}}.4s
// inner_reduction-X86: vpmaxsd {{.*}}%ymm
func.func @inner_reduction(%x: !sums) -> tensor<1x9x9x1xi32> {
  %0 = tosaic.reduce_max %x axis 3 : (!sums) -> tensor<1x9x9x1xi32>
  return %0 : tensor<1x9x9x1xi32>
}

// REDEFINE: %{name} = rescale
// RUN: %{check}
// rescale-ARM: sqdmulh v{{[0-9]+}}.4s
// rescale-ARM: sqxtn v
// rescale-X86: vpmuldq {{.*}}%ymm
// rescale-X86: vpackssdw {{.*}}%ymm
func.func @rescale(%x: !sums) -> !bytes {
  %m = tosaic.const dense<1500000000> : !i32
  %s = tosaic.const dense<38> : !i8
  %in = tosaic.const dense<0> : !i32
  %out = tosaic.const dense<3> : !i8
  %0 = tosaic.rescale %x, %m, %s, %in, %out scale32 rounding_mode SINGLE_ROUND
      : (!sums, !i32, !i8, !i32, !i8) -> !bytes
  return %0 : !bytes
}

// REDEFINE: %{name} = table
// RUN: %{check}
// table-ARM: tbl v{{[0-9]+}}.16b
// table-X86: vpshufb {{.*}}%ymm
func.func @table(%x: !bytes, %table: tensor<256xi8>) -> !bytes {
  %0 = tosaic.table %x, %table : (!bytes, tensor<256xi8>) -> !bytes
  return %0 : !bytes
}

// REDEFINE: %{name} = pad
// RUN: %{check}
// pad-ARM: {{st(r|p|ur)}} q
// pad-ARM-NOT: ldrb
// pad-X86: vmov{{.*}} %ymm{{[0-9]+}}, {{.*}}(%r
// pad-X86-NOT: movzbl
func.func @pad(%x: !bytes) -> tensor<1x11x12x37xi8> {
  %zp = tosaic.const dense<3> : !i8
  %0 = tosaic.pad %x, %zp padding [0, 0, 1, 1, 1, 2, 0, 0] : (!bytes, !i8) -> tensor<1x11x12x37xi8>
  return %0 : tensor<1x11x12x37xi8>
}

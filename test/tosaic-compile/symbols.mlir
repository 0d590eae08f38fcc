// On no CPU does an object need more than memcpy, memmove and memset. These are the
// operators for which LLVM would call libm or its own runtime, at sizes that leave
// a remainder.

// DEFINE: %{options} =
// DEFINE: %{check} = tosaic-compile %s %{options} -o %t/tuned \
// DEFINE:   && tosaic-compile %s %{options} --lowering loops --checked -o %t/loops \
// DEFINE:   && llvm-nm --extern-only %t/tuned.o %t/loops.o \
// DEFINE:   | grep -vE ' U _?mem(cpy|move|set)$' \
// DEFINE:   | FileCheck %s --implicit-check-not=' U ' --implicit-check-not=' T '

// CHECK: T {{_?}}tuned_run{{$}}
// CHECK: T {{_?}}loops_run{{$}}

// RUN: %{check}
// REDEFINE: %{options} = --target x86_64
// RUN: %{check}
// REDEFINE: %{options} = --target x86_64 --cpu nehalem
// RUN: %{check}
// REDEFINE: %{options} = --target x86_64 --cpu haswell
// RUN: %{check}
// REDEFINE: %{options} = --target x86_64 --cpu sapphirerapids
// RUN: %{check}
// REDEFINE: %{options} = --target aarch64 --cpu cortex-a53
// RUN: %{check}
// REDEFINE: %{options} = --target aarch64 --cpu neoverse-n1
// RUN: %{check}
// REDEFINE: %{options} = --target aarch64 --cpu neoverse-v2
// RUN: %{check}
// REDEFINE: %{options} = --triple aarch64-linux-android
// RUN: %{check}
// REDEFINE: %{options} = --triple aarch64-none-elf
// RUN: %{check}
// REDEFINE: %{options} = --triple arm64-apple-macos --cpu apple-m1
// RUN: %{check}

!f32 = tensor<19xf32>
!f16 = tensor<19xf16>
!bf16 = tensor<19xbf16>
!fp8 = tensor<19xf8E4M3FN>
!i32 = tensor<19xi32>

func.func @main(%x: !f32, %h: !f16, %b: !bf16) -> (!f32, !f16, !bf16, !i32) {
  %floor = tosaic.floor %x : (!f32) -> !f32
  %exp = tosaic.exp %floor : (!f32) -> !f32
  %ceil = tosaic.ceil %exp : (!f32) -> !f32
  %log = tosaic.log %ceil : (!f32) -> !f32
  %tanh = tosaic.tanh %log : (!f32) -> !f32
  %erf = tosaic.erf %tanh : (!f32) -> !f32
  %sigmoid = tosaic.sigmoid %erf : (!f32) -> !f32
  %sin = tosaic.sin %sigmoid : (!f32) -> !f32
  %cos = tosaic.cos %sin : (!f32) -> !f32
  %rsqrt = tosaic.rsqrt %cos : (!f32) -> !f32
  %reciprocal = tosaic.reciprocal %rsqrt : (!f32) -> !f32
  %pow = tosaic.pow %reciprocal, %x : (!f32, !f32) -> !f32
  %max = tosaic.maximum %pow, %x nan_mode IGNORE : (!f32, !f32) -> !f32
  %min = tosaic.minimum %max, %pow : (!f32, !f32) -> !f32
  %half = tosaic.add %h, %h : (!f16, !f16) -> !f16
  %brain = tosaic.add %b, %b : (!bf16, !bf16) -> !bf16
  %byte = tosaic.cast %half : (!f16) -> !fp8
  %back = tosaic.cast %byte : (!fp8) -> !f16
  %int = tosaic.cast %x : (!f32) -> !i32
  %ratio = tosaic.intdiv %int, %int : (!i32, !i32) -> !i32
  return %min, %back, %brain, %ratio : !f32, !f16, !bf16, !i32
}

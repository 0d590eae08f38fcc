// RUN: tosaic-opt %s -tosaic-attach-target='target=aarch64 cpu=cortex-a55 features=+i8mm' | FileCheck %s
// CHECK: tosaic.target = {cpu = "cortex-a55", features = "+i8mm,+slow-paired-128,-sve,-sme", triple = "aarch64-unknown-linux-gnu"}

// A CPU may be named by an alias.
// RUN: tosaic-opt %s -tosaic-attach-target='target=aarch64 cpu=apple-m2' 2>&1 | FileCheck %s --check-prefix=ALIAS --implicit-check-not=recognized
// ALIAS: cpu = "apple-m2", features = "-sve,-sme"

// A triple overrides the target, and without a CPU the oldest is meant.
// RUN: tosaic-opt %s -tosaic-attach-target='target=aarch64 triple=x86_64-none-elf' | FileCheck %s --check-prefix=OLDEST
// OLDEST: cpu = "x86-64", features = "", triple = "x86_64-{{.*}}elf"

// DEFINE: %{refuse} = not tosaic-opt %s 2>&1 -tosaic-attach-target
// RUN: %{refuse}='target=arm' | FileCheck %s --check-prefix=TARGET
// TARGET: error: unknown target 'arm', must be host, aarch64 or x86_64
// RUN: %{refuse}='triple=riscv64-linux-gnu' | FileCheck %s --check-prefix=TRIPLE
// TRIPLE: error: triple 'riscv64-linux-gnu' is neither AArch64 nor x86-64
// RUN: %{refuse}='target=aarch64 cpu=haswell' | FileCheck %s --check-prefix=CPU
// CPU: error: unknown CPU 'haswell' for target aarch64
// RUN: %{refuse}='target=aarch64 features=+avx2' | FileCheck %s --check-prefix=FEATURE -DNAME=+avx2
// RUN: %{refuse}='target=aarch64 features=dotprod' | FileCheck %s --check-prefix=FEATURE -DNAME=dotprod
// FEATURE: error: unknown feature '[[NAME]]' for target aarch64, must be +NAME or -NAME
// RUN: %{refuse}='target=aarch64 features=-neon' | FileCheck %s --check-prefix=NEON
// NEON: error: CPU 'generic' lacks NEON
// RUN: %{refuse}='target=x86_64 cpu=pentium4' | FileCheck %s --check-prefix=OLD
// OLD: error: CPU 'pentium4' lacks 64-bit mode or SSE2

module {}

//===- CPUModel.h - What tuning needs to know of a CPU ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_CPUMODEL_H
#define TOSAIC_LIB_CODEGEN_CPUMODEL_H

#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Target.h"

namespace mlir::tosaic {

constexpr int64_t kCacheLineBytes = 64;

/// The instruction that looks bytes up in a table of 256.
enum class LookupKind : uint8_t { None, Tbl, Pshufb, Vpermi2b };

/// Everything in which kernels differ between CPUs.
struct CPUModel {
  /// Returns the first model whose features `target` has.
  static const CPUModel &get(const Target &target);

  /// The LLVM features that select this model.
  std::array<StringRef, 3> features;
  int64_t vectorBytes;
  int64_t numRegisters;
  /// The best form for 16-bit operands, and for 8-bit ones if there is one.
  cpu::DotForm wordForm;
  std::optional<cpu::DotForm> byteForm;
  /// A form that multiplies several pixels by several channels at once.
  std::optional<cpu::DotForm> matrixForm;
  /// Whether a multiply takes its input from one lane of a register. If not,
  /// each input is broadcast from memory.
  bool multipliesByLane;
  LookupKind lookup;
  /// The data caches of a typical core.
  int64_t l1Bytes;
  int64_t l2Bytes;
  /// The loads of inputs that one trip of the innermost loop makes for a pixel.
  int64_t unroll = 1;

  /// Whether one quick instruction picks any bytes from two registers.
  bool permutesBytes() const { return lookup == LookupKind::Vpermi2b; }

  /// The time of a load, in multiplies. Large Arm cores do three in that of
  /// four.
  double getLoadCost() const {
    return multipliesByLane && matrixForm ? 4.0 / 3 : 1;
  }

  /// Whether a load for each multiply leaves the multipliers mostly busy. Small
  /// Arm cores issue one in place of the other.
  bool loadsBesideMultiplies() const {
    return !multipliesByLane || (byteForm && unroll == 1);
  }

  /// The number of accumulators of type `element` that one dot updates.
  int64_t getLanes(cpu::DotForm form, Type element) const {
    return getRegistersPerDot(form) * vectorBytes * 8 /
           element.getIntOrFloatBitWidth();
  }

  /// A register of 16-bit weights feeds two of accumulators: smlal and smlal2.
  static int64_t getRegistersPerDot(cpu::DotForm form) {
    return form == cpu::DotForm::Word ? 2 : 1;
  }
};

/// Whether `target` sums products in f16, and those of bf16 in f32. Any Arm
/// model may have either.
inline bool multipliesF16(const Target &target) {
  return target.has("fullfp16");
}
inline bool multipliesBF16(const Target &target) { return target.has("bf16"); }

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_CPUMODEL_H

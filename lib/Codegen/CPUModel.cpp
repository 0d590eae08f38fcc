//===- CPUModel.cpp - What tuning needs to know of a CPU ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CPUModel.h"

using namespace mlir;
using namespace mlir::tosaic;

using enum cpu::DotForm;
using enum LookupKind;

static constexpr int64_t kKiB = 1024;

static constexpr std::nullopt_t no = std::nullopt;

// Cores that issue in order are told apart by their slow paired loads.
// clang-format off
static constexpr CPUModel kModels[] = {
//  features                     bytes regs words     bytes             matrix            by lane lookup    L1         L2          unroll
  {{"i8mm", "dotprod"},          16,   32,  Word,     ByteQuad,         ByteMatrix,       true,   Tbl,      64 * kKiB, 512 * kKiB},
  {{"dotprod",
    "slow-paired-128"},          16,   32,  Word,     ByteQuad,         no,               true,   Tbl,      32 * kKiB, 256 * kKiB, 4},
  {{"dotprod"},                  16,   32,  Word,     ByteQuad,         no,               true,   Tbl,      32 * kKiB, 256 * kKiB},
  {{"neon"},                     16,   32,  Word,     no,               no,               true,   Tbl,      32 * kKiB, 256 * kKiB},
  {{"amx-int8", "avx512vnni",
    "avx512vbmi"},               64,   32,  WordPair, UnsignedByteQuad, UnsignedByteTile, false,  Vpermi2b, 48 * kKiB, 2048 * kKiB},
  {{"avx512vnni", "avx512vbmi"}, 64,   32,  WordPair, UnsignedByteQuad, no,               false,  Vpermi2b, 48 * kKiB, 1024 * kKiB},
  {{"avx512vnni", "avx512bw"},   64,   32,  WordPair, UnsignedByteQuad, no,               false,  Pshufb,   32 * kKiB, 1024 * kKiB},
  {{"avx512bw"},                 64,   32,  WordPair, no,               no,               false,  Pshufb,   32 * kKiB, 1024 * kKiB},
  {{"avxvnni"},                  32,   16,  WordPair, UnsignedByteQuad, no,               false,  Pshufb,   32 * kKiB, 1024 * kKiB},
  {{"avx2"},                     32,   16,  WordPair, no,               no,               false,  Pshufb,   32 * kKiB, 512 * kKiB},
  {{"sse2"},                     16,   16,  WordPair, no,               no,               false,  None,     32 * kKiB, 256 * kKiB},
};
// clang-format on

const CPUModel &CPUModel::get(const Target &target) {
  // Every target has NEON or SSE2.
  return *llvm::find_if(kModels, [&](const CPUModel &model) {
    return llvm::all_of(model.features, [&](StringRef feature) {
      return feature.empty() || target.has(feature);
    });
  });
}

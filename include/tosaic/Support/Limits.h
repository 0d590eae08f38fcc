//===- Limits.h - The largest input that is accepted ------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_LIMITS_H
#define TOSAIC_SUPPORT_LIMITS_H

#include "llvm/Support/Compiler.h"

#include <cstdint>

/// Input past one of these limits is refused before any work is spent on it.
namespace mlir::tosaic::limits {

/// The dimensions of a tensor, as in TOSA's level `none`.
inline constexpr unsigned maxRank = 32;

/// The elements of a tensor.
inline constexpr int64_t maxElements = (int64_t{1} << 31) - 1;

/// A few bytes can ask for work up to the next two limits, so the fuzzers have
/// them this many times lower.
#if __has_feature(coverage_sanitizer)
inline constexpr unsigned fuzzingDivisor = 256;
#else
inline constexpr unsigned fuzzingDivisor = 1;
#endif

/// The operators of a model, those inside control flow included.
inline constexpr unsigned maxOperators = 1'000'000 / fuzzingDivisor;

/// The constants that an importer computes, beyond rewriting the model's own.
inline constexpr int64_t maxComputedBytes = (1 << 30) / fuzzingDivisor;

/// Control flow inside control flow.
inline constexpr unsigned maxRegionNesting = 64;

/// Brackets inside brackets, in a text file.
inline constexpr unsigned maxBracketNesting = 256;

/// Attributes, types and locations inside one another, which MLIR's aliases and
/// bytecode write without brackets. A call stack in a location goes deep.
inline constexpr unsigned maxAttributeNesting = 2048;

/// The characters of an affine map, whose terms nest without brackets.
inline constexpr unsigned maxAffineMapLength = 4096;

/// How many times its size a flatbuffer may amount to, when a vector or a
/// string that its tables share counts once for each use.
inline constexpr unsigned maxSharing = 32;

} // namespace mlir::tosaic::limits

#endif // TOSAIC_SUPPORT_LIMITS_H

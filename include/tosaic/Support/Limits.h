//===- Limits.h - The largest input that is accepted ------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_LIMITS_H
#define TOSAIC_SUPPORT_LIMITS_H

#include <cstdint>

/// Input past one of these limits is refused before any work is spent on it.
namespace mlir::tosaic::limits {

/// The dimensions of a tensor, as in TOSA's level `none`.
inline constexpr unsigned maxRank = 32;

/// The elements of a tensor.
inline constexpr int64_t maxElements = (int64_t{1} << 31) - 1;

/// The operators of a model, those inside control flow included.
inline constexpr unsigned maxOperators = 1'000'000;

/// Control flow inside control flow.
inline constexpr unsigned maxRegionNesting = 64;

/// Brackets inside brackets, in a text file.
inline constexpr unsigned maxBracketNesting = 256;

} // namespace mlir::tosaic::limits

#endif // TOSAIC_SUPPORT_LIMITS_H

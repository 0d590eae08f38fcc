//===- Sharing.h - Flatbuffers that repeat themselves -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_SERIALIZATION_SHARING_H
#define TOSAIC_LIB_SERIALIZATION_SHARING_H

#include "mlir/Support/LLVM.h"

#include <cstdint>

namespace reflection {
struct Schema;
} // namespace reflection

namespace mlir::tosaic {

enum class Sharing : uint8_t { WithinLimit, PastLimit, Damaged };

/// Compares a flatbuffer, which need not be valid, with `limits::maxSharing`.
///
/// Tables may point at the same vector, which the library's verifier then walks
/// once for each, as a reader does. It bounds only the number of tables, so a
/// megabyte can keep it busy for a minute.
Sharing measureSharing(StringRef contents, const reflection::Schema &schema);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_SERIALIZATION_SHARING_H

//===- Sharing.h - Flatbuffers that repeat themselves -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_SERIALIZATION_SHARING_H
#define TOSAIC_LIB_SERIALIZATION_SHARING_H

#include "mlir/Support/LLVM.h"

namespace reflection {
struct Schema;
} // namespace reflection

namespace mlir::tosaic {

/// Whether a flatbuffer, which need not be valid, is past `limits::maxSharing`.
///
/// Tables may point at the same vector, which the library's verifier then walks
/// once for each, as a reader does. It bounds only the number of tables, so a
/// megabyte can keep it busy for a minute.
bool sharesTooMuch(StringRef contents, const reflection::Schema &schema);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_SERIALIZATION_SHARING_H

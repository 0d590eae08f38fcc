//===- ElementType.h - The types of tensor elements -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_ELEMENTTYPE_H
#define TOSAIC_SUPPORT_ELEMENTTYPE_H

#include "mlir/IR/Types.h"

#include <cstdint>
#include <optional>

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace mlir::tosaic {

/// The type of a tensor's elements.
///
/// In memory an element fills a power of two of bytes: a boolean is a byte of
/// 0 or 1, an i4 is a sign-extended byte and an i48 a sign-extended `int64_t`.
enum class ElementType : uint8_t {
  Bool,
  I4,
  I8,
  I16,
  I32,
  I48,
  I64,
  U8,
  U16,
  U32,
  U64,
  FP8E4M3,
  FP8E5M2,
  F16,
  BF16,
  F32,
  F64,
};

/// The name that MLIR gives the type, such as `i8`, `ui8` or `f32`.
StringRef getName(ElementType type);

/// The bytes that one element takes in memory.
unsigned getStorageSize(ElementType type);

/// The bits that carry an element's value.
unsigned getBitWidth(ElementType type);

bool isFloat(ElementType type);

/// Whether `type` is a boolean or an unsigned integer.
bool isUnsigned(ElementType type);

const llvm::fltSemantics &getFloatSemantics(ElementType type);

/// Returns the element type that stands for the scalar `type`, if any. A
/// signless integer is signed unless `asUnsigned` is set.
std::optional<ElementType> getElementType(Type type, bool asUnsigned = false);

/// Returns the scalar type that holds `type` in the IR, where integers are
/// signless.
Type getIRType(ElementType type, MLIRContext *context);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_ELEMENTTYPE_H

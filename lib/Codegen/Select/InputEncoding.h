//===- InputEncoding.h - Stores inputs as multiplies read them --*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_SELECT_INPUTENCODING_H
#define TOSAIC_LIB_CODEGEN_SELECT_INPUTENCODING_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tosaic {

/// Converts the inputs of contractions. The conversion goes before any padding
/// or reshaping, where it fuses with the input's producer and costs no pass
/// over memory.
class InputEncoder {
public:
  /// Returns `tensor` with elements of `type`. To encode bytes as bytes is to
  /// add 128, which makes them unsigned.
  Value encode(Value tensor, Type type);

  /// Makes the other users of encoded tensors decode them, so that a producer
  /// writes only one. Call this once the replaced contractions are erased.
  void redirectOtherUsers();

private:
  llvm::MapVector<std::pair<Value, Type>, Value> encoded;
  /// The results of the operations that convert elements.
  SmallVector<Value> conversions;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_SELECT_INPUTENCODING_H

//===- Mutator.h - Mutates the structure of a document ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_UTILS_FUZZ_MUTATOR_H
#define TOSAIC_UTILS_FUZZ_MUTATOR_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/JSON.h"

#include <optional>
#include <string>

namespace mlir::tosaic::fuzz {

/// Converts between a format and a tree. Either way can fail.
struct Codec {
  std::optional<llvm::json::Value> (*decode)(StringRef contents);
  /// `choice` is random, for a format that has several forms.
  std::optional<std::string> (*encode)(const llvm::json::Value &tree,
                                       unsigned choice);
};

extern const Codec jsonCodec;

/// Does the work of `LLVMFuzzerCustomMutator`. Most mutations change the tree,
/// so that the result passes the format's parser, and the rest change bytes.
size_t mutate(const Codec &codec, uint8_t *data, size_t size, size_t maxSize,
              unsigned seed);

} // namespace mlir::tosaic::fuzz

#endif // TOSAIC_UTILS_FUZZ_MUTATOR_H

//===- Harness.h - What the fuzzers share -----------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_UTILS_FUZZ_HARNESS_H
#define TOSAIC_UTILS_FUZZ_HARNESS_H

#include "tosaic/Support/Tensor.h"

/// libFuzzer calls the first two, and provides the third.
extern "C" {
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                               unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);
}

namespace mlir::tosaic::fuzz {

/// Imports, verifies and validates a model as if from a file called `name`.
void testModel(ArrayRef<uint8_t> contents, StringRef name);

/// Converts a tensor file's contents to every type, as a run could.
void testTensor(llvm::Expected<Tensor> (*parse)(StringRef), StringRef contents);

} // namespace mlir::tosaic::fuzz

#endif // TOSAIC_UTILS_FUZZ_HARNESS_H

//===- fuzz-npy.cpp - Fuzzes the reader of .npy files ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

#include "tosaic/Support/TensorFile.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::testTensor(parseNpy, llvm::toStringRef(ArrayRef(data, size)));
  return 0;
}

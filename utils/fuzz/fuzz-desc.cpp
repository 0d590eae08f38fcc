//===- fuzz-desc.cpp - Fuzzes the readers of desc.json and JSON tensors ---===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "Mutator.h"

#include "tosaic/Support/File.h"
#include "tosaic/Support/TensorFile.h"
#include "tosaic/Support/TestDescription.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

static void testDescription(StringRef text) {
  auto test =
      expectedToOptional(TestDescription::parse(text, "case/desc.json"));
  if (!test || errorToBool(test->verify()))
    return;
  test->resolve(test->graphFile);
  for (StringRef name : test->outputs.names) {
    std::string file = getSafeFileName(name);
    if (StringRef(file).find_first_of(StringRef("/\0", 2)) != StringRef::npos ||
        file == "..")
      llvm::reportFatalInternalError("an output's name leaves its folder");
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  StringRef text = llvm::toStringRef(ArrayRef(data, size));
  testDescription(text);
  fuzz::testTensor(parseTensorJSON, text);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                               unsigned seed) {
  return fuzz::mutate(fuzz::jsonCodec, data, size, maxSize, seed);
}

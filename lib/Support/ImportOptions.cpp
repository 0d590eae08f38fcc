//===- ImportOptions.cpp - What a model leaves open -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/ImportOptions.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

llvm::Error ImportOptions::addInputShape(StringRef text) {
  auto [name, sizes] = text.rsplit('=');
  std::string lowerCase = sizes.lower();
  SmallVector<int64_t> shape;
  bool valid = text.contains('=');
  if (!sizes.empty())
    for (StringRef size : llvm::split(lowerCase, 'x'))
      valid &=
          llvm::to_integer(size, shape.emplace_back(), 10) && shape.back() > 0;
  if (!valid)
    return makeError("the input shape is '{0}', must be like name=1x224x224x3",
                     text);
  inputShapes[name.str()] = std::move(shape);
  return llvm::Error::success();
}

const SmallVector<int64_t> *
ImportOptions::findInputShape(StringRef name, size_t position) const {
  std::string number = std::to_string(position);
  for (const std::string &key : {name.str(), "#" + number, number})
    if (auto found = inputShapes.find(key); found != inputShapes.end())
      return &found->second;
  return nullptr;
}

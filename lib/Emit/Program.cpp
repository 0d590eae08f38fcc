//===- Program.cpp - Machine code, ready to load --------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Emit/Program.h"

#include "tosaic/Support/Error.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

llvm::Expected<size_t> Signature::findInput(StringRef name) const {
  if (std::optional<size_t> index = findTensor(inputs, name))
    return *index;
  if (inputs.empty())
    return makeError("the graph has no inputs, so none is called '{0}'", name);
  auto quote = [](const TensorSpec &spec) { return "'" + spec.name + "'"; };
  return makeError("the graph has no input '{0}', only {1}", name,
                   llvm::join(llvm::map_range(inputs, quote), ", "));
}

llvm::Error Signature::checkInputShape(StringRef name,
                                       ArrayRef<int64_t> shape) const {
  llvm::Expected<size_t> index = findInput(name);
  if (!index)
    return index.takeError();
  const TensorSpec &spec = inputs[*index];
  if (ArrayRef(spec.shape) == shape)
    return llvm::Error::success();
  return makeError("input '{0}' is {1}, and cannot be {2}", spec.name,
                   formatType(spec.type, spec.shape),
                   formatType(spec.type, shape));
}

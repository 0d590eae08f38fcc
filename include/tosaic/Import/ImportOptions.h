//===- ImportOptions.h - What a model leaves open ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_IMPORT_IMPORTOPTIONS_H
#define TOSAIC_IMPORT_IMPORTOPTIONS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace mlir::tosaic {

struct ImportOptions {
  /// Shapes that fix open dimensions, by the input's name or position.
  std::map<std::string, SmallVector<int64_t>, std::less<>> inputShapes;

  /// The function to import from a file that has several. Empty selects the
  /// only public one, or `main`.
  std::string entry;

  /// Returns the shape given for an input, or null.
  const SmallVector<int64_t> *findInputShape(StringRef name,
                                             size_t position) const {
    auto found = inputShapes.find(name);
    if (found == inputShapes.end())
      found = inputShapes.find(std::to_string(position));
    return found == inputShapes.end() ? nullptr : &found->second;
  }
};

} // namespace mlir::tosaic

#endif // TOSAIC_IMPORT_IMPORTOPTIONS_H

//===- ImportOptions.h - What a model leaves open ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_IMPORT_IMPORTOPTIONS_H
#define TOSAIC_IMPORT_IMPORTOPTIONS_H

#include "tosaic/Support/Error.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <map>
#include <string>

namespace mlir::tosaic {

/// What an import finds out besides the module, even if it fails.
struct ImportNotes {
  /// An input has open dimensions, and was given no shape.
  bool needsInputShapes = false;
  /// Some of the weights are in files beside the model.
  bool readsOtherFiles = false;
};

struct ImportOptions {
  /// Shapes that fix open dimensions, by the input's name or position.
  std::map<std::string, SmallVector<int64_t>, std::less<>> inputShapes;

  /// The function to import from a file that has several. Empty selects the
  /// only public one, or `main`.
  std::string entry;

  /// Receives the notes, unless it is null.
  ImportNotes *notes = nullptr;

  void note(bool ImportNotes::*fact) const {
    if (notes)
      notes->*fact = true;
  }

  /// Adds a shape written as `name=1x224x224x3`. A scalar's shape is empty.
  llvm::Error addInputShape(StringRef text) {
    auto [name, sizes] = text.rsplit('=');
    std::string lowerCase = sizes.lower();
    SmallVector<int64_t> shape;
    bool valid = text.contains('=');
    if (!sizes.empty())
      for (StringRef size : llvm::split(lowerCase, 'x'))
        valid &= llvm::to_integer(size, shape.emplace_back(), 10) &&
                 shape.back() > 0;
    if (!valid)
      return makeError(
          "the input shape is '{0}', must be like name=1x224x224x3", text);
    inputShapes[name.str()] = std::move(shape);
    return llvm::Error::success();
  }

  /// Returns the shape given for an input, or null.
  const SmallVector<int64_t> *findInputShape(StringRef name,
                                             size_t position) const {
    std::string number = std::to_string(position);
    for (const std::string &key : {name.str(), "#" + number, number})
      if (auto found = inputShapes.find(key); found != inputShapes.end())
        return &found->second;
    return nullptr;
  }
};

} // namespace mlir::tosaic

#endif // TOSAIC_IMPORT_IMPORTOPTIONS_H

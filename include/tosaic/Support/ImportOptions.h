//===- ImportOptions.h - What a model leaves open ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_IMPORTOPTIONS_H
#define TOSAIC_SUPPORT_IMPORTOPTIONS_H

#include "tosaic/Support/Error.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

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
  llvm::Error addInputShape(StringRef text);

  /// Returns the shape given for an input, or null.
  const SmallVector<int64_t> *findInputShape(StringRef name,
                                             size_t position) const;
};

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_IMPORTOPTIONS_H

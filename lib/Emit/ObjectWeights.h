//===- ObjectWeights.h - The weights in an object file ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_EMIT_OBJECTWEIGHTS_H
#define TOSAIC_LIB_EMIT_OBJECTWEIGHTS_H

#include "Backend.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::tosaic {

/// The weights of an object. LLVM would hold three copies of them, so it is
/// given zeros, which take no memory, and they are written over those in the
/// file.
class ObjectWeights {
public:
  explicit ObjectWeights(llvm::Module &module) : module(module) {}

  /// Takes the weights of `graph`, and points it at definitions in our module.
  /// Equal weights share one.
  void define(Translation &graph);

  /// Puts the weights where code can reach them, however large they are, or
  /// returns an error if the target has no such place.
  llvm::Error place();

  /// Writes the weights into the object that `os` has written to `path`.
  llvm::Error write(StringRef path, llvm::raw_fd_ostream &os) const;

private:
  llvm::Module &module;
  DenseMap<StringRef, std::string> symbolOfBytes;
  llvm::StringMap<StringRef> bytesOfSymbol;
  std::vector<WeightSet> owners;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_EMIT_OBJECTWEIGHTS_H

//===- Translation.h - What importers' tables share -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_FRONTEND_TRANSLATION_H
#define TOSAIC_FRONTEND_TRANSLATION_H

#include "tosaic/Frontend/GraphBuilder.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::tosaic::frontend {

/// An operator's outputs in order, of which a translation may return just one.
/// Those that the model does not use may be false.
struct Results : Exprs {
  using Exprs::Exprs;
  Results(Exprs results) : Exprs(std::move(results)) {}
  Results(Expr result) : Exprs{std::move(result)} {}
};

/// Joins the tables of several families of operators.
template <typename T>
llvm::StringMap<T> mergeTables(ArrayRef<llvm::StringMap<T>> families) {
  llvm::StringMap<T> table;
  for (const llvm::StringMap<T> &family : families)
    for (const auto &entry : family)
      table.try_emplace(entry.getKey(), entry.getValue());
  return table;
}

} // namespace mlir::tosaic::frontend

#endif // TOSAIC_FRONTEND_TRANSLATION_H

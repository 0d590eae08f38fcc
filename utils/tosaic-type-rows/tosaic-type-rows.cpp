//===- tosaic-type-rows.cpp - Prints the type rows ------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Prints every operator's type rows as Markdown, for the support page.

#include "tosaic/Dialect/TypeRows.h"

#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::tosaic;

static void printTable(raw_ostream &os, const TypeTable &table) {
  auto toUpper = [](StringRef name) { return name.upper(); };
  os << "### " << llvm::interleaved(llvm::map_range(table.operators, toUpper))
     << "\n\n| " << llvm::interleaved(table.columns, " | ") << " | Needs |\n";
  for (size_t i = 0; i <= table.columns.size(); ++i)
    os << "|---";
  os << "|\n";
  for (const TypeRow &row : table.rows) {
    for (ElementType type : row.types)
      os << "| " << getName(type) << " ";
    os << "| "
       << (any(row.features) ? formatFeatures(row.features) : "Not in TOSA")
       << " |\n";
  }
  os << "\n";
}

int main() {
  for (const TypeTable &table : getTypeTables())
    printTable(llvm::outs(), table);
}

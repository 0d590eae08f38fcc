//===- Custom.h - How CUSTOM operators are called ---------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CONVERSION_CUSTOM_H
#define TOSAIC_CONVERSION_CUSTOM_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::tosaic {

/// Returns the C function that a CUSTOM operator calls:
/// `tosa_custom_<domain>_<name>`, with `_` for all but letters and digits.
///
/// It takes one pointer for each input, then one to the operator's
/// `implementation_attrs` and a zero byte unless they are empty, then one for
/// each output.
std::string getCustomSymbol(StringRef domain, StringRef name);

/// The attribute that gives that symbol on a function declaration. Several
/// declarations, of different tensor types, may stand for one symbol.
constexpr StringLiteral kCustomSymbolAttr = "tosaic.symbol";

} // namespace mlir::tosaic

#endif // TOSAIC_CONVERSION_CUSTOM_H

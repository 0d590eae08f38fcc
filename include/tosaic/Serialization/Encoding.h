//===- Encoding.h - Types and operands in TOSA files ------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// How TOSA files differ from the tosaic dialect, for the importer and the
// exporter to share.
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SERIALIZATION_ENCODING_H
#define TOSAIC_SERIALIZATION_ENCODING_H

#include "tosaic/Support/Tensor.h"

namespace mlir::tosaic {

/// Returns the type that a file's DType names, such as `INT8`. Those of the 1.1
/// draft have none.
std::optional<ElementType> parseDType(StringRef name);

/// Returns the DType of `type`, or nothing if it has none.
StringRef getDTypeName(ElementType type);

/// The bytes that `count` elements take in a file, where two i4 share a byte
/// and an i48 takes six.
size_t getPackedSize(ElementType type, size_t count);

/// Whether a file stores `type` in another way than memory does.
bool isPacked(ElementType type);

/// Returns the first `count` elements of a file's data. Floats give their bits.
SmallVector<int64_t> unpackElements(ElementType type, ArrayRef<char> data,
                                    size_t count);

/// Returns the data that a file holds for a tensor of a packed type.
std::string packElements(const TensorRef &tensor);

} // namespace mlir::tosaic

#endif // TOSAIC_SERIALIZATION_ENCODING_H

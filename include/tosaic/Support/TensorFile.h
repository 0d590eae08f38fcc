//===- TensorFile.h - Tensors as .npy and JSON ------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_TENSORFILE_H
#define TOSAIC_SUPPORT_TENSORFILE_H

#include "tosaic/Support/Tensor.h"

namespace mlir::tosaic {

class OutputFiles;

/// Parses NumPy's format, in any version, order and byte order.
llvm::Expected<Tensor> parseNpy(StringRef contents);

/// Parses `{"type": "int32", "data": [nested lists]}`.
llvm::Expected<Tensor> parseTensorJSON(StringRef text);

/// Reads a `.json` or a `.npy` file, with the type and shape that it declares.
llvm::Expected<Tensor> readTensor(StringRef path);

/// What to do with an integer that its tensor's type cannot hold.
enum class Overflow : uint8_t { Refuse, Wrap };

/// Gives `tensor`, as a file stored it, the type and the shape of `spec`.
///
/// Files lack some types, so integers may be stored at another width, floats
/// as wider ones of the same value, and bf16 and fp8 as their bits. A scalar
/// may have the shape `[1]`. Any other difference is an error.
llvm::Expected<Tensor> conformTensor(Tensor tensor, const TensorSpec &spec,
                                     Overflow overflow = Overflow::Refuse);

/// Reads a file and conforms it to `spec`.
llvm::Expected<Tensor> readTensor(StringRef path, const TensorSpec &spec,
                                  Overflow overflow = Overflow::Refuse);

/// Prints `tensor` as a `.npy` file. The types that NumPy lacks are stored as
/// the reference model stores them.
void printNpy(const TensorRef &tensor, raw_ostream &os);

/// Writes `tensor` as `printNpy` does.
llvm::Error writeNpy(StringRef path, const TensorRef &tensor);

/// Adds each of `tensors` to `files`, as a `.npy` file named after its spec, in
/// `folder`, which is made if need be.
llvm::Error writeTensors(OutputFiles &files, StringRef folder,
                         ArrayRef<TensorSpec> specs, ArrayRef<Tensor> tensors);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_TENSORFILE_H

//===- Native.h - What the files of the extension share ---------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_PYTHON_NATIVE_NATIVE_H
#define TOSAIC_PYTHON_NATIVE_NATIVE_H

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Tensor.h"

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace mlir::tosaic::python {

namespace py = pybind11;

/// Throws `error`, if it is one, as the exception of `tosaic.errors` that
/// stands for it. This does not need the GIL.
void check(llvm::Error error);

template <typename T>
T unwrap(llvm::Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

/// Makes a string from a file's text, which need not be valid UTF-8.
py::str makeString(StringRef text);

py::tuple makeShape(ArrayRef<int64_t> shape);

/// Returns the NumPy type that stores `type`.
py::dtype getDtype(ElementType type);

/// Makes a `tosaic.TensorInfo`.
py::object describe(const TensorSpec &spec);

void bindBuilder(py::module_ &module);
void bindExecutable(py::module_ &module);

} // namespace mlir::tosaic::python

#endif // TOSAIC_PYTHON_NATIVE_NATIVE_H

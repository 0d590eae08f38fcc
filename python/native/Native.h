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

/// An error on its way to Python, with the name of its class there. Throwing it
/// does not need the GIL.
struct Exception {
  const char *kind;
  std::string message;
  std::optional<std::string> rule = std::nullopt;
  std::vector<std::string> inputs = {};
};

/// Raises an `Exception` in Python, and throws anything else again.
void translateException(std::exception_ptr pointer);

/// Throws `error`, if it is one, as the exception of `tosaic.errors` that
/// stands for it.
void check(llvm::Error error);

template <typename T>
T unwrap(llvm::Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

/// Returns what `write` prints, which it does without the GIL.
std::string capture(function_ref<void(raw_ostream &)> write);

/// Makes a string from a file's text, which need not be valid UTF-8.
py::str makeString(StringRef text);

py::tuple makeShape(ArrayRef<int64_t> shape);

/// Returns the NumPy type that stores `type`.
py::dtype getDtype(ElementType type);

/// Makes a `tosaic.TensorInfo`.
py::object describe(const TensorSpec &spec);

void bindBuilder(py::module_ &module);
void bindCompiler(py::module_ &module);
void bindExecutable(py::module_ &module);
void bindProgram(py::module_ &module);

} // namespace mlir::tosaic::python

#endif // TOSAIC_PYTHON_NATIVE_NATIVE_H

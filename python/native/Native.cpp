//===- Native.cpp - Errors and values on their way to Python --------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Native.h"
#include "GIL.h"

#include "tosaic/Import/Diagnostics.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::python;

void python::check(llvm::Error error) {
  if (!error)
    return;
  Exception exception{"Error", {}};
  llvm::visitErrors(error, [&](const llvm::ErrorInfoBase &info) {
    if (info.isA<UnpredictableError>())
      exception.kind = "UnpredictableError";
    if (info.isA<NonConstantError>())
      exception = {.kind = "NonConstantError",
                   .message = {},
                   .inputs =
                       static_cast<const NonConstantError &>(info).inputs};
    if (info.isA<GraphError>())
      exception = {"GraphError",
                   {},
                   static_cast<const GraphError &>(info).getRule().str()};
  });
  exception.message = llvm::toString(std::move(error));
  throw exception;
}

void python::translateException(std::exception_ptr pointer) {
  try {
    std::rethrow_exception(std::move(pointer));
  } catch (const Exception &exception) {
    py::object kind =
        exception.kind == StringRef("ValueError")
            ? py::reinterpret_borrow<py::object>(PyExc_ValueError)
            : py::module_::import("tosaic.errors").attr(exception.kind);
    py::list arguments;
    arguments.append(makeString(exception.message));
    if (exception.rule)
      arguments.append(*exception.rule);
    for (StringRef input : exception.inputs)
      arguments.append(makeString(input));
    py::set_error(kind, kind(*arguments));
  }
}

std::string python::capture(function_ref<void(raw_ostream &)> write) {
  InsideLLVM released;
  std::string text;
  llvm::raw_string_ostream os(text);
  write(os);
  return text;
}

py::str python::makeString(StringRef text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

py::tuple python::makeShape(ArrayRef<int64_t> shape) {
  return py::tuple(py::cast(shape.vec()));
}

py::dtype python::getDtype(ElementType type) {
  return py::module_::import("tosaic.tensors")
      .attr("DTYPES")[makeString(getName(type))];
}

py::object python::describe(const TensorSpec &spec) {
  py::object scale = py::none(), zeroPoint = py::none();
  if (spec.quantization) {
    scale = py::cast(spec.quantization->scales.front());
    zeroPoint = py::cast(spec.quantization->zeroPoints.front());
  }
  return py::module_::import("tosaic.tensors")
      .attr("TensorInfo")(makeString(spec.name), makeShape(spec.shape),
                          makeString(getName(spec.type)), scale, zeroPoint);
}

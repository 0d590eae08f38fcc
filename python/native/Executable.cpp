//===- Executable.cpp - Runs a model on NumPy arrays ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GIL.h"
#include "Native.h"
#include "OwnedProgram.h"

#include "tosaic/Runtime/Model.h"

#include <chrono>
#include <ctime>

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::python;

/// Views `value` as an array, converting no element.
static py::array asArray(py::handle value) {
  if (py::isinstance<py::array>(value))
    return py::reinterpret_borrow<py::array>(value);
  return py::module_::import("numpy").attr(
      py::hasattr(value, "__dlpack__") ? "from_dlpack" : "asarray")(value);
}

static Model loadModel(Program program, unsigned threads,
                       const std::map<std::string, uintptr_t> &custom) {
  RuntimeOptions options;
  for (const auto &[symbol, address] : custom)
    options.customFunctions[symbol] = reinterpret_cast<void *>(address);
  InsideLLVM released;
  return unwrap(Model::load(std::move(program), threads, options));
}

namespace {
/// Runs Python's signal handlers now and then, from code that lacks the GIL.
class SignalPoller {
public:
  explicit SignalPoller(WithoutGIL &released) : released(released) {}

  /// Returns whether a handler raised an exception, which is then pending.
  bool operator()() {
    // This is asked on every iteration of a loop, and the coarse clock is the
    // cheapest to read.
    timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    auto now = std::chrono::seconds(time.tv_sec) +
               std::chrono::nanoseconds(time.tv_nsec);
    if (!last)
      last = now;
    if (now - *last < interval)
      return false;
    last = now;
    return released.checkSignals();
  }

private:
  static constexpr std::chrono::milliseconds interval{100};
  WithoutGIL &released;
  std::optional<std::chrono::nanoseconds> last;
};

class Executable {
public:
  /// Leaves `owned` empty.
  Executable(OwnedProgram &owned, unsigned threads,
             const std::map<std::string, uintptr_t> &custom)
      : blobs(std::move(owned.blobs)),
        model(loadModel(std::move(owned.program), threads, custom)) {
    for (const TensorSpec &spec : model.getInputs())
      inputTypes.push_back(getDtype(spec.type));
    for (const TensorSpec &spec : model.getOutputs())
      outputTypes.push_back(getDtype(spec.type));
  }

  /// Returns the only output, or else a tuple of them.
  py::object run(const py::tuple &values);

  Model &getModel() { return model; }

private:
  py::array prepareInput(size_t index, py::handle value) const;

  std::vector<AsmResourceBlob> blobs;
  Model model;
  SmallVector<py::dtype> inputTypes, outputTypes;
};
} // namespace

py::array Executable::prepareInput(size_t index, py::handle value) const {
  const TensorSpec &spec = model.getInputs()[index];
  const py::dtype &type = inputTypes[index];
  py::array array = asArray(value);
  bool hasType = array.dtype().is(type) || array.dtype().equal(type);
  if (!hasType ||
      !llvm::equal(ArrayRef(array.shape(), array.ndim()), spec.shape)) {
    py::set_error(
        hasType ? PyExc_ValueError : PyExc_TypeError,
        py::str("input {!r} is {} of shape {}, must be {} of shape {}")
            .format(makeString(spec.name), array.dtype(), array.attr("shape"),
                    type, makeShape(spec.shape)));
    throw py::error_already_set();
  }
  bool isUsable =
      (array.flags() & py::array::c_style) &&
      llvm::isAddrAligned(llvm::Align(getStorageSize(spec.type)), array.data());
  return isUsable ? array : array.attr("copy")("C").cast<py::array>();
}

py::object Executable::run(const py::tuple &values) {
  if (values.size() != inputTypes.size())
    throw py::type_error(
        llvm::formatv("the model has {0} inputs, but {1} were given",
                      inputTypes.size(), values.size()));
  SmallVector<py::array, 8> arrays;
  for (size_t index : llvm::seq(values.size()))
    arrays.push_back(prepareInput(index, values[index]));
  for (auto [spec, type] : llvm::zip_equal(model.getOutputs(), outputTypes))
    arrays.emplace_back(type, spec.shape);

  // Only the outputs are written, and they are ours.
  auto buffers = llvm::map_to_vector<8>(arrays, [](const py::array &array) {
    return const_cast<void *>(array.data());
  });
  llvm::Error error = [&] {
    WithoutGIL released;
    return model.runInPlace(buffers, SignalPoller(released));
  }();
  // Ctrl-C ends an emulator too, and is then the cause of its failure.
  if (error && (PyErr_Occurred() || PyErr_CheckSignals() != 0)) {
    llvm::consumeError(std::move(error));
    throw py::error_already_set();
  }
  check(std::move(error));
  ArrayRef<py::array> outputs = ArrayRef(arrays).take_back(outputTypes.size());
  if (outputs.size() == 1)
    return outputs.front();
  return py::tuple(py::cast(outputs.vec()));
}

static py::list describeAll(ArrayRef<TensorSpec> specs) {
  py::list list;
  for (const TensorSpec &spec : specs)
    list.append(describe(spec));
  return list;
}

static py::list takeProfile(Executable &self) {
  SmallVector<KernelTime> times;
  {
    WithoutGIL released;
    times = self.getModel().takeProfile();
  }
  py::list list;
  for (auto [kernel, seconds] : times) {
    py::list operators;
    for (StringRef name : kernel->operators)
      operators.append(makeString(name));
    list.append(py::make_tuple(kernel->name, py::tuple(operators), kernel->macs,
                               seconds));
  }
  return list;
}

void python::bindExecutable(py::module_ &module) {
  module.def("as_array", asArray);
  py::class_<Executable>(module, "Executable", py::module_local())
      .def(py::init<OwnedProgram &, unsigned,
                    const std::map<std::string, uintptr_t> &>())
      .def("run", &Executable::run)
      .def("inputs",
           [](Executable &self) {
             return describeAll(self.getModel().getInputs());
           })
      .def("outputs",
           [](Executable &self) {
             return describeAll(self.getModel().getOutputs());
           })
      .def("arena_bytes",
           [](Executable &self) {
             return self.getModel().getProgram().entry.arenaBytes;
           })
      .def(
          "reset", [](Executable &self) { self.getModel().reset(); },
          py::call_guard<WithoutGIL>())
      .def("take_profile", takeProfile);
}

//===- OwnedProgram.cpp - A program that needs no context -----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OwnedProgram.h"
#include "GIL.h"
#include "Native.h"

#include "tosaic/Emit/ProgramFile.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::python;

OwnedProgram OwnedProgram::create(MLIRContext &context,
                                  function_ref<Program()> compile) {
  DialectResourceBlobManager &manager =
      DenseResourceElementsHandle::getManagerInterface(&context)
          .getBlobManager();
  DenseSet<StringRef> imported;
  manager.getBlobMap(
      [&](const auto &resources) { imported.insert_range(resources.keys()); });
  OwnedProgram owned(compile());

  DenseMap<const char *, StringRef> keyOfAddress;
  manager.getBlobMap([&](const auto &resources) {
    for (const auto &entry : resources)
      if (const AsmResourceBlob *blob = entry.getValue().getBlob())
        keyOfAddress[blob->getData().data()] = entry.getKey();
  });
  for (Weights &weights : owned.program.weights.entries) {
    auto found = keyOfAddress.find(weights.bytes.data());
    if (found == keyOfAddress.end())
      continue;
    if (imported.contains(found->second)) {
      owned.blobs.push_back(HeapAsmResourceBlob::allocateAndCopyWithAlign(
          weights.bytes, kBufferAlignment));
      weights.bytes = owned.blobs.back().getData();
    } else {
      owned.blobs.push_back(
          std::move(*manager.lookup(found->second)->getBlob()));
      keyOfAddress.erase(found);
    }
  }
  return owned;
}

static OwnedProgram deserialize(const py::bytes &bytes) {
  std::string_view view = bytes;
  InsideLLVM released;
  return OwnedProgram(unwrap(deserializeProgram(view)));
}

static py::bytes serialize(const OwnedProgram &self) {
  return capture([&](raw_ostream &os) { serializeProgram(self.program, os); });
}

static size_t countWeightBytes(const OwnedProgram &self) {
  size_t size = 0;
  for (const Weights &weights : self.program.weights.entries)
    size += weights.bytes.size();
  return size;
}

void python::bindProgram(py::module_ &module) {
  py::class_<OwnedProgram>(module, "Program", py::module_local())
      .def(py::init(&deserialize))
      .def("serialize", serialize)
      .def("weight_bytes", countWeightBytes);
}

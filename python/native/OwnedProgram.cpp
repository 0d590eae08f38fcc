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

/// Returns the key of each resource, by the address of its bytes.
static DenseMap<const char *, StringRef>
listResources(const DialectResourceBlobManager &manager) {
  DenseMap<const char *, StringRef> keys;
  manager.getBlobMap([&](const auto &resources) {
    for (const auto &entry : resources)
      if (const AsmResourceBlob *blob = entry.getValue().getBlob())
        keys[blob->getData().data()] = entry.getKey();
  });
  return keys;
}

OwnedProgram OwnedProgram::create(MLIRContext &context,
                                  function_ref<Program()> compile) {
  DialectResourceBlobManager &manager =
      DenseResourceElementsHandle::getManagerInterface(&context)
          .getBlobManager();
  auto imported = listResources(manager);
  OwnedProgram owned(compile());
  auto resources = listResources(manager);
  for (Weights &weights : owned.program.weights.entries) {
    const char *address = weights.bytes.data();
    StringRef key = resources.lookup(address);
    if (key.empty())
      continue;
    if (imported.lookup(address) != key) {
      owned.blobs.push_back(std::move(*manager.lookup(key)->getBlob()));
      resources.erase(address);
      continue;
    }
    owned.blobs.push_back(HeapAsmResourceBlob::allocateAndCopyWithAlign(
        weights.bytes, kBufferAlignment));
    weights.bytes = owned.blobs.back().getData();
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

//===- ProgramFile.cpp - A program as bytes, for caches -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The bytes are each field in turn. One visitor lists the fields for both
// directions, so that the two cannot disagree.
//
//===----------------------------------------------------------------------===//

#include "tosaic/Emit/ProgramFile.h"

#include "tosaic/Support/Error.h"

using namespace mlir;
using namespace mlir::tosaic;

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept Sequence = requires(T sequence) { sequence.resize(0); };

namespace {
/// A program as plain values, whose large parts are views.
struct Fields {
  TargetOptions target;
  Signature signature;
  EntryInfo entry;
  std::vector<ArrayRef<char>> objects;
  std::vector<Weights> weights;
};

/// Hands each field to `transfer`, or to `transferView` if it is a view.
template <typename Derived>
struct Visitor {
  template <typename... Ts>
  void all(Ts &...values) {
    (visit(values), ...);
  }

  void visit(Fields &f) {
    all(f.target.triple, f.target.cpu, f.target.features, f.signature.inputs,
        f.signature.outputs, f.entry, f.objects, f.weights);
  }
  void visit(TensorSpec &s) { all(s.name, s.type, s.shape, s.quantization); }
  void visit(Quantization &q) { all(q.scales, q.zeroPoints, q.axis); }
  void visit(EntryInfo &e) {
    all(e.arenaBytes, e.checks, e.hasVariables, e.isParallel, e.isInterruptible,
        e.customFunctions, e.kernels);
  }
  void visit(KernelInfo &k) { all(k.name, k.operators, k.macs); }
  void visit(Weights &w) { all(w.symbol, w.bytes); }

  void visit(Scalar auto &value) {
    static_cast<Derived *>(this)->transfer(reinterpret_cast<char *>(&value),
                                           sizeof value);
  }
  void visit(ArrayRef<char> &view) {
    size_t size = view.size();
    visit(size);
    static_cast<Derived *>(this)->transferView(view, size);
  }
  void visit(Sequence auto &sequence) {
    size_t size = sequence.size();
    visit(size);
    sequence.resize(size);
    for (auto &element : sequence)
      visit(element);
  }
  template <typename T>
  void visit(std::optional<T> &optional) {
    bool isPresent = optional.has_value();
    visit(isPresent);
    if (isPresent)
      visit(optional ? *optional : optional.emplace());
  }
};

struct Writer : Visitor<Writer> {
  explicit Writer(raw_ostream &os) : os(os) {}

  void transfer(const char *data, size_t size) { os.write(data, size); }
  void transferView(ArrayRef<char> view, size_t size) {
    os.write_zeros(
        llvm::offsetToAlignment(os.tell(), llvm::Align(kBufferAlignment)));
    transfer(view.data(), size);
  }

  raw_ostream &os;
};

struct Reader : Visitor<Reader> {
  explicit Reader(const char *start) : next(start) {}

  void transfer(char *data, size_t size) {
    std::memcpy(data, std::exchange(next, next + size), size);
  }
  void transferView(ArrayRef<char> &view, size_t size) {
    next += llvm::offsetToAlignedAddr(next, llvm::Align(kBufferAlignment));
    view = {std::exchange(next, next + size), size};
  }

  const char *next;
};
} // namespace

void tosaic::serializeProgram(const Program &program, raw_ostream &os) {
  Fields fields{
      {}, program.signature, program.entry, {}, program.weights.entries};
  fields.target.triple = program.target.getTriple().str();
  fields.target.cpu = program.target.getCPU();
  fields.target.features = program.target.getFeatureString();
  for (const auto &object : program.objects)
    fields.objects.emplace_back(object->getBufferStart(),
                                object->getBufferSize());
  Writer(os).visit(fields);
}

llvm::Expected<Program> tosaic::deserializeProgram(StringRef bytes) {
  auto storage = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes.size(), "", llvm::Align(kBufferAlignment));
  if (!storage)
    return makeError("cannot allocate {0} bytes for a program", bytes.size());
  llvm::copy(bytes, storage->getBufferStart());
  Fields fields;
  Reader(storage->getBufferStart()).visit(fields);

  llvm::Expected<Target> target = Target::get(fields.target);
  if (!target)
    return target.takeError();
  Program program{std::move(*target),
                  std::move(fields.signature),
                  std::move(fields.entry),
                  {},
                  {std::move(fields.weights), {}}};
  for (ArrayRef<char> object : fields.objects)
    program.objects.push_back(llvm::MemoryBuffer::getMemBuffer(
        StringRef(object.data(), object.size()), "",
        /*RequiresNullTerminator=*/false));
  program.weights.storage.push_back(std::move(storage));
  return program;
}

//===- KernelBuilder.h - Builds the loops of a kernel -----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_VECTOR_KERNELBUILDER_H
#define TOSAIC_LIB_CODEGEN_VECTOR_KERNELBUILDER_H

#include "CPUModel.h"
#include "VectorBuilder.h"
#include "tosaic/Conversion/Access.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tosaic {

/// An index, of which a part is known now. That part ends up as the immediate
/// of an address.
struct Offset {
  Offset(int64_t constant = 0) : constant(constant) {}
  Offset(Value dynamic, int64_t constant = 0)
      : dynamic(dynamic), constant(constant) {}

  Offset operator+(int64_t amount) const {
    return {dynamic, constant + amount};
  }

  /// Null if the whole index is known.
  Value dynamic = nullptr;
  int64_t constant;
};

using Values = SmallVector<Value>;

class KernelBuilder : public VectorBuilder {
public:
  /// Inserts before the end of `kernel`.
  KernelBuilder(func::FuncOp kernel, const CPUModel &model);

  const CPUModel &getModel() const { return model; }

  /// Which of the kernel's parts this call computes.
  Offset getPart() const { return part ? Offset(part) : Offset(); }
  int64_t getNumParts() const { return numParts; }

  Offset add(Offset a, Offset b);
  Offset scale(Offset offset, int64_t factor);
  Value materialize(Offset offset);

  /// Returns the sum of `indices` times `strides`, as far as both reach.
  Offset dot(ArrayRef<Offset> indices, ArrayRef<int64_t> strides);
  Offset locate(const Access &access, ArrayRef<Offset> indices) {
    return dot(indices, access.strides) + access.offset;
  }

  /// Returns where tile `index` starts. The last one moves back if it would
  /// pass `size`.
  Offset getTileStart(Offset index, int64_t tile, int64_t size);

  using LoopBody = function_ref<Values(ArrayRef<Offset>, ValueRange)>;

  /// Builds nested loops of `counts` steps that carry values from `initial`.
  Values loops(ArrayRef<int64_t> counts, ValueRange initial, LoopBody body);

  /// Builds nested loops whose steps are independent.
  void loops(ArrayRef<int64_t> counts,
             function_ref<void(ArrayRef<Offset>)> body);

  /// The same, for the steps that fall to this part of the kernel. The parts
  /// split the loop `shunned` only if no other will do.
  void sharedLoops(ArrayRef<int64_t> counts,
                   function_ref<void(ArrayRef<Offset>)> body,
                   std::optional<size_t> shunned = {});

  /// Loads the elements at `base` plus each of `lanes`, counted from the start
  /// of the memref `buffer` whatever its layout. Gives a scalar if they are all
  /// the same element. Reads nothing before the first or after the last.
  Value load(Value buffer, Offset base, ArrayRef<int64_t> lanes);

  /// Loads a vector of `count` consecutive elements.
  Value loadRun(Value buffer, Offset start, int64_t count);

  /// Stores a vector to consecutive elements.
  void storeRun(Value vector, Value buffer, Offset start);

  /// Stores a vector or a scalar to the elements that `load` would read.
  void store(Value value, Value buffer, Offset base, ArrayRef<int64_t> lanes);

  /// Asks for `count` consecutive elements in the second cache. They may lie
  /// outside the buffer.
  void prefetch(Value buffer, Offset start, int64_t count);

  /// Returns `buffer` as a 1-D memref that starts `skip` elements in.
  Value getFlat(Value buffer, Value skip = nullptr);

private:
  const CPUModel &model;
  Value part;
  int64_t numParts = 1;
  DenseMap<std::tuple<Value, Value, Block *>, Value> flatViews;
};

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_VECTOR_KERNELBUILDER_H

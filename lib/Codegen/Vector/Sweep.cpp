//===- Sweep.cpp - Lets an output overwrite what has been read ------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vector/Sweep.h"

#include "tosaic/Codegen/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tosaic;

Sweep::Sweep(ArrayRef<int64_t> sizes, ArrayRef<int64_t> spans)
    : sizes(sizes),
      loop(llvm::find_if(sizes, [](int64_t size) { return size > 1; }) -
           sizes.begin()) {
  if (loop < sizes.size())
    span = spans[loop];
}

void Sweep::addRead(Value buffer, const Access &access) {
  reads.emplace_back(buffer, &access);
}

void Sweep::addReads(const Body &body) {
  linalg::GenericOp op = body.getOp();
  for (OpOperand *input : op.getDpsInputOperands())
    addRead(input->get(), body.getAccess(input->getOperandNumber()));
  for (auto load : op.getBody()->getOps<memref::LoadOp>())
    addUnorderedRead(load.getMemRef());
}

static bool movesForward(const Access *access) {
  return access && llvm::all_of(access->strides,
                                [](int64_t stride) { return stride >= 0; });
}

void Sweep::annotate(KernelBuilder &b, const Body &writer) const {
  ValueRange outputs = writer.getOp().getOutputs();
  const Access &write = writer.getWrite();
  // The parts of a kernel run in any order.
  if (b.getNumParts() > 1 || outputs.size() != 1 || loop == sizes.size() ||
      span >= sizes[loop] || !movesForward(&write))
    return;

  // While the work is at `step`, nothing is written past `getWritten(step)`,
  // and nothing will be read before the input's position there.
  auto getWritten = [&](int64_t step) {
    int64_t end = write.offset + 1 + (step + span - 1) * write.strides[loop];
    for (size_t inner : llvm::seq(loop + 1, sizes.size()))
      end += (sizes[inner] - 1) * write.strides[inner];
    return end * writer.getOutputBytes();
  };
  constexpr int64_t never = std::numeric_limits<int64_t>::max();
  llvm::SmallMapVector<Value, int64_t, 4> leads;
  for (auto [buffer, read] : reads) {
    int64_t &lead = leads[buffer];
    if (!movesForward(read) || read->strides[loop] == 0) {
      lead = never;
      continue;
    }
    for (int64_t step : {int64_t{0}, sizes[loop] - span})
      lead = std::max(lead, getWritten(step) -
                                (read->offset + step * read->strides[loop]) *
                                    getElementBytes(buffer.getType()));
  }

  auto output = cast<BlockArgument>(outputs.front());
  auto kernel = cast<func::FuncOp>(output.getOwner()->getParentOp());
  for (auto [buffer, lead] : leads) {
    auto input = dyn_cast<BlockArgument>(buffer);
    if (!input || lead == never)
      continue;
    kernel.setArgAttr(input.getArgNumber(), kLeadAttr,
                      b.getI64IntegerAttr(lead));
    kernel.setArgAttr(output.getArgNumber(), kOutputAttr, b.getUnitAttr());
  }
}

//===- Preconditions.cpp - Refuses passes that run out of order -----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Preconditions.h"

#include "tosaic/Codegen/Threads.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

template <typename WrongType>
static LogicalResult checkNoUseOf(Operation *root, StringRef pass,
                                  StringRef order) {
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    for (Type type : op->getOperandTypes())
      if (isa<WrongType>(type))
        return op->emitOpError()
               << "takes " << type << ", but " << pass << " must run " << order
               << " tosaic-assign-buffers";
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

LogicalResult tosaic::checkOnTensors(Operation *root, StringRef pass) {
  return checkNoUseOf<BaseMemRefType>(root, pass, "on tensors, up to");
}

LogicalResult tosaic::checkOnBuffers(Operation *root, StringRef pass) {
  return checkNoUseOf<TensorType>(root, pass, "on buffers, after");
}

LogicalResult tosaic::checkThreads(Operation *root, unsigned threads) {
  if (llvm::Error error = checkThreads(threads))
    return emitError(root->getLoc(), llvm::toString(std::move(error)));
  return success();
}

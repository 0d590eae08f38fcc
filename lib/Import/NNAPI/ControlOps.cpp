//===- ControlOps.cpp - IF and WHILE --------------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Call.h"

namespace mlir::tosaic::frontend::nnapi {

/// NNAPI fails a loop that runs too long. It counts time, and we count trips.
static constexpr int32_t maxTrips = 1 << 24;

static ArrayRef<Expr> getArguments(const Call &call, size_t first) {
  return ArrayRef(call.stored).drop_front(std::min(first, call.stored.size()));
}

static Results translateIf(const Call &call) {
  return call.builder.createIf(
      call.getRequired(0),
      [&] { return call.invoke(1, getArguments(call, 3)); },
      [&] { return call.invoke(2, getArguments(call, 3)); });
}

/// The body gives new values for the first arguments, and the rest stay. The
/// count of trips is carried after them.
static Results translateWhile(const Call &call) {
  Exprs initial(getArguments(call, 2));
  initial.push_back(call.builder.scalar(ElementType::I32, 0));
  auto buildCondition = [&](ArrayRef<Expr> state) {
    Exprs results = call.invoke(0, state.drop_back());
    return require(
        results.size() == 1 ? results[0] : Expr(), less(state.back(), maxTrips),
        "the loop has not ended after " + Twine(maxTrips) + " trips");
  };
  auto buildBody = [&](ArrayRef<Expr> state) {
    Exprs next = call.invoke(1, state.drop_back());
    for (size_t index = next.size(); index + 1 < state.size(); ++index)
      next.push_back(state[index]);
    next.push_back(state.back() + 1);
    return next;
  };
  Results results =
      call.builder.createWhile(initial, buildCondition, buildBody);
  if (!results.empty())
    results.pop_back();
  return results;
}

OperationTable getControlOperations() {
  return {{"IF", translateIf}, {"WHILE", translateWhile}};
}

} // namespace mlir::tosaic::frontend::nnapi

//===- NNAPI.cpp - NNAPI models to tosaic IR ------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Import/NNAPI.h"

#include "Call.h"

#include <set>

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::frontend;
using namespace mlir::tosaic::frontend::nnapi;

bool tosaic::isNNAPI(llvm::MemoryBufferRef buffer) {
  StringRef text = buffer.getBuffer().ltrim();
  return text.consume_front("{") && text.ltrim().starts_with("\"nnapi\"");
}

OwningOpRef<ModuleOp> tosaic::importNNAPI(llvm::MemoryBufferRef buffer,
                                          MLIRContext &context) {
  GraphBuilder builder(context, buffer.getBufferIdentifier());
  std::vector<Graph> graphs;
  if (llvm::Error error = parseModel(buffer.getBuffer()).moveInto(graphs)) {
    builder.refuse("{0}", toString(std::move(error)));
    return nullptr;
  }

  std::set<StringRef> unsupported;
  for (const Graph &graph : graphs)
    for (const OperationInfo &operation : graph.operations)
      if (!getOperations().contains(operation.type))
        unsupported.insert(operation.type);
  if (!unsupported.empty())
    builder.refuse("unsupported operations: {0}",
                   llvm::iterator_range(unsupported));

  const Graph &main = graphs.front();
  Exprs inputs = llvm::map_to_vector<2>(main.inputs, [&](uint64_t index) {
    return builder.addInput(main.operands[index].spec);
  });
  for (auto [index, output] :
       llvm::zip(main.outputs, translateGraph(builder, graphs, main, inputs)))
    builder.addOutput(main.operands[index].spec, output);
  return builder.finish();
}

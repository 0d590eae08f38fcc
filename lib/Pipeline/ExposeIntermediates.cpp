//===- ExposeIntermediates.cpp - Returns every tensor ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Pipeline/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::tosaic {
#define GEN_PASS_DEF_EXPOSEINTERMEDIATESPASS
#include "tosaic/Pipeline/Passes.h.inc"
} // namespace mlir::tosaic

using namespace mlir;
using namespace mlir::tosaic;

namespace {
class UniqueNames {
public:
  /// Takes `name`, and returns whether it was free.
  bool reserve(StringRef name) { return suffixes.try_emplace(name, 0).second; }

  /// Returns `name`, with a number after it if it was taken before.
  std::string take(StringRef name) {
    std::string unique = name.str();
    while (!reserve(unique))
      unique = (name + "_" + Twine(++suffixes[name])).str();
    return unique;
  }

private:
  /// The last number that was tried after each name.
  llvm::StringMap<unsigned> suffixes;
};
} // namespace

static bool isExposed(Operation &op) {
  return op.getNumResults() > 0 && !isa<ConstOp>(op);
}

static void exposeIntermediates(func::FuncOp graph) {
  Builder builder(graph);
  Block &block = graph.front();
  Operation *terminator = block.getTerminator();
  SmallVector<Value> results = terminator->getOperands();
  DenseSet<Value> outputs(llvm::from_range, results);
  SmallVector<DictionaryAttr> attributes;
  graph.getAllResultAttrs(attributes);

  UniqueNames names;
  for (DictionaryAttr output : attributes)
    if (auto name = output.getAs<StringAttr>(kNameAttr))
      names.reserve(name);

  // An imported operator may have become several, which share its tensor's
  // name. The last of them computes that tensor.
  DenseSet<Value> tensors;
  for (Operation &op : llvm::reverse(block))
    if (auto tensor = op.getLoc()->findInstanceOf<NameLoc>();
        tensor && isExposed(op) && names.reserve(tensor.getName()))
      tensors.insert(op.getResult(0));

  for (Operation &op : llvm::make_filter_range(block, isExposed)) {
    auto tensor = op.getLoc()->findInstanceOf<NameLoc>();
    StringRef name = tensor ? tensor.getName() : op.getName().stripDialect();
    for (Value result : op.getResults()) {
      if (outputs.contains(result))
        continue;
      NamedAttrList list;
      list.set(kNameAttr, builder.getStringAttr(tensors.contains(result)
                                                    ? name.str()
                                                    : names.take(name)));
      if (auto rescale = dyn_cast<RescaleOp>(op);
          rescale && rescale.getOutputUnsigned())
        list.set(kUnsignedAttr, builder.getUnitAttr());
      results.push_back(result);
      attributes.push_back(list.getDictionary(graph.getContext()));
    }
  }

  terminator->setOperands(results);
  graph.setType(builder.getFunctionType(graph.getArgumentTypes(),
                                        terminator->getOperandTypes()));
  graph.setAllResultAttrs(attributes);
}

namespace {
struct ExposeIntermediatesPass
    : tosaic::impl::ExposeIntermediatesPassBase<ExposeIntermediatesPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function.isPublic() && function.getBody().hasOneBlock())
        exposeIntermediates(function);
  }
};
} // namespace

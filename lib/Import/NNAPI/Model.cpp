//===- Model.cpp - An NNAPI model as data ---------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Model.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Extent.h"
#include "tosaic/Support/Text.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Base64.h"

namespace mlir::tosaic::frontend::nnapi {

using enum ElementType;
namespace json = llvm::json;

static bool check(bool holds, json::Path path, StringLiteral message) {
  if (!holds)
    path.report(message);
  return holds;
}

static std::optional<ElementType> getType(StringRef name) {
  name.consume_front("TENSOR_");
  return llvm::StringSwitch<std::optional<ElementType>>(name)
      .Cases({"BOOL", "BOOL8"}, Bool)
      .Case("FLOAT16", F16)
      .Case("FLOAT32", F32)
      .Cases({"INT32", "SUBGRAPH"}, I32)
      .Case("QUANT8_ASYMM", U8)
      .Cases({"QUANT8_ASYMM_SIGNED", "QUANT8_SYMM", "QUANT8_SYMM_PER_CHANNEL"},
             I8)
      .Case("QUANT16_ASYMM", U16)
      .Case("QUANT16_SYMM", I16)
      .Default(std::nullopt);
}

static bool fromJSON(const json::Value &value, OperandInfo &operand,
                     json::Path path) {
  std::string type;
  std::vector<int64_t> shape;
  std::optional<std::string> data;
  Quantization quantization = {{}, {0}, {}};
  json::ObjectMapper fields(value, path);
  if (!fields || !fields.map("name", operand.spec.name) ||
      !fields.map("type", type) || !fields.map("shape", shape) ||
      !fields.map("data", data) || !fields.map("graph", operand.graph) ||
      !fields.mapOptional("scales", quantization.scales) ||
      !fields.mapOptional("zero_point", quantization.zeroPoints[0]) ||
      !fields.map("axis", quantization.axis) ||
      !check(getType(type).has_value(), path, "unsupported operand type") ||
      !check(!errorToBool(countElements(shape).takeError()), path,
             "the shape is negative or past the size limit"))
    return false;

  operand.spec.type = *getType(type);
  operand.spec.shape.assign(shape.begin(), shape.end());
  if (StringRef(type).contains("QUANT"))
    operand.spec.quantization = quantization;
  if (!data)
    return true;
  operand.data = std::make_shared<std::vector<char>>();
  return check(!errorToBool(llvm::decodeBase64(*data, *operand.data)), path,
               "expected data in base 64");
}

static bool fromJSON(const json::Value &value, OperationInfo &operation,
                     json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("type", operation.type) &&
         fields.map("inputs", operation.inputs) &&
         fields.map("outputs", operation.outputs);
}

static bool fromJSON(const json::Value &value, Graph &graph, json::Path path) {
  json::ObjectMapper fields(value, path);
  if (!fields || !fields.map("operands", graph.operands) ||
      !fields.map("operations", graph.operations) ||
      !fields.map("inputs", graph.inputs) ||
      !fields.map("outputs", graph.outputs))
    return false;
  auto namesOperands = [&](const auto &user) {
    return llvm::all_of(llvm::concat<const uint64_t>(user.inputs, user.outputs),
                        [&](uint64_t i) { return i < graph.operands.size(); });
  };
  return check(namesOperands(graph) &&
                   llvm::all_of(graph.operations, namesOperands),
               path, "an operand's position is out of range");
}

/// Checks the limits on operators and nesting, from the main graph down.
static llvm::Error checkLimits(ArrayRef<Graph> graphs) {
  return checkExtent(&graphs.front(), [&](const void *pointer) {
    const Graph &graph = *static_cast<const Graph *>(pointer);
    GraphOutline outline = {graph.operations.size(), {}};
    for (const OperationInfo &operation : graph.operations)
      for (uint64_t input : operation.inputs)
        if (std::optional<uint64_t> callee = graph.operands[input].graph)
          outline.callees.push_back(&graphs[*callee]);
    return outline;
  });
}

llvm::Expected<std::vector<Graph>> parseModel(StringRef text) {
  // A graph has this key too, and it counts as an operator when it is built.
  if (llvm::Error error = checkOperatorKeys(text, "outputs"))
    return error;
  llvm::Expected<json::Value> value = parseJSON(text);
  if (!value)
    return value.takeError();
  json::Path::Root root("model");
  json::ObjectMapper fields(*value, root);
  std::vector<Graph> graphs;
  if (!fields || !fields.map("nnapi", graphs))
    return root.getError();
  if (graphs.empty() || graphs[0].outputs.empty())
    return makeError("the model has no graph with outputs");
  for (const Graph &graph : graphs)
    for (const OperandInfo &operand : graph.operands)
      if (operand.graph >= graphs.size())
        return makeError("there is no graph {0}", *operand.graph);
  if (llvm::Error error = checkLimits(graphs))
    return error;
  return graphs;
}

} // namespace mlir::tosaic::frontend::nnapi

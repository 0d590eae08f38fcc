//===- Node.cpp - What an operator's translation sees ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "Scope.h"

namespace mlir::tosaic::frontend::onnx_import {

using onnx::AttributeProto;

const OperatorTable &getOperators() {
  static const OperatorTable all = mergeTables<Definition>(
      {getElementwiseOperators(), getShapeOperators(), getIndexingOperators(),
       getReductionOperators(), getImageOperators(), getMatrixOperators(),
       getRecurrentOperators(), getQuantizedOperators()});
  return all;
}

Node::Node(const onnx::NodeProto &proto, Scope &scope, Exprs inputs)
    : builder(scope.getModel().builder), inputs(std::move(inputs)),
      proto(proto), scope(scope) {
  for (const AttributeProto &attribute : proto.attribute())
    if (const AttributeProto *value = scope.resolve(attribute))
      if (!attributes.try_emplace(attribute.name(), value).second)
        builder.invalid(Rule::WrongAttribute, "attribute '{0}' is given twice",
                        attribute.name());
}

size_t Node::getNumOutputs() const { return proto.output_size(); }

int64_t Node::getOpset() const { return scope.getOpset(); }

void Node::ignore(std::initializer_list<StringRef> names) {
  namesRead.insert_range(names);
}

void Node::checkAllRead() {
  for (const AttributeProto &attribute : proto.attribute())
    if (has(attribute.name()) && !namesRead.contains(attribute.name()))
      builder.refuse("attribute '{0}' is not supported", attribute.name());
}

const AttributeProto *Node::read(StringRef name, int type, bool required) {
  namesRead.insert(name);
  const AttributeProto *attribute = find(name);
  if (attribute && attribute->type() == type)
    return attribute;
  if (attribute || required)
    builder.invalid(Rule::WrongAttribute, "needs attribute '{0}' of type {1}",
                    name, AttributeProto::AttributeType_Name(type));
  return nullptr;
}

int64_t Node::getInt(StringRef name, std::optional<int64_t> byDefault) {
  const auto *attribute = read(name, AttributeProto::INT, !byDefault);
  return attribute ? attribute->i() : byDefault.value_or(0);
}

bool Node::getFlag(StringRef name, bool byDefault) {
  // Runtimes disagree on what any other value means.
  int64_t value = getInt(name, byDefault);
  if (value != 0 && value != 1)
    builder.invalid(Rule::WrongAttribute,
                    "attribute '{0}' is {1}, must be 0 or 1", name, value);
  return value == 1;
}

double Node::getFloat(StringRef name, std::optional<double> byDefault) {
  const auto *attribute = read(name, AttributeProto::FLOAT, !byDefault);
  return attribute ? attribute->f() : byDefault.value_or(0);
}

StringRef Node::getString(StringRef name, std::optional<StringRef> byDefault) {
  const auto *attribute = read(name, AttributeProto::STRING, !byDefault);
  return attribute ? StringRef(attribute->s()) : byDefault.value_or("");
}

ElementType Node::getType(StringRef name,
                          std::optional<ElementType> byDefault) {
  int64_t code = byDefault ? getInt(name, 0) : getInt(name);
  return byDefault && code == 0 ? *byDefault : translateType(builder, code);
}

Shape Node::getInts(StringRef name) {
  const auto *attribute = read(name, AttributeProto::INTS, false);
  return attribute ? llvm::to_vector_of<int64_t>(attribute->ints()) : Shape();
}

Shape Node::getInts(StringRef name, size_t count, int64_t byDefault) {
  Shape values = getInts(name);
  if (!values.empty() && values.size() != count)
    builder.invalid(Rule::WrongAttribute,
                    "attribute '{0}' has {1} values, must have {2}", name,
                    values.size(), count);
  values.resize(count, byDefault);
  return values;
}

SmallVector<double> Node::getFloats(StringRef name) {
  if (const auto *attribute = read(name, AttributeProto::FLOATS, false))
    return llvm::to_vector_of<double>(attribute->floats());
  return {};
}

SmallVector<StringRef> Node::getStrings(StringRef name) {
  if (const auto *attribute = read(name, AttributeProto::STRINGS, false))
    return llvm::to_vector_of<StringRef>(attribute->strings());
  return {};
}

Expr Node::getTensor(StringRef name) {
  const auto *attribute = read(name, AttributeProto::TENSOR, false);
  return attribute ? scope.getModel().load(attribute->t()) : Expr();
}

Exprs Node::evaluate(StringRef name) {
  const auto *attribute = read(name, AttributeProto::GRAPH, true);
  if (!attribute)
    return {};
  return builder.nest([&] { return scope.enter().evaluate(attribute->g()); });
}

} // namespace mlir::tosaic::frontend::onnx_import

//===- Scope.cpp - The tensors of a graph or a function -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scope.h"

#include "llvm/Support/SaveAndRestore.h"

namespace mlir::tosaic::frontend::onnx_import {

static constexpr int64_t firstOpset = 7;
static constexpr int64_t lastOpset = 29;

int64_t getStandardOpset(GraphBuilder &builder,
                         const Repeated<onnx::OperatorSetIdProto> &imports,
                         int64_t byDefault) {
  std::optional<int64_t> highest;
  for (const onnx::OperatorSetIdProto &entry : imports)
    if (getQualifiedName(entry.domain(), "").empty() &&
        highest < entry.version())
      highest = entry.version();
  int64_t opset = highest.value_or(byDefault);
  if (opset < firstOpset || opset > lastOpset)
    builder.refuse("opset {0} is not supported, only {1} to {2} are", opset,
                   firstOpset, lastOpset);
  return opset;
}

Scope Scope::enter() const {
  Scope inner(model, opset);
  inner.outer = this;
  inner.function = function;
  inner.caller = caller;
  return inner;
}

/// Checks what a model declares about a tensor against what was inferred.
static void checkDeclaration(const onnx::TypeProto_Tensor &declared,
                             const Expr &value) {
  GraphBuilder &builder = value.getBuilder();
  if (declared.elem_type() != onnx::TensorProto::UNDEFINED) {
    ElementType type = translateType(builder, declared.elem_type());
    if (type != value.getType())
      builder.invalid(Rule::WrongOutputType, "is declared as {0}, but is {1}",
                      getName(type), getName(value.getType()));
  }
  if (!declared.has_shape())
    return;
  if (declared.shape().dim_size() != value.getRank())
    builder.invalid(Rule::WrongRank, "is declared with rank {0}, but is {1}",
                    declared.shape().dim_size(), value.str());
  for (auto [axis, dim] : llvm::enumerate(declared.shape().dim()))
    if (dim.dim_value() > 0 && dim.dim_value() != value.dim(axis))
      builder.invalid(Rule::DimensionMismatch,
                      "is declared with size {0} on axis {1}, but is {2}",
                      dim.dim_value(), axis, value.str());
}

void Scope::define(StringRef name, const Expr &value) {
  if (!tensors.try_emplace(name, value).second)
    model.builder.invalid(Rule::WrongOutputList, "'{0}' is defined twice",
                          name);
  if (const onnx::TypeProto *declared = declaredTypes.lookup(name);
      declared && value)
    checkDeclaration(declared->tensor_type(), value);
}

Expr Scope::lookup(StringRef name) const {
  for (const Scope *scope = this; scope; scope = scope->outer)
    if (auto found = scope->tensors.find(name); found != scope->tensors.end())
      return found->second;
  return model.builder.invalid(
      Rule::WrongInputList, "tensor '{0}' is not defined before its use", name);
}

const onnx::AttributeProto *
Scope::resolve(const onnx::AttributeProto &attribute) {
  if (attribute.ref_attr_name().empty())
    return &attribute;
  const auto *value =
      caller ? caller->find(attribute.ref_attr_name()) : nullptr;
  // An attribute that the function does not list by name has a default, in a
  // field that is newer than the library's messages.
  if (!value && !(function && llvm::is_contained(function->attribute(),
                                                 attribute.ref_attr_name())))
    model.builder.refuse("the caller must give attribute '{0}'",
                         attribute.ref_attr_name());
  return value;
}

Exprs Scope::call(const onnx::FunctionProto &callee, const Node &node) {
  GraphBuilder &builder = model.builder;
  if (std::ssize(node.inputs) > callee.input_size())
    builder.invalid(Rule::WrongInputList, "has {0} inputs, may have {1}",
                    node.inputs.size(), callee.input_size());
  return builder.nest([&] {
    Scope body(model, getStandardOpset(builder, callee.opset_import(), opset));
    body.function = &callee;
    body.caller = &node;
    for (auto [index, name] : llvm::enumerate(callee.input()))
      body.define(name, node[index]);
    body.translate(callee.node());
    return llvm::map_to_vector<2>(
        callee.output(), [&](StringRef name) { return body.lookup(name); });
  });
}

static Exprs translateOperator(const Definition &definition, Node &node) {
  auto [required, limit] = definition.arity;
  if (limit == variadic.limit && required == variadic.required)
    required = std::max(required, node.inputs.size());
  if (node.inputs.size() > limit)
    node.builder.invalid(Rule::WrongInputList, "has {0} inputs, may have {1}",
                         node.inputs.size(), limit);
  for (size_t index : llvm::seq(required))
    if (!node[index])
      node.builder.invalid(Rule::WrongInputList, "input {0} is missing", index);
  if (!node.builder.ok())
    return {};
  Exprs results = definition.translate(node);
  node.checkAllRead();
  return results;
}

void Scope::translate(const onnx::NodeProto &proto) {
  GraphBuilder &builder = model.builder;
  if (!builder.admit({}))
    return;
  builder.setSubject(proto.op_type(),
                     proto.output().empty() ? proto.name() : proto.output(0));
  Node node(proto, *this,
            llvm::map_to_vector<2>(proto.input(), [&](StringRef name) {
              return name.empty() ? Expr() : lookup(name);
            }));
  const onnx::FunctionProto *callee = model.findFunction(proto);
  Exprs results = callee
                      ? call(*callee, node)
                      : translateOperator(getOperators().at(getQualifiedName(
                                              proto.domain(), proto.op_type())),
                                          node);
  for (auto [index, name] : llvm::enumerate(proto.output())) {
    if (name.empty())
      continue;
    if (index >= results.size() || !results[index]) {
      builder.refuse("output {0}, '{1}', is not supported", index, name);
      continue;
    }
    builder.setName(results[index], name);
    define(name, results[index]);
  }
}

static bool roundsToWhole(const onnx::NodeProto &node) {
  using Tensor = onnx::TensorProto;
  if (node.op_type() != "Cast")
    return llvm::is_contained({"Ceil", "Floor", "Round"}, node.op_type());
  // The codes of the integer types are consecutive.
  return llvm::any_of(node.attribute(), [](const onnx::AttributeProto &to) {
    return to.name() == "to" && to.i() >= Tensor::UINT8 &&
           to.i() <= Tensor::INT64;
  });
}

/// Finds the nodes whose results reach a rounding to whole numbers. The search
/// ends at layers, whose sums are inexact in any case.
static DenseSet<const onnx::NodeProto *>
findRounded(const Repeated<onnx::NodeProto> &nodes) {
  DenseSet<const onnx::NodeProto *> found;
  DenseSet<StringRef> tensors;
  for (const onnx::NodeProto &node : llvm::reverse(nodes)) {
    auto isRounded = [&](StringRef name) { return tensors.contains(name); };
    if (llvm::is_contained({"Conv", "ConvTranspose", "Gemm", "MatMul"},
                           node.op_type()) ||
        !(roundsToWhole(node) || llvm::any_of(node.output(), isRounded)))
      continue;
    found.insert(&node);
    tensors.insert_range(node.input());
  }
  return found;
}

void Scope::translate(const Repeated<onnx::NodeProto> &nodes) {
  DenseSet<const onnx::NodeProto *> rounded = findRounded(nodes);
  bool &feedsRounding = model.builder.feedsRounding;
  for (const onnx::NodeProto &proto : nodes) {
    llvm::SaveAndRestore outerSetting(
        feedsRounding, feedsRounding || rounded.contains(&proto));
    translate(proto);
  }
}

Exprs Scope::evaluate(const onnx::GraphProto &graph) {
  GraphBuilder &builder = model.builder;
  for (const onnx::ValueInfoProto &info : graph.value_info())
    declaredTypes[info.name()] = &info.type();
  if (!graph.sparse_initializer().empty())
    builder.refuse("sparse initializers are not supported");
  for (const onnx::TensorProto &tensor : graph.initializer()) {
    builder.setSubject("initializer", tensor.name());
    define(tensor.name(), model.load(tensor));
  }
  translate(graph.node());

  Exprs outputs;
  for (const onnx::ValueInfoProto &info : graph.output()) {
    builder.setSubject("output", info.name());
    if (outputs.emplace_back(lookup(info.name())))
      checkDeclaration(info.type().tensor_type(), outputs.back());
  }
  return outputs;
}

} // namespace mlir::tosaic::frontend::onnx_import

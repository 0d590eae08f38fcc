//===- ONNX.cpp - ONNX models to tosaic IR --------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Import/ONNX.h"

#include "Parse.h"
#include "Scope.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/Extent.h"

#include "mlir/IR/TypeUtilities.h"

#include <set>

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::frontend;
using namespace mlir::tosaic::frontend::onnx_import;

static void findUnsupported(const Repeated<onnx::NodeProto> &nodes,
                            const Model &model, std::set<std::string> &names) {
  for (const onnx::NodeProto &node : nodes) {
    std::string name = getQualifiedName(node.domain(), node.op_type());
    if (!model.findFunction(node) && !getOperators().contains(name))
      names.insert(name);
    for (const onnx::AttributeProto &attribute : node.attribute())
      findUnsupported(attribute.g().node(), model, names);
  }
}

/// Reports every unsupported operator at once.
static void checkOperators(const onnx::ModelProto &proto, const Model &model) {
  std::set<std::string> names;
  findUnsupported(proto.graph().node(), model, names);
  for (const onnx::FunctionProto &function : proto.functions())
    findUnsupported(function.node(), model, names);
  if (!names.empty())
    model.builder.refuse("unsupported operators: {0}",
                         llvm::iterator_range(names));
}

/// Checks the limits on operators and nesting, with every call written out.
static void checkLimits(const onnx::GraphProto &main, const Model &model) {
  llvm::Error error = checkExtent(&main.node(), [&](const void *graph) {
    const auto &nodes = *static_cast<const Repeated<onnx::NodeProto> *>(graph);
    GraphOutline outline = {static_cast<size_t>(nodes.size()), {}};
    for (const onnx::NodeProto &node : nodes) {
      if (const onnx::FunctionProto *callee = model.findFunction(node))
        outline.callees.push_back(&callee->node());
      for (const onnx::AttributeProto &attribute : node.attribute())
        if (attribute.has_g())
          outline.callees.push_back(&attribute.g().node());
    }
    return outline;
  });
  if (error)
    model.builder.refuse("{0}", toString(std::move(error)));
}

/// The inputs that the caller must give. Old models list their weights too.
static SmallVector<const onnx::ValueInfoProto *>
getInputs(const onnx::GraphProto &graph) {
  llvm::StringSet<> initialized;
  for (const onnx::TensorProto &tensor : graph.initializer())
    initialized.insert(tensor.name());
  SmallVector<const onnx::ValueInfoProto *> inputs;
  for (const onnx::ValueInfoProto &input : graph.input())
    if (!initialized.contains(input.name()))
      inputs.push_back(&input);
  return inputs;
}

/// Returns the shape of an input, whose open dimensions are fixed by `given`.
static Shape getInputShape(Model &model, const onnx::TypeProto_Tensor &declared,
                           const Shape *given) {
  GraphBuilder &builder = model.builder;
  Shape shape;
  SmallVector<std::string> labels;
  for (const auto &dim : declared.shape().dim()) {
    bool isFixed = dim.has_dim_value() && dim.dim_value() >= 0;
    shape.push_back(isFixed ? dim.dim_value() : ShapedType::kDynamic);
    labels.push_back(isFixed               ? std::to_string(shape.back())
                     : dim.has_dim_param() ? dim.dim_param()
                                           : "?");
  }
  if (builder.ok() && !given &&
      (!declared.has_shape() || ShapedType::isDynamicShape(shape))) {
    model.options.note(&ImportNotes::needsInputShapes);
    builder.refuse(
        "has the shape [{0}]; fix its open dimensions with --input-shape",
        declared.has_shape() ? llvm::join(labels, ", ") : "...");
  }
  if (given && declared.has_shape() &&
      failed(verifyCompatibleShape(*given, shape)))
    builder.refuse("has the shape [{0}], and cannot have the shape [{1}]",
                   llvm::join(labels, ", "), llvm::iterator_range(*given));
  return given ? *given : shape;
}

static void defineInputs(const onnx::GraphProto &graph, Scope &scope) {
  Model &model = scope.getModel();
  GraphBuilder &builder = model.builder;
  for (auto [position, input] : llvm::enumerate(getInputs(graph))) {
    builder.setSubject("input", input->name());
    if (!input->type().has_tensor_type())
      builder.refuse("only tensors are supported");
    const onnx::TypeProto_Tensor &declared = input->type().tensor_type();

    TensorSpec spec = {
        input->name(), translateType(builder, declared.elem_type()),
        getInputShape(model, declared,
                      model.options.findInputShape(input->name(), position))};
    scope.define(spec.name, builder.addInput(spec));
  }
}

OwningOpRef<ModuleOp> tosaic::importONNX(llvm::MemoryBufferRef buffer,
                                         MLIRContext &context,
                                         const ImportOptions &options) {
  GraphBuilder builder(context, buffer.getBufferIdentifier());
  auto proto = std::make_shared<onnx::ModelProto>();
  if (llvm::Error error = parseModel(buffer, *proto)) {
    builder.refuse("{0}", toString(std::move(error)));
    return nullptr;
  }

  Model model(proto, buffer.getBufferIdentifier(), options, builder);
  checkOperators(*proto, model);
  checkLimits(proto->graph(), model);
  Scope scope(model, getStandardOpset(builder, proto->opset_import(), 1));
  const onnx::GraphProto &graph = proto->graph();
  defineInputs(graph, scope);
  for (auto [info, output] : llvm::zip(graph.output(), scope.evaluate(graph)))
    builder.addOutput({info.name(), output.getType(), output.getShape()},
                      output);
  return builder.finish();
}

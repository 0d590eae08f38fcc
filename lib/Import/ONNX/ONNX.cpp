//===- ONNX.cpp - ONNX models to tosaic IR --------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Import/ONNX.h"

#include "Scope.h"
#include "tosaic/Support/Error.h"
#include "tosaic/Support/Extent.h"
#include "tosaic/Support/File.h"
#include "tosaic/Support/Limits.h"
#include "tosaic/Support/Text.h"

#include "mlir/IR/TypeUtilities.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/wire_format_lite.h>

#include <set>

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::frontend;
using namespace mlir::tosaic::frontend::onnx_import;
namespace protobuf = google::protobuf;

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

/// The text form by its extension, or else by its first field.
static bool isText(llvm::MemoryBufferRef buffer) {
  for (StringRef extension : {".textproto", ".txtpb", ".pbtxt", ".prototxt"})
    if (hasExtension(buffer.getBufferIdentifier(), extension))
      return true;
  StringRef text = dropByteOrderMark(buffer.getBuffer()).ltrim();
  while (text.starts_with('#'))
    text = text.split('\n').second.ltrim();
  return text.starts_with("ir_version");
}

bool tosaic::isONNX(llvm::MemoryBufferRef buffer) {
  // A binary model begins with the tag of `ir_version`, then its value. In a
  // flatbuffer that begins with the same byte, a zero follows.
  StringRef bytes = buffer.getBuffer();
  return hasExtension(buffer.getBufferIdentifier(), ".onnx") ||
         isText(buffer) ||
         (bytes.size() > 1 && bytes[0] == '\x08' && bytes[1] != 0);
}

namespace {
struct FirstError : protobuf::io::ErrorCollector {
  void AddError(int line, int column, const std::string &text) override {
    if (message.empty())
      message = llvm::formatv("line {0}, column {1}: {2}", line + 1, column + 1,
                              text);
  }

  /// The parser warns of each field that it skips. Only those that are newer
  /// than the library's messages may be skipped, as they are in a binary file.
  void AddWarning(int line, int column, const std::string &text) override {
    StringRef field = StringRef(text).split("no field named ").second;
    if (!llvm::is_contained({"attribute_proto", "configuration",
                             "device_configurations", "metadata_props",
                             "overload", "value_info"},
                            field.trim("\".")))
      AddError(line, column, text);
  }

  std::string message;
};
} // namespace

/// Calls `visit` with each occurrence of the message field `number` in `bytes`,
/// up to any damage.
static void forEachMessage(StringRef bytes, int number,
                           function_ref<void(StringRef)> visit) {
  using Wire = protobuf::internal::WireFormatLite;
  protobuf::io::CodedInputStream stream(bytes.bytes_begin(),
                                        static_cast<int>(bytes.size()));
  while (uint32_t tag = stream.ReadTag()) {
    int size = 0;
    if (tag != Wire::MakeTag(number, Wire::WIRETYPE_LENGTH_DELIMITED)) {
      if (!Wire::SkipField(&stream, tag))
        return;
    } else if (stream.ReadVarintSizeAsInt(&size) && stream.Skip(size)) {
      visit(bytes.take_front(stream.CurrentPosition()).take_back(size));
    } else {
      return;
    }
  }
}

/// Counts the nodes of a binary model's main graph. Once parsed, a node of two
/// bytes takes a hundred times as many.
static uint64_t countNodes(StringRef bytes) {
  uint64_t count = 0;
  forEachMessage(bytes, onnx::ModelProto::kGraphFieldNumber,
                 [&](StringRef graph) {
                   forEachMessage(graph, onnx::GraphProto::kNodeFieldNumber,
                                  [&](StringRef) { ++count; });
                 });
  return count;
}

static llvm::Error parse(llvm::MemoryBufferRef buffer,
                         onnx::ModelProto &model) {
  StringRef bytes = dropByteOrderMark(buffer.getBuffer());
  if (bytes.size() > INT_MAX)
    return makeError("an ONNX file over 2 GiB must use external data");
  if (llvm::Error error = isText(buffer)
                              ? checkOperatorKeys(bytes, "op_type")
                              : checkOperatorCount(countNodes(bytes)))
    return error;
  // Each graph inside another is three messages deeper.
  constexpr int maxDepth = limits::maxBracketNesting;
  protobuf::io::ArrayInputStream stream(bytes.data(),
                                        static_cast<int>(bytes.size()));
  if (isText(buffer)) {
    FirstError error;
    protobuf::TextFormat::Parser parser;
    parser.RecordErrorsTo(&error);
    parser.SetRecursionLimit(maxDepth);
    parser.AllowUnknownField(true);
    if (!parser.Parse(&stream, &model) || !error.message.empty())
      return makeError("{0}", error.message);
  } else {
    protobuf::io::CodedInputStream coded(&stream);
    coded.SetRecursionLimit(maxDepth);
    if (!model.ParseFromCodedStream(&coded) || !coded.ConsumedEntireMessage())
      return makeError("the ONNX file is cut short, damaged, or nested more "
                       "than {0} messages deep",
                       maxDepth);
  }
  if (model.graph().output().empty())
    return makeError("the ONNX model has no graph with outputs");
  return llvm::Error::success();
}

//===----------------------------------------------------------------------===//
// The main graph
//===----------------------------------------------------------------------===//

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
  if (llvm::Error error = parse(buffer, *proto)) {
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

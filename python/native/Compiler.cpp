//===- Compiler.cpp - The extension's functions that compile --------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GIL.h"
#include "Native.h"
#include "OwnedProgram.h"

#include "tosaic/Codegen/Threads.h"
#include "tosaic/Conversion/Custom.h"
#include "tosaic/Dialect/Ops.h"
#include "tosaic/Import/Diagnostics.h"
#include "tosaic/Import/Import.h"
#include "tosaic/Import/MLIRLimits.h"
#include "tosaic/Pipeline/Compile.h"
#include "tosaic/Pipeline/Registration.h"
#include "tosaic/Support/Text.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::python;

/// Reads a `tosaic.Options`.
static CompileOptions readOptions(py::handle object) {
  auto read = [&]<typename T>(const char *name, T &value) {
    value = object.attr(name).cast<T>();
  };
  CompileOptions options;
  options.ownsContext = true;
  read("target", options.target.target);
  read("cpu", options.target.cpu);
  read("triple", options.target.triple);
  read("features", options.target.features);
  read("fold", options.pipeline.fold);
  read("checked", options.pipeline.checked);
  read("threads", options.pipeline.threads);
  read("level", options.pipeline.level);
  read("profiles", options.pipeline.profiles);
  read("extensions", options.pipeline.extensions);
  options.pipeline.lowering =
      llvm::StringSwitch<Lowering>(object.attr("lowering").cast<std::string>())
          .Case("compact", Lowering::Compact)
          .Case("loops", Lowering::Loops)
          .Default(Lowering::Tuned);
  return options;
}

namespace {
/// A model's bytes and the options to import them with. It is made while the
/// GIL is held, and used without it.
class Source {
public:
  /// Reads a `tosaic.source.Importable` and a `tosaic.Options`.
  Source(py::handle importable, py::handle options)
      : data(importable.attr("data").cast<std::string_view>()),
        name(importable.attr("name").cast<std::string>()),
        quantizations(importable.attr("quantizations").cast<Quantizations>()) {
    using Shapes = std::map<std::string, std::vector<int64_t>>;
    for (auto &[input, shape] : options.attr("input_shapes").cast<Shapes>())
      importOptions.inputShapes[input].assign(shape.begin(), shape.end());
    importOptions.entry = options.attr("entry").cast<std::string>();
    importOptions.notes = &notes;
  }

  ModuleOp import() {
    auto imported = importModel(llvm::MemoryBuffer::getMemBuffer(data, name),
                                *context, importOptions);
    if (!imported && notes.needsInputShapes)
      throw Exception{"OpenShapeError", llvm::toString(imported.takeError()) +
                                            " (in Python: `input_shapes`)"};
    module = unwrap(std::move(imported));
    addQuantizations();
    Signature signature = unwrap(getSignature(*module));
    for (const auto &[input, shape] : importOptions.inputShapes)
      if (llvm::Error error = signature.checkInputShape(input, shape))
        throw Exception{"ValueError", llvm::toString(std::move(error))};
    return *module;
  }

  /// Whether the bytes are the whole model.
  bool isSelfContained() const { return !notes.readsOtherFiles; }

private:
  /// A scale and a zero point for each name of an input or output.
  using Quantizations = std::map<std::string, std::pair<double, int64_t>>;

  void addQuantizations();

  /// Python ends its bytes with a null, and keeps them for as long as we live.
  StringRef data;
  std::string name;
  Quantizations quantizations;
  ImportOptions importOptions;
  ImportNotes notes;
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> module;
};
} // namespace

void Source::addQuantizations() {
  Builder builder(context.get());
  auto annotate = [&](DictionaryAttr attributes) -> Attribute {
    auto name = attributes.getAs<StringAttr>(kNameAttr);
    auto found = name ? quantizations.find(name.str()) : quantizations.end();
    if (found == quantizations.end())
      return attributes;
    auto [scale, zeroPoint] = found->second;
    NamedAttrList list(attributes);
    list.set(kScaleAttr, builder.getF64FloatAttr(scale));
    list.set(kZeroPointAttr, builder.getI64IntegerAttr(zeroPoint));
    return list.getDictionary(context.get());
  };
  for (auto graph : module->getOps<func::FuncOp>()) {
    if (ArrayAttr inputs = graph.getAllArgAttrs())
      graph.setAllArgAttrs(
          llvm::map_to_vector(inputs.getAsRange<DictionaryAttr>(), annotate));
    if (ArrayAttr outputs = graph.getAllResultAttrs())
      graph.setAllResultAttrs(
          llvm::map_to_vector(outputs.getAsRange<DictionaryAttr>(), annotate));
  }
}

static py::tuple compileProgram(py::handle importable, py::handle object,
                                bool profile) {
  Source source(importable, object);
  CompileOptions options = readOptions(object);
  options.pipeline.interruptible = true;
  options.pipeline.profile = profile;
  OwnedProgram program = [&] {
    InsideLLVM released;
    ModuleOp module = source.import();
    return OwnedProgram::create(*module.getContext(), [&] {
      return unwrap(compileToProgram(module, options));
    });
  }();
  return py::make_tuple(std::move(program), source.isSelfContained());
}

static py::str emit(py::handle importable, py::handle object,
                    unsigned listing) {
  Source source(importable, object);
  CompileOptions options = readOptions(object);
  return makeString(capture([&](raw_ostream &os) {
    check(print(source.import(), static_cast<Listing>(listing), options, os));
  }));
}

static void save(py::handle importable, const std::vector<py::object> &objects,
                 const std::string &path, bool bti, bool shared,
                 const std::string &linker) {
  Source source(importable, objects.at(0));
  auto variants = llvm::map_to_vector<1>(objects, readOptions);
  InsideLLVM released;
  check(compileToFiles(source.import(), variants, path, {bti, shared, linker}));
}

static std::string describeTarget(py::handle object) {
  Target target = unwrap(checkOptions(readOptions(object)));
  return llvm::formatv("{0} {1} {2}", target.getTriple().str(), target.getCPU(),
                       target.getFeatureString());
}

/// Removes the `builtin.module(...)` that mlir-opt wants around a pipeline,
/// which would otherwise select only the modules inside the module.
static StringRef dropAnchor(StringRef pipeline) {
  StringRef inner = pipeline.trim();
  if (inner.consume_front(ModuleOp::getOperationName()) ||
      inner.consume_front(PassManager::getAnyOpAnchorName()))
    if (inner = inner.ltrim();
        inner.consume_front("(") && inner.consume_back(")"))
      return inner;
  return pipeline;
}

static py::str runPasses(const std::string &ir, const std::string &pipeline) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    registerPasses();
    registerTransformsPasses();
  });
  return makeString(capture([&](raw_ostream &os) {
    std::unique_ptr<MLIRContext> context = createContext();
    auto pm = PassManager::on<ModuleOp>(context.get(),
                                        PassManager::Nesting::Implicit);
    std::string message;
    llvm::raw_string_ostream errors(message);
    if (failed(parsePassPipeline(dropAnchor(pipeline), pm, errors)))
      check(makeError("{0}", StringRef(message).trim()));
    StringRef text = dropByteOrderMark(ir);
    check(checkMLIRSource({text, "<text>"}));
    OwningOpRef<ModuleOp> module;
    check(captureErrors(*context, [&] {
      module = parseSourceString<ModuleOp>(text, context.get(), "<text>");
      return success(module.get() != nullptr);
    }));
    check(checkAttributeNesting(*module));
    check(captureErrors(*context, [&] { return pm.run(*module); }));
    module->print(os);
  }));
}

void python::bindCompiler(py::module_ &module) {
  module.def("compile", compileProgram);
  module.def("emit", emit);
  module.def("save", save);
  module.def("describe_target", describeTarget);
  module.def("check_threads", [](int64_t threads) {
    if (llvm::Error error = checkThreads(threads))
      throw py::value_error(llvm::toString(std::move(error)));
  });
  module.def("run_passes", runPasses);
  module.def("custom_symbol",
             [](const std::string &domain, const std::string &name) {
               return getCustomSymbol(domain, name);
             });
}

//===- ReferenceModel.cpp - Runs as Arm's model does ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conformance/ReferenceModel.h"

#include "tosaic/Dialect/Ops.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/OutputFiles.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// Appends the path of each of `files`, which must lie within `folder` once
/// links and `..` are followed.
static llvm::Error placeFiles(StringRef folder, ArrayRef<std::string> files,
                              std::vector<std::string> &paths) {
  for (StringRef file : files) {
    SmallString<256> root, parent, full(file);
    std::error_code code = fs::create_directories(folder);
    if (!code)
      code = fs::real_path(folder, root);
    path::make_absolute(root, full);
    if (!code)
      code = fs::real_path(path::parent_path(full), parent);
    if (code)
      return makeError("cannot write '{0}' in '{1}': {2}", file, folder,
                       code.message());
    if (std::mismatch(path::begin(root), path::end(root), path::begin(parent),
                      path::end(parent))
            .first != path::end(root))
      return makeError("will not write '{0}', which lies outside '{1}'", file,
                       folder);
    paths.emplace_back(full);
  }
  return llvm::Error::success();
}

/// Makes the graph return the last value of each variable that `test` names,
/// after its own outputs.
static llvm::Error exposeVariables(ModuleOp module, const TestCase &test,
                                   bool readInitialValues) {
  func::FuncOp graph = *module.getOps<func::FuncOp>().begin();
  Operation *terminator = graph.front().getTerminator();
  OpBuilder builder(terminator);
  for (auto [name, file] :
       llvm::zip_equal(test.variables.names, test.variables.files)) {
    auto variable = module.lookupSymbol<VariableOp>(name);
    if (!variable)
      return makeError("{0}: variable_name: the graph has no variable '{1}'",
                       test.path, name);
    RankedTensorType type = variable.getType();
    if (readInitialValues) {
      llvm::Expected<Tensor> initial =
          readTensor(test.resolveTensor(file),
                     {name, *getElementType(type.getElementType()),
                      llvm::to_vector(type.getShape())});
      if (!initial)
        return initial.takeError();
      variable.setInitialValueAttr(
          makeConstant(type, initial->getBytes(), name));
    }
    Value last = VariableReadOp::create(builder, module.getLoc(), type, name);
    terminator->insertOperands(terminator->getNumOperands(), last);
    std::ignore = graph.insertResult(graph.getNumResults(), type, nullptr);
  }
  return llvm::Error::success();
}

/// Returns the number of terms in each element of the results of `op`.
static double countTerms(Operation *op) {
  auto multiply = [](ArrayRef<int64_t> sizes) {
    return static_cast<double>(llvm::product_of(sizes));
  };
  auto getShape = [](Value value) {
    return cast<ShapedType>(value.getType()).getShape();
  };
  return TypeSwitch<Operation *, double>(op)
      .Case<Conv2DOp, Conv3DOp, TransposeConv2DOp>([&](auto op) {
        return multiply(getShape(op.getWeight()).drop_front());
      })
      .Case([&](DepthwiseConv2DOp op) {
        return multiply(getShape(op.getWeight()).take_front(2));
      })
      .Case([&](MatMulOp op) {
        return multiply(getShape(op.getA()).take_back());
      })
      .Case<AvgPool2dOp, MaxPool2dOp>(
          [&](auto op) { return multiply(op.getKernel()); })
      .Default(1.0);
}

/// Unoptimised code takes a quarter less time to compile and about five times
/// as long to run, which pays for one run of a small graph.
static Effort chooseEffort(ModuleOp module) {
  constexpr double maxQuickTerms = 5e8;
  double terms = 0;
  bool hasLoop = false;
  module.walk([&](Operation *op) {
    hasLoop |= isa<WhileOp>(op);
    for (Value result : op->getResults())
      terms += countTerms(op) *
               static_cast<double>(
                   cast<ShapedType>(result.getType()).getNumElements());
  });
  return hasLoop || terms > maxQuickTerms ? Effort::Full : Effort::Quick;
}

llvm::Error tosaic::runAsReferenceModel(const TestCase &test,
                                        CompileOptions compileOptions,
                                        const ReferenceModelOptions &options) {
  if (llvm::Error error = test.verify())
    return error;
  test.applyLevel(compileOptions);
  compileOptions.pipeline.checked = true;
  compileOptions.ownsContext = true;
  compileOptions.pipeline.dumpIntermediates = options.dumpIntermediates;
  std::unique_ptr<MLIRContext> context = createContext();
  if (options.validateOnly)
    return test.validate(*context, compileOptions);

  // A broken rule comes before any fault in the inputs.
  llvm::Expected<SmallVector<Tensor, 0>> inputs = test.readInputs();
  if (!inputs) {
    llvm::Error unreadable = inputs.takeError();
    llvm::Error invalid = test.validate(*context, compileOptions);
    if (!invalid.isA<GraphError>())
      std::swap(invalid, unreadable);
    llvm::consumeError(std::move(unreadable));
    return invalid;
  }
  auto module = test.import(*context, *inputs);
  if (!module)
    return module.takeError();
  llvm::Expected<Signature> signature = getSignature(**module);
  if (!signature)
    return signature.takeError();
  if (llvm::Error error =
          exposeVariables(**module, test, options.readVariables))
    return error;
  if (options.choosesEffort)
    compileOptions.effort = chooseEffort(**module);
  llvm::Expected<Model> model = compile(**module, compileOptions);
  if (!model)
    return model.takeError();

  inputs = test.bindInputs(*signature, std::move(*inputs));
  if (!inputs)
    return inputs.takeError();
  llvm::Expected<SmallVector<size_t>> positions = test.findOutputs(*signature);
  if (!positions)
    return positions.takeError();
  llvm::Expected<SmallVector<Tensor, 0>> results = model->run(*inputs);
  if (!results || !options.outputFolder)
    return results.takeError();

  if (test.outputs.files.size() != positions->size())
    return makeError("{0}: ofm_file is missing", test.path);
  std::vector<std::string> paths;
  if (llvm::Error error =
          placeFiles(*options.outputFolder, test.outputs.files, paths))
    return error;
  if (llvm::Error error = placeFiles(test.folder, test.variables.files, paths))
    return error;
  size_t numOutputs = signature->outputs.size();
  llvm::append_range(
      *positions,
      llvm::seq(numOutputs, numOutputs + test.variables.names.size()));

  OutputFiles files;
  if (options.dumpIntermediates)
    if (llvm::Error error = writeTensors(files, *options.outputFolder,
                                         model->getOutputs(), *results))
      return error;
  for (auto [file, position] : llvm::zip_equal(paths, *positions))
    if (llvm::Error error = files.write(
            file, [&](raw_ostream &os) { printNpy((*results)[position], os); }))
      return error;
  return files.commit();
}

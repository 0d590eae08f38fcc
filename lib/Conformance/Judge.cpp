//===- Judge.cpp - Runs one case and judges it ----------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Judge.h"

#include "tosaic/Import/Import.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tosaic;

/// The tolerance of the checker that came with the vectors before 1.0.
static bool isClose(double actual, double expected) {
  if (std::isnan(expected))
    return std::isnan(actual);
  if (std::isinf(expected))
    return actual == expected;
  return std::abs(actual - expected) <= 1e-3 + 1e-5 * std::abs(expected);
}

static llvm::Error compare(StringRef name, const TensorRef &actual,
                           const TensorRef &expected) {
  auto differs = [&](int64_t index) {
    return isFloat(actual.getType())
               ? !isClose(actual.getDouble(index), expected.getDouble(index))
               : actual.getInt(index) != expected.getInt(index);
  };
  auto indices = llvm::seq(actual.getNumElements());
  auto first = llvm::find_if(indices, differs);
  if (first == indices.end())
    return llvm::Error::success();

  SmallVector<int64_t> position(actual.getShape());
  int64_t rest = *first;
  for (int64_t &entry : llvm::reverse(position))
    rest /= std::exchange(entry, rest % entry);
  return makeError("output '{0}' at [{1}] is {2}, expected {3}; {4} of {5} "
                   "values differ",
                   name, llvm::iterator_range(position),
                   actual.formatElement(*first), expected.formatElement(*first),
                   llvm::count_if(indices, differs), actual.getNumElements());
}

static llvm::Error compareWithFile(TensorSpec spec, const Tensor &actual,
                                   StringRef path, Overflow overflow) {
  llvm::Expected<Tensor> expected = readTensor(path);
  if (!expected)
    return expected.takeError();
  // An oracle may work in a wider float than the graph does.
  if (isFloat(spec.type) && isFloat(expected->getType()) &&
      getBitWidth(expected->getType()) > getBitWidth(spec.type))
    spec.type = expected->getType();
  expected = conformTensor(std::move(*expected), spec, overflow);
  if (!expected)
    return addContext(path, expected.takeError());
  return compare(spec.name, actual, *expected);
}

/// Up to 0.41, the reference model left some results outside their type.
static Overflow getOverflowOfResults(ModuleOp module) {
  auto version = module->getAttrOfType<StringAttr>(kTosaVersionAttr);
  return version && (version == "0.30" || version == "0.41") ? Overflow::Wrap
                                                             : Overflow::Refuse;
}

/// Runs the graph and, if it is meant to be valid, judges its outputs.
static llvm::Error runGraph(const TestCase &test, MLIRContext &context,
                            const CompileOptions &options,
                            StringRef referenceFolder) {
  llvm::Expected<SmallVector<Tensor, 0>> inputs = test.readInputs();
  if (!inputs)
    return inputs.takeError();
  auto module = test.import(context, *inputs);
  if (!module)
    return module.takeError();
  Overflow overflow = getOverflowOfResults(**module);
  llvm::Expected<Model> model = compile(**module, options);
  if (!model)
    return model.takeError();
  const Signature &signature = model->getProgram().signature;
  inputs = test.bindInputs(signature, std::move(*inputs));
  if (!inputs)
    return inputs.takeError();
  llvm::Expected<SmallVector<Tensor, 0>> outputs = model->run(*inputs);
  if (!outputs || test.expectedStatus != Status::Valid)
    return outputs.takeError();

  llvm::Expected<SmallVector<size_t>> positions = test.findOutputs(signature);
  if (!positions)
    return positions.takeError();
  if (positions->empty() || (!test.hasCompliance && test.expectedFiles.empty()))
    return makeError("{0}: nothing says what the outputs must be: it needs "
                     "ofm_name, and expected_result_file or compliance data",
                     test.path);
  if (test.expectedFiles.empty()) {
    SmallVector<const Tensor *> namedInputs, namedOutputs;
    for (StringRef name : test.inputs.names)
      namedInputs.push_back(&(*inputs)[*findTensor(signature.inputs, name)]);
    for (size_t position : *positions)
      namedOutputs.push_back(&(*outputs)[position]);
    return judgeByCompliance(test, namedInputs, namedOutputs, referenceFolder);
  }
  for (auto [i, file] : llvm::zip_equal(*positions, test.expectedFiles))
    if (llvm::Error error = compareWithFile(signature.outputs[i], (*outputs)[i],
                                            test.resolveTensor(file), overflow))
      return error;
  return llvm::Error::success();
}

llvm::Expected<std::string> tosaic::judgeCase(StringRef path,
                                              CompileOptions options,
                                              StringRef referenceFolder) {
  llvm::Expected<TestCase> test = TestCase::read(path);
  if (!test)
    return test.takeError();
  if (llvm::Error error = test->verify())
    return error;

  test->applyLevel(options);
  options.ownsContext = true;
  bool breaksRule = test->expectedStatus == Status::BrokenRule;
  options.pipeline.checked |= test->expectedStatus == Status::Unpredictable;
  std::unique_ptr<MLIRContext> context = createContext();
  llvm::Error error = breaksRule
                          ? test->validate(*context, options)
                          : runGraph(*test, *context, options, referenceFolder);
  if (test->expectedStatus == Status::Valid) {
    if (error)
      return error;
    return "";
  }

  StringRef expectation = breaksRule ? "expected the graph to break a rule"
                                     : "expected an unpredictable result";
  if (!error)
    return makeError("{0}, but it is valid", expectation);
  if (getReferenceStatus(error) != test->expectedStatus)
    return addContext(expectation + ", but got", std::move(error));
  return llvm::toString(std::move(error));
}

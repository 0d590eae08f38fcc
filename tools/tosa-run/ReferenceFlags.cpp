//===- ReferenceFlags.cpp - The flags of Arm's reference model ------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ReferenceFlags.h"

#include "Common/Options.h"

#include "tosaic/Conformance/ReferenceModel.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace cl = llvm::cl;

ReferenceFlags::ReferenceFlags()
    : description("test_desc",
                  cl::desc("Run this test checked, and write its outputs"),
                  cl::value_desc("desc.json"), cl::cat(category)),
      graphFolder("flatbuffer_dir",
                  cl::desc("The folder of the graph, inputs and variables"),
                  cl::value_desc("dir"), cl::cat(category)),
      outputFolder("output_dir", cl::desc("The folder of the outputs"),
                   cl::value_desc("dir"), cl::cat(category)),
      graphFile("tosa_file", cl::desc("The graph"), cl::value_desc("file"),
                cl::cat(category)),
      level("tosa_level", cl::desc("The level that the graph must keep to"),
            cl::value_desc("EIGHTK|NONE"), cl::cat(category)),
      inputNames("ifm_name", cl::desc("The inputs' names"), cl::CommaSeparated,
                 cl::cat(category)),
      inputFiles("ifm_file", cl::desc("The inputs' files"), cl::CommaSeparated,
                 cl::cat(category)),
      outputNames("ofm_name", cl::desc("The outputs' names"),
                  cl::CommaSeparated, cl::cat(category)),
      outputFiles("ofm_file", cl::desc("The outputs' files"),
                  cl::CommaSeparated, cl::cat(category)),
      variableNames("variable_name", cl::desc("The variables' names"),
                    cl::CommaSeparated, cl::cat(category)),
      variableFiles("variable_file", cl::desc("The variables' files"),
                    cl::CommaSeparated, cl::cat(category)),
      evaluate("eval", cl::desc("0: only check the graph"), cl::init(1),
               cl::cat(category)),
      validateOnly("validate_only", cl::desc("1: only check the graph"),
                   cl::cat(category)),
      writeOutputs("output_tensors", cl::desc("0: write no files"), cl::init(1),
                   cl::cat(category)),
      dumpIntermediates("dump_intermediates",
                        cl::desc("1: write every operator's result"),
                        cl::cat(category)),
      readVariables("initialize_variable_tensor_from_numpy",
                    cl::desc("1: start the variables from their files"),
                    cl::cat(category)),
      preciseMode("precise_mode", cl::Hidden, cl::cat(category)),
      schema("operator_fbs", cl::Hidden, cl::cat(category)),
      floatFormat("fp_format", cl::Hidden, cl::cat(category)),
      logLevel("loglevel", cl::Hidden, cl::cat(category)),
      debugMask("debugmask", cl::Hidden, cl::cat(category)),
      shortLogLevel("l", cl::aliasopt(logLevel)),
      shortDebugMask("d", cl::aliasopt(debugMask)),
      terminateEarly("terminate_early", cl::Hidden, cl::cat(category)) {}

bool ReferenceFlags::namesTest() const {
  return description.getNumOccurrences() || graphFile.getNumOccurrences();
}

llvm::Error ReferenceFlags::runTest(CompileOptions compileOptions,
                                    bool choosesEffort) const {
  if (preciseMode)
    return makeError("--precise_mode is not supported: Tosaic computes in the "
                     "graph's own types");
  if (level.getNumOccurrences()) {
    if (level != "EIGHTK" && level != "NONE")
      return makeError("--tosa_level is '{0}', must be EIGHTK or NONE",
                       level.getValue());
    compileOptions.pipeline.level = level == "NONE" ? "none" : "8k";
  }

  TestCase test;
  if (description.getNumOccurrences())
    if (llvm::Error error = TestCase::read(description).moveInto(test))
      return error;
  ReferenceModelOptions options;
  if (writeOutputs)
    options.outputFolder =
        outputFolder.empty() ? test.folder : outputFolder.getValue();
  options.validateOnly = validateOnly || !evaluate;
  options.dumpIntermediates = dumpIntermediates;
  options.readVariables = readVariables;
  options.choosesEffort = choosesEffort;

  // A flag takes the place of the description's entry.
  auto override = [](auto &entry, const auto &flag) {
    if (!flag.empty())
      entry.assign(flag.begin(), flag.end());
  };
  override(test.folder, graphFolder);
  override(test.graphFile, graphFile);
  override(test.inputs.names, inputNames);
  override(test.inputs.files, inputFiles);
  override(test.outputs.names, outputNames);
  override(test.outputs.files, outputFiles);
  override(test.variables.names, variableNames);
  override(test.variables.files, variableFiles);
  test.expectedFiles.clear();
  return runAsReferenceModel(test, std::move(compileOptions), options);
}

int ReferenceFlags::run(CompileOptions compileOptions,
                        bool choosesEffort) const {
  llvm::Error error = runTest(std::move(compileOptions), choosesEffort);
  Status status = error ? getReferenceStatus(error) : Status::Valid;
  finish(std::move(error));
  return static_cast<int>(status);
}

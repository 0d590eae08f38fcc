//===- Compliance.cpp - Judges results with Arm's tools -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// TOSA 1.0 bounds the error of each float operator in its own way. Arm's
// verifier holds those bounds, and is the judge here rather than a copy of it.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"

#include "tosaic/Serialization/GraphFile.h"
#include "tosaic/Support/File.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace fs = llvm::sys::fs;

/// Runs a program of `tosa-tools`. If it fails, the error has what it printed,
/// which goes through the file `log`.
static llvm::Error runTool(StringRef name, ArrayRef<std::string> arguments,
                           StringRef log) {
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(name);
  if (!program)
    return makeError("cannot find {0}, which judges this case: install the "
                     "Python package tosa-tools",
                     name);
  SmallVector<StringRef> command{*program};
  llvm::append_range(command, arguments);
  // The output's file is not truncated.
  std::ignore = fs::remove(log);
  int status = llvm::sys::ExecuteAndWait(*program, command, std::nullopt,
                                         {StringRef(), log, log});
  if (status == 0)
    return llvm::Error::success();
  auto output = readFile(log);
  if (!output)
    return output.takeError();
  return makeError("{0} exited with {1}: {2}", name, status,
                   (*output)->getBuffer().trim());
}

/// Returns the graph in its binary form, for which the reference model needs no
/// schema.
static llvm::Expected<GraphFile> readGraph(const TestCase &test) {
  auto buffer = readFile(test.resolve(test.graphFile));
  if (!buffer)
    return buffer.takeError();
  if (GraphFile::isBinary((*buffer)->getBuffer()))
    return GraphFile::fromBinary(std::move(*buffer));
  return GraphFile::fromJSON((*buffer)->getBuffer());
}

/// Names the reference results after everything that they depend on.
static llvm::Expected<std::string> getKey(const TestCase &test,
                                          const GraphFile &graph,
                                          ArrayRef<const Tensor *> inputs) {
  auto description = readFile(test.path);
  if (!description)
    return description.takeError();
  llvm::BLAKE3 hash;
  hash.update((*description)->getBuffer());
  hash.update(graph.getContents());
  for (const Tensor *input : inputs)
    hash.update(llvm::toStringRef(input->getBytes()));
  return llvm::toHex(hash.final<16>(), /*LowerCase=*/true);
}

static std::string getNpyName(size_t index) {
  return std::to_string(index) + ".npy";
}

/// Makes the folder `results`, whole or not at all, with the reference model's
/// result for each output.
static llvm::Error runReferenceModel(const TestCase &test,
                                     const GraphFile &graph,
                                     ArrayRef<const Tensor *> inputs,
                                     const std::string &scratch,
                                     const std::string &results) {
  std::string graphFile = scratch + "/graph.tosa";
  if (llvm::Error error = writeFile(
          graphFile, [&](raw_ostream &os) { os << graph.getContents(); }))
    return error;
  std::vector<std::string> inputFiles;
  for (auto [index, input] : llvm::enumerate(inputs)) {
    inputFiles.push_back(scratch + "/input-" + getNpyName(index));
    if (llvm::Error error = writeNpy(inputFiles.back(), *input))
      return error;
  }

  std::string partial =
      results + "." + std::to_string(llvm::sys::Process::getProcessId());
  if (std::error_code code = fs::create_directories(partial))
    return makeError("cannot make '{0}': {1}", partial, code.message());
  llvm::scope_exit cleanUp(
      [&] { std::ignore = fs::remove_directories(partial); });
  auto outputFiles =
      llvm::map_to_vector(llvm::seq(test.outputs.names.size()), getNpyName);
  if (llvm::Error error = runTool(
          "tosa_reference_model",
          {"--test_desc", test.path, "--precise_mode=1", "--tosa_level=NONE",
           "--tosa_file", graphFile, "--ifm_file", llvm::join(inputFiles, ","),
           "--output_dir", partial, "--ofm_file", llvm::join(outputFiles, ",")},
          scratch + "/log"))
    return error;
  // This fails if another run was first, with the same results.
  std::ignore = fs::rename(partial, results);
  return llvm::Error::success();
}

llvm::Error tosaic::judgeByCompliance(const TestCase &test,
                                      ArrayRef<const Tensor *> inputs,
                                      ArrayRef<const Tensor *> outputs,
                                      StringRef referenceFolder) {
  SmallString<128> made;
  if (std::error_code code = fs::createUniqueDirectory("tosaic", made))
    return makeError("cannot make a temporary folder: {0}", code.message());
  std::string scratch(made);
  llvm::scope_exit cleanUp(
      [&] { std::ignore = fs::remove_directories(scratch); });

  llvm::Expected<GraphFile> graph = readGraph(test);
  if (!graph)
    return addContext("compliance data needs a TOSA file", graph.takeError());
  llvm::Expected<std::string> key = getKey(test, *graph, inputs);
  if (!key)
    return key.takeError();
  std::string results =
      (referenceFolder.empty() ? scratch : referenceFolder.str()) + "/" + *key;
  if (!fs::exists(results))
    if (llvm::Error error =
            runReferenceModel(test, *graph, inputs, scratch, results))
      return error;

  std::string actual = scratch + "/actual.npy";
  for (const auto &[index, name, output] :
       llvm::enumerate(test.outputs.names, outputs)) {
    if (llvm::Error error = writeNpy(actual, *output))
      return error;
    std::vector<std::string> arguments{
        "--test_desc=" + test.path, "--ofm_name=" + name,
        "--imp_result_file=" + actual,
        "--ref_result_file=" + results + "/" + getNpyName(index)};
    if (test.needsBounds)
      arguments.push_back("--bnd_result_file=" + results + "/bounds_" +
                          getNpyName(index));
    if (llvm::Error error = runTool("tosa_verify", arguments, scratch + "/log"))
      return addContext("output '" + name + "'", std::move(error));
  }
  return llvm::Error::success();
}

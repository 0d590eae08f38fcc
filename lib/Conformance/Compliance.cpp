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
#include "llvm/Support/FileSystem.h"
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

static llvm::Error writeBinaryGraph(StringRef jsonPath, StringRef binaryPath) {
  auto text = readFile(jsonPath);
  if (!text)
    return text.takeError();
  llvm::Expected<GraphFile> graph = GraphFile::fromJSON((*text)->getBuffer());
  if (!graph)
    return graph.takeError();
  return writeFile(binaryPath, [&](raw_ostream &os) { os << graph->getContents(); });
}

llvm::Error tosaic::judgeByCompliance(const TestCase &test,
                                      const Signature &signature,
                                      ArrayRef<Tensor> inputs,
                                      ArrayRef<const Tensor *> outputs) {
  SmallString<128> scratch;
  if (std::error_code code = fs::createUniqueDirectory("tosaic", scratch))
    return makeError("cannot make a temporary folder: {0}", code.message());
  llvm::scope_exit cleanUp(
      [&] { std::ignore = fs::remove_directories(scratch); });
  auto inScratch = [&](const Twine &file) {
    return (scratch + "/" + file).str();
  };

  // The reference model is given binary files, which need no schema.
  std::string graphFile = test.graphFile;
  if (hasExtension(graphFile, ".json")) {
    graphFile = inScratch("graph.tosa");
    if (llvm::Error error = writeBinaryGraph(test.resolve(test.graphFile), graphFile))
      return error;
  }
  std::vector<std::string> inputFiles, referenceFiles;
  for (StringRef name : test.inputs.names) {
    inputFiles.push_back(
        inScratch("input-" + Twine(inputFiles.size()) + ".npy"));
    if (llvm::Error error = writeNpy(
            inputFiles.back(), inputs[*findTensor(signature.inputs, name)]))
      return error;
  }
  for (size_t index : llvm::seq(outputs.size()))
    referenceFiles.push_back("reference-" + std::to_string(index) + ".npy");
  if (llvm::Error error =
          runTool("tosa_reference_model",
                  {"--test_desc", test.path, "--precise_mode=1",
                   "--tosa_level=NONE", "--tosa_file", graphFile, "--output_dir", std::string(scratch),
                   "--ifm_file", llvm::join(inputFiles, ","), "--ofm_file",
                   llvm::join(referenceFiles, ",")},
                  inScratch("log")))
    return error;

  for (auto [name, output, reference] :
       llvm::zip_equal(test.outputs.names, outputs, referenceFiles)) {
    if (llvm::Error error = writeNpy(inScratch("actual.npy"), *output))
      return error;
    std::vector<std::string> arguments{
        "--test_desc",       test.path,
        "--ofm_name",        name,
        "--imp_result_file", inScratch("actual.npy"),
        "--ref_result_file", inScratch(reference)};
    if (test.needsBounds)
      arguments.push_back("--bnd_result_file=" +
                          inScratch("bounds_" + reference));
    if (llvm::Error error = runTool("tosa_verify", arguments, inScratch("log")))
      return addContext("output '" + name + "'", std::move(error));
  }
  return llvm::Error::success();
}

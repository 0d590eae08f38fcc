//===- TestCase.cpp - What a desc.json describes --------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conformance/TestCase.h"

#include "tosaic/Dialect/Rules.h"
#include "tosaic/Import/Import.h"
#include "tosaic/Support/File.h"

using namespace mlir;
using namespace mlir::tosaic;

llvm::Expected<TestCase> TestCase::read(StringRef path) {
  auto buffer = readFile(path);
  if (!buffer)
    return buffer.takeError();
  auto description = parse((*buffer)->getBuffer(), path);
  if (!description)
    return description.takeError();
  return TestCase{std::move(*description)};
}

llvm::Expected<SmallVector<Tensor, 0>> TestCase::readInputs() const {
  SmallVector<Tensor, 0> stored;
  for (StringRef file : inputs.files) {
    llvm::Expected<Tensor> tensor = readTensor(resolveTensor(file));
    if (!tensor)
      return tensor.takeError();
    stored.push_back(std::move(*tensor));
  }
  return stored;
}

llvm::Expected<OwningOpRef<ModuleOp>>
TestCase::import(MLIRContext &context, ArrayRef<Tensor> stored) const {
  ImportOptions options;
  for (auto [name, tensor] : llvm::zip(inputs.names, stored))
    options.inputShapes[name].assign(tensor.getShape());
  return importModel(resolve(graphFile), context, options);
}

void TestCase::applyLevel(CompileOptions &options) const {
  if (isForLevel8K && options.pipeline.level.empty())
    options.pipeline.level = "8k";
}

llvm::Error TestCase::validate(MLIRContext &context,
                               const CompileOptions &options) const {
  auto module = import(context, {});
  if (!module)
    return module.takeError();
  return lower(**module, Stage::Tosaic, options).takeError();
}

llvm::Expected<SmallVector<Tensor, 0>>
TestCase::bindInputs(const Signature &signature,
                     SmallVector<Tensor, 0> stored) const {
  SmallVector<std::optional<size_t>> sources(signature.inputs.size());
  for (auto [source, name] : llvm::enumerate(inputs.names)) {
    llvm::Expected<size_t> position = signature.findInput(name);
    if (!position)
      return addContext(path + ": ifm_name", position.takeError());
    if (std::exchange(sources[*position], source))
      return makeError("{0}: ifm_name lists '{1}' twice", path, name);
  }

  SmallVector<Tensor, 0> bound;
  for (auto [spec, source] : llvm::zip_equal(signature.inputs, sources)) {
    if (!source)
      return makeError("{0}: ifm_name lacks the input '{1}'", path, spec.name);
    llvm::Expected<Tensor> tensor =
        conformTensor(std::move(stored[*source]), spec);
    if (!tensor)
      return addContext(resolveTensor(inputs.files[*source]),
                        tensor.takeError());
    bound.push_back(std::move(*tensor));
  }
  return bound;
}

llvm::Expected<SmallVector<size_t>>
TestCase::findOutputs(const Signature &signature) const {
  SmallVector<size_t> positions;
  for (StringRef name : outputs.names) {
    std::optional<size_t> position = findTensor(signature.outputs, name);
    if (!position)
      return makeError("{0}: ofm_name: the graph has no output '{1}'", path,
                       name);
    positions.push_back(*position);
  }
  return positions;
}

Status tosaic::getReferenceStatus(const llvm::Error &error) {
  Status status = getStatus(error);
  llvm::visitErrors(error, [&](const llvm::ErrorInfoBase &info) {
    if (info.isA<GraphError>() &&
        static_cast<const GraphError &>(info).getRule() ==
            getRuleName(Rule::LevelExceeded))
      status = Status::Unpredictable;
  });
  return status;
}

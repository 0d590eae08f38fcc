//===- TestDescription.cpp - What a desc.json says ------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Support/TestDescription.h"

#include "tosaic/Support/Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace json = llvm::json;

/// Returns the value at `section.key`, or null.
static const json::Value *findNested(const json::Object &object,
                                     StringRef section, StringRef key) {
  const json::Object *inner = object.getObject(section);
  return inner ? inner->get(key) : nullptr;
}

static llvm::Error readFields(const json::Value &value, TestDescription &test) {
  json::Path::Root root("desc");
  json::ObjectMapper fields(value, root);
  bool expectsFailure = false;
  std::optional<int64_t> code;
  if (!fields || !fields.mapOptional("tosa_file", test.graphFile) ||
      !fields.mapOptional("ifm_name", test.inputs.names) ||
      !fields.mapOptional("ifm_file", test.inputs.files) ||
      !fields.mapOptional("ofm_name", test.outputs.names) ||
      !fields.mapOptional("ofm_file", test.outputs.files) ||
      !fields.mapOptional("variable_name", test.variables.names) ||
      !fields.mapOptional("variable_file", test.variables.files) ||
      !fields.mapOptional("expected_result_file", test.expectedFiles) ||
      !fields.mapOptional("expected_failure", expectsFailure) ||
      !fields.mapOptional("expected_return_code", code))
    return root.getError();

  if (code && (*code < 0 || *code > static_cast<int>(Status::BrokenRule)))
    return makeError("expected_return_code is {0}, must be 0, 1 or 2", *code);
  if (code == 0 && expectsFailure)
    return makeError("expected_failure is true, but expected_return_code is 0");
  if (code)
    test.expectedStatus = static_cast<Status>(*code);
  else if (expectsFailure)
    test.expectedStatus = Status::BrokenRule;

  const json::Object &object = *value.getAsObject();
  test.isForLevel8K = object.get("test_requirements") != nullptr;
  test.hasCompliance = findNested(object, "meta", "compliance") != nullptr;
  const json::Value *bounds =
      findNested(object, "test_requirements", "bounds_file_required");
  test.needsBounds = bounds && bounds->getAsBoolean() == true;
  return llvm::Error::success();
}

llvm::Expected<TestDescription> TestDescription::parse(StringRef text,
                                                       StringRef path) {
  TestDescription test;
  test.path = path;
  if (llvm::sys::path::has_parent_path(path))
    test.folder = llvm::sys::path::parent_path(path);
  llvm::Expected<json::Value> value = parseJSON(text);
  if (llvm::Error error = value ? readFields(*value, test) : value.takeError())
    return addContext(path, std::move(error));
  return test;
}

llvm::Error TestDescription::verify() const {
  if (graphFile.empty())
    return makeError("{0}: tosa_file is missing", path);
  auto verifyCounts = [&](StringRef namesKey, size_t names, StringRef filesKey,
                          size_t files) -> llvm::Error {
    if (names != files)
      return makeError("{0}: {1} lists {2} tensors, but {3} lists {4} files",
                       path, namesKey, names, filesKey, files);
    return llvm::Error::success();
  };
  if (llvm::Error error = verifyCounts("ifm_name", inputs.names.size(),
                                       "ifm_file", inputs.files.size()))
    return error;
  if (llvm::Error error = verifyCounts("variable_name", variables.names.size(),
                                       "variable_file", variables.files.size()))
    return error;
  if (!expectedFiles.empty())
    if (llvm::Error error =
            verifyCounts("ofm_name", outputs.names.size(),
                         "expected_result_file", expectedFiles.size()))
      return error;
  if (outputs.files.empty())
    return llvm::Error::success();
  return verifyCounts("ofm_name", outputs.names.size(), "ofm_file",
                      outputs.files.size());
}

std::string TestDescription::resolve(StringRef file) const {
  SmallString<256> resolved;
  if (!llvm::sys::path::is_absolute(file))
    resolved = folder;
  llvm::sys::path::append(resolved, file);
  return std::string(resolved);
}

std::string TestDescription::resolveTensor(StringRef file) const {
  std::string named = resolve(file);
  SmallString<256> beside(named);
  llvm::sys::path::replace_extension(beside, ".json");
  return llvm::sys::fs::exists(named) || !llvm::sys::fs::exists(beside)
             ? named
             : std::string(beside);
}

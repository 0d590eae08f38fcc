//===- Model.cpp - An ONNX file and its tensors ---------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Model.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/File.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::tosaic::frontend::onnx_import {

using enum ElementType;

ElementType translateType(GraphBuilder &builder, int64_t code) {
  // By their codes, which are newer in part than the library's enumeration.
  static constexpr std::pair<StringLiteral, std::optional<ElementType>>
      types[] = {{"undefined", {}},
                 {"float", F32},
                 {"uint8", U8},
                 {"int8", I8},
                 {"uint16", U16},
                 {"int16", I16},
                 {"int32", I32},
                 {"int64", I64},
                 {"string", {}},
                 {"bool", Bool},
                 {"float16", F16},
                 {"double", F64},
                 {"uint32", {}},
                 {"uint64", {}},
                 {"complex64", {}},
                 {"complex128", {}},
                 {"bfloat16", BF16},
                 {"float8e4m3fn", FP8E4M3},
                 {"float8e4m3fnuz", {}},
                 {"float8e5m2", FP8E5M2},
                 {"float8e5m2fnuz", {}},
                 {"uint4", {}},
                 {"int4", {}},
                 {"float4e2m1", {}},
                 {"float8e8m0", {}},
                 {"uint2", {}},
                 {"int2", {}}};
  if (code < 0 || code >= std::ssize(types))
    builder.refuse("element type {0} is not supported", code);
  else if (auto [name, type] = types[code]; !type)
    builder.refuse("element type {0} is not supported", name);
  else
    return *type;
  return F32;
}

std::string getQualifiedName(StringRef domain, StringRef name) {
  return domain.empty() || domain == "ai.onnx" ? name.str()
                                               : (domain + "." + name).str();
}

Model::Model(std::shared_ptr<const onnx::ModelProto> model, StringRef path,
             const ImportOptions &options, GraphBuilder &builder)
    : options(options), builder(builder), proto(std::move(model)), path(path) {
  for (const onnx::FunctionProto &function : proto->functions()) {
    std::string name = getQualifiedName(function.domain(), function.name());
    if (!functions.try_emplace(name, &function).second)
      builder.refuse("overloads of function '{0}' are not supported", name);
  }
}

template <typename T>
static ArrayRef<char>
getBytes(const google::protobuf::RepeatedField<T> &field) {
  return {reinterpret_cast<const char *>(field.data()),
          field.size() * sizeof(T)};
}

Expr Model::load(const onnx::TensorProto &tensor) {
  ElementType type = translateType(builder, tensor.data_type());
  Shape shape = llvm::to_vector_of<int64_t>(tensor.dims());
  auto share = [&](ArrayRef<char> bytes) {
    return builder.constant(type, shape, bytes, proto);
  };
  if (tensor.data_location() == onnx::TensorProto::EXTERNAL)
    return loadExternal(tensor, type, shape);
  if (tensor.has_raw_data())
    return share({tensor.raw_data().data(), tensor.raw_data().size()});
  if (type == F32)
    return share(getBytes(tensor.float_data()));
  if (type == F64)
    return share(getBytes(tensor.double_data()));
  if (type == I64)
    return share(getBytes(tensor.int64_data()));

  // Every other type lies in the low bytes of 32-bit words.
  auto bytes = std::make_shared<std::vector<char>>();
  for (const int32_t &word : tensor.int32_data())
    llvm::append_range(*bytes, ArrayRef(reinterpret_cast<const char *>(&word),
                                        getStorageSize(type)));
  return builder.constant(type, shape, *bytes, bytes);
}

static bool isUnder(StringRef file, StringRef folder) {
  return file.consume_front(folder.rtrim('/')) && file.starts_with('/');
}

llvm::Expected<std::shared_ptr<llvm::MemoryBuffer>>
Model::open(StringRef location) {
  namespace fs = llvm::sys::fs;
  if (!fs::is_regular_file(path))
    return makeError("a model with external data must be read from its file");

  options.note(&ImportNotes::readsOtherFiles);

  if (llvm::sys::path::is_absolute(location))
    return makeError("must be a relative path");
  // Real paths, so that neither `..` nor a link leads out of the folder.
  SmallString<256> given(path), folder, target, file;
  llvm::sys::path::remove_filename(given);
  std::error_code error =
      fs::real_path(given.empty() ? "." : given.str(), folder);
  if (!error)
    error = fs::real_path(folder + "/" + location, file);
  if (!error)
    error = fs::real_path(path, target);
  if (error)
    return llvm::errorCodeToError(error);
  // A download cache links both the model and its data into one other folder.
  llvm::sys::path::remove_filename(target);
  if (!(isUnder(file, folder) || isUnder(file, target)) ||
      !fs::is_regular_file(file))
    return makeError("must be a file under the model's folder");

  std::shared_ptr<llvm::MemoryBuffer> &buffer = files[file];
  if (!buffer)
    if (llvm::Error unread = mapFile(file).moveInto(buffer))
      return unread;
  return buffer;
}

Expr Model::loadExternal(const onnx::TensorProto &tensor, ElementType type,
                         ArrayRef<int64_t> shape) {
  if (!builder.admit(shape))
    return {};
  StringRef location;
  uint64_t offset = 0, length = llvm::product_of(shape) * getStorageSize(type);
  for (const onnx::StringStringEntryProto &entry : tensor.external_data()) {
    StringRef key = entry.key(), value = entry.value();
    if (key == "location")
      location = value;
    if ((key == "offset" && value.getAsInteger(10, offset)) ||
        (key == "length" && value.getAsInteger(10, length)))
      return builder.refuse(
          "the {0} of external data is '{1}', must be a number", key, value);
  }

  std::shared_ptr<llvm::MemoryBuffer> file;
  if (llvm::Error error = open(location).moveInto(file))
    return builder.refuse("external data '{0}': {1}", location,
                          toString(std::move(error)));
  size_t size = file->getBufferSize();
  if (offset > size || length > size - offset)
    return builder.refuse("external data '{0}' has {1} bytes, too few for {2} "
                          "bytes at offset {3}",
                          location, size, length, offset);
  return builder.constant(type, shape,
                          {file->getBufferStart() + offset, length}, file);
}

} // namespace mlir::tosaic::frontend::onnx_import

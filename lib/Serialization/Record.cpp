//===- Record.cpp - A table of a TOSA file --------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Serialization/Record.h"

#include "flatbuffers/reflection.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallString.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace fb = flatbuffers;

static StringRef toStringRef(const fb::String *string) {
  return string ? StringRef(string->data(), string->size()) : StringRef();
}

const reflection::Field *Record::findField(StringRef name) const {
  if (!table)
    return nullptr;
  return object->fields()->LookupByKey(SmallString<32>(name).c_str());
}

Record::Kind Record::getKind(StringRef name) const {
  const reflection::Field *field = findField(name);
  if (!field)
    return Kind::Absent;
  const reflection::Type *type = field->type();
  if (type->base_type() == reflection::Bool)
    return Kind::Bool;
  if (type->base_type() == reflection::String)
    return Kind::String;
  if (fb::IsInteger(type->base_type()))
    return type->index() < 0 ? Kind::Int : Kind::Enum;
  if (type->base_type() != reflection::Vector ||
      !fb::IsInteger(type->element()))
    return Kind::Other;
  return type->element() == reflection::UByte ? Kind::Bytes : Kind::Ints;
}

bool Record::hasUnknownFields() const {
  if (!table)
    return false;
  auto vtableSize = fb::ReadScalar<fb::voffset_t>(table->GetVTable());
  return vtableSize > fb::FieldIndexToOffset(object->fields()->size());
}

int64_t Record::getInt(StringRef name) const {
  const reflection::Field *field = findField(name);
  return field ? fb::GetAnyFieldI(*table, *field) : 0;
}

double Record::getFloat(StringRef name) const {
  const reflection::Field *field = findField(name);
  return field ? fb::GetAnyFieldF(*table, *field) : 0;
}

StringRef Record::getString(StringRef name) const {
  const reflection::Field *field = findField(name);
  return toStringRef(field ? fb::GetFieldS(*table, *field) : nullptr);
}

static const reflection::EnumVal *
findEnumValue(const reflection::Schema &schema, const reflection::Field &field,
              int64_t value) {
  return schema.enums()
      ->Get(field.type()->index())
      ->values()
      ->LookupByKey(value);
}

std::string Record::getEnumName(StringRef name) const {
  const reflection::Field *field = findField(name);
  if (!field)
    return "";
  int64_t number = getInt(name);
  const reflection::EnumVal *value = findEnumValue(*schema, *field, number);
  return value ? value->name()->str() : std::to_string(number);
}

Record Record::getRecord(StringRef name) const {
  const reflection::Field *field = findField(name);
  if (!field)
    return {};
  const reflection::Type *type = field->type();
  if (type->base_type() == reflection::Union) {
    // The verifier passes over a member that it does not know.
    int64_t number = getInt((name + "_type").str());
    const reflection::EnumVal *member = findEnumValue(*schema, *field, number);
    if (!member || number == 0)
      return {};
    type = member->union_type();
  }
  const fb::Table *child = fb::GetFieldT(*table, *field);
  if (!child)
    return {};
  return {*schema, *schema->objects()->Get(type->index()), *child};
}

ArrayRef<char> Record::getBytes(StringRef name) const {
  const reflection::Field *field = findField(name);
  if (!field || !table->CheckField(field->offset()))
    return {};
  const reflection::Type *type = field->type();
  if (type->base_type() != reflection::Vector)
    return {fb::GetAnyFieldAddressOf<const char>(*table, *field),
            fb::GetTypeSize(type->base_type())};
  const fb::VectorOfAny *vector = fb::GetFieldAnyV(*table, *field);
  return {reinterpret_cast<const char *>(vector->Data()),
          vector->size() * fb::GetTypeSize(type->element())};
}

template <typename T, typename Getter>
SmallVector<T> Record::getVector(StringRef name, Getter getElement) const {
  SmallVector<T> elements;
  const reflection::Field *field = findField(name);
  if (const auto *vector = field ? fb::GetFieldAnyV(*table, *field) : nullptr)
    for (size_t index : llvm::seq<size_t>(vector->size()))
      elements.push_back(getElement(vector, field->type()->element(), index));
  return elements;
}

SmallVector<int64_t> Record::getInts(StringRef name) const {
  return getVector<int64_t>(name, fb::GetAnyVectorElemI);
}

SmallVector<double> Record::getFloats(StringRef name) const {
  return getVector<double>(name, fb::GetAnyVectorElemF);
}

SmallVector<StringRef> Record::getStrings(StringRef name) const {
  return getVector<StringRef>(name, [](auto *vector, auto, size_t index) {
    return toStringRef(
        fb::GetAnyVectorElemPointer<const fb::String>(vector, index));
  });
}

SmallVector<Record, 0> Record::getRecords(StringRef name) const {
  const reflection::Field *field = findField(name);
  return getVector<Record>(name, [&](auto *vector, auto, size_t index) {
    return Record(*schema, *schema->objects()->Get(field->type()->index()),
                  *fb::GetAnyVectorElemPointer<const fb::Table>(vector, index));
  });
}

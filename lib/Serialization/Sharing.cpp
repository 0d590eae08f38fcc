//===- Sharing.cpp - Flatbuffers that repeat themselves -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sharing.h"

#include "tosaic/Support/Limits.h"

#include "flatbuffers/reflection.h"
#include "llvm/ADT/StringRef.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace fb = flatbuffers;

namespace {
/// Adds up the bytes that a reader would meet. A visit returns false to stop,
/// at damage or when none is left to spend.
struct Tally {
  bool visitTable(const reflection::Object &object, const uint8_t *start);
  bool visitVector(const uint8_t *start, reflection::BaseType element,
                   int32_t index);
  bool visit(const uint8_t *start, reflection::BaseType type, int32_t index) {
    return type == reflection::String
               ? visitVector(start, reflection::UByte, index)
               : visitTable(*schema.objects()->Get(index), start);
  }
  bool spend(size_t size) {
    spareBytes -= static_cast<int64_t>(size);
    return spareBytes >= 0;
  }

  const reflection::Schema &schema;
  fb::Verifier verifier;
  int64_t spareBytes;
};
} // namespace

bool Tally::visitVector(const uint8_t *start, reflection::BaseType element,
                        int32_t index) {
  size_t size = fb::GetTypeSize(element);
  if (!verifier.VerifyVectorOrString(start, size))
    return false;
  const auto &vector = *reinterpret_cast<const fb::VectorOfAny *>(start);
  if (!spend(sizeof(fb::uoffset_t) + vector.size() * size))
    return false;
  for (size_t i = 0; i < vector.size() && !fb::IsScalar(element); ++i)
    if (!visit(fb::GetAnyVectorElemPointer<const uint8_t>(&vector, i), element,
               index))
      return false;
  return true;
}

bool Tally::visitTable(const reflection::Object &object, const uint8_t *start) {
  if (!verifier.VerifyTableStart(start) || !spend(sizeof(fb::soffset_t)))
    return false;
  const auto &table = *reinterpret_cast<const fb::Table *>(start);
  for (const reflection::Field *field : *object.fields()) {
    const reflection::Type *type = field->type();
    fb::voffset_t slot = field->offset();
    if (fb::IsScalar(type->base_type()) || !table.CheckField(slot))
      continue;
    if (type->base_type() == reflection::Union) {
      // The slot before a union's has the number of its member.
      auto numberSlot = static_cast<fb::voffset_t>(slot - sizeof(slot));
      if (!table.VerifyField<uint8_t>(verifier, numberSlot, /*align=*/1))
        return false;
      uint8_t number = table.GetField<uint8_t>(numberSlot, 0);
      const reflection::EnumVal *member =
          schema.enums()->Get(type->index())->values()->LookupByKey(number);
      if (!member || number == 0)
        continue;
      type = member->union_type();
    }
    if (!table.VerifyOffset(verifier, slot))
      return false;
    const auto *target = table.GetPointer<const uint8_t *>(slot);
    if (!(type->base_type() == reflection::Vector
              ? visitVector(target, type->element(), type->index())
              : visit(target, type->base_type(), type->index())))
      return false;
  }
  return verifier.EndTable();
}

Sharing tosaic::measureSharing(StringRef contents,
                               const reflection::Schema &schema) {
  fb::Verifier::Options options;
  options.max_tables = std::numeric_limits<fb::uoffset_t>::max();
  Tally tally = {schema,
                 fb::Verifier(contents.bytes_begin(), contents.size(), options),
                 std::ssize(contents) * limits::maxSharing};
  fb::uoffset_t root = tally.verifier.VerifyOffset(0);
  if (root &&
      tally.visitTable(*schema.root_table(), contents.bytes_begin() + root))
    return Sharing::WithinLimit;
  return tally.spareBytes < 0 ? Sharing::PastLimit : Sharing::Damaged;
}

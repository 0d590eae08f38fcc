//===- Record.h - A table of a TOSA file ------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SERIALIZATION_RECORD_H
#define TOSAIC_SERIALIZATION_RECORD_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace flatbuffers {
class Table;
} // namespace flatbuffers

namespace reflection {
struct Field;
struct Object;
struct Schema;
} // namespace reflection

namespace mlir::tosaic {

/// A table of a verified flatbuffer, read by the names of its fields so that
/// one reader serves every version's schema. A field that the table or its
/// schema lacks reads as its default, or as empty.
class Record {
public:
  enum class Kind : uint8_t {
    Absent,
    Bool,
    Int,
    Enum,
    String,
    Bytes,
    Ints,
    Other
  };

  /// A record with no fields.
  Record() = default;

  Record(const reflection::Schema &schema, const reflection::Object &object,
         const flatbuffers::Table &table)
      : schema(&schema), object(&object), table(&table) {}

  /// Whether the file holds this table.
  explicit operator bool() const { return table != nullptr; }

  /// Returns what the schema says that a field holds.
  Kind getKind(StringRef name) const;

  /// Whether the writer's schema had more fields here than ours.
  bool hasUnknownFields() const;

  int64_t getInt(StringRef name) const;
  double getFloat(StringRef name) const;
  StringRef getString(StringRef name) const;

  /// Returns the name of an enum's value, or its number if it has no name.
  std::string getEnumName(StringRef name) const;

  /// Returns a table, or the member that a union holds.
  Record getRecord(StringRef name) const;

  /// Returns the bytes of a vector of scalars, or those of a scalar that the
  /// file holds.
  ArrayRef<char> getBytes(StringRef name) const;

  SmallVector<int64_t> getInts(StringRef name) const;
  SmallVector<double> getFloats(StringRef name) const;
  SmallVector<StringRef> getStrings(StringRef name) const;
  SmallVector<Record, 0> getRecords(StringRef name) const;

private:
  const reflection::Field *findField(StringRef name) const;

  /// Maps `getElement(vector, elementType, index)` over a vector.
  template <typename T, typename Getter>
  SmallVector<T> getVector(StringRef name, Getter getElement) const;

  const reflection::Schema *schema = nullptr;
  const reflection::Object *object = nullptr;
  const flatbuffers::Table *table = nullptr;
};

} // namespace mlir::tosaic

#endif // TOSAIC_SERIALIZATION_RECORD_H

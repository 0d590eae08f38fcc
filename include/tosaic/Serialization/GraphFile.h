//===- GraphFile.h - A TOSA file of any version -----------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SERIALIZATION_GRAPHFILE_H
#define TOSAIC_SERIALIZATION_GRAPHFILE_H

#include "tosaic/Serialization/Record.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace mlir::tosaic {

/// The versions of TOSA that have a file format of their own, oldest first.
enum class TosaVersion : uint8_t { V0_30, V0_41, V0_80, V1 };

/// Returns a version's number, such as `0.41`.
StringRef getName(TosaVersion version);

const reflection::Schema &getSchema(TosaVersion version);

/// A verified TOSA flatbuffer.
class GraphFile {
public:
  /// Whether `contents` has the identifier of the binary form.
  static bool isBinary(StringRef contents);

  static llvm::Expected<GraphFile>
  fromBinary(std::shared_ptr<llvm::MemoryBuffer> buffer);
  static llvm::Expected<GraphFile> fromJSON(StringRef text);

  TosaVersion getVersion() const { return version; }

  /// Returns the binary form.
  StringRef getContents() const { return buffer->getBuffer(); }

  /// Returns the blocks of all regions.
  SmallVector<Record, 0> getBlocks() const;

  /// Returns the data of a tensor or a shape, wherever the file keeps it.
  llvm::Expected<ArrayRef<char>> getData(Record tensor) const;

  /// Keeps the data alive.
  std::shared_ptr<const void> getOwner() const { return buffer; }

private:
  GraphFile(std::shared_ptr<llvm::MemoryBuffer> buffer, TosaVersion version)
      : buffer(std::move(buffer)), version(version) {}

  /// Verifies `buffer` against the schema of `version`. Without one, finds
  /// which of the versions that leave their number out it has.
  static llvm::Expected<GraphFile>
  verify(std::shared_ptr<llvm::MemoryBuffer> buffer,
         std::optional<TosaVersion> version);

  std::shared_ptr<llvm::MemoryBuffer> buffer;
  TosaVersion version;
};

} // namespace mlir::tosaic

#endif // TOSAIC_SERIALIZATION_GRAPHFILE_H

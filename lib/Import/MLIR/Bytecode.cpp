//===- Bytecode.cpp - Limits on MLIR's bytecode ---------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR's reader has no hook that sees ops before they are built, and it
// recurses over their regions before it returns. So this walks the ops'
// encoding, which https://mlir.llvm.org/docs/BytecodeFormat describes, and
// builds nothing.
//
//===----------------------------------------------------------------------===//

#include "Bytecode.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/Extent.h"
#include "tosaic/Support/Limits.h"

#include "mlir/Bytecode/Encoding.h"
#include "llvm/Support/DataExtractor.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace mask = bytecode::OpEncodingMask;

static_assert(bytecode::kVersion == 6, "check how the new version encodes ops");

namespace {
/// Passes over the encoding. Past the end everything reads as 0.
class Skipper {
public:
  explicit Skipper(StringRef contents)
      : data(contents, /*IsLittleEndian=*/true, /*AddressSize=*/0) {}

  llvm::Error skipFile();

private:
  uint64_t readNumber();
  /// Reads a number whose lowest bit is a flag.
  std::pair<uint64_t, bool> readFlagged() {
    uint64_t number = readNumber();
    return {number >> 1, number & 1};
  }
  /// Returns the section's kind and size.
  std::pair<uint8_t, uint64_t> readSectionHeader();

  /// Calls `skip` up to `count` times, while all is well.
  template <typename Fn>
  void repeat(uint64_t count, Fn skip) {
    for (; count > 0 && cursor && !isPastLimit(); --count)
      skip();
  }
  void skipNumbers(uint64_t count) {
    repeat(count, [&] { readNumber(); });
  }
  void skipUseOrders(uint64_t numValues);
  void skipBlock(unsigned depth);
  void skipOperation(unsigned depth);

  bool isPastLimit() const {
    return numOperators > limits::maxOperators ||
           nesting > limits::maxBracketNesting;
  }

  llvm::DataExtractor data;
  llvm::DataExtractor::Cursor cursor{0};
  uint64_t version = 0;
  uint64_t numOperators = 0;
  unsigned nesting = 0;
};
} // namespace

/// The zeros at the low end of the first byte count the bytes that follow.
uint64_t Skipper::readNumber() {
  uint8_t first = data.getU8(cursor);
  if (first == 0)
    return data.getU64(cursor);
  int numBytes = llvm::countr_zero(first) + 1;
  uint64_t bits = first;
  for (int byte = 1; byte < numBytes; ++byte)
    bits |= uint64_t{data.getU8(cursor)} << (8 * byte);
  return bits >> numBytes;
}

std::pair<uint8_t, uint64_t> Skipper::readSectionHeader() {
  constexpr uint8_t isAligned = 0x80;
  uint8_t kind = data.getU8(cursor);
  uint64_t size = readNumber();
  if (kind & isAligned) {
    uint64_t alignment = std::max<uint64_t>(readNumber(), 1);
    data.skip(cursor, (alignment - cursor.tell() % alignment) % alignment);
  }
  return {kind & ~isAligned, size};
}

void Skipper::skipUseOrders(uint64_t numValues) {
  repeat(numValues > 1 ? readNumber() : 1, [&] {
    skipNumbers(numValues > 1);
    skipNumbers(readFlagged().first);
  });
}

void Skipper::skipBlock(unsigned depth) {
  auto [numOps, hasArguments] = readFlagged();
  if (hasArguments) {
    uint64_t numArguments = readNumber();
    repeat(numArguments, [&] {
      bool hasLocation = readFlagged().second;
      skipNumbers(hasLocation ||
                  version < bytecode::kElideUnknownBlockArgLocation);
    });
    if (version >= bytecode::kUseListOrdering && data.getU8(cursor))
      skipUseOrders(numArguments);
  }
  // The last op is a terminator, or else the module or its function.
  numOperators += numOps - (numOps > 0);
  nesting = std::max(nesting, depth);
  repeat(numOps, [&] { skipOperation(depth); });
}

void Skipper::skipOperation(unsigned depth) {
  readNumber(); // The name.
  uint8_t parts = data.getU8(cursor);
  readNumber(); // The location.
  skipNumbers(llvm::popcount<uint8_t>(
      parts & (mask::kHasAttrs | mask::kHasProperties)));
  uint64_t numResults = parts & mask::kHasResults ? readNumber() : 0;
  skipNumbers(numResults);
  for (uint8_t list : {mask::kHasOperands, mask::kHasSuccessors})
    if (parts & list)
      skipNumbers(readNumber());
  if (version >= bytecode::kUseListOrdering && parts & mask::kHasUseListOrders)
    skipUseOrders(numResults);
  if (!(parts & mask::kHasInlineRegions))
    return;

  auto [numRegions, isIsolated] = readFlagged();
  if (numRegions > 0 && isIsolated && version >= bytecode::kLazyLoading)
    readSectionHeader();
  repeat(numRegions, [&] {
    uint64_t numBlocks = readNumber();
    skipNumbers(numBlocks > 0); // The number of values.
    repeat(numBlocks, [&] { skipBlock(depth + 1); });
  });
}

llvm::Error Skipper::skipFile() {
  data.getU32(cursor); // The magic number.
  version = readNumber();
  data.getCStrRef(cursor); // The producer.
  // MLIR says itself that a version is too new.
  while (version <= bytecode::kVersion && cursor && !data.eof(cursor)) {
    auto [kind, size] = readSectionHeader();
    if (kind == bytecode::Section::kIR) {
      skipBlock(0);
      break;
    }
    data.skip(cursor, size);
  }
  if (llvm::errorToBool(cursor.takeError()))
    return makeError("the MLIR bytecode is damaged or cut short");
  if (nesting > limits::maxBracketNesting)
    return makeError("regions nest past the limit of {0}",
                     limits::maxBracketNesting);
  return checkOperatorCount(numOperators);
}

llvm::Error tosaic::checkBytecode(StringRef contents) {
  return Skipper(contents).skipFile();
}

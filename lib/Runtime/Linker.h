//===- Linker.h - Links a program into one block of memory ------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_RUNTIME_LINKER_H
#define TOSAIC_LIB_RUNTIME_LINKER_H

#include "tosaic/Emit/Program.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::tosaic {

/// Where a linked program's functions are. An absent one is at zero.
struct EntryPoints {
  uint64_t invoke = 0;
  uint64_t reset = 0;
};

/// The size of a block that has room for the code of `program`.
size_t getImageSizeBound(const Program &program);

/// Links `program` into `image`, which will run at `address`, perhaps in a
/// process of another architecture. `symbols` are all that it may refer to.
///
/// Generated code has no writable data, so the whole image can be mapped
/// readable and executable.
llvm::Expected<EntryPoints> linkImage(const Program &program,
                                      MutableArrayRef<char> image,
                                      uint64_t address,
                                      const llvm::StringMap<uint64_t> &symbols);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_RUNTIME_LINKER_H

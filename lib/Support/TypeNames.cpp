//===- TypeNames.cpp - Gives GCC's types the IDs that Clang's have --------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR identifies a trait by the compiler's spelling of its name. Debian builds
// MLIR with Clang, so code built with GCC would find that its ops lack their
// traits. The linker sends each name through here, by `--wrap`.
//
//===----------------------------------------------------------------------===//

#include "mlir/Support/TypeID.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/Twine.h"

#include <mutex>

using namespace mlir;

TypeID registerName(StringRef name) asm("__real_" TOSAIC_REGISTER_TYPE_ID);
TypeID registerAnyName(StringRef name) asm("__wrap_" TOSAIC_REGISTER_TYPE_ID);

TypeID registerAnyName(StringRef name) {
  // GCC names the function around the class that MLIR applies a trait to.
  size_t scope = name.find("<mlir::TypeID::get<");
  if (scope == StringRef::npos)
    return registerName(name);

  // MLIR keeps a reference to the name.
  static std::mutex mutex;
  static llvm::StringSet<> names;
  std::scoped_lock lock(mutex);
  return registerName(
      names.insert((name.take_front(scope) + "<Empty>").str()).first->getKey());
}

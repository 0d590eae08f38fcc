//===- Import.h - Any model to tosaic IR ------------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_IMPORT_IMPORT_H
#define TOSAIC_IMPORT_IMPORT_H

#include "tosaic/Support/ImportOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace mlir::tosaic {

/// The attribute of a module from a TOSA file that holds the version of its
/// format, such as `0.41`.
constexpr StringLiteral kTosaVersionAttr = "tosaic.tosa_version";

/// Reads a model in any supported format, and returns it as a verified module
/// of the `tosaic` dialect. A graph that breaks a rule gives a `GraphError`.
///
/// The dialects that are needed are loaded into `context`.
llvm::Expected<OwningOpRef<ModuleOp>>
importModel(StringRef path, MLIRContext &context,
            const ImportOptions &options = {});

/// As above, from memory. The buffer's identifier names it in diagnostics, and
/// its contents must end with a null byte. Large constants share the buffer,
/// which lives as long as they do.
llvm::Expected<OwningOpRef<ModuleOp>>
importModel(std::unique_ptr<llvm::MemoryBuffer> buffer, MLIRContext &context,
            const ImportOptions &options = {});

} // namespace mlir::tosaic

#endif // TOSAIC_IMPORT_IMPORT_H

//===- Registration.h - Dialects, passes and pipelines ----------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_PIPELINE_REGISTRATION_H
#define TOSAIC_PIPELINE_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::tosaic {

/// Adds every dialect and extension that a model or a stage of the pipeline
/// needs.
void registerDialects(DialectRegistry &registry);

/// Makes Tosaic's passes and pipelines known by name, for textual pipelines.
void registerPasses();

} // namespace mlir::tosaic

#endif // TOSAIC_PIPELINE_REGISTRATION_H

//===- Passes.h - Passes from linalg to LLVM --------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CODEGEN_PASSES_H
#define TOSAIC_CODEGEN_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tosaic {

/// How linalg becomes loops.
enum class Lowering : uint8_t {
  /// Fused, tiled and vectorised for the CPU.
  Tuned,
  /// The same, but without the methods that make the weights larger.
  Compact,
  /// One scalar loop nest an operation, to test the other against.
  Loops,
};

/// On a graph's function: the size of the arena that it needs.
constexpr StringLiteral kArenaBytesAttr = "tosaic.arena_bytes";
/// On a call of a kernel: its number of multiply-accumulates.
constexpr StringLiteral kMacsAttr = "tosaic.macs";
/// On a kernel: the number of parts that its last argument chooses from.
constexpr StringLiteral kPartsAttr = "tosaic.parts";
/// On an input of a kernel: the output, which has `kOutputAttr`, may overlap it
/// if it starts at least this many bytes earlier.
constexpr StringLiteral kLeadAttr = "tosaic.lead";
constexpr StringLiteral kOutputAttr = "tosaic.output";
/// On the module: the message for each status that a graph can return.
constexpr StringLiteral kChecksAttr = "tosaic.checks";
/// The status of a run on a CPU that cannot run the graph's code.
constexpr int32_t kUnsupportedCPUStatus = -1;
/// The C library's function with which a graph asks Linux for AMX.
constexpr StringLiteral kSystemCallSymbol = "syscall";
/// Follows a graph's name in that of the function that resets its variables.
constexpr StringLiteral kResetSuffix = "_reset";
/// The alignment of the arena, of each buffer in it, and of the weights.
constexpr int64_t kBufferAlignment = 64;

#define GEN_PASS_DECL
#include "tosaic/Codegen/Passes.h.inc"

/// Adds the passes from linalg on tensors to kernels on one arena.
/// Winograd kernels take longer to compile than they save in a few runs, which
/// is all that a graph `isChecked` for.
void buildLinalgToVectorPipeline(OpPassManager &pm, Lowering lowering,
                                 unsigned threads, bool isChecked);

/// Adds the passes from those kernels to the LLVM dialect.
void buildVectorToLLVMPipeline(OpPassManager &pm);

void registerCodegenPasses();

/// Registers the dialects that these passes read and write.
void registerCodegenDependencies(DialectRegistry &registry);

} // namespace mlir::tosaic

#endif // TOSAIC_CODEGEN_PASSES_H

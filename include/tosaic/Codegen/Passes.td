//===- Passes.td - Passes from linalg to LLVM --------------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CODEGEN_PASSES_TD
#define TOSAIC_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

def AttachTargetPass : Pass<"tosaic-attach-target", "::mlir::ModuleOp"> {
  let summary = "Records the CPU that the following passes generate code for";
  let description = [{
    Without this pass, the others generate code for the host.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"host"}],
           "host, aarch64 or x86_64">,
    Option<"cpu", "cpu", "std::string", "", "An LLVM CPU name">,
    Option<"triple", "triple", "std::string", "", "An LLVM target triple">,
    Option<"features", "features", "std::string", "",
           "LLVM features to add or remove">];
}

def SelectKernelsPass
    : Pass<"tosaic-select-kernels", "::mlir::func::FuncOp"> {
  let summary = "Chooses instructions and packs weights for each contraction";
  let description = [{
    Rewrites each convolution and matrix product as `tosaic_cpu.contract`, for
    the CPU's best multiply-accumulate instruction. Constant weights are packed
    now and others at run time. Zero points leave the inner loop as corrections
    to the sums, and the input takes the encoding that the instruction reads.
  }];
  let options = [
    Option<"threads", "threads", "unsigned", "1",
           "The number of threads that need scratch memory">,
    Option<"winograd", "winograd", "bool", "true",
           "Use Winograd's method where it is allowed and faster">,
    Option<"widen", "widen", "bool", "true",
           "Store 8-bit weights in 16 bits where that is faster">];
  let dependentDialects = ["::mlir::tosaic::cpu::CPUDialect",
                           "::mlir::tensor::TensorDialect"];
}

def FuseElementwisePass
    : Pass<"tosaic-fuse-elementwise", "::mlir::func::FuncOp"> {
  let summary = "Merges chains of elementwise operations";
  let description = [{
    Fuses an elementwise `linalg.generic` into its only consumer, unless that
    would compute an element twice or part it from the contraction on whose
    accumulators it can run.
  }];
}

def SimplifyScalesPass
    : Pass<"tosaic-simplify-scales", "::mlir::func::FuncOp"> {
  let summary = "Shortens RESCALE where the values around it allow";
  let description = [{
    A whole power of two becomes a shift. Double rounding ignores the sign of a
    value that is never negative, or whose negative results a ReLU discards.
  }];
}

def AssignBuffersPass : Pass<"tosaic-assign-buffers", "::mlir::ModuleOp"> {
  let summary = "Gives every tensor a place in memory";
  let description = [{
    Rewrites each function on tensors to take its inputs, its outputs and an
    arena as memrefs. Reshapes and slices become views, and a result is written
    straight into the padded tensor, concatenation or output that holds it.
    Variables take the start of the arena, and `<function>_reset` sets them to
    their initial values.
  }];
  let options = [
    Option<"inPlace", "in-place", "bool", "true",
           "Write results into their users' buffers instead of copying them">];
  let dependentDialects = ["::mlir::tosaic::cpu::CPUDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect"];
}

def OutlineKernelsPass : Pass<"tosaic-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Moves each loop nest into a function, and shares equal ones";
  let description = [{
    A kernel is a contraction or reduction together with the elementwise
    operation that consumes it, or any other structured operation alone. With
    more than one thread, a large kernel takes the index of its part and is
    called from an `scf.parallel`.
  }];
  let options = [
    Option<"fuse", "fuse", "bool", "true",
           "Put a consumer in its producer's kernel">,
    Option<"threads", "threads", "unsigned", "1",
           "The number of parts to split large kernels into">];
  let dependentDialects = ["::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def PlanArenaPass : Pass<"tosaic-plan-arena", "::mlir::ModuleOp"> {
  let summary = "Replaces allocations with offsets in the arena";
  let description = [{
    Buffers that are never alive together share memory. So does the output of
    a kernel with an input that dies there, if it starts that input's
    `tosaic.lead` bytes earlier. A graph's `tosaic.arena_bytes` gives the total.
  }];
  let dependentDialects = ["::mlir::tosaic::cpu::CPUDialect"];
}

def VectorizePass : Pass<"tosaic-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Rewrites a kernel as loops over register tiles";
  let description = [{
    Every size is known, so a loop that leaves a remainder moves its last tile
    back instead: each kernel has one tile body, with no masks and no access
    outside its buffers.
  }];
  let dependentDialects = ["::mlir::amx::AMXDialect",
                           "::mlir::tosaic::cpu::CPUDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def SelectInstructionsPass
    : Pass<"tosaic-select-instructions", "::mlir::func::FuncOp"> {
  let summary = "Lowers `tosaic_cpu` arithmetic and math functions for the CPU";
  let description = [{
    Uses an intrinsic where LLVM does not find the instruction by itself, and
    plain arithmetic elsewhere. Nothing is left that would call a library.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::vector::VectorDialect"];
}

def ReturnStatusPass : Pass<"tosaic-return-status", "::mlir::ModuleOp"> {
  let summary = "Turns failed assertions into a status that functions return";
  let description = [{
    A graph returns 0, or the position, from 1, of the failed assertion's
    message in the module's `tosaic.checks`. On Linux, a graph that uses AMX
    first asks for its registers, and returns -1 if it is refused. Runs on
    unstructured control flow.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::LLVM::LLVMDialect"];
}

def KernelsToLLVMPass : Pass<"tosaic-kernels-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Converts to the LLVM dialect, with one pointer a tensor";
  let description = [{
    The module takes its target's triple, and kernels become internal functions
    whose pointers do not alias.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // TOSAIC_CODEGEN_PASSES_TD

//===- CPUOps.td - Operations of the code generator --------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CPU_CPUOPS_TD
#define TOSAIC_CPU_CPUOPS_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def CPU_Dialect : Dialect {
  let name = "tosaic_cpu";
  let cppNamespace = "::mlir::tosaic::cpu";
  let summary = "What the code generator needs beyond linalg and vector";
  let description = [{
    These operations keep a computation whole until the CPU is known, where
    LLVM would not find the best instructions again from its parts. They are
    internal to the pipeline: store `tosaic` IR instead.
  }];
}

class CPU_Op<string mnemonic, list<Trait> traits = []>
    : Op<CPU_Dialect, mnemonic, traits>;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

def CPU_I32Like : AnyTypeOf<[I32, FixedVectorOfRankAndType<[1], [I32]>]>;

def CPU_ApplyScaleOp : CPU_Op<"apply_scale",
    [Pure, SameOperandsAndResultType] # ElementwiseMappable.traits> {
  let summary = "Fixed-point multiplication, as in RESCALE";
  let description = [{
    Computes `value * multiplier / 2^shift` in 64 bits, rounds halves up, and
    keeps the low 32 bits. With `double_round` and a shift above 31, the product
    first moves 2^30 away from zero; with `ignore_sign` too, it may move up
    whatever its sign.

    The multiplier is not negative, and the shift lies in `min_shift` to
    `max_shift`; narrower bounds allow shorter code. Other operands give an
    arbitrary but defined result.
  }];
  let arguments = (ins
    CPU_I32Like:$value,
    CPU_I32Like:$multiplier,
    CPU_I32Like:$shift,
    UnitAttr:$double_round,
    DefaultValuedAttr<I32Attr, "2">:$min_shift,
    DefaultValuedAttr<I32Attr, "62">:$max_shift,
    DefaultValuedAttr<BoolAttr, "false">:$ignore_sign);
  let results = (outs CPU_I32Like:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

def CPU_DotForm : I32EnumAttr<"DotForm", "a multiply-accumulate instruction", [
    // One f16, f32 or f64 product a lane.
    I32EnumAttrCase<"Float", 0, "float">,
    // One product of i16 a lane: smlal.
    I32EnumAttrCase<"Word", 1, "word">,
    // Two products of i16 a lane: vpmaddwd.
    I32EnumAttrCase<"WordPair", 2, "word_pair">,
    // Four products of i8 a lane: sdot.
    I32EnumAttrCase<"ByteQuad", 3, "byte_quad">,
    // The same with unsigned inputs: vpdpbusd.
    I32EnumAttrCase<"UnsignedByteQuad", 4, "unsigned_byte_quad">,
    // A 2x8 by 8x2 product of i8: smmla.
    I32EnumAttrCase<"ByteMatrix", 5, "byte_matrix">,
    // Up to 16x64 unsigned inputs by 64x16 weights, in tile registers: tdpbusd.
    // Only a contraction has this form.
    I32EnumAttrCase<"UnsignedByteTile", 6, "unsigned_byte_tile">,
    // A 2x4 by 4x2 product of bf16: bfmmla.
    I32EnumAttrCase<"BFloatMatrix", 7, "bfloat_matrix">,
    // As `float`, but inputs of zero are skipped, so the weights must be finite.
    // Only a contraction has this form.
    I32EnumAttrCase<"SparseFloat", 8, "sparse_float">]> {
  let cppNamespace = "::mlir::tosaic::cpu";
}

def CPU_Factors : FixedVectorOfRankAndType<[1], [I8, I16, BF16, F16, F32, F64]>;

def CPU_DotOp : CPU_Op<"dot", [Pure, AllTypesMatch<["accumulator", "result"]>,
                               AllTypesMatch<["input", "weights"]>]> {
  let summary = "Multiplies and accumulates one register";
  let description = [{
    Splits `input` and `weights` into as many groups as the accumulator has
    lanes, and adds the dot product of each pair of groups to its lane. The
    matrix forms have two groups, and add the product of input group `i` and
    weight group `j` to lane `2i + j`. Integers wrap. `bfloat_matrix` rounds to
    odd and flushes subnormals to zero.
  }];
  let arguments = (ins
    CPU_DotForm:$form,
    FixedVectorOfRankAndType<[1], [I32, F16, F32, F64]>:$accumulator,
    CPU_Factors:$input,
    CPU_Factors:$weights);
  let results = (outs AnyFixedVectorOfNonZeroRank:$result);
  let assemblyFormat = [{
    $form $accumulator `,` $input `,` $weights attr-dict `:` type($input) `into`
    type($result)
  }];
  let hasVerifier = 1;
}

def CPU_LookupOp : CPU_Op<"lookup",
    [Pure, AllTypesMatch<["indices", "result"]>]> {
  let summary = "Looks bytes up in a table held in registers";
  let description = [{
    Each lane of the result is the entry of `table` at the unsigned index in
    that lane of `indices`.
  }];
  let arguments = (ins
    FixedVectorOfLengthAndType<[256], [I8]>:$table,
    FixedVectorOfRankAndType<[1], [I8]>:$indices);
  let results = (outs AnyFixedVectorOfNonZeroRank:$result);
  let assemblyFormat = [{
    $table `[` $indices `]` attr-dict `:` type($table) `,` type($result)
  }];
}

//===----------------------------------------------------------------------===//
// Tensors and buffers
//===----------------------------------------------------------------------===//

def CPU_ContractOp : CPU_Op<"contract", [DestinationStyleOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "A convolution or matrix product with packed weights";
  let description = [{
    The loops are the dimensions of `output`, of which the last is the channel,
    followed by those of `window`. Each output is the sum over the window of an
    input, addressed by `input_map`, times a weight. The weights depend on the
    channel and on the loops in `batch_loops`. If the input depends on the
    channel too, the contraction is depthwise.

    The last `run_loops` loops of the window form the *run*, which `form` takes
    in groups. Unless the contraction is depthwise, a run is contiguous in the
    input. The weights lie in the order that the kernel reads them:

    ```
    [batch..., channel block, window before the run..., group, lane, element]
    ```

    A block has `channel_tile` channels, padded to whole registers. A last
    block or group that would be partial moves back to overlap the one before;
    in a group, the repeated weights are zero.

    Where the channels fill at most half a register, a group may be several of
    `form`'s. Each sum is then *spread* over as many lanes, which are added at
    the end.

    With `winograd = m`, a 3x3 convolution is computed as F(mxm, 3x3) in
    `scratch`, `tiles_per_pass` tiles at a time, and the weights hold the
    (m+2)x(m+2) transformed window. The form `sparse_float` needs a
    scratch too.
  }];
  let arguments = (ins
    AnyShaped:$input,
    AnyShaped:$weights,
    Optional<AnyShaped>:$scratch,
    AnyShaped:$output,
    CPU_DotForm:$form,
    DenseI64ArrayAttr:$window,
    AffineMapAttr:$input_map,
    DenseI64ArrayAttr:$batch_loops,
    I64Attr:$run_loops,
    I64Attr:$channel_tile,
    OptionalAttr<I64Attr>:$winograd,
    OptionalAttr<I64Attr>:$tiles_per_pass);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let assemblyFormat = [{
    $form `ins` `(` $input `,` $weights `:` type($input) `,` type($weights) `)`
    (`scratch` `(` $scratch^ `:` type($scratch) `)`)?
    `outs` `(` $output `:` type($output) `)` attr-dict (`->` type($result)^)?
  }];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getOutputMutable(); }

    unsigned getChannelLoop() { return getOutput().getType().getRank() - 1; }
    bool isDepthwise() {
      return getInputMap().isFunctionOfDim(getChannelLoop());
    }

    /// The lanes that share each sum.
    int64_t getSpread();

    /// The number of trailing dimensions of the input that must lie densely.
    int64_t getNumContiguousInputDims();
  }];
  let hasVerifier = 1;
}

def CPU_ViewOp : CPU_Op<"view", [Pure]> {
  let summary = "Sees the memory at a byte offset as another memref";
  let description = [{
    Like `memref.view`, but between any element types and static strides. The
    offset moves the pointer and is no part of the result's type, so layers of
    equal shape can share a kernel wherever their tensors lie.
  }];
  let arguments = (ins
    AnyStaticShapeMemRef:$source,
    I64Attr:$offset,
    Optional<Index>:$dynamic_offset);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = [{
    $source `[` $offset (`+` $dynamic_offset^)? `]` attr-dict `:` type($source)
    `to` type($result)
  }];
  let hasFolder = 1;
}

def CPU_PinOp : CPU_Op<"pin", [AllTypesMatch<["source", "result"]>]> {
  let summary = "Keeps the loads from a memref in the current loop";
  let description = [{
    Returns `source`, in a way that LLVM cannot move. LLVM lifts every invariant
    load out of a loop, and then spills those for which it has no register.
  }];
  let arguments = (ins AnyStaticShapeMemRef:$source);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
}

#endif // TOSAIC_CPU_CPUOPS_TD

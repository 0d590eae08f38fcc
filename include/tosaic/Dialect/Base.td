//===- Base.td - The dialect and its base classes ----------*- tablegen -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_DIALECT_BASE_TD
#define TOSAIC_DIALECT_BASE_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tosaic_Dialect : Dialect {
  let name = "tosaic";
  let cppNamespace = "::mlir::tosaic";
  let summary = "The operators of TOSA 1.0, on tensors of static shape";
  let description = [{
    Operators, operands and attributes have the names, order and meaning that
    the [TOSA 1.0 specification](https://www.mlplatform.org/tosa/tosa_spec.html)
    gives them. Shapes are static, so shape operands are attributes here and
    there is no CONST_SHAPE. Integers are signless: only `rescale` reads or
    writes them as unsigned.

    A model is a module whose public `func.func` is the graph. Its arguments and
    results may carry these attributes:

    | Attribute | Meaning |
    |---|---|
    | `tosaic.name` | The tensor's name in the source model |
    | `tosaic.unsigned` | The caller holds the integers as unsigned |
    | `tosaic.scale`, `tosaic.zero_point` | A stored `q` stands for `scale * (q - zero_point)` |
  }];
  let hasConstantMaterializer = 1;
}

//===----------------------------------------------------------------------===//
// Attributes and types
//===----------------------------------------------------------------------===//

// The cases have the specification's numbers, which the file format shares.
class Tosaic_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::mlir::tosaic";
}

def Tosaic_NanMode : Tosaic_Enum<"NanMode", "what a comparison does with NaN", [
  I32EnumAttrCase<"Propagate", 1, "PROPAGATE">,
  I32EnumAttrCase<"Ignore", 2, "IGNORE">]>;

def Tosaic_ResizeMode : Tosaic_Enum<"ResizeMode", "how an image is sampled", [
  I32EnumAttrCase<"NearestNeighbor", 1, "NEAREST_NEIGHBOR">,
  I32EnumAttrCase<"Bilinear", 2, "BILINEAR">]>;

def Tosaic_RoundingMode
    : Tosaic_Enum<"RoundingMode", "how a scaled integer is rounded", [
  I32EnumAttrCase<"SingleRound", 1, "SINGLE_ROUND">,
  I32EnumAttrCase<"InexactRound", 2, "INEXACT_ROUND">,
  I32EnumAttrCase<"DoubleRound", 3, "DOUBLE_ROUND">]>;

def Tosaic_NanModeAttr
    : DefaultValuedAttr<Tosaic_NanMode, "::mlir::tosaic::NanMode::Propagate">;
defvar nanModeFormat = "(`nan_mode` $nan_mode^)?";

// Ranks, element types and lengths are left to the verifiers, which name the
// rule that is broken.
def Tosaic_Tensor : Type<
    And<[CPred<"::llvm::isa<::mlir::RankedTensorType>($_self)">,
         HasStaticShapePred]>,
    "tensor of static shape", "::mlir::RankedTensorType">;

//===----------------------------------------------------------------------===//
// Traits and interfaces
//===----------------------------------------------------------------------===//

class Tosaic_Trait<string name, code declarations = "", code definitions = "">
    : NativeOpTrait<name, [], declarations, definitions> {
  let cppNamespace = "::mlir::tosaic";
}

def Tosaic_ElementwiseOpInterface : OpInterface<"ElementwiseOpInterface"> {
  let cppNamespace = "::mlir::tosaic";
  let description = [{
    An operator that computes each result element from the elements at the same
    position of its data operands, which broadcast where they have size 1.
  }];
  let methods = [
    InterfaceMethod<[{
      Returns the data operands. They come first; the rest are parameters, such
      as zero points and tables.
    }], "::mlir::OperandRange", "getDataOperands">
  ];
}

class Tosaic_Elementwise<int numDataOperands> : TraitList<[
  DeclareOpInterfaceMethods<Tosaic_ElementwiseOpInterface>,
  Tosaic_Trait<"DataOperands", [{}], [{
    ::mlir::OperandRange $cppClass::getDataOperands() {
      return (*this)->getOperands().take_front(}] # numDataOperands # [{);
    }
  }]>]>;

// Gives an op builders that need no result type. They accept any operands and
// attributes, so that a broken rule is reported by the verifier, by name.
def Tosaic_InfersType : TraitList<[
  DeclareOpInterfaceMethods<InferTypeOpInterface, ["refineReturnTypes"]>,
  Tosaic_Trait<"InfersType", [{
    /// Returns the usual result type for these operands and attributes.
    static ::mlir::RankedTensorType inferType(Adaptor adaptor);
  }], [{
    ::llvm::LogicalResult $cppClass::inferReturnTypes(
        ::mlir::MLIRContext *, std::optional<::mlir::Location>,
        ::mlir::ValueRange operands, ::mlir::DictionaryAttr attributes,
        ::mlir::OpaqueProperties properties, ::mlir::RegionRange regions,
        ::llvm::SmallVectorImpl<::mlir::Type> &types) {
      types.push_back(
          inferType(Adaptor(operands, attributes, properties, regions)));
      return ::mlir::success();
    }
    ::llvm::LogicalResult $cppClass::refineReturnTypes(
        ::mlir::MLIRContext *, std::optional<::mlir::Location>,
        ::mlir::ValueRange, ::mlir::DictionaryAttr, ::mlir::OpaqueProperties,
        ::mlir::RegionRange, ::llvm::SmallVectorImpl<::mlir::Type> &) {
      return ::mlir::success();
    }
  }]>]>;

//===----------------------------------------------------------------------===//
// Base classes
//===----------------------------------------------------------------------===//

class Tosaic_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tosaic_Dialect, mnemonic,
         !listconcat([Tosaic_Trait<"Operator">], traits)>;

// An operator without side effects, written as its operands, its attributes by
// name, and its type.
class Tosaic_PureOp<string mnemonic, string attributeFormat = "",
                    list<Trait> traits = []>
    : Tosaic_Op<mnemonic, !listconcat([Pure], traits)> {
  let results = (outs Tosaic_Tensor:$output);
  let assemblyFormat = "operands " # attributeFormat #
                       " attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

class Tosaic_InferredOp<string mnemonic, string attributeFormat = "",
                        list<Trait> traits = []>
    : Tosaic_PureOp<mnemonic, attributeFormat,
                    !listconcat([Tosaic_InfersType], traits)>;

#endif // TOSAIC_DIALECT_BASE_TD

// A graph keeps to the chosen profiles and extensions.
// Each case has the nearest legal op, then the op that breaks the rule.
// RUN: tosaic-opt %s --tosaic-validate='profiles=int extensions=int16,EXT-DOUBLEROUND' --split-input-file --verify-diagnostics

func.func @profile_not_enabled(%a: tensor<4xi32>, %b: tensor<4xf32>) {
  %legal = tosaic.add %a, %a : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // expected-error @+1 {{ProfileNotEnabled: needs PRO-FP}}
  %broken = tosaic.add %b, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @extension_not_enabled(%a: tensor<4xi16>, %b: tensor<4xbf16>) {
  %legal = tosaic.clamp %a min_val(0 : i16) max_val(1 : i16) : (tensor<4xi16>) -> tensor<4xi16>
  // expected-error @+1 {{ExtensionNotEnabled: needs EXT-BF16}}
  %broken = tosaic.clamp %b min_val(0.0 : bf16) max_val(1.0 : bf16)
      : (tensor<4xbf16>) -> tensor<4xbf16>
  return
}

// -----

func.func @extension_not_enabled(%a: tensor<4xi8>, %b: tensor<4xbf16>) {
  %legal = tosaic.cast %a : (tensor<4xi8>) -> tensor<4xi16>
  // expected-error @+1 {{ExtensionNotEnabled: needs EXT-BF16 and EXT-FP8E4M3}}
  %broken = tosaic.cast %b : (tensor<4xbf16>) -> tensor<4xf8E4M3FN>
  return
}

// -----

func.func @extension_not_enabled(%a: tensor<4xi8>) {
  %c0 = tosaic.const dense<1> : tensor<1xi32>
  %c1 = tosaic.const dense<2> : tensor<1xi8>
  %c2 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.rescale %a, %c0, %c1, %c2, %c2 scale32 rounding_mode DOUBLE_ROUND
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  // expected-error @+1 {{ExtensionNotEnabled: needs EXT-INEXACTROUND}}
  %broken = tosaic.rescale %a, %c0, %c1, %c2, %c2 scale32 rounding_mode INEXACT_ROUND
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @operand_not_constant(%a: tensor<4xi32>, %b: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %legal = tosaic.mul %a, %a, %c0 : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  // expected-error @+1 {{OperandNotConstant: input 2 varies}}
  %broken = tosaic.mul %a, %a, %b : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  return
}

// -----

func.func @operand_not_constant(%a: tensor<2x3x4xi8>, %b: tensor<2x4x5xi8>, %c: tensor<1xi8>) {
  %c0 = tosaic.const dense<0> : tensor<1xi8>
  %c1 = tosaic.const dense<7> : tensor<1xi8>
  %legal = tosaic.matmul %a, %b, %c0, %c1
      : (tensor<2x3x4xi8>, tensor<2x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  // expected-error @+1 {{OperandNotConstant: input 3 varies}}
  %broken = tosaic.matmul %a, %b, %c0, %c
      : (tensor<2x3x4xi8>, tensor<2x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  return
}

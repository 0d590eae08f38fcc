//===- TypeTables.cpp - The specification's type rows ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Dialect/TypeRows.h"

using namespace mlir;
using namespace mlir::tosaic;

static std::vector<TypeTable> buildTypeTables() {
  using enum ElementType;
  constexpr Features proInt = Features::ProInt;
  constexpr Features proFP = Features::ProFP;
  constexpr Features either = Features::Profiles;
  constexpr Features int4 = Features::Int4;
  constexpr Features int16 = Features::Int16;
  constexpr Features bf16 = Features::BF16;
  constexpr Features e4m3 = Features::FP8E4M3;
  constexpr Features e5m2 = Features::FP8E5M2;
  constexpr Features variable = Features::Variable;

  using Rows = std::vector<TypeRow>;
  auto join = [](const auto &...parts) {
    Rows rows;
    (llvm::append_range(rows, parts), ...);
    return rows;
  };
  // Adds a column that has one type in every row.
  auto with = [](Rows rows, ElementType type) {
    for (TypeRow &row : rows)
      row.types.push_back(type);
    return rows;
  };
  // A table for ops whose operands and results all have one type.
  auto uniform = [](std::vector<StringRef> operators, Rows rows) {
    return TypeTable{std::move(operators), {"data"}, {0}, 0, std::move(rows)};
  };

  const Rows boolean = {{{Bool}, either}};
  const Rows int32 = {{{I32}, proInt}};
  const Rows integers = {{{I8}, proInt}, {{I16}, proInt}, {{I32}, proInt}};
  const Rows anyIntegers = {{{I8}, either}, {{I16}, either}, {{I32}, either}};
  const Rows quantized = {{{I8}, proInt}, {{I16}, int16}};
  const Rows fp8 = {{{FP8E4M3}, e4m3}, {{FP8E5M2}, e5m2}};
  const Rows floats = {{{F16}, proFP}, {{BF16}, bf16}, {{F32}, proFP}};
  const Rows storable = join(boolean, Rows{{{I4}, int4}}, anyIntegers,
                             Rows{{{I48}, int16}}, fp8, floats);

  // clang-format off
  return {
    {{"conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"},
     {"input", "weight", "output", "acc_type"}, {0, 1, 2, 0, 1}, 2,
     {{{I8, I8, I32, I32}, proInt},
      {{I8, I4, I32, I32}, int4},
      {{I16, I8, I48, I48}, int16},
      {{FP8E4M3, FP8E4M3, F16, F16}, e4m3},
      {{FP8E5M2, FP8E5M2, F16, F16}, e5m2},
      {{F16, F16, F16, F16}, proFP},
      {{F16, F16, F16, F32}, proFP},
      {{BF16, BF16, BF16, F32}, bf16},
      {{F32, F32, F32, F32}, proFP}}},
    {{"matmul"}, {"inputs", "output"}, {0}, 1,
     {{{I8, I32}, proInt},    {{I16, I48}, int16},
      {{FP8E4M3, F16}, e4m3}, {{FP8E5M2, F16}, e5m2},
      {{F16, F16}, proFP},    {{F16, F32}, proFP},
      {{BF16, F32}, bf16},    {{F32, F32}, proFP}}},
    {{"avg_pool2d"}, {"data", "acc_type"}, {0}, 0,
     {{{I8, I32}, proInt},    {{I16, I32}, int16},
      {{FP8E4M3, F16}, e4m3}, {{FP8E5M2, F16}, e5m2},
      {{F16, F16}, proFP},    {{F16, F32}, proFP},
      {{BF16, F32}, bf16},    {{F32, F32}, proFP}}},
    uniform({"max_pool2d"}, join(quantized, fp8, floats)),
    {{"argmax"}, {"input", "output"}, {0}, 1,
     with(join(quantized, fp8, floats), I32)},
    uniform({"fft2d", "rfft2d"}, {{{F32}, Features::FFT}}),
    {{"resize"}, {"input", "output"}, {0}, 1,
     {{{I8, I8}, proInt},  {{I8, I32}, proInt},
      {{I16, I16}, int16}, {{I16, I48}, int16},
      {{F16, F16}, proFP}, {{BF16, BF16}, bf16}, {{F32, F32}, proFP}}},

    uniform({"ceil", "cos", "erf", "exp", "floor", "log", "pow", "reciprocal",
             "reduce_product", "rsqrt", "sigmoid", "sin", "tanh"}, floats),
    uniform({"clamp"}, join(quantized, floats)),
    uniform({"add", "sub"}, join(Rows{{{I32}, either}}, floats)),
    uniform({"abs", "maximum", "minimum", "reduce_sum"}, join(int32, floats)),
    uniform({"negate", "reduce_max", "reduce_min"}, join(integers, floats)),
    uniform({"arithmetic_right_shift", "bitwise_and", "bitwise_not",
             "bitwise_or", "bitwise_xor"}, integers),
    uniform({"logical_left_shift", "logical_right_shift"}, anyIntegers),
    uniform({"logical_and", "logical_not", "logical_or", "logical_xor",
             "reduce_all", "reduce_any"}, boolean),
    uniform({"intdiv"}, {{{I32}, either}}),
    uniform({"clz"}, int32),
    {{"mul"}, {"inputs", "output", "shift"}, {0, 0, 2}, 1,
     with({{{I8, I32}, proInt}, {{I16, I32}, proInt}, {{I32, I32}, either},
           {{F16, F16}, proFP}, {{BF16, BF16}, bf16}, {{F32, F32}, proFP}},
          I8)},
    {{"table"}, {"input and table", "output"}, {0}, 1,
     {{{I8, I8}, proInt}, {{I16, I32}, int16}}},
    {{"select"}, {"data", "condition"}, {1, 0}, 0,
     with(join(boolean, integers, floats), Bool)},
    {{"equal", "greater", "greater_equal"}, {"inputs", "output"}, {0}, 1,
     with(join(int32, floats), Bool)},

    {{"cast"}, {"input", "output"}, {0}, 1,
     {{{Bool, I8}, proInt},  {{Bool, I16}, proInt}, {{Bool, I32}, proInt},
      {{I8, Bool}, proInt},  {{I8, I16}, proInt},   {{I8, I32}, proInt},
      {{I8, F16}, proFP},    {{I8, BF16}, bf16},    {{I8, F32}, proFP},
      {{I16, Bool}, proInt}, {{I16, I8}, proInt},   {{I16, I32}, proInt},
      {{I16, F16}, proFP},   {{I16, BF16}, bf16},   {{I16, F32}, proFP},
      {{I32, Bool}, proInt}, {{I32, I8}, proInt},   {{I32, I16}, proInt},
      {{I32, F16}, proFP},   {{I32, BF16}, bf16},   {{I32, F32}, proFP},
      {{FP8E4M3, F16}, e4m3}, {{FP8E4M3, BF16}, e4m3 | bf16},
      {{FP8E4M3, F32}, e4m3},
      {{FP8E5M2, F16}, e5m2}, {{FP8E5M2, BF16}, e5m2 | bf16},
      {{FP8E5M2, F32}, e5m2},
      {{F16, I8}, proFP},     {{F16, I16}, proFP},    {{F16, I32}, proFP},
      {{F16, FP8E4M3}, e4m3}, {{F16, FP8E5M2}, e5m2}, {{F16, F32}, proFP},
      {{BF16, I8}, bf16},     {{BF16, I16}, bf16},    {{BF16, I32}, bf16},
      {{BF16, FP8E4M3}, bf16 | e4m3}, {{BF16, FP8E5M2}, bf16 | e5m2},
      {{BF16, F32}, bf16},
      {{F32, I8}, proFP},     {{F32, I16}, proFP},    {{F32, I32}, proFP},
      {{F32, FP8E4M3}, e4m3}, {{F32, FP8E5M2}, e5m2}, {{F32, F16}, proFP},
      {{F32, BF16}, bf16}}},
    {{"rescale"}, {"input", "output", "shift"},
     {0, TypeTable::noColumn, 2, 0, 1}, 1,
     with({{{I8, I8}, proInt},  {{I8, I16}, proInt},  {{I8, I32}, proInt},
           {{I16, I8}, proInt}, {{I16, I16}, proInt}, {{I16, I32}, proInt},
           {{I32, I8}, proInt}, {{I32, I16}, proInt}, {{I32, I32}, proInt},
           {{I48, I8}, int16},  {{I48, I16}, int16},  {{I48, I32}, int16}},
          I8)},

    uniform({"concat"}, join(boolean, quantized, int32, fp8, floats)),
    uniform({"pad", "reshape", "reverse", "slice", "tile", "transpose"},
            join(boolean, integers, fp8, floats)),
    {{"gather", "scatter"}, {"data", "indices"}, {0, 1, 0}, 0,
     with(join(integers, fp8, floats), I32)},
    uniform({"const", "identity"}, storable),
    uniform({"variable", "variable_read", "variable_write"},
            {{{I8}, proInt | variable}, {{F16}, proFP | variable},
             {{F32}, proFP | variable}}),

    // These ops are not TOSA's, and belong to no profile.
    {{"narrow"}, {"input", "output"}, {0}, 1, {{{I64, I32}, Features::None}}},
    {{"widen"}, {"input", "output"}, {0}, 1, {{{I32, I64}, Features::None}}},
    {{"require"}, {"data", "condition"}, {0, 1}, 0,
     {{{I32, Bool}, Features::None}}},
  };
  // clang-format on
}

ArrayRef<TypeTable> tosaic::getTypeTables() {
  static const std::vector<TypeTable> tables = buildTypeTables();
  return tables;
}

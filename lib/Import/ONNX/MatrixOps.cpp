//===- MatrixOps.cpp - Matrix products and attention ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "tosaic/Frontend/Indexing.h"
#include "tosaic/Frontend/Movement.h"
#include "tosaic/Frontend/Product.h"
#include "tosaic/Frontend/Reduction.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace mlir::tosaic::frontend::onnx_import {

using enum ElementType;

static Expr translateGemm(Node &node) {
  Expr a = node[0], b = node[1], c = node[2];
  double alpha = node.getFloat("alpha", 1), beta = node.getFloat("beta", 1);
  if ((node.getOpset() < 29 && !a.expectRank(2)) || !b.expectRank(2) ||
      ((alpha != 1 || beta != 1) && !a.expectFloat()))
    return {};
  a = node.getFlag("transA") && a.getRank() > 1 ? moveAxis(a, -1, -2) : a;
  b = node.getFlag("transB") ? moveAxis(b, 0, 1) : b;
  c = beta == 1 ? c : beta == 0 ? Expr() : c * beta;
  if (alpha == 1)
    return matmul(a, b, c);
  Expr product = matmul(a, b) * alpha;
  return c ? product + broadcastTo(c, product.getShape()) : product;
}

//===----------------------------------------------------------------------===//
// Einsum
//===----------------------------------------------------------------------===//

namespace {
/// A tensor with a letter for each axis.
struct Term {
  bool has(char letter) const { return llvm::is_contained(letters, letter); }
  int64_t getSize(char letter) const {
    return tensor.dim(letters.find(letter));
  }

  /// Sums over the letters that are not in `groups`, and makes one axis of the
  /// letters in each group.
  Expr arrange(ArrayRef<std::string> groups) const;

  Expr tensor;
  std::string letters;
};
} // namespace

Expr Term::arrange(ArrayRef<std::string> groups) const {
  Shape order, shape;
  for (const std::string &group : groups) {
    int64_t &size = shape.emplace_back(1);
    for (char letter : group) {
      order.push_back(static_cast<int64_t>(letters.find(letter)));
      size *= getSize(letter);
    }
  }
  Shape summed = getAxesFrom(tensor, 0);
  llvm::erase_if(summed,
                 [&](int64_t axis) { return llvm::is_contained(order, axis); });
  order.append(summed);
  return reshape(transpose(reduceSum(tensor, summed), order), shape);
}

/// Repeats `term` along its axes of size 1, to their sizes in `other`.
static Term broadcastLike(const Term &term, const Term &other) {
  Shape shape = term.tensor.getShape();
  for (auto [size, letter] : llvm::zip(shape, term.letters))
    if (size == 1 && other.has(letter))
      size = other.getSize(letter);
  return {broadcastTo(term.tensor, shape), term.letters};
}

/// Multiplies two terms, and keeps only the letters that are `needed` later.
static Term contract(const Term &left, const Term &right, StringRef needed) {
  Term a = broadcastLike(left, right), b = broadcastLike(right, left);
  std::string batch, rows, depth, columns;
  for (char letter : a.letters) {
    if (needed.contains(letter))
      (b.has(letter) ? batch : rows) += letter;
    else if (b.has(letter))
      depth += letter;
    if (a.tensor && b.has(letter) && a.getSize(letter) != b.getSize(letter))
      a.tensor.getBuilder().invalid(
          Rule::DimensionMismatch, "index '{0}' has the sizes {1} and {2}",
          llvm::isAlpha(letter) ? StringRef(&letter, 1) : "...",
          a.getSize(letter), b.getSize(letter));
  }
  for (char letter : b.letters)
    if (needed.contains(letter) && !a.has(letter))
      columns += letter;
  Shape shape;
  for (char letter : batch + rows + columns)
    shape.push_back((a.has(letter) ? a : b).getSize(letter));
  return {reshape(matmul(a.arrange({batch, rows, depth}),
                         b.arrange({batch, depth, columns})),
                  shape),
          batch + rows + columns};
}

/// Writes `...` as `count` letters of its own, aligned at the end.
static std::string spellEllipsis(StringRef letters, int64_t count) {
  auto [before, after] = letters.split("...");
  std::string spelled = before.str();
  for (int64_t i = count; i > 0 && letters.contains("..."); --i)
    spelled += static_cast<char>(i);
  return spelled + after.str();
}

static Expr translateEinsum(Node &node) {
  std::string equation = node.getString("equation").str();
  llvm::erase(equation, ' ');
  auto [inputs, output] = StringRef(equation).split("->");
  SmallVector<Term> terms;
  int64_t hidden = 0;
  for (StringRef letters : llvm::split(inputs, ',')) {
    Expr tensor = node[terms.size()];
    int64_t count = tensor.getRank() + 3 - std::ssize(letters);
    hidden = std::max(hidden, letters.contains("...") ? count : 0);
    terms.push_back({tensor, spellEllipsis(letters, count)});
    if (!tensor.expectRank(std::ssize(terms.back().letters)))
      break;
    for (char letter : terms.back().letters)
      if (llvm::count(terms.back().letters, letter) > 1)
        return node.builder.refuse("a diagonal, '{0}', is not supported",
                                   letters);
  }

  std::string result = spellEllipsis(output, hidden);
  if (inputs == equation) {
    result = spellEllipsis("...", hidden);
    for (char letter = 'A'; letter <= 'z'; ++letter)
      if (inputs.count(letter) == 1)
        result += letter;
  }
  Term product = terms[0];
  for (size_t i = 1; i < terms.size() && product.tensor; ++i) {
    std::string needed = result;
    for (const Term &later : llvm::drop_begin(terms, i + 1))
      needed += later.letters;
    product = contract(product, terms[i], needed);
  }
  SmallVector<std::string> groups;
  for (char letter : result)
    groups.emplace_back(1, letter);
  if (terms.size() != node.inputs.size() ||
      !llvm::all_of(result, [&](char letter) {
        return product.has(letter) && llvm::count(result, letter) == 1;
      }))
    return node.builder.invalid(Rule::WrongAttribute,
                                "equation '{0}' does not fit the inputs",
                                equation);
  return product.arrange(groups);
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

/// Returns `x` as [batch, heads, sequence, size]. It is that already, or else
/// [batch, sequence, heads * size].
static Expr splitHeads(Node &node, const Expr &x, StringRef countAttribute) {
  node.ignore({countAttribute});
  if (!x.expectRank(3, 4) || x.getRank() == 4)
    return x;
  return moveAxis(splitAxis(x, 2, {node.getInt(countAttribute), -1}), 2, 1);
}

/// Undoes `splitHeads` of the node's first input.
static Expr joinHeads(Node &node, const Expr &x) {
  if (node[0].getRank() == 4)
    return x;
  return reshape(moveAxis(x, 1, 2), {x.dim(0), x.dim(2), -1});
}

/// Returns what is added to the scores, minus infinity where a query may not
/// see a key, or nothing if every query sees every key alike.
static Expr getAttentionBias(Node &node, int64_t queries, int64_t keys) {
  GraphBuilder &builder = node.builder;
  Expr zero = builder.scalar(node[0].getType(), 0), bias;
  auto allowOnly = [&](const Expr &allowed) {
    bias = select(allowed, bias ? bias : zero, -infinity);
  };
  if (Expr mask = node[3]) {
    Expr hidden = builder.scalar(mask.getType(), -infinity);
    mask = padAxis(mask, -1, 0, keys - mask.dim(-1), hidden);
    if (mask.isBool())
      allowOnly(mask);
    else
      bias = mask;
  }

  // The queries are the last positions that the cache holds.
  Expr key = builder.iota(keys), query = unsqueeze(builder.iota(queries), 1);
  if (node[4])
    query = query + static_cast<double>(node[4].dim(2));
  if (node[6]) {
    Expr length = reshape(convert(node[6], I32), {-1, 1, 1, 1});
    allowOnly(less(key, length));
    query = query + (length - static_cast<double>(queries));
  }
  int64_t left = node.getInt("left_window_size", -1);
  int64_t right = node.getInt("right_window_size", -1);
  if (node.getFlag("is_causal"))
    right = 0;
  if (left >= 0)
    allowOnly(lessEqual(query - key, static_cast<double>(left)));
  if (right >= 0)
    allowOnly(lessEqual(key - query, static_cast<double>(right)));
  return bias;
}

static Results translateAttention(Node &node) {
  node.ignore({"softmax_precision"});
  Expr q = splitHeads(node, node[0], "q_num_heads");
  Expr k = splitHeads(node, node[1], "kv_num_heads");
  Expr v = splitHeads(node, node[2], "kv_num_heads");
  k = node[4] ? concat({node[4], k}, 2) : k;
  v = node[5] ? concat({node[5], v}, 2) : v;
  int64_t sharing = q.dim(1) / std::max<int64_t>(k.dim(1), 1);

  // The scores at each stage that the fourth output can show.
  Exprs stages;
  stages.push_back(matmul(q, moveAxis(repeatEach(k, 1, sharing), 2, 3)) *
                   node.getFloat("scale", 1 / std::sqrt(q.dim(3))));
  double cap = node.getFloat("softcap", 0);
  stages.push_back(cap > 0 ? tanh(stages[0] / cap) * cap : stages[0]);
  Expr bias = getAttentionBias(node, q.dim(2), k.dim(2));
  stages.push_back(bias ? stages[1] + bias : stages[1]);
  stages.push_back(softmax(stages[2], -1));
  if (bias)
    stages[3] = select(equal(reduceMax(bias, -1), -infinity), 0, stages[3]);

  auto shown = static_cast<size_t>(node.getInt("qk_matmul_output_mode", 0));
  Expr weights = convert(stages[3], v.getType());
  return {joinHeads(node, convert(matmul(weights, repeatEach(v, 1, sharing)),
                                  q.getType())),
          k, v, shown < stages.size() ? stages[shown] : Expr()};
}

static Expr translateRotaryEmbedding(Node &node) {
  Expr x = splitHeads(node, node[0], "num_heads");
  auto getAngles = [&](const Expr &cache) {
    return unsqueeze(
        node[3] ? gather(cache, 0, resolveIndices(node[3], cache.dim(0)))
                : cache,
        1);
  };
  Expr cosine = getAngles(node[1]), sine = getAngles(node[2]);
  int64_t size = node.getInt("rotary_embedding_dim", 0);
  Expr turned = size ? slice(x, 3, 0, size) : x;

  // Each pair is two neighbours, or one element of each half.
  int64_t pairAxis = node.getFlag("interleaved") ? 4 : 3;
  Expr pairs =
      splitAxis(turned, 3, pairAxis == 4 ? Shape{-1, 2} : Shape{2, -1});
  Expr a = pick(pairs, pairAxis, 0), b = pick(pairs, pairAxis, 1);
  turned =
      reshape(stack({cosine * a - sine * b, sine * a + cosine * b}, pairAxis),
              turned.getShape());
  Expr rest = sliceRange(x, 3, turned.dim(3), x.dim(3), 1);
  return joinHeads(node, concat({turned, rest}, 3));
}

OperatorTable getMatrixOperators() {
  return {
      {"Attention", {{3, 7}, translateAttention}},
      {"Einsum", {variadic, translateEinsum}},
      {"Gemm", {{2, 3}, translateGemm}},
      {"MatMul", {2, [](Node &node) { return matmul(node[0], node[1]); }}},
      {"RotaryEmbedding", {{3, 4}, translateRotaryEmbedding}},
  };
}

} // namespace mlir::tosaic::frontend::onnx_import

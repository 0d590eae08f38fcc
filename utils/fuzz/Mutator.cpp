//===- Mutator.cpp - Mutates the structure of a document ------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mutator.h"

#include "Harness.h"

#include "tosaic/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <random>

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::fuzz;
namespace json = llvm::json;

const Codec fuzz::jsonCodec = {
    [](StringRef text) { return expectedToOptional(parseJSON(text)); },
    [](const json::Value &tree, unsigned) -> std::optional<std::string> {
      return llvm::formatv("{0}", tree).str();
    }};

/// The values of a document by their role, which is the key that they are under
/// with `[]` for each list in between.
using Roles = std::map<std::string, std::vector<json::Value *>>;

static void findRoles(json::Value &value, const std::string &role,
                      Roles &roles) {
  roles[role].push_back(&value);
  if (json::Object *object = value.getAsObject()) {
    for (auto &[key, field] : *object)
      findRoles(field, key.str(), roles);
  } else if (json::Array *list = value.getAsArray()) {
    std::string itemRole = role + "[]";
    for (json::Value &item : *list)
      findRoles(item, itemRole, roles);
  }
}

static void replaceAll(json::Value &value, const json::Value &from,
                       const json::Value &to) {
  if (json::Object *object = value.getAsObject())
    for (auto &field : *object)
      replaceAll(field.second, from, to);
  else if (json::Array *list = value.getAsArray())
    for (json::Value &item : *list)
      replaceAll(item, from, to);
  else if (value == from)
    value = to;
}

namespace {
class TreeMutator {
public:
  explicit TreeMutator(unsigned seed) : engine(seed) {}

  size_t below(size_t count) { return engine() % count; }
  bool oneIn(size_t count) { return below(count) == 0; }

  void mutate(json::Value &tree);

private:
  template <typename Range>
  auto &pick(Range &range) {
    return *std::next(std::begin(range), below(std::size(range)));
  }

  json::Value exchange(const std::string &role, const json::Value &value);
  int64_t mutateInteger(int64_t value);
  json::Value mutateLeaf(const json::Value &leaf, Roles &roles);
  void mutateList(json::Array &list, const json::Value &donor);
  void mutateObject(json::Object &object, const json::Value &donor);

  std::mt19937 engine;
};
} // namespace

/// Remembers `value`, and returns one that had its role in some document. This
/// is how the operators, types and attributes of one seed reach another.
json::Value TreeMutator::exchange(const std::string &role,
                                  const json::Value &value) {
  constexpr size_t maxRoles = 1000, maxValues = 200;
  static std::map<std::string, std::vector<json::Value>> seen;
  if (seen.size() == maxRoles)
    seen.clear();
  std::vector<json::Value> &values = seen[role];
  if (!llvm::is_contained(values, value))
    (values.size() < maxValues ? values.emplace_back(nullptr) : pick(values)) =
        value;
  return pick(values);
}

int64_t TreeMutator::mutateInteger(int64_t value) {
  static constexpr unsigned widths[] = {5, 7, 8, 15, 16, 30, 31, 32, 62, 63};
  uint64_t nudge = below(3) - 1;
  if (oneIn(2))
    return static_cast<int64_t>(below(12) - 3);
  if (oneIn(2))
    return static_cast<int64_t>((value + nudge) << below(2));
  uint64_t edge = (uint64_t{1} << pick(widths)) + nudge;
  return static_cast<int64_t>(oneIn(3) ? -edge : edge);
}

json::Value TreeMutator::mutateLeaf(const json::Value &leaf, Roles &roles) {
  static constexpr double floats[] = {0,    -0.5, 0.3,  1.5,  1e-40,
                                      1e-9, 1e10, 3e38, -3e38};
  if (std::optional<bool> flag = leaf.getAsBoolean())
    return !*flag;
  if (std::optional<double> number = leaf.getAsNumber()) {
    if (*number != std::trunc(*number) || std::abs(*number) > 0x1p53 ||
        oneIn(20))
      return pick(floats);
    return mutateInteger(static_cast<int64_t>(*number));
  }
  // Protobuf's JSON has 64-bit integers as strings.
  StringRef text = leaf.getAsString().value_or("");
  if (int64_t number = 0; llvm::to_integer(text, number, 10))
    return std::to_string(mutateInteger(number));
  // Another string of the document may be the name of another tensor.
  if (const json::Value &other = *pick(pick(roles).second); other.getAsString())
    return other;
  std::string bytes = text.str();
  bytes.resize(text.size() + 8);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t *>(bytes.data()),
                                std::max<size_t>(text.size(), 1),
                                bytes.size()));
  return json::isUTF8(bytes) ? bytes : json::fixUTF8(bytes);
}

void TreeMutator::mutateList(json::Array &list, const json::Value &donor) {
  const json::Array *others = donor.getAsArray();
  if (!list.empty() && oneIn(3)) {
    list.erase(list.begin() + below(list.size()));
  } else if (!list.empty() && oneIn(4)) {
    std::swap(pick(list), pick(list));
  } else if (others && !others->empty()) {
    json::Value item = list.empty() || oneIn(2) ? pick(*others) : pick(list);
    list.insert(list.begin() + below(list.size() + 1), std::move(item));
  }
}

void TreeMutator::mutateObject(json::Object &object, const json::Value &donor) {
  const json::Object *others = donor.getAsObject();
  if (!object.empty() && oneIn(3)) {
    object.erase(StringRef(pick(object).first));
  } else if (others && !others->empty()) {
    const auto &[key, value] = pick(*others);
    object[key] = value;
  }
}

void TreeMutator::mutate(json::Value &tree) {
  // The role is chosen first, or else long lists of data would get every turn.
  Roles roles;
  findRoles(tree, "", roles);
  auto &[role, values] = pick(roles);
  json::Value &value = *pick(values);
  json::Value other = exchange(role, value);
  if (value.getAsArray() || value.getAsObject()) {
    if (oneIn(4))
      value = std::move(other);
    else if (json::Array *list = value.getAsArray())
      mutateList(*list, other);
    else
      mutateObject(*value.getAsObject(), other);
    return;
  }
  if (oneIn(value.getAsString() ? 2 : 1))
    other = mutateLeaf(value, roles);
  // A size or a type that changes everywhere leaves the model consistent.
  if (oneIn(3))
    replaceAll(tree, json::Value(value), other);
  else
    value = std::move(other);
}

size_t fuzz::mutate(const Codec &codec, uint8_t *data, size_t size,
                    size_t maxSize, unsigned seed) {
  TreeMutator mutator(seed);
  std::optional<json::Value> tree;
  if (!mutator.oneIn(5))
    tree = codec.decode(llvm::toStringRef(ArrayRef(data, size)));
  if (tree) {
    mutator.mutate(*tree);
    std::optional<std::string> contents =
        codec.encode(*tree, mutator.below(1 << 16));
    if (contents && contents->size() <= maxSize)
      return llvm::copy(*contents, data) - data;
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}

//===- Node.h - What an operator's translation sees -------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_IMPORT_ONNX_NODE_H
#define TOSAIC_LIB_IMPORT_ONNX_NODE_H

#include "tosaic/Frontend/Elementwise.h"
#include "tosaic/Frontend/Translation.h"

#include "llvm/ADT/StringSet.h"

#include <functional>

namespace onnx {
class AttributeProto;
class NodeProto;
} // namespace onnx

namespace mlir::tosaic::frontend::onnx_import {

class Scope;

/// A node with its inputs translated. It records which attributes are read, so
/// that one that we do not know is refused rather than ignored.
class Node {
public:
  Node(const onnx::NodeProto &proto, Scope &scope, Exprs inputs);

  /// An input, which is false if it is left out.
  Expr operator[](size_t index) const {
    return index < inputs.size() ? inputs[index] : Expr();
  }

  size_t getNumOutputs() const;

  /// The version of the standard operators that the node's graph uses.
  int64_t getOpset() const;

  bool has(StringRef name) const { return attributes.contains(name); }

  /// Accepts attributes that cannot change the result.
  void ignore(std::initializer_list<StringRef> names);

  /// An attribute is required unless a default is given.
  int64_t getInt(StringRef name, std::optional<int64_t> byDefault = {});
  double getFloat(StringRef name, std::optional<double> byDefault = {});
  StringRef getString(StringRef name, std::optional<StringRef> byDefault = {});
  ElementType getType(StringRef name,
                      std::optional<ElementType> byDefault = {});
  bool getFlag(StringRef name, bool byDefault = false);

  /// These are empty if the attribute is left out.
  Shape getInts(StringRef name);
  SmallVector<double> getFloats(StringRef name);
  SmallVector<StringRef> getStrings(StringRef name);
  Expr getTensor(StringRef name);

  /// Returns exactly `count` integers, all `byDefault` if they are left out.
  Shape getInts(StringRef name, size_t count, int64_t byDefault);

  /// Reads integers that were an attribute once and are an input now.
  Shape getIntsOrInput(StringRef name, size_t index) {
    return has(name) ? getInts(name) : (*this)[index].getInts();
  }

  /// Returns the value of the choice that a string attribute names. The first
  /// is the default.
  template <typename T>
  T getChoice(StringRef name,
              std::initializer_list<std::pair<StringRef, T>> choices) {
    StringRef given = getString(name, choices.begin()->first);
    for (const auto &[text, value] : choices)
      if (text == given)
        return value;
    builder.refuse("{0} '{1}' is not supported", name, given);
    return choices.begin()->second;
  }

  /// Translates a graph attribute that has no inputs of its own.
  Exprs evaluate(StringRef name);

  /// Returns an attribute of any type, or null.
  const onnx::AttributeProto *find(StringRef name) const {
    return attributes.lookup(name);
  }

  /// Reports an attribute that was not read.
  void checkAllRead();

  GraphBuilder &builder;
  Exprs inputs;

private:
  /// Returns the attribute if it is present and has the given type.
  const onnx::AttributeProto *read(StringRef name, int type, bool required);

  const onnx::NodeProto &proto;
  Scope &scope;
  llvm::StringMap<const onnx::AttributeProto *> attributes;
  llvm::StringSet<> namesRead;
};

using Translator = std::function<Results(Node &)>;

/// How many inputs an operator takes. The first `required` must be present.
struct Arity {
  Arity(size_t count) : required(count), limit(count) {}
  Arity(size_t required, size_t limit) : required(required), limit(limit) {}

  size_t required;
  size_t limit;
};

inline const Arity variadic = {1, SIZE_MAX};

struct Definition {
  Arity arity;
  Translator translate;
};

/// The supported operators by name. Outside the standard domain, the name
/// begins with the domain and a dot.
using OperatorTable = llvm::StringMap<Definition>;

const OperatorTable &getOperators();

OperatorTable getElementwiseOperators();
OperatorTable getShapeOperators();
OperatorTable getIndexingOperators();
OperatorTable getReductionOperators();
OperatorTable getImageOperators();
OperatorTable getMatrixOperators();
OperatorTable getRecurrentOperators();
OperatorTable getQuantizedOperators();

} // namespace mlir::tosaic::frontend::onnx_import

#endif // TOSAIC_LIB_IMPORT_ONNX_NODE_H

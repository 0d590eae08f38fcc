//===- Checks.cpp - Checks that many verifiers make -----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"

#include "tosaic/Dialect/TypeRows.h"
#include "tosaic/Support/Limits.h"

#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::tosaic;

RankedTensorType tosaic::withShape(Value tensor, ArrayRef<int64_t> shape) {
  Shape sizes(llvm::map_range(
      shape, [](int64_t size) { return std::max<int64_t>(size, 0); }));
  return cast<RankedTensorType>(tensor.getType()).clone(sizes);
}

bool tosaic::isWellFormed(ArrayRef<int64_t> values, size_t length) {
  return values.size() == length && llvm::all_of(values, llvm::isInt<32>);
}

std::string tosaic::formatList(ArrayRef<int64_t> values) {
  return llvm::interleaved_array(values).str();
}

//===----------------------------------------------------------------------===//
// What holds for every tensor
//===----------------------------------------------------------------------===//

static bool isWithinLimits(ArrayRef<int64_t> shape) {
  int64_t elements = 1;
  for (int64_t size : shape)
    if (size < 1 || llvm::MulOverflow(elements, size, elements))
      return false;
  return shape.size() <= limits::maxRank && elements <= limits::maxElements;
}

LogicalResult tosaic::verifyShape(Location loc, const Twine &what,
                                  ArrayRef<int64_t> shape) {
  if (isWithinLimits(shape))
    return success();
  if (shape.size() > limits::maxRank)
    return emitRuleError(loc, Rule::WrongRank, what)
           << "the rank is " << shape.size() << ", must be at most "
           << limits::maxRank;
  if (*llvm::min_element(shape) < 1)
    return emitRuleError(loc, Rule::DimensionSmallerOne, what)
           << "the shape is " << formatList(shape)
           << ", every size must be at least 1";
  // TOSA allows such a tensor, so this is no broken rule.
  return emitError(loc) << what << ": the shape " << formatList(shape)
                        << " is past the limit of " << limits::maxElements
                        << " elements";
}

LogicalResult tosaic::detail::verifyTensorTypes(Operation *op) {
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())}) {
    for (Type type : types) {
      auto tensor = cast<RankedTensorType>(type);
      if (tensor.getEncoding())
        return emitError(op->getLoc())
               << describeOperator(op) << ": " << type << " has an encoding";
      // Describing the operator is slow, so it is done only for an error.
      if (!isWithinLimits(tensor.getShape()))
        return verifyShape(op->getLoc(), describeOperator(op),
                           tensor.getShape());
    }
  }
  if (!hasTypeRows(op))
    return success();
  return matchTypeRow(op);
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

bool Checks::that(bool condition, Rule rule, const Twine &message) const {
  if (!condition)
    emitRuleError(op, rule) << message;
  return condition;
}

bool Checks::equal(Rule rule, const Twine &name, int64_t value,
                   int64_t expected) const {
  return that(value == expected, rule,
              name + " is " + Twine(value) + ", must be " + Twine(expected));
}

bool Checks::rank(StringRef name, Value tensor, size_t expected) const {
  return equal(Rule::WrongRank, "the rank of " + name,
               std::ssize(getShape(tensor)), static_cast<int64_t>(expected));
}

bool Checks::hasAxes(StringRef name, Value tensor) const {
  return that(!getShape(tensor).empty(), Rule::WrongRank,
              "the rank of " + name + " is 0, must be at least 1");
}

bool Checks::sameRank(const Twine &name, Value tensor, Rule rule) const {
  return equal(rule, "the rank of " + name, std::ssize(getShape(tensor)),
               std::ssize(getShape(op->getOperand(0))));
}

bool Checks::axis(int64_t axis) const {
  int64_t rank = std::ssize(getShape(op->getOperand(0)));
  return that(axis >= 0, Rule::AxisSmallerZero,
              "axis is " + Twine(axis) + ", must be at least 0") &&
         that(axis < rank, Rule::AxisLargerRank,
              "axis is " + Twine(axis) + ", must be below the rank, " +
                  Twine(rank));
}

bool Checks::shape(Rule rule, const Twine &name, Value tensor,
                   ArrayRef<int64_t> expected) const {
  return getShape(tensor) == expected ||
         that(false, rule,
              "the shape of " + name + " is " + formatList(getShape(tensor)) +
                  ", must be " + formatList(expected));
}

bool Checks::parameter(StringRef name, Value tensor, int64_t length) const {
  return shape(getShape(tensor).size() == 1 ? Rule::WrongParameterShape
                                            : Rule::InputRank1WrongRank,
               name, tensor, length);
}

bool Checks::attribute(StringRef name, ArrayRef<int64_t> values, size_t length,
                       Rule rule) const {
  return equal(rule, "the length of " + name, std::ssize(values),
               static_cast<int64_t>(length)) &&
         forEach(length, [&](size_t i) {
           return that(llvm::isInt<32>(values[i]), Rule::WrongAttribute,
                       name + "[" + Twine(i) + "] is " + Twine(values[i]) +
                           ", must fit 32 bits");
         });
}

bool Checks::atLeast(Rule rule, StringRef name, ArrayRef<int64_t> values,
                     size_t index, int64_t bound) const {
  return that(values[index] >= bound, rule,
              name + "[" + Twine(index) + "] is " + Twine(values[index]) +
                  ", must be at least " + Twine(bound));
}

bool Checks::below(Rule rule, StringRef name, ArrayRef<int64_t> values,
                   size_t index, int64_t bound) const {
  return that(values[index] < bound, rule,
              name + "[" + Twine(index) + "] is " + Twine(values[index]) +
                  ", must be below " + Twine(bound));
}

bool Checks::allAtLeast(Rule rule, StringRef name, ArrayRef<int64_t> values,
                        int64_t bound) const {
  return forEach(values.size(), [&](size_t i) {
    return atLeast(rule, name, values, i, bound);
  });
}

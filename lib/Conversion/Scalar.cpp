//===- Scalar.cpp - Arithmetic that builds its own IR ---------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conversion/Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tosaic;

Scalar Scalar::constant(ImplicitLocOpBuilder &builder, Type type, Term number) {
  Type element = getElementTypeOrSelf(type);
  const auto *integer = std::get_if<int64_t>(&number.storage);
  TypedAttr attr;
  if (isa<FloatType>(element))
    attr = builder.getFloatAttr(element,
                                integer ? static_cast<double>(*integer)
                                        : std::get<double>(number.storage));
  else
    attr = builder.getIntegerAttr(element, std::get<int64_t>(number.storage));
  if (auto vector = dyn_cast<VectorType>(type))
    attr = SplatElementsAttr::get(vector, attr);
  return {builder, arith::ConstantOp::create(builder, attr)};
}

Type Scalar::getType() const { return getElementTypeOrSelf(value); }

Type Scalar::withLanes(Type type) const {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.clone(type) : type;
}

Scalar Scalar::like(Term term) const {
  if (const auto *scalar = std::get_if<Scalar>(&term.storage))
    return *scalar;
  return constant(*builder, value.getType(), term);
}

std::pair<Scalar, Scalar> Term::unify(Term lhs, Term rhs) {
  if (const auto *scalar = std::get_if<Scalar>(&lhs.storage))
    return {*scalar, scalar->like(rhs)};
  Scalar scalar = std::get<Scalar>(rhs.storage);
  return {scalar.like(lhs), scalar};
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

template <typename OpT>
static Scalar convert(Scalar value, Type type) {
  ImplicitLocOpBuilder &builder = value.getBuilder();
  return {builder, builder.createOrFold<OpT>(type, Value(value))};
}

Scalar Scalar::to(Type type) const {
  if (type == getType())
    return *this;
  Type result = withLanes(type);
  if (type.isIndex() || getType().isIndex())
    return convert<arith::IndexCastOp>(*this, result);
  if (isFloat() != isa<FloatType>(type))
    return isFloat() ? convert<arith::FPToSIOp>(*this, result)
                     : convert<arith::SIToFPOp>(*this, result);
  if (type.getIntOrFloatBitWidth() < getWidth())
    return isFloat() ? convert<arith::TruncFOp>(*this, result)
                     : convert<arith::TruncIOp>(*this, result);
  return isFloat() ? convert<arith::ExtFOp>(*this, result)
                   : convert<arith::ExtSIOp>(*this, result);
}

Scalar Scalar::toInt(unsigned width) const {
  return to(builder->getIntegerType(width));
}

Scalar Scalar::zeroExtend(unsigned width) const {
  if (width == getWidth())
    return *this;
  return convert<arith::ExtUIOp>(*this,
                                 withLanes(builder->getIntegerType(width)));
}

Scalar Scalar::bitcast(Type type) const {
  return convert<arith::BitcastOp>(*this, withLanes(type));
}

Scalar Scalar::bits() const {
  return bitcast(builder->getIntegerType(getWidth()));
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

template <typename IntOp, typename FloatOp = IntOp>
static Scalar binary(Term lhs, Term rhs) {
  auto [x, y] = Term::unify(lhs, rhs);
  return x.isFloat() ? x.apply<FloatOp>(Value(y)) : x.apply<IntOp>(Value(y));
}

static Scalar compare(arith::CmpIPredicate ints, arith::CmpFPredicate floats,
                      Term lhs, Term rhs) {
  auto [x, y] = Term::unify(lhs, rhs);
  ImplicitLocOpBuilder &builder = x.getBuilder();
  return {builder, x.isFloat()
                       ? builder.createOrFold<arith::CmpFOp>(floats, x, y)
                       : builder.createOrFold<arith::CmpIOp>(ints, x, y)};
}

namespace mlir::tosaic {

Scalar operator+(Term lhs, Term rhs) {
  return binary<arith::AddIOp, arith::AddFOp>(lhs, rhs);
}
Scalar operator-(Term lhs, Term rhs) {
  return binary<arith::SubIOp, arith::SubFOp>(lhs, rhs);
}
Scalar operator*(Term lhs, Term rhs) {
  return binary<arith::MulIOp, arith::MulFOp>(lhs, rhs);
}
Scalar operator/(Term lhs, Term rhs) {
  return binary<arith::DivSIOp, arith::DivFOp>(lhs, rhs);
}
Scalar operator&(Term lhs, Term rhs) { return binary<arith::AndIOp>(lhs, rhs); }
Scalar operator|(Term lhs, Term rhs) { return binary<arith::OrIOp>(lhs, rhs); }
Scalar operator^(Term lhs, Term rhs) { return binary<arith::XOrIOp>(lhs, rhs); }
Scalar operator<<(Term lhs, Term rhs) {
  return binary<arith::ShLIOp>(lhs, rhs);
}
Scalar operator>>(Term lhs, Term rhs) {
  return binary<arith::ShRSIOp>(lhs, rhs);
}

Scalar operator==(Term lhs, Term rhs) {
  return compare(arith::CmpIPredicate::eq, arith::CmpFPredicate::OEQ, lhs, rhs);
}
Scalar operator!=(Term lhs, Term rhs) {
  return compare(arith::CmpIPredicate::ne, arith::CmpFPredicate::UNE, lhs, rhs);
}
Scalar operator<(Term lhs, Term rhs) {
  return compare(arith::CmpIPredicate::slt, arith::CmpFPredicate::OLT, lhs,
                 rhs);
}
Scalar operator<=(Term lhs, Term rhs) {
  return compare(arith::CmpIPredicate::sle, arith::CmpFPredicate::OLE, lhs,
                 rhs);
}
Scalar operator>(Term lhs, Term rhs) {
  return compare(arith::CmpIPredicate::sgt, arith::CmpFPredicate::OGT, lhs,
                 rhs);
}
Scalar operator>=(Term lhs, Term rhs) {
  return compare(arith::CmpIPredicate::sge, arith::CmpFPredicate::OGE, lhs,
                 rhs);
}

} // namespace mlir::tosaic

Scalar Scalar::operator-() const {
  return isFloat() ? apply<arith::NegFOp>() : 0 - *this;
}

Scalar Scalar::operator~() const { return *this ^ -1; }

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

Scalar tosaic::select(Scalar condition, Term ifTrue, Term ifFalse) {
  auto [x, y] = Term::unify(ifTrue, ifFalse);
  return condition.apply<arith::SelectOp>(Value(x), Value(y));
}

template <typename IntOp, typename PropagatingOp, typename IgnoringOp>
static Scalar extremum(Term lhs, Term rhs, OnNaN onNaN) {
  auto [x, y] = Term::unify(lhs, rhs);
  if (!x.isFloat())
    return x.apply<IntOp>(Value(y));
  // x86 has no instruction that orders the two zeros.
  constexpr arith::FastMathFlags flags = arith::FastMathFlags::nsz;
  return onNaN == OnNaN::Propagate ? x.apply<PropagatingOp>(Value(y), flags)
                                   : x.apply<IgnoringOp>(Value(y), flags);
}

Scalar tosaic::min(Term lhs, Term rhs, OnNaN onNaN) {
  return extremum<arith::MinSIOp, arith::MinimumFOp, arith::MinNumFOp>(lhs, rhs,
                                                                       onNaN);
}

Scalar tosaic::max(Term lhs, Term rhs, OnNaN onNaN) {
  return extremum<arith::MaxSIOp, arith::MaximumFOp, arith::MaxNumFOp>(lhs, rhs,
                                                                       onNaN);
}

Scalar tosaic::clamp(Scalar value, Term low, Term high, OnNaN onNaN) {
  return min(max(value, low, onNaN), high, onNaN);
}

Scalar tosaic::abs(Scalar value) {
  return value.isFloat() ? value.apply<math::AbsFOp>() : max(value, -value);
}

Scalar tosaic::isNaN(Scalar value) {
  return compare(arith::CmpIPredicate::ne, arith::CmpFPredicate::UNO, value,
                 value);
}

Scalar tosaic::isBetween(Scalar value, Term low, Term high) {
  return (value >= low) & (value <= high);
}

Scalar tosaic::fitsIn(Scalar value, unsigned width) {
  return isBetween(value, llvm::minIntN(width), llvm::maxIntN(width));
}

Scalar tosaic::roundingShift(Scalar value, Scalar amount) {
  auto shift = [&](Scalar by) {
    return value >> clamp(by, 0, value.getWidth() - 1);
  };
  return shift(amount) + select(amount > 0, shift(amount - 1) & 1, 0);
}

//===- Body.cpp - Runs the body of a linalg.generic on vectors ------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vector/Body.h"

#include "Tiling.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tosaic;

void tosaic::mergeLoops(MutableArrayRef<int64_t> sizes, unsigned begin,
                        unsigned end, ArrayRef<Access *> accesses) {
  std::optional<unsigned> inner;
  for (unsigned loop : llvm::reverse(llvm::seq(begin, end))) {
    if (sizes[loop] == 1)
      continue;
    auto continues = [&](const Access *access) {
      return access->strides[loop] == access->strides[*inner] * sizes[*inner];
    };
    if (inner && llvm::all_of(accesses, continues))
      sizes[*inner] *= std::exchange(sizes[loop], 1);
    else
      inner = loop;
  }
}

Values tosaic::replay(VectorBuilder &b, Operation *op, ValueRange operands) {
  OperationState state(b.getLoc(), op->getName(), operands,
                       op->getResultTypes(), op->getAttrs());
  auto vector = llvm::find_if(operands.getTypes(), llvm::IsaPred<VectorType>);
  if (vector != operands.getTypes().end()) {
    auto type = cast<VectorType>(*vector);
    for (Value &operand : state.operands)
      operand = b.broadcast(operand, type.getNumElements());
    for (Type &result : state.types)
      result = type.clone(result);
  }
  return static_cast<OpBuilder &>(b).create(state)->getResults();
}

Body::Body(linalg::GenericOp op, AffineMap loops)
    : op(op), indices(op.getNumLoops()) {
  for (OpOperand &operand : op->getOpOperands())
    operands.push_back(
        Access::get(op.getMatchingIndexingMap(&operand).compose(loops),
                    cast<ShapedType>(operand.get().getType())));
  auto line = MemRefType::get(1, IndexType::get(op.getContext()));
  for (auto index : op.getBody()->getOps<linalg::IndexOp>())
    indices[index.getDim()] =
        Access::get(loops.getSliceMap(index.getDim(), 1), line);
}

Body Body::getConsumer(linalg::GenericOp op, Value buffer, AffineMap written) {
  OpOperand *input =
      llvm::find_if(op->getOpOperands(), [&](OpOperand &operand) {
        return operand.get() == buffer;
      });
  Body body(
      op,
      inversePermutation(op.getMatchingIndexingMap(input)).compose(written));
  body.produced = input->getOperandNumber();
  return body;
}

SmallVector<Access *> Body::getAccesses() {
  SmallVector<Access *> accesses;
  for (auto [number, access] : llvm::enumerate(operands))
    if (number != produced)
      accesses.push_back(&access);
  for (std::optional<Access> &index : indices)
    if (index)
      accesses.push_back(&*index);
  return accesses;
}

SmallVector<const Access *> Body::getReads() const {
  SmallVector<const Access *> reads;
  for (BlockArgument argument : getOp().getRegionInputArgs())
    if (!argument.use_empty())
      reads.push_back(&operands[argument.getArgNumber()]);
  return reads;
}

/// Whether `type` is a table that registers can hold.
static bool isByteTable(MemRefType type) {
  return type.getShape() == ArrayRef<int64_t>{256} &&
         type.getLayout().isIdentity() && type.getElementType().isInteger(8);
}

/// Whether `op` turns a loop counter into an ordinary integer.
static bool isCounterValue(Operation *op) {
  return isa<arith::IndexCastOp>(op) && op->getOperand(0).getType().isIndex();
}

int64_t Body::getPreferredLanes(const CPUModel &model,
                                std::optional<unsigned> loop) const {
  Block *block = getOp().getBody();
  DenseSet<Value> scalars;
  for (BlockArgument argument : getOp().getRegionInputArgs())
    if (loop && operands[argument.getArgNumber()].strides[*loop] == 0)
      scalars.insert(argument);
  // Loop counters address whole runs, and need no lanes either.
  auto isScalar = [&](Value value) {
    return scalars.contains(value) || value.getParentBlock() != block;
  };

  int64_t widest = 1, cost = 0;
  bool gathers = false;
  for (Operation &inner : *block) {
    bool takesScalars = loop && llvm::all_of(inner.getOperands(), isScalar);
    if (auto load = dyn_cast<memref::LoadOp>(inner)) {
      gathers |= !takesScalars && !isByteTable(load.getMemRefType());
    } else if (takesScalars && !isCounterValue(&inner)) {
      scalars.insert_range(inner.getResults());
      continue;
    }
    for (Type type : inner.getOperandTypes())
      if (type.isIntOrFloat())
        widest = std::max(widest, getElementBytes(type));
    cost += isa<math::MathDialect>(inner.getDialect()) ? 10 : 1;
  }
  // Four registers of words narrow to one of bytes, and hide latency.
  int64_t registers = gathers ? 1 : cost > 40 ? 2 : 4;
  return std::min(registers, widest * 2) * model.vectorBytes / widest;
}

Value Body::load(KernelBuilder &b, const Tile &tile, unsigned number) const {
  return b.load(op->getOperand(number), b.locate(operands[number], tile.starts),
                tile.getLanes(operands[number]));
}

void Body::prefetch(KernelBuilder &b, const Tile &tile) const {
  for (auto [number, access] : llvm::enumerate(operands)) {
    Value buffer = op->getOperand(number);
    SmallVector<int64_t> lanes = tile.getLanes(access);
    if (number != produced &&
        isStreamed(b.getModel(), cast<ShapedType>(buffer.getType())) &&
        lanes.back() + 1 == std::ssize(lanes))
      b.prefetch(buffer, b.locate(access, tile.starts), std::ssize(lanes));
  }
}

void Body::store(KernelBuilder &b, const Tile &tile, ValueRange results) const {
  for (auto [output, result] :
       llvm::zip_equal(getOp().getDpsInitsMutable(), results)) {
    const Access &access = operands[output.getOperandNumber()];
    b.store(result, output.get(), b.locate(access, tile.starts),
            tile.getLanes(access));
  }
}

std::optional<unsigned>
Body::takeAddend(function_ref<bool(const Access &)> canTake) {
  Value value = op.getBody()->getArgument(produced);
  if (!value.hasOneUse() ||
      !isa<arith::AddIOp, arith::AddFOp>(*value.user_begin()))
    return std::nullopt;
  Operation *add = *value.user_begin();
  if (auto floats = dyn_cast<arith::AddFOp>(add);
      floats &&
      !bitEnumContainsAll(floats.getFastmath(), arith::FastMathFlags::reassoc))
    return std::nullopt;
  auto addend = dyn_cast<BlockArgument>(
      add->getOperand(1 - value.use_begin()->getOperandNumber()));
  if (!addend || addend.getOwner() != op.getBody() ||
      !canTake(operands[addend.getArgNumber()]))
    return std::nullopt;
  add->getResult(0).replaceAllUsesWith(value);
  add->erase();
  return addend.getArgNumber();
}

namespace {
/// Replays a body's operations for one tile.
class Evaluator {
public:
  Evaluator(KernelBuilder &b, int64_t numLanes) : b(b), numLanes(numLanes) {}

  void defineIndex(Value index, Offset base, ArrayRef<int64_t> lanes);
  void evaluate(Operation *op);
  Value get(Value scalar) { return values.lookupOrDefault(scalar); }

  IRMapping values;

private:
  /// An index whose lanes are at known distances from each other.
  struct Linear {
    Offset base;
    SmallVector<int64_t> lanes;
  };

  std::optional<Linear> getLinear(Value index);
  /// Notes the lanes of the sum or product `op`, if they are known.
  void trackLinear(Operation *op);
  Value evaluateLoad(memref::LoadOp load);
  Value gather(memref::LoadOp load);

  KernelBuilder &b;
  int64_t numLanes;
  DenseMap<Value, Linear> linear;
};
} // namespace

void Evaluator::defineIndex(Value index, Offset base, ArrayRef<int64_t> lanes) {
  Value value = b.materialize(base);
  if (!llvm::all_equal(lanes)) {
    linear[index] = {value, SmallVector<int64_t>(lanes)};
    Value steps = arith::ConstantOp::create(
        b, DenseElementsAttr::get(VectorType::get(numLanes, b.getIndexType()),
                                  lanes));
    value = b.make<arith::AddIOp>(b.broadcast(value, numLanes), steps);
  }
  values.map(index, value);
}

std::optional<Evaluator::Linear> Evaluator::getLinear(Value index) {
  if (auto found = linear.find(index); found != linear.end())
    return found->second;
  if (isa<VectorType>(get(index).getType()))
    return std::nullopt;
  return Linear{get(index), SmallVector<int64_t>(numLanes, 0)};
}

Value Evaluator::evaluateLoad(memref::LoadOp load) {
  Offset base;
  SmallVector<int64_t> lanes(numLanes, 0);
  for (auto [index, stride] :
       llvm::zip_equal(load.getIndices(), getStrides(load.getMemRefType()))) {
    std::optional<Linear> known = getLinear(index);
    if (!known)
      return gather(load);
    base = b.add(base, b.scale(known->base, stride));
    for (auto [lane, step] : llvm::zip_equal(lanes, known->lanes))
      lane += step * stride;
  }
  return b.load(load.getMemRef(), base, lanes);
}

Value Evaluator::gather(memref::LoadOp load) {
  MemRefType type = load.getMemRefType();
  if (isByteTable(type) && b.getModel().lookup != LookupKind::None) {
    Value bytes = b.convert(get(load.getIndices()[0]), b.getI8Type());
    return cpu::LookupOp::create(b, bytes.getType(),
                                 b.loadRun(load.getMemRef(), 0, 256), bytes);
  }

  // One load a lane is as fast as a gather instruction, and works everywhere.
  Value flat = b.getFlat(load.getMemRef());
  Type positionType = VectorType::get(
      numLanes, llvm::isInt<32>(cast<MemRefType>(flat.getType()).getDimSize(0))
                    ? b.getI32Type()
                    : b.getI64Type());
  Value positions = b.constant(positionType, 0);
  for (auto [index, stride] :
       llvm::zip_equal(load.getIndices(), getStrides(type))) {
    Value step = b.broadcast(
        b.convert(get(index), getElementTypeOrSelf(positionType)), numLanes);
    step = b.make<arith::MulIOp>(step, b.constant(positionType, stride));
    positions = b.make<arith::AddIOp>(positions, step);
  }
  Values elements;
  for (int64_t lane : llvm::seq(numLanes))
    elements.push_back(memref::LoadOp::create(
        b, flat,
        b.convert(b.make<vector::ExtractOp>(positions, lane),
                  b.getIndexType())));
  return vector::FromElementsOp::create(
      b, VectorType::get(numLanes, type.getElementType()), elements);
}

void Evaluator::evaluate(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return values.map(load.getResult(), evaluateLoad(load));

  Values operands =
      llvm::map_to_vector(op->getOperands(), [&](Value v) { return get(v); });
  if (isa<cf::AssertOp>(op) && isa<VectorType>(operands.front().getType()))
    operands.front() = vector::ReductionOp::create(
        b, vector::CombiningKind::AND, operands.front());
  values.map(op->getResults(), replay(b, op, operands));

  if (isa<arith::AddIOp, arith::MulIOp>(op) &&
      op->getResult(0).getType().isIndex())
    trackLinear(op);
}

void Evaluator::trackLinear(Operation *op) {
  std::optional<Linear> result = getLinear(op->getOperand(0));
  if (!result)
    return;
  if (isa<arith::AddIOp>(op)) {
    std::optional<Linear> other = getLinear(op->getOperand(1));
    if (!other)
      return;
    result->base = b.add(result->base, other->base);
    for (auto [lane, step] : llvm::zip_equal(result->lanes, other->lanes))
      lane += step;
  } else {
    std::optional<int64_t> factor = getConstantIntValue(op->getOperand(1));
    if (!factor || *factor < 0)
      return;
    result->base = b.scale(result->base, *factor);
    for (int64_t &lane : result->lanes)
      lane *= *factor;
  }
  linear[op->getResult(0)] = *result;
}

Values Body::evaluate(KernelBuilder &b, const Tile &tile,
                      const Given &given) const {
  Block *block = getOp().getBody();
  Evaluator evaluator(b, computeProduct(tile.sizes));
  for (BlockArgument argument : block->getArguments()) {
    if (argument.use_empty())
      continue;
    Value value = given.lookup(argument.getArgNumber());
    evaluator.values.map(
        argument, value ? value : load(b, tile, argument.getArgNumber()));
  }
  for (Operation &inner : block->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(inner)) {
      const Access &access = *indices[index.getDim()];
      evaluator.defineIndex(index, b.locate(access, tile.starts),
                            tile.getLanes(access));
    } else {
      evaluator.evaluate(&inner);
    }
  }
  return llvm::map_to_vector(block->getTerminator()->getOperands(),
                             [&](Value v) { return evaluator.get(v); });
}

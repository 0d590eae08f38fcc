//===- Placement.cpp - Where each tensor lies in memory -------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffers/Placement.h"

#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Conversion/Access.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tosaic;

Place Place::getDense(Value buffer, ShapedType type, int64_t byteOffset) {
  return {buffer, type, computeStrides(type.getShape()), byteOffset};
}

Place Place::slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> sizes,
                   ArrayRef<int64_t> steps) const {
  Place part = *this;
  part.type = type.cloneWith(sizes, type.getElementType());
  part.byteOffset += linearize(offsets, strides) * getElementBytes(type);
  for (auto [stride, step] : llvm::zip(part.strides, steps))
    stride *= step;
  return part;
}

Place Place::reshape(ShapedType newType) const {
  assert(isDense() && "only dense elements can change shape");
  Place reshaped = *this;
  reshaped.type = newType;
  reshaped.strides = computeStrides(newType.getShape());
  return reshaped;
}

bool Place::isContiguous(int64_t numDims) const {
  SmallVector<int64_t> dense = computeStrides(type.getShape());
  return llvm::all_of(
      llvm::seq(std::max<int64_t>(type.getRank() - numDims, 0), type.getRank()),
      [&](int64_t dim) {
        return type.getDimSize(dim) == 1 || strides[dim] == dense[dim];
      });
}

bool Place::operator==(const Place &other) const {
  return buffer == other.buffer && byteOffset == other.byteOffset &&
         dynamicOffset == other.dynamicOffset &&
         type.getShape() == other.type.getShape() &&
         (strides == other.strides || (isDense() && other.isDense()));
}

Value Place::createView(OpBuilder &b, Location loc) const {
  MemRefLayoutAttrInterface layout;
  if (!isDense())
    layout = StridedLayoutAttr::get(b.getContext(), 0, strides);
  return b.createOrFold<cpu::ViewOp>(
      loc, MemRefType::get(type.getShape(), type.getElementType(), layout),
      buffer, byteOffset, dynamicOffset);
}

Place tosaic::allocatePlace(Block *block, ShapedType type, Location loc) {
  auto b = OpBuilder::atBlockBegin(block);
  return Place::getDense(
      memref::AllocOp::create(
          b, loc, MemRefType::get(type.getShape(), type.getElementType())),
      type);
}

SmallVector<Place> tosaic::getInputPlaces(tensor::ConcatOp op,
                                          const Place &result) {
  SmallVector<int64_t> offsets(result.type.getRank(), 0);
  return llvm::map_to_vector(op.getInputs(), [&](Value input) {
    ArrayRef<int64_t> shape = cast<ShapedType>(input.getType()).getShape();
    Place place = result.slice(offsets, shape);
    offsets[op.getDim()] += shape[op.getDim()];
    return place;
  });
}

Place tosaic::getSourcePlace(tensor::PadOp op, const Place &result) {
  return result.slice(op.getStaticLow(), op.getSourceType().getShape());
}

bool tosaic::suitsUsers(Value tensor, const Place &place) {
  // The body of a loop reads what it carries from the places of its results.
  if (isa_and_present<LoopLikeOpInterface>(tensor.getDefiningOp()))
    return place.isDense();
  return llvm::all_of(tensor.getUses(), [&](OpOperand &use) {
    auto contract = dyn_cast<cpu::ContractOp>(use.getOwner());
    if (contract && use == contract.getInputMutable())
      return place.isContiguous(contract.getNumContiguousInputDims());
    return !isa<cpu::ContractOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                func::CallOp>(use.getOwner()) ||
           place.isDense();
  });
}

bool tosaic::isOnlyInitialValue(Value tensor) {
  return isa_and_present<tensor::EmptyOp, linalg::FillOp>(
             tensor.getDefiningOp()) &&
         llvm::all_of(tensor.getUses(), [](OpOperand &use) {
           auto user = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
           return user && user.isDpsInit(&use);
         });
}

static bool isReshape(Operation *op) {
  return isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op);
}

/// Whether `op` writes its results, rather than naming elements that exist.
static bool computesResults(Operation *op) {
  return op && !isReshape(op) &&
         !isa<arith::ConstantOp, tensor::ExtractSliceOp>(op);
}

/// Whether `next` is `carried` after insertions that nothing else sees, so that
/// both can share a place.
static bool isUpdateOf(Value next, Value carried) {
  if (!carried.hasOneUse())
    return false;
  if (auto insert = next.getDefiningOp<tensor::InsertSliceOp>())
    return insert.getDest() == carried;
  auto loop = next.getDefiningOp<scf::ForOp>();
  return loop && loop.getTiedLoopInit(cast<OpResult>(next))->get() == carried;
}

namespace {
/// Visits users before producers, so that each user can offer its operands the
/// places where it wants them.
class Placer {
public:
  Placer(ValueRange outputs, bool inPlace)
      : outputs(outputs), inPlace(inPlace) {}

  void visit(Block &block);

  DenseMap<Value, Place> places;

private:
  void offer(Value tensor, Place place, Operation *user);
  void offerToOperands(Operation *op);

  ValueRange outputs;
  bool inPlace;
};
} // namespace

void Placer::offer(Value tensor, Place place, Operation *user) {
  // A reshape passes the offer on to whatever computes its elements.
  for (;; tensor = tensor.getDefiningOp()->getOperand(0)) {
    if (tensor.getParentBlock() != user->getBlock() ||
        (place.isReused && !tensor.hasOneUse()))
      return;
    if (!isReshape(tensor.getDefiningOp()))
      break;
    if (!place.isDense())
      return;
  }
  if (place.isDense())
    place = place.reshape(cast<ShapedType>(tensor.getType()));
  if (inPlace && computesResults(tensor.getDefiningOp()) &&
      !isOnlyInitialValue(tensor) && suitsUsers(tensor, place))
    places.try_emplace(tensor, place);
}

void Placer::offerToOperands(Operation *op) {
  auto offerForReuse = [&](ValueRange tensors, ValueRange results) {
    for (auto [tensor, result] : llvm::zip_equal(tensors, results)) {
      Place place = places.at(result);
      place.isReused = true;
      offer(tensor, place, op);
    }
  };

  llvm::TypeSwitch<Operation *>(op)
      .Case([&](func::ReturnOp) {
        for (auto [tensor, output] :
             llvm::zip_equal(op->getOperands(), outputs))
          offer(tensor,
                Place::getDense(output, cast<ShapedType>(tensor.getType())),
                op);
      })
      .Case([&](tensor::PadOp pad) {
        offer(pad.getSource(), getSourcePlace(pad, places.at(pad)), op);
      })
      .Case([&](tensor::ConcatOp concat) {
        for (auto [input, place] : llvm::zip_equal(
                 concat.getInputs(), getInputPlaces(concat, places.at(concat))))
          offer(input, place, op);
      })
      .Case([&](tensor::InsertSliceOp insert) {
        offerForReuse(insert.getDest(), insert.getResult());
      })
      .Case<scf::ForOp, scf::WhileOp>(
          [&](auto loop) { offerForReuse(loop.getInits(), loop.getResults()); })
      .Case([&](scf::YieldOp) {
        Operation *parent = op->getParentOp();
        auto loop = dyn_cast<scf::ForOp>(parent);
        for (auto [i, tensor] : llvm::enumerate(op->getOperands())) {
          if (isa<scf::IfOp>(parent))
            offer(tensor, places.at(parent->getResult(i)), op);
          // Even the plain lowering must not copy all of it for each update.
          else if (loop && isUpdateOf(tensor, loop.getRegionIterArg(i)))
            places.try_emplace(tensor, Place(places.at(loop.getResult(i))));
        }
      });
}

void Placer::visit(Block &block) {
  for (Operation &op : llvm::reverse(block)) {
    bool isPlaced = computesResults(&op);
    for (Value result : op.getResults()) {
      auto type = dyn_cast<RankedTensorType>(result.getType());
      isPlaced &= type && !isOnlyInitialValue(result);
      if (isPlaced && !places.contains(result))
        places.try_emplace(result, allocatePlace(&block, type, op.getLoc()));
    }
    if (!isPlaced)
      continue;
    offerToOperands(&op);
    if (isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op))
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          visit(nested);
  }
}

DenseMap<Value, Place> tosaic::placeTensors(func::FuncOp graph,
                                            ValueRange outputs, bool inPlace) {
  Placer placer(outputs, inPlace);
  placer.visit(graph.front());
  return std::move(placer.places);
}

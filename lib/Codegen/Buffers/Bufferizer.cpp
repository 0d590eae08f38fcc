//===- Bufferizer.cpp - Rewrites a graph from tensors to buffers ----------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffers/Bufferizer.h"

#include "Buffers/Placement.h"
#include "Generics.h"
#include "tosaic/CPU/CPUOps.h"
#include "tosaic/Codegen/Passes.h"
#include "tosaic/Conversion/Access.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tosaic;

static MemRefType getBufferType(Type tensor) {
  auto type = cast<ShapedType>(tensor);
  return MemRefType::get(type.getShape(), type.getElementType());
}

Value ModuleMemory::createConstant(OpBuilder &b, Location loc,
                                   ElementsAttr value) {
  MemRefType type = getBufferType(value.getType());
  StringAttr &name = constants[value];
  if (!name) {
    OpBuilder detached(b.getContext());
    name = symbols.insert(memref::GlobalOp::create(
        detached, loc, "constant_" + std::to_string(constants.size() - 1),
        b.getStringAttr("private"), type, value, /*constant=*/true,
        b.getI64IntegerAttr(kBufferAlignment)));
  }
  return memref::GetGlobalOp::create(b, loc, type, name.getValue());
}

FunctionType tosaic::getBufferSignature(FunctionType type) {
  SmallVector<Type> buffers;
  for (Type tensor :
       llvm::concat<const Type>(type.getInputs(), type.getResults()))
    buffers.push_back(getBufferType(tensor));
  return FunctionType::get(type.getContext(), buffers, {});
}

namespace {
/// Puts the operations on buffers before each one on tensors.
class Bufferizer {
public:
  Bufferizer(func::FuncOp graph, ModuleMemory &memory)
      : b(graph.getLoc(), graph.getContext()), graph(graph), memory(memory) {}

  LogicalResult run(bool inPlace);

private:
  LogicalResult convertBlock(Block &block);
  LogicalResult convertOp(Operation *op);

  void convert(arith::ConstantOp op);
  void convert(tensor::ExtractOp op);
  void convert(tensor::ExtractSliceOp op);
  void convert(tensor::InsertSliceOp op);
  void convert(tensor::PadOp op);
  void convert(tensor::ConcatOp op);
  void convert(linalg::FillOp op);
  void convert(linalg::GenericOp op);
  void convert(cpu::ContractOp op);
  void convert(ml_program::GlobalLoadOp op);
  void convert(ml_program::GlobalStoreOp op);
  void convert(func::CallOp op);
  void convert(func::ReturnOp op);
  LogicalResult convert(scf::IfOp op);
  LogicalResult convert(scf::ForOp op);
  LogicalResult convert(scf::WhileOp op);

  /// Converts `body` and moves it to the end of `destination`, before its
  /// terminator if there is one. What it yields goes to `results`.
  LogicalResult convertBody(Block &body, Block &destination,
                            ValueRange results);
  void bind(ValueRange tensors, ValueRange sameAs);

  Value view(const Place &place) { return place.createView(b, b.getLoc()); }
  Value view(Value tensor) { return view(places.at(tensor)); }
  SmallVector<Value> views(ValueRange tensors);
  Place getSlice(const Place &whole, OffsetSizeAndStrideOpInterface op,
                 ShapedType type);
  Place getVariable(SymbolRefAttr name, Value tensor);

  void copy(const Place &from, const Place &to);
  void copy(ValueRange from, ValueRange to);
  void fill(Value value, const Place &place);
  /// Gives `result` the elements of `init`.
  void initialize(Value init, Value result);

  ImplicitLocOpBuilder b;
  func::FuncOp graph;
  ModuleMemory &memory;
  SmallVector<Value> outputs;
  Value arena;
  DenseMap<Value, Place> places;
  SmallVector<Operation *> converted;
};
} // namespace

SmallVector<Value> Bufferizer::views(ValueRange tensors) {
  return llvm::map_to_vector(tensors, [&](Value value) {
    return isa<TensorType>(value.getType()) ? view(value) : value;
  });
}

Place Bufferizer::getSlice(const Place &whole,
                           OffsetSizeAndStrideOpInterface op, ShapedType type) {
  SmallVector<int64_t> offsets(op.getStaticOffsets());
  llvm::replace(offsets, ShapedType::kDynamic, int64_t{0});
  Place part = whole.slice(offsets, op.getStaticSizes(), op.getStaticStrides());
  for (auto [offset, stride] :
       llvm::zip_equal(op.getMixedOffsets(), whole.strides)) {
    if (!isa<Value>(offset))
      continue;
    Value bytes = arith::MulIOp::create(
        b, cast<Value>(offset),
        arith::ConstantIndexOp::create(b, stride * getElementBytes(type)));
    part.dynamicOffset =
        part.dynamicOffset ? arith::AddIOp::create(b, part.dynamicOffset, bytes)
                           : bytes;
  }

  // The slice may leave out dimensions of size 1.
  auto dropped = computeRankReductionMask(op.getStaticSizes(), type.getShape());
  for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(offsets.size())))
    if (dropped->contains(dim))
      part.strides.erase(part.strides.begin() + dim);
  part.type = type;
  return part;
}

Place Bufferizer::getVariable(SymbolRefAttr name, Value tensor) {
  return Place::getDense(arena, cast<ShapedType>(tensor.getType()),
                         memory.variableOffsets.at(name.getLeafReference()));
}

void Bufferizer::copy(const Place &from, const Place &to) {
  if (from == to)
    return;
  Value source = view(from);
  createCopy(b, b.getLoc(), source, view(to));
}

void Bufferizer::copy(ValueRange from, ValueRange to) {
  // A loop may yield what it carries in another order, so whatever would be
  // overwritten is saved first.
  SmallVector<Place> sources;
  for (auto [source, target] : llvm::zip_equal(from, to)) {
    Place place = places.at(source);
    bool isAtRisk = place != places.at(target) &&
                    isa<scf::ForOp, scf::WhileOp>(target.getDefiningOp()) &&
                    llvm::any_of(to, [&](Value other) {
                      return places.at(other).buffer == place.buffer;
                    });
    sources.push_back(
        isAtRisk ? allocatePlace(b.getInsertionBlock(), place.type, b.getLoc())
                 : place);
    copy(place, sources.back());
  }
  for (auto [source, target] : llvm::zip_equal(sources, to))
    copy(source, places.at(target));
}

void Bufferizer::fill(Value value, const Place &place) {
  if (place.type.getNumElements() > 0)
    linalg::FillOp::create(b, value, view(place));
}

void Bufferizer::initialize(Value init, Value result) {
  // A reduction starts from a fill of its own, even if others share `init`.
  if (auto filled = init.getDefiningOp<linalg::FillOp>())
    fill(filled.value(), places.at(result));
  else if (auto found = places.find(init); found != places.end())
    copy(found->second, places.at(result));
}

void Bufferizer::convert(arith::ConstantOp op) {
  auto value = cast<ElementsAttr>(op.getValue());
  places[op] = Place::getDense(memory.createConstant(b, op.getLoc(), value),
                               value.getShapedType());
}

void Bufferizer::convert(tensor::ExtractOp op) {
  op.replaceAllUsesWith(
      memref::LoadOp::create(b, view(op.getTensor()), op.getIndices())
          .getResult());
}

void Bufferizer::convert(tensor::ExtractSliceOp op) {
  Place slice = getSlice(places.at(op.getSource()), op, op.getType());
  Place place = suitsUsers(op, slice)
                    ? slice
                    : allocatePlace(op->getBlock(), op.getType(), op.getLoc());
  copy(slice, place);
  places[op] = place;
}

void Bufferizer::convert(tensor::InsertSliceOp op) {
  initialize(op.getDest(), op);
  copy(places.at(op.getSource()),
       getSlice(places.at(op), op, op.getSourceType()));
}

void Bufferizer::convert(tensor::PadOp op) {
  Place result = places.at(op);
  copy(places.at(op.getSource()), getSourcePlace(op, result));

  Value value = op.getConstantPaddingValue();
  if (value.getParentRegion() == &op.getRegion())
    value = b.clone(*value.getDefiningOp())->getResult(0);

  // Peel the border off one dimension after another.
  SmallVector<int64_t> offsets(result.type.getRank(), 0);
  SmallVector<int64_t> sizes(result.type.getShape());
  for (auto [dim, size] : llvm::enumerate(op.getSourceType().getShape())) {
    int64_t low = op.getStaticLow()[dim];
    sizes[dim] = low;
    fill(value, result.slice(offsets, sizes));
    offsets[dim] = low + size;
    sizes[dim] = op.getStaticHigh()[dim];
    fill(value, result.slice(offsets, sizes));
    offsets[dim] = low;
    sizes[dim] = size;
  }
}

void Bufferizer::convert(tensor::ConcatOp op) {
  for (auto [input, place] :
       llvm::zip_equal(op.getInputs(), getInputPlaces(op, places.at(op))))
    copy(places.at(input), place);
}

void Bufferizer::convert(linalg::FillOp op) {
  if (!isOnlyInitialValue(op.getResult(0)))
    fill(op.value(), places.at(op.getResult(0)));
}

void Bufferizer::convert(linalg::GenericOp op) {
  for (auto [init, result] :
       llvm::zip_equal(op.getDpsInitsMutable(), op.getResults()))
    if (op.payloadUsesValueFromOperand(&init))
      initialize(init.get(), result);

  op.getBody()->walk([&](tensor::ExtractOp extract) {
    Value buffer = view(extract.getTensor());
    IRRewriter rewriter(extract);
    rewriter.replaceOpWithNewOp<memref::LoadOp>(extract, buffer,
                                                extract.getIndices());
  });
  SmallVector<Value> inputs = views(op.getInputs());
  auto onBuffers = linalg::GenericOp::create(b, inputs, views(op.getResults()),
                                             op.getIndexingMapsArray(),
                                             op.getIteratorTypesArray());
  onBuffers.getRegion().takeBody(op.getRegion());
}

void Bufferizer::convert(cpu::ContractOp op) {
  SmallVector<Value> operands = views(op->getOperands().drop_back());
  operands.push_back(view(op.getResult()));
  cpu::ContractOp::create(b, TypeRange(), operands, op->getAttrs());
}

void Bufferizer::convert(ml_program::GlobalLoadOp op) {
  copy(getVariable(op.getGlobal(), op), places.at(op));
}

void Bufferizer::convert(ml_program::GlobalStoreOp op) {
  copy(places.at(op.getValue()), getVariable(op.getGlobal(), op.getValue()));
}

void Bufferizer::convert(func::CallOp op) {
  // The callee writes dense results, which may not be where they belong.
  SmallVector<Value> arguments = views(op.getOperands());
  SmallVector<Place> written;
  for (Value result : op.getResults()) {
    Place place = places.at(result);
    written.push_back(place.isDense() ? place
                                      : allocatePlace(op->getBlock(),
                                                      place.type, op.getLoc()));
    arguments.push_back(view(written.back()));
  }
  func::CallOp::create(b, op.getCallee(), TypeRange(), arguments);
  for (auto [place, result] : llvm::zip_equal(written, op.getResults()))
    copy(place, places.at(result));
}

void Bufferizer::convert(func::ReturnOp op) {
  for (auto [tensor, output] : llvm::zip_equal(op.getOperands(), outputs))
    copy(places.at(tensor), Place::getDense(output, places.at(tensor).type));
  func::ReturnOp::create(b);
}

void Bufferizer::bind(ValueRange tensors, ValueRange sameAs) {
  for (auto [tensor, other] : llvm::zip_equal(tensors, sameAs)) {
    Place place = places.at(other);
    places[tensor] = place;
  }
}

LogicalResult Bufferizer::convertBody(Block &body, Block &destination,
                                      ValueRange results) {
  if (failed(convertBlock(body)))
    return failure();
  Operation *terminator = body.getTerminator();
  b.setInsertionPoint(terminator);
  if (!results.empty())
    copy(terminator->getOperands(), results);
  destination.getOperations().splice(destination.begin(), body.getOperations(),
                                     body.begin(), terminator->getIterator());
  return success();
}

LogicalResult Bufferizer::convert(scf::IfOp op) {
  bool hasElse = !op.getElseRegion().empty();
  auto branch = scf::IfOp::create(b, op.getCondition(), hasElse);
  if (failed(
          convertBody(*op.thenBlock(), *branch.thenBlock(), op.getResults())))
    return failure();
  return hasElse ? convertBody(*op.elseBlock(), *branch.elseBlock(),
                               op.getResults())
                 : success();
}

LogicalResult Bufferizer::convert(scf::ForOp op) {
  copy(op.getInits(), op.getResults());
  bind(op.getRegionIterArgs(), op.getResults());
  auto loop = scf::ForOp::create(b, op.getLowerBound(), op.getUpperBound(),
                                 op.getStep());
  op.getInductionVar().replaceAllUsesWith(loop.getInductionVar());
  return convertBody(*op.getBody(), *loop.getBody(), op.getResults());
}

LogicalResult Bufferizer::convert(scf::WhileOp op) {
  if (!llvm::equal(op.getConditionOp().getArgs(), op.getBeforeArguments()))
    return op.emitOpError("must pass its arguments on unchanged");
  copy(op.getInits(), op.getResults());
  bind(op.getBeforeArguments(), op.getResults());
  bind(op.getAfterArguments(), op.getResults());
  auto loop = scf::WhileOp::create(
      b, TypeRange(), ValueRange(),
      [&](OpBuilder &before, Location loc, ValueRange) {
        scf::ConditionOp::create(
            before, loc, op.getConditionOp().getCondition(), ValueRange());
      },
      [](OpBuilder &after, Location loc, ValueRange) {
        scf::YieldOp::create(after, loc);
      });
  if (failed(convertBody(*op.getBeforeBody(), *loop.getBeforeBody(), {})))
    return failure();
  return convertBody(*op.getAfterBody(), *loop.getAfterBody(), op.getResults());
}

LogicalResult Bufferizer::convertOp(Operation *op) {
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<arith::ConstantOp, tensor::ExtractOp, tensor::ExtractSliceOp,
            tensor::InsertSliceOp, tensor::PadOp, tensor::ConcatOp,
            linalg::FillOp, linalg::GenericOp, cpu::ContractOp,
            ml_program::GlobalLoadOp, ml_program::GlobalStoreOp, func::CallOp,
            func::ReturnOp>([&](auto typed) {
        convert(typed);
        return success();
      })
      .Case<scf::IfOp, scf::ForOp, scf::WhileOp>(
          [&](auto typed) { return convert(typed); })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>([&](auto reshape) {
        Place place = places.at(reshape.getSrc()).reshape(reshape.getType());
        places[reshape] = place;
        return success();
      })
      .Case([](tensor::EmptyOp) { return success(); })
      .Default([](Operation *other) {
        return other->emitOpError("cannot be given buffers");
      });
}

LogicalResult Bufferizer::convertBlock(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    bool usesTensors =
        llvm::any_of(op.getOperandTypes(), llvm::IsaPred<TensorType>) ||
        llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>);
    if (isa<scf::YieldOp, scf::ConditionOp>(op) ||
        (!usesTensors && op.getNumRegions() == 0))
      continue;
    b.setInsertionPoint(&op);
    b.setLoc(op.getLoc());
    if (failed(convertOp(&op)))
      return failure();
    converted.push_back(&op);
  }
  return success();
}

LogicalResult Bufferizer::run(bool inPlace) {
  Block &entry = graph.front();
  FunctionType type = graph.getFunctionType();
  SmallVector<Value> inputs;
  for (Type input : type.getInputs())
    inputs.push_back(entry.addArgument(getBufferType(input), graph.getLoc()));
  for (Type result : type.getResults())
    outputs.push_back(entry.addArgument(getBufferType(result), graph.getLoc()));
  // The arena's size is set when it has been planned.
  arena =
      entry.addArgument(MemRefType::get({0}, b.getI8Type()), graph.getLoc());

  places = placeTensors(graph, outputs, inPlace);
  for (auto [tensor, buffer] : llvm::zip(entry.getArguments(), inputs))
    places[tensor] =
        Place::getDense(buffer, cast<ShapedType>(tensor.getType()));
  if (failed(convertBlock(entry)))
    return failure();

  for (Operation *op : converted)
    op->dropAllReferences();
  for (Operation *op : converted)
    op->erase();
  entry.eraseArguments(0, type.getNumInputs());
  graph.setType(b.getFunctionType(entry.getArgumentTypes(), {}));
  graph.removeArgAttrsAttr();
  graph.removeResAttrsAttr();
  return success();
}

LogicalResult tosaic::bufferize(func::FuncOp graph, ModuleMemory &memory,
                                bool inPlace) {
  return Bufferizer(graph, memory).run(inPlace);
}

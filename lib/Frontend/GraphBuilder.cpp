//===- GraphBuilder.cpp - The graph that an importer fills ----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Frontend/GraphBuilder.h"

#include "tosaic/Frontend/Quantization.h"
#include "tosaic/Support/Constant.h"
#include "tosaic/Support/Extent.h"
#include "tosaic/Support/Limits.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tosaic;
using namespace mlir::tosaic::frontend;

/// The most elements that folding makes out of smaller constants.
static constexpr int64_t maxFoldedElements = 1 << 18;

/// How many times over the model's own constants may be rewritten.
static constexpr int64_t rewritesPerByte = 64;

GraphBuilder::GraphBuilder(MLIRContext &context, StringRef fileName)
    : ops(&context), fileLoc(FileLineColLoc::get(&context, fileName, 0, 0)),
      loc(fileLoc), module(ModuleOp::create(fileLoc)),
      spareBytes(limits::maxComputedBytes) {
  context.loadDialect<TosaicDialect, func::FuncDialect>();
  ops.setInsertionPointToEnd(module->getBody());
  graph = func::FuncOp::create(ops, loc, "main", ops.getFunctionType({}, {}));
  ops.setInsertionPointToEnd(graph.addEntryBlock());
}

//===----------------------------------------------------------------------===//
// Errors and limits
//===----------------------------------------------------------------------===//

void GraphBuilder::setSubject(StringRef kind, StringRef name) {
  subject = llvm::formatv("{0} '{1}'", kind, name);
  loc = NameLoc::get(ops.getStringAttr(name), fileLoc);
}

void GraphBuilder::setName(const Expr &result, StringRef name) {
  Operation *op = result.value ? result.value.getDefiningOp() : nullptr;
  if (op && op->getLoc() == loc && op->getNumResults() == 1)
    op->setLoc(NameLoc::get(ops.getStringAttr(name), fileLoc));
}

Expr GraphBuilder::fail(std::optional<Rule> rule, const Twine &message) {
  if (std::exchange(hasFailed, true))
    return {};
  if (rule)
    emitRuleError(fileLoc, *rule, subject) << message;
  else
    emitError(fileLoc) << subject << (subject.empty() ? "" : ": ") << message;
  return {};
}

bool GraphBuilder::admit(ArrayRef<int64_t> shape) {
  if (!ok())
    return false;
  if (llvm::Error excess = checkOperatorCount(++numOperators))
    refuse("{0}", toString(std::move(excess)));
  if (llvm::Error excess = countElements(shape).takeError())
    refuse("{0}", toString(std::move(excess)));
  return ok();
}

void GraphBuilder::unroll(int64_t count, function_ref<void(int64_t)> step) {
  for (int64_t index = 0; index < count && ok(); ++index) {
    uint64_t before = numOperators;
    step(index);
    // The first step also pays for what the others share.
    if (index != 1)
      continue;
    if (llvm::Error excess =
            checkOperatorCount(llvm::SaturatingMultiplyAdd<uint64_t>(
                numOperators - before, count - 2, numOperators)))
      refuse("{0}", toString(std::move(excess)));
  }
}

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

Expr GraphBuilder::make(ElementType type, ArrayRef<int64_t> shape) {
  Expr expr;
  expr.builder = this;
  expr.type = type;
  expr.shape.assign(shape);
  return expr;
}

Expr GraphBuilder::wrap(ElementType type, Value value) {
  Expr expr = make(type, cast<ShapedType>(value.getType()).getShape());
  expr.value = value;
  return expr;
}

Expr GraphBuilder::defer(ElementType type, Scaled scaled) {
  if (!scaled.values)
    return {};
  Expr expr = make(type, scaled.values.getShape());
  expr.scaled = std::make_shared<Scaled>(std::move(scaled));
  return expr;
}

Expr GraphBuilder::constant(ElementType type, ArrayRef<int64_t> shape,
                            ArrayRef<char> bytes,
                            std::shared_ptr<const void> owner) {
  if (!admit(shape))
    return {};
  size_t size = llvm::product_of(shape) * getStorageSize(type);
  if (bytes.size() != size)
    return invalid(Rule::ConstantShapeMismatch,
                   "a constant of {0} has {1} bytes, must have {2}",
                   formatType(type, shape), bytes.size(), size);
  spareBytes += rewritesPerByte * std::ssize(bytes);

  TensorRef stored(type, shape, bytes);
  if (type == ElementType::Bool)
    return generate(type, shape, [&](int64_t i) { return bytes[i] != 0; });
  if (getStorageType(type) != type)
    return generate(type, shape,
                    [&](int64_t i) { return stored.getDouble(i); });
  Expr expr = make(type, shape);
  expr.elements = std::make_shared<Expr::Elements>(
      Expr::Elements{bytes, std::move(owner), {}});
  return expr;
}

Expr GraphBuilder::compute(ElementType type, ArrayRef<int64_t> shape,
                           function_ref<void(Tensor &)> fill) {
  if (!admit(shape))
    return {};
  spareBytes -= llvm::product_of(shape) * getStorageSize(getStorageType(type));
  if (spareBytes < 0)
    return refuse("the constants computed at import are past the limit of {0} "
                  "bytes, plus {1} times the model's own",
                  limits::maxComputedBytes, rewritesPerByte);
  llvm::Expected<Tensor> created = Tensor::create(getStorageType(type), shape);
  if (!created)
    return refuse("{0}", toString(created.takeError()));

  auto tensor = std::make_shared<Tensor>(std::move(*created));
  if (tensor->getNumElements() != 0)
    fill(*tensor);
  Expr expr = make(type, shape);
  expr.elements = std::make_shared<Expr::Elements>(
      Expr::Elements{tensor->getBytes(), tensor, {}});
  return expr;
}

Expr GraphBuilder::scalar(ElementType type, double value) {
  if (!isFloat(type))
    value = std::fmin(std::fmax(value, getLowest(type)), getHighest(type));
  return generate(type, {}, [&](int64_t) { return value; });
}

Expr GraphBuilder::vector(ElementType type, ArrayRef<int64_t> values) {
  return generate(type, std::ssize(values),
                  [&](int64_t i) { return values[i]; });
}

Expr GraphBuilder::iota(int64_t size) {
  return generate(ElementType::I32, size, [](int64_t i) { return i; });
}

bool GraphBuilder::shouldFold(ArrayRef<int64_t> shape,
                              ArrayRef<Expr> operands) const {
  int64_t limit = maxFoldedElements;
  for (const Expr &operand : operands) {
    if (!operand || !operand.isConstant())
      return false;
    limit = std::max(limit, operand.getNumElements());
  }
  std::optional<int64_t> count = expectedToOptional(countElements(shape));
  return count && *count <= limit;
}

Expr GraphBuilder::reinterpret(const Expr &constant, ArrayRef<int64_t> shape) {
  Expr result = constant;
  result.shape.assign(shape);
  return result;
}

//===----------------------------------------------------------------------===//
// From expressions to values
//===----------------------------------------------------------------------===//

RankedTensorType GraphBuilder::getCarrier(ElementType type,
                                          ArrayRef<int64_t> shape) {
  if (type == ElementType::F64)
    refuse("f64 is not supported, except in constants");
  return RankedTensorType::get(shape,
                               getIRType(getCarrierType(type), getContext()));
}

ElementsAttr GraphBuilder::getAttribute(const Expr &constant) {
  RankedTensorType carrier = getCarrier(constant.type, constant.shape);
  for (ElementsAttr attribute : constant.elements->attributes)
    if (attribute.getType() == carrier)
      return attribute;

  Expr carried = constant;
  if (!constant.isFloat() && getCarrierType(constant.type) != constant.type) {
    TensorRef source = constant.getElements();
    int64_t offset = getCarrierOffset(constant.type);
    carried =
        generate(getCarrierType(constant.type), constant.shape, [&](int64_t i) {
          int64_t value = source.getInt(i);
          if (!llvm::isInt<32>(value))
            refuse("the constant {0} does not fit in 32 bits", value);
          return value - offset;
        });
  }
  if (!ok())
    return {};
  return constant.elements->attributes.emplace_back(makeConstant(
      carrier, carried.elements->bytes, "constant", carried.elements->owner));
}

/// A constant is emitted anew at each use, which may be in another region, and
/// `finish` merges the copies.
Value GraphBuilder::getArgument(const Expr &expr) {
  Expr plain = expandScaled(expr);
  if (!plain)
    invalid(Rule::WrongInputList, "an input is missing");
  else if (plain.getNumElements() == 0)
    refuse("an empty tensor, {0}, is not supported here", plain.str());
  if (!ok())
    return {};
  if (!plain.isConstant())
    return plain.value;
  ElementsAttr attribute = getAttribute(plain);
  if (!attribute)
    return {};
  return ConstOp::create(ops, loc, attribute.getType(), attribute);
}

SmallVector<Value> GraphBuilder::getArgument(ArrayRef<Expr> exprs) {
  return llvm::map_to_vector(
      exprs, [&](const Expr &expr) { return getArgument(expr); });
}

SmallVector<std::string> GraphBuilder::findInputsOf(const Expr &expr) {
  SmallVector<std::string> names;
  SetVector<Value> sources;
  sources.insert(expr.value);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    auto argument = dyn_cast<BlockArgument>(value);
    if (!argument)
      sources.insert_range(value.getDefiningOp()->getOperands());
    else if (argument.getOwner() == &graph.front())
      names.emplace_back(inputAttributes[argument.getArgNumber()]
                             .getAs<StringAttr>(kNameAttr)
                             .getValue());
  }
  return names;
}

//===----------------------------------------------------------------------===//
// The model's boundary
//===----------------------------------------------------------------------===//

static DictionaryAttr getAttributes(OpBuilder &ops, const TensorSpec &spec) {
  NamedAttrList attributes;
  attributes.set(kNameAttr, ops.getStringAttr(spec.name));
  if (getCarrierOffset(spec.type))
    attributes.set(kUnsignedAttr, ops.getUnitAttr());
  return attributes.getDictionary(ops.getContext());
}

Value GraphBuilder::convertAtBoundary(Value value, ElementType type,
                                      ElementType to) {
  auto result = cast<RankedTensorType>(value.getType())
                    .clone(getIRType(to, getContext()));
  if (getCarrierOffset(type)) {
    RankedTensorType unit = result.clone(Shape(result.getRank(), 1));
    Value signBit = ConstOp::create(
        ops, loc, unit, makeIntConstant(unit, getCarrierOffset(type)));
    return BitwiseXorOp::create(ops, loc, result, value, signBit);
  }
  if (result == value.getType())
    return value;
  if (type != ElementType::I64)
    return CastOp::create(ops, loc, result, value);
  if (to == ElementType::I64)
    return WidenOp::create(ops, loc, result, value);
  return NarrowOp::create(ops, loc, result, value);
}

Expr GraphBuilder::roundTo(const Expr &input, ElementType type) {
  Value value = getArgument(input);
  ElementType carrier = getCarrierType(type);
  getCarrier(type, input.shape);
  if (!ok())
    return {};
  value = convertAtBoundary(value, type, type);
  return wrap(type, convertAtBoundary(value, type, carrier));
}

Expr GraphBuilder::addInput(const TensorSpec &spec) {
  setSubject("input", spec.name);
  if (llvm::is_contained(spec.shape, 0))
    return refuse("an empty input, {0}, is not supported",
                  formatType(spec.type, spec.shape));
  if (!admit(spec.shape))
    return {};
  Value argument =
      graph.front().addArgument(getCarrier(spec.type, spec.shape)
                                    .clone(getIRType(spec.type, getContext())),
                                loc);
  inputAttributes.push_back(getAttributes(ops, spec));
  return wrap(spec.type, convertAtBoundary(argument, spec.type,
                                           getCarrierType(spec.type)));
}

void GraphBuilder::addOutput(const TensorSpec &spec, const Expr &output) {
  setSubject("output", spec.name);
  if (output && output.type != spec.type)
    invalid(Rule::WrongOutputType, "is declared as {0}, but is {1}",
            getName(spec.type), getName(output.type));
  Value value = getArgument(output);
  if (!ok())
    return;
  outputs.push_back(convertAtBoundary(value, spec.type, spec.type));
  outputAttributes.push_back(getAttributes(ops, spec));
}

OwningOpRef<ModuleOp> GraphBuilder::finish() {
  if (!ok())
    return nullptr;

  func::ReturnOp::create(ops, fileLoc, outputs);
  graph.setType(ops.getFunctionType(graph.front().getArgumentTypes(),
                                    ValueRange(outputs).getTypes()));
  graph.setAllArgAttrs(inputAttributes);
  graph.setAllResultAttrs(outputAttributes);

  IRRewriter rewriter(ops);
  (void)runRegionDCE(rewriter, graph.getBody());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, graph);
  return std::move(module);
}

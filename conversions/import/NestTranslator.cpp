//===- NestTranslator.cpp - From memrefs to pointers ----------------------===//

#include "conversions/import/NestTranslator.h"

#include "dialects/spec/Spec.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace dspc;

static constexpr int64_t likelySteps[] = {1, 2, 4}, likelyStrides[] = {1, 1, 1};

/// The intrinsic that upstream's lowering makes of `op`, if it makes one.
static std::optional<RegisteredOperationName> intrinsicOf(Operation *op) {
  static const llvm::StringMap<StringRef> renamed = {
      {"math.absf", "fabs"},
      {"math.powf", "pow"},
      {"arith.maxnumf", "maxnum"},
      {"arith.minnumf", "minnum"}};
  StringRef name = renamed.lookup(op->getName().getStringRef());
  if (name.empty() && isa<math::MathDialect>(op->getDialect()) &&
      llvm::all_of(op->getResultTypes(), llvm::IsaPred<FloatType>) &&
      op->getNumResults() == 1)
    name = op->getName().stripDialect();
  return RegisteredOperationName::lookup(("llvm.intr." + name).str(),
                                         op->getContext());
}

static bool isNumber(Type type) {
  return type.isSignlessIntOrIndex() ||
         LLVM::isCompatibleFloatingPointType(type);
}

std::string NestTranslator::findObstacle(Operation *op, Region &nest) {
  std::string name = ("'" + op->getName().getStringRef() + "'").str();
  if (isa<spec::BoundsOp>(op))
    return {};
  if (isa<memref::LoadOp, memref::StoreOp>(op)) {
    Value memref = op->getOperand(isa<memref::StoreOp>(op) ? 1 : 0);
    auto type = cast<MemRefType>(memref.getType());
    if (nest.isAncestor(memref.getParentRegion()))
      return "a memref is chosen inside it; choose it before the loop";
    return type.isStrided() && !type.getMemorySpace() &&
                   isNumber(type.getElementType())
               ? ""
               : "a memref has a memory space, a layout without strides, or "
                 "elements that are not plain numbers";
  }
  if (!isa<scf::ForOp, scf::IfOp, scf::YieldOp>(op) &&
      !isa_and_present<arith::ArithDialect>(op->getDialect()) &&
      !(op->getDialect() && intrinsicOf(op)))
    return name + " cannot be modelled; move it out of the loop";
  return llvm::all_of(op->getOperandTypes(), isNumber) &&
                 llvm::all_of(op->getResultTypes(), isNumber)
             ? ""
             : name + " works on something other than plain numbers";
}

NestTranslator::NestTranslator(ImplicitLocOpBuilder &caller, unsigned indexBits)
    : caller(caller), b(caller.getLoc(), caller.getContext()),
      index(b.getIntegerType(indexBits)),
      pointer(b.getType<LLVM::LLVMPointerType>()) {}

Value NestTranslator::pass(Value outside, Location name) {
  if (outside.getType().isIndex())
    outside = arith::IndexCastOp::create(caller, index, outside);
  // A guard branches on values that the loops themselves might never look at.
  arguments.push_back(LLVM::FreezeOp::create(caller, outside));
  return entry->addArgument(outside.getType(), name);
}

void NestTranslator::propose(Value argument, ArrayRef<int64_t> constants,
                             bool isFactor) {
  OpBuilder atEntry(b.getContext());
  atEntry.setInsertionPointToStart(entry);
  spec::CandidateOp::create(atEntry, b.getLoc(), argument, constants,
                            /*size=*/false, isFactor);
}

Value NestTranslator::valueOf(Value value) {
  if (Value known = copies.lookupOrNull(value))
    return known;
  OpBuilder atEntry(b.getContext());
  atEntry.setInsertionPointToStart(entry);
  APInt number;
  TypedAttr constant;
  Value copy;
  if (value.getType().isIndex() && matchPattern(value, m_ConstantInt(&number)))
    constant = b.getIntegerAttr(
        index, number.sextOrTrunc(index.getIntOrFloatBitWidth()));
  if (constant || matchPattern(value, m_Constant(&constant)))
    copy = arith::ConstantOp::create(atEntry, value.getLoc(), constant);
  else
    copy = pass(value, value.getLoc());
  copies.map(value, copy);
  return copy;
}

const NestTranslator::Array &NestTranslator::arrayOf(Value memref) {
  auto [known, isNew] = arrays.try_emplace(memref);
  Array &array = known->second;
  if (!isNew)
    return array;
  auto type = cast<MemRefType>(memref.getType());
  auto parts = memref::ExtractStridedMetadataOp::create(caller, memref);
  auto integer = [&](Value value) -> Value {
    return arith::IndexCastOp::create(caller, index, value);
  };
  Value base = LLVM::IntToPtrOp::create(
      caller, pointer,
      integer(memref::ExtractAlignedPointerAsIndexOp::create(caller, memref)));
  array.start =
      pass(LLVM::GEPOp::create(caller, pointer, convert(type.getElementType()),
                               base, ValueRange(integer(parts.getOffset()))),
           memref.getLoc());
  for (auto [stated, stride] :
       llvm::zip_equal(type.getStridesAndOffset().first, parts.getStrides()))
    array.strides.push_back(
        ShapedType::isStatic(stated)
            ? nullptr
            : pass(stride, NameLoc::get(b.getStringAttr("stride"))));
  if (!array.strides.empty() && array.strides.back())
    propose(array.strides.back(), ArrayRef(likelyStrides), /*isFactor=*/false);
  return array;
}

Value NestTranslator::addressOf(Value memref, ValueRange subscripts) {
  auto type = cast<MemRefType>(memref.getType());
  Array array = arrayOf(memref);
  Value address = array.start;
  for (auto [subscript, stated, stride] : llvm::zip_equal(
           subscripts, type.getStridesAndOffset().first, array.strides)) {
    Type unit = convert(type.getElementType());
    Value steps = valueOf(subscript);
    // As in C, where the type of a row shows the array's shape.
    if (!stride && stated > 1)
      unit = LLVM::LLVMArrayType::get(unit, stated);
    else if (stride || stated != 1)
      steps = arith::MulIOp::create(
          b, steps,
          stride ? stride : arith::ConstantIntOp::create(b, index, stated));
    address = LLVM::GEPOp::create(b, pointer, unit, address, ValueRange(steps));
  }
  return address;
}

Value NestTranslator::resize(Value value, Type type, bool isUnsigned) {
  unsigned from = value.getType().getIntOrFloatBitWidth(),
           to = type.getIntOrFloatBitWidth();
  if (from == to)
    return value;
  if (from > to)
    return arith::TruncIOp::create(b, type, value);
  return isUnsigned ? Value(arith::ExtUIOp::create(b, type, value))
                    : arith::ExtSIOp::create(b, type, value);
}

void NestTranslator::translateLoop(Operation *op) {
  auto loop = cast<scf::ForOp>(op);
  Type wide = b.getI64Type();
  auto widen = [&](Value value) {
    return resize(valueOf(value), wide, loop.getUnsignedCmp());
  };
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, wide, value);
  };
  if (auto step = dyn_cast<BlockArgument>(valueOf(loop.getStep()));
      step && step.getOwner() == entry &&
      step.getType().getIntOrFloatBitWidth() > 3) {
    if (!isa<NameLoc>(step.getLoc()))
      step.setLoc(NameLoc::get(b.getStringAttr("step")));
    propose(step, likelySteps, /*isFactor=*/true);
  }
  Value start = widen(loop.getLowerBound()), end = widen(loop.getUpperBound()),
        step = widen(loop.getStep());
  // The count is unsigned, so that no distance is too large for it.
  Value count = b.createOrFold<arith::SubIOp>(
      loop.getUnsignedCmp() ? Value(arith::MaxUIOp::create(b, end, start))
                            : arith::MaxSIOp::create(b, end, start),
      start);
  if (!matchPattern(step, m_One()))
    count = arith::DivUIOp::create(
        b,
        arith::AddIOp::create(b, count,
                              b.createOrFold<arith::SubIOp>(step, number(1))),
        step);
  Value zero = number(0), one = number(1);
  auto copy = scf::ForOp::create(
      b, zero, count, one,
      llvm::map_to_vector(loop.getInitArgs(),
                          [&](Value value) { return valueOf(value); }),
      [](OpBuilder &, Location, Value, ValueRange) {}, /*unsignedCmp=*/true);
  Value counter = copy.getInductionVar(), old = loop.getInductionVar();
  counter.setLoc(isa<NameLoc>(old.getLoc()) ? old.getLoc() : loop.getLoc());
  OpBuilder::InsertionGuard outside(b);
  b.setInsertionPointToEnd(copy.getBody());
  copies.map(old,
             resize(b.createOrFold<arith::AddIOp>(
                        b.createOrFold<arith::MulIOp>(counter, step), start),
                    convert(old.getType()), false));
  copies.map(loop.getRegionIterArgs(), copy.getRegionIterArgs());
  for (Operation &inner : *loop.getBody())
    translateOp(&inner);
  copies.map(loop.getResults(), copy.getResults());
}

void NestTranslator::translateOp(Operation *op) {
  b.setLoc(op->getLoc());
  if (isa<spec::BoundsOp, arith::ConstantOp>(op))
    return;
  if (isa<scf::ForOp>(op))
    return translateLoop(op);
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return copies.map(
        load.getResult(),
        LLVM::LoadOp::create(b, convert(load.getType()),
                             addressOf(load.getMemRef(), load.getIndices()))
            .getResult());
  if (auto store = dyn_cast<memref::StoreOp>(op)) {
    Value stored = valueOf(store.getValue());
    LLVM::StoreOp::create(b, stored,
                          addressOf(store.getMemRef(), store.getIndices()));
    return;
  }
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return copies.map(op->getResult(0),
                      resize(valueOf(op->getOperand(0)),
                             convert(op->getResult(0).getType()),
                             isa<arith::IndexCastUIOp>(op)));

  OperationState state(op->getLoc(), op->getName());
  for (Value operand : op->getOperands())
    state.operands.push_back(valueOf(operand));
  for (Type type : op->getResultTypes())
    state.types.push_back(convert(type));
  if (std::optional<RegisteredOperationName> intrinsic = intrinsicOf(op))
    state.name = *intrinsic;
  else
    state.addAttributes(op->getAttrDictionary().getValue());
  for ([[maybe_unused]] Region &region : op->getRegions())
    state.addRegion();
  Operation *copy = b.create(state);
  copies.map(op->getResults(), copy->getResults());
  OpBuilder::InsertionGuard outside(b);
  for (auto [from, to] : llvm::zip_equal(op->getRegions(), copy->getRegions()))
    for (Block &block : from) {
      b.createBlock(&to);
      for (Operation &inner : block)
        translateOp(&inner);
    }
}

LLVM::LLVMFuncOp NestTranslator::translate(Block &nest, StringRef name) {
  Location place = b.getLoc();
  Region body;
  entry = b.createBlock(&body);
  for (Operation &op : nest.without_terminator())
    translateOp(&op);
  b.setLoc(place);
  auto results =
      llvm::map_to_vector(nest.getTerminator()->getOperands(),
                          [&](Value value) { return valueOf(value); });
  for (Value result : results)
    LLVM::StoreOp::create(b, result, entry->addArgument(pointer, place));
  LLVM::ReturnOp::create(b, arith::ConstantIntOp::create(b, 1, 1).getResult());

  b.clearInsertionPoint();
  auto function = LLVM::LLVMFuncOp::create(
      b, name,
      LLVM::LLVMFunctionType::get(b.getI1Type(),
                                  llvm::to_vector(entry->getArgumentTypes())),
      LLVM::Linkage::Internal);
  function.getBody().takeBody(body);
  function->setAttr(spec::nestAttrName, b.getUnitAttr());
  return function;
}

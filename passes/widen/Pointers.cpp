//===- Pointers.cpp - What is known of pointers without a test ------------===//

#include "passes/widen/Pointers.h"
#include "support/Calls.h"

#include "dialects/spec/Layout.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/OperationSupport.h"

using namespace mlir;
using namespace dspc;

static constexpr unsigned maxDepth = 8;

std::optional<SmallVector<PointerStep>> dspc::stepsOf(LLVM::GEPOp op) {
  spec::Layout &layout = spec::Layout::of(op);
  if (!layout.hasSize(op.getElemType()))
    return std::nullopt;
  SmallVector<PointerStep> steps;
  Type type = LLVM::LLVMArrayType::get(op.getElemType(), 1);
  for (auto index : op.getIndices()) {
    auto number = dyn_cast<IntegerAttr>(index);
    if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
      auto field = static_cast<unsigned>(number.getInt());
      steps.push_back({{}, layout.offsetOf(record, field), 1, false, true});
      type = record.getBody()[field];
      continue;
    }
    auto array = dyn_cast<LLVM::LLVMArrayType>(type);
    if (!array)
      return std::nullopt;
    type = array.getElementType();
    APInt literal;
    if (!number && matchPattern(cast<Value>(index), m_ConstantInt(&literal)) &&
        literal.isSignedIntN(32))
      number = IntegerAttr::get(cast<Value>(index).getType(), literal);
    steps.push_back({number ? Value() : cast<Value>(index),
                     number ? number.getInt() : 0, layout.sizeOf(type),
                     isa<LLVM::LLVMArrayType>(type)});
  }
  return steps;
}

bool dspc::selectsField(LLVM::GEPOp op) {
  auto steps = stepsOf(op);
  return steps && llvm::any_of(*steps, std::mem_fn(&PointerStep::isField));
}

Place dspc::placeOf(Value pointer) {
  Place place = {pointer};
  while (isa_and_present<LLVM::GEPOp, LLVM::FreezeOp>(
      place.root.getDefiningOp())) {
    if (auto op = place.root.getDefiningOp<LLVM::GEPOp>()) {
      place.isInBounds &= bitEnumContainsAll(op.getNoWrapFlags(),
                                             LLVM::GEPNoWrapFlags::inbounds);
      auto steps = stepsOf(op);
      if (!steps)
        place.offset = std::nullopt;
      for (const PointerStep &step :
           steps.value_or(SmallVector<PointerStep>())) {
        place.isInField |= step.isField;
        int64_t bytes = 0;
        if (!place.offset || step.index ||
            llvm::MulOverflow(step.count, step.bytes, bytes) ||
            llvm::AddOverflow(*place.offset, bytes, *place.offset) ||
            !llvm::isInt<48>(*place.offset))
          place.offset = std::nullopt;
      }
    }
    place.root = place.root.getDefiningOp()->getOperand(0);
  }
  return place;
}

static bool isSameExpression(Value lhs, Value rhs, unsigned depth) {
  Operation *left = lhs.getDefiningOp(), *right = rhs.getDefiningOp();
  if (lhs == rhs || !left || !right || depth == maxDepth ||
      left->getNumResults() != 1 || left->getNumRegions() != 0)
    return lhs == rhs;
  return OperationEquivalence::isEquivalentTo(
      left, right,
      [&](Value one, Value other) {
        return success(isSameExpression(one, other, depth + 1));
      },
      nullptr, OperationEquivalence::IgnoreLocations);
}

bool dspc::isSameExpression(Value lhs, Value rhs) {
  return ::isSameExpression(lhs, rhs, 0);
}

LLVM::LLVMFuncOp dspc::functionOfArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock()
             ? dyn_cast<LLVM::LLVMFuncOp>(argument.getOwner()->getParentOp())
             : nullptr;
}

static Attribute attributeOf(Value root, StringRef name) {
  LLVM::LLVMFuncOp function = functionOfArgument(root);
  return function ? function.getArgAttr(
                        cast<BlockArgument>(root).getArgNumber(), name)
                  : nullptr;
}

uint64_t dspc::readableBytes(Value root) {
  auto bytes = dyn_cast_if_present<IntegerAttr>(
      attributeOf(root, LLVM::LLVMDialect::getDereferenceableAttrName()));
  return bytes ? bytes.getInt() : 0;
}

static bool isSoleName(Value root) {
  return root.getDefiningOp<LLVM::AllocaOp>() ||
         attributeOf(root, LLVM::LLVMDialect::getNoAliasAttrName());
}

static bool areDistinctObjects(Value lhs, Value rhs) {
  auto isNamed = [](Value root) {
    return functionOfArgument(root) || root.getDefiningOp<LLVM::AllocaOp>();
  };
  auto isConstant = [](Value root) {
    return isSoleName(root) &&
           attributeOf(root, LLVM::LLVMDialect::getReadonlyAttrName());
  };
  lhs = rootOf(lhs);
  rhs = rootOf(rhs);
  return isConstant(lhs) || isConstant(rhs) ||
         (lhs != rhs && isNamed(lhs) && isNamed(rhs) &&
          (isSoleName(lhs) || isSoleName(rhs)));
}

Type dspc::accessedType(Operation *access) {
  return (isa<LLVM::StoreOp>(access) ? access->getOperand(0)
                                     : access->getResult(0))
      .getType();
}

int64_t dspc::accessedBytes(Operation *access) {
  return spec::Layout::of(access).sizeOf(accessedType(access));
}

Value dspc::addressOf(Operation *access) {
  return access->getOperands().back();
}

bool dspc::isCall(Operation *op) {
  return isa<LLVM::CallOp, LLVM::MemcpyOp, LLVM::MemmoveOp, LLVM::MemsetOp>(op);
}

static LLVM::MemoryEffectsAttr effectsOf(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return call ? call.getMemoryEffectsAttr() : nullptr;
}

static bool writes(LLVM::ModRefInfo access) {
  return access == LLVM::ModRefInfo::Mod || access == LLVM::ModRefInfo::ModRef;
}

bool dspc::setsErrno(Operation *op) {
  return effectsOf(op) && writes(effectsOf(op).getErrnoMem());
}

bool dspc::writesMemory(Operation *op) {
  if (LLVM::MemoryEffectsAttr effects = effectsOf(op))
    return writes(effects.getArgMem()) || writes(effects.getOther());
  return !isa<LLVM::LoadOp>(op) && !isFailedAssert(op);
}

bool dspc::touchesMemory(Operation *op) {
  LLVM::MemoryEffectsAttr effects = effectsOf(op);
  return !effects || effects.getArgMem() != LLVM::ModRefInfo::NoModRef ||
         effects.getOther() != LLVM::ModRefInfo::NoModRef;
}

static LLVM::TBAATagAttr tagOf(Operation *access) {
  ArrayAttr tags =
      isCall(access)
          ? nullptr
          : cast<LLVM::AliasAnalysisOpInterface>(access).getTBAATagsOrNull();
  return tags && tags.size() == 1 ? cast<LLVM::TBAATagAttr>(tags[0]) : nullptr;
}

bool dspc::mayBeErrno(Operation *access) {
  if (isCall(access))
    return touchesMemory(access);
  LLVM::TBAATagAttr tag = tagOf(access);
  Value root = rootOf(addressOf(access));
  return (!tag || (tag.getBaseType() == tag.getAccessType() &&
                   accessedType(access).isInteger())) &&
         accessedBytes(access) <= 4 && !root.getDefiningOp<LLVM::AllocaOp>() &&
         readableBytes(root) <= 4;
}

/// The scalar type that `tag` names, and those above it, up to the root.
static SmallVector<Attribute> typeAncestry(LLVM::TBAATagAttr tag) {
  SmallVector<Attribute> path = {tag.getAccessType()};
  while (auto type = dyn_cast<LLVM::TBAATypeDescriptorAttr>(path.back())) {
    if (type.getMembers().size() != 1)
      return {};
    path.push_back(type.getMembers().front().getTypeDesc());
  }
  return path;
}

bool dspc::shareStructureType(Operation *one, Operation *other) {
  LLVM::TBAATagAttr lhs = tagOf(one), rhs = tagOf(other);
  return lhs && rhs && lhs.getBaseType() == rhs.getBaseType() &&
         lhs.getBaseType() != lhs.getAccessType();
}

bool dspc::haveIncompatibleTypes(Operation *one, Operation *other) {
  LLVM::TBAATagAttr lhs = tagOf(one), rhs = tagOf(other);
  if (!lhs || !rhs)
    return false;
  if (lhs.getBaseType() == rhs.getBaseType())
    return lhs.getOffset() != rhs.getOffset();
  SmallVector<Attribute> left = typeAncestry(lhs), right = typeAncestry(rhs);
  // A `char` may be part of anything, unless it is a field of a structure.
  auto isByteField = [](LLVM::TBAATagAttr tag, ArrayRef<Attribute> own,
                        LLVM::TBAATagAttr other, ArrayRef<Attribute> others) {
    return tag.getBaseType() != tag.getAccessType() &&
           other.getBaseType() == other.getAccessType() && own.size() == 2 &&
           others.size() > 2 && own.back() == others.back();
  };
  if (isByteField(lhs, left, rhs, right) || isByteField(rhs, right, lhs, left))
    return true;
  return !left.empty() && !right.empty() && left.back() == right.back() &&
         !llvm::is_contained(left, right.front()) &&
         !llvm::is_contained(right, left.front());
}

/// The pointers through which `op` touches memory; null stands for any.
static SmallVector<Value> pointersOf(Operation *op) {
  if (!isCall(op))
    return {addressOf(op)};
  LLVM::MemoryEffectsAttr effects = effectsOf(op);
  if (isa<LLVM::CallOp>(op) &&
      (!effects || effects.getOther() != LLVM::ModRefInfo::NoModRef))
    return {Value()};
  if (!touchesMemory(op))
    return {};
  return llvm::filter_to_vector(op->getOperands(), [](Value operand) {
    return isa<LLVM::LLVMPointerType>(operand.getType());
  });
}

bool dspc::mayConflict(Operation *lhs, Operation *rhs) {
  if ((setsErrno(lhs) && (setsErrno(rhs) || mayBeErrno(rhs))) ||
      (setsErrno(rhs) && mayBeErrno(lhs)))
    return true;
  if (!writesMemory(lhs) && !writesMemory(rhs))
    return false;
  return llvm::any_of(pointersOf(lhs), [&](Value one) {
    return llvm::any_of(pointersOf(rhs), [&](Value other) {
      return !one || !other || !areDistinctObjects(one, other);
    });
  });
}

//===- Lanes.cpp - What the planner and the later passes must agree on ----===//

#include "passes/vectorize/Lanes.h"
#include "support/Calls.h"

#include "support/Remarks.h"
#include "support/Speculation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

unsigned dspc::bitsOf(Type type) {
  return type.isIntOrFloat()
             ? llvm::PowerOf2Ceil(std::max(type.getIntOrFloatBitWidth(), 8U))
             : 64;
}

unsigned dspc::naturalLanes(ArrayRef<Operation *> ops, const Target &target) {
  if (target.core)
    return 1;
  unsigned widest = 8;
  for (Operation *root : ops)
    root->walk([&](Operation *op) {
      // Integers that C promotes mostly shrink again in LLVM.
      if (isa<AffineLoadOp, AffineStoreOp>(op))
        widest =
            std::max(widest, bitsOf(MemoryAccess(op).type().getElementType()));
      for (Type type : op->getResultTypes())
        if (isa<FloatType>(type) || isa<AffineForOp>(op))
          widest = std::max(widest, bitsOf(type));
    });
  return std::max(target.vectorBits / widest, 2U);
}

/// Whether `op` is an instruction, or a few, for each vector.
static bool hasVectorForm(Operation *op) {
  return maySpeculate(op) || isFloatArithmetic(op) || isa<spec::SqrtOp>(op);
}

bool dspc::isLookup(Operation *op) {
  auto access = dyn_cast<spec::MayAccessOp>(op);
  return access && isa<LLVM::LoadOp>(access.getBody().front().front()) &&
         op->getResult(0).getType().isIntOrFloat();
}

/// Whether `op` only helps to make the address of lookups.
static bool servesLookups(Operation *op) {
  return isa<LLVM::GEPOp>(op) &&
         llvm::all_of(op->getUsers(), [](Operation *user) {
           return isLookup(user->getParentOp()) || servesLookups(user);
         });
}

bool dspc::isContiguous(const MemoryAccess &access, Value counter) {
  std::optional<int64_t> stride = access.strideAlong(counter);
  return stride && std::abs(*stride) == 1 &&
         access.type().isLastDimUnitStride();
}

bool dspc::isInterleavedLoad(const MemoryAccess &access, Value counter) {
  int64_t stride = std::abs(access.strideAlong(counter).value_or(0));
  return !access.isStore() && stride > 1 && stride <= maxInterleave &&
         access.type().isLastDimUnitStride();
}

bool dspc::isWorthPacking(const MemoryAccess &access, Value counter,
                          ArrayRef<Value> inner) {
  if (access.isStore() || !access.isExact() ||
      !llvm::is_contained(inner, counter) || !access.dependsOn(counter))
    return false;
  auto followed = llvm::filter_to_vector(
      inner, [&](Value other) { return access.dependsOn(other); });
  if (followed.size() == inner.size() || followed.size() > 2)
    return false;
  // An element that the same statement stores stays in a register instead.
  Block *block = access.operation()->getBlock();
  if (llvm::any_of(block->getOps<AffineStoreOp>(), [&](Operation *store) {
        return access.isSameElement(MemoryAccess(store));
      }))
    return false;
  return !isContiguous(access, counter) ||
         llvm::any_of(followed, [&](Value other) {
           return other != counter && !access.slides(counter, other);
         });
}

Varying::Varying(ArrayRef<Operation *> ops, Value counter)
    : ops(ops), counter(counter) {
  add(counter);
  // Where the loop itself runs in lanes, each has a part of its reductions.
  if (AffineForOp loop = getForInductionVarOwner(counter);
      llvm::is_contained(ops, loop))
    for (Value carried : loop.getRegionIterArgs())
      add(carried);
}

void Varying::add(Value value) {
  if (!values.insert(value).second)
    return;
  for (OpOperand &use : value.getUses()) {
    Operation *user = use.getOwner();
    if (isa<AffineLoadOp>(user) && !MemoryAccess(user).dependsOn(counter))
      continue;
    auto carry = [&](Operation *owner, unsigned position) {
      add(owner->getResult(position));
      if (auto loop = dyn_cast<AffineForOp>(owner))
        add(loop.getRegionIterArgs()[position]);
    };
    if (user->hasTrait<OpTrait::IsTerminator>()) {
      if (user->getParentOp() != getForInductionVarOwner(counter))
        carry(user->getParentOp(), use.getOperandNumber());
    } else if (auto loop = dyn_cast<AffineForOp>(user)) {
      if (use.getOperandNumber() >= loop.getNumControlOperands())
        carry(loop, use.getOperandNumber() - loop.getNumControlOperands());
    } else {
      for (Value result : user->getResults())
        add(result);
    }
  }
}

bool Varying::isMasked(Operation *op) const {
  for (op = op->getParentOp(); op && op != getForInductionVarOwner(counter);
       op = op->getParentOp())
    if (isa<scf::IfOp, AffineIfOp>(op) && anyOf(op->getOperands()) &&
        llvm::any_of(ops,
                     [&](Operation *root) { return root->isAncestor(op); }))
      return true;
  return false;
}

static bool fitsLane(Type type) {
  return type.isIndex() || type.isF32() || type.isF64() ||
         (type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 64);
}

static std::string lacksVectorForm(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return quoted(op->getLoc(),
                isa<spec::MayAccessOp>(op)
                    ? "a call"
                    : "'" + name.substr(name.rfind('.') + 1).str() + "'") +
         " has no vector form with the same bits";
}

SmallVector<std::string, 0> Varying::obstacles() const {
  SmallVector<std::string, 0> why;
  bool hasOddType = false;
  auto check = [&](Operation *op) {
    if (auto loop = dyn_cast<AffineForOp>(op);
        loop && boundsDependOn(loop, counter))
      why.push_back("the bounds of " + describeLoop(loop.getInductionVar()) +
                    " depend on it");
    if ((!anyOf(op->getOperands()) && !anyOf(op->getResults())) ||
        isRareCall(op) || isRareCall(op->getParentOp()))
      return;
    if (servesLookups(op) || isLookup(op->getParentOp()) ||
        (isLookup(op) && fitsLane(op->getResult(0).getType())))
      return;
    auto vague = dyn_cast<spec::MayAccessOp>(
        isa<spec::MayAccessOp>(op) ? op : op->getParentOp());
    if (isa<AffineLoadOp, AffineStoreOp>(op)) {
      MemoryAccess access(op);
      if (!fitsLane(access.type().getElementType()))
        why.push_back(quoted(op->getLoc(), "an access") +
                      " has a type that no vector holds");
      else if (isMasked(op) && !isContiguous(access, counter) &&
               !isInterleavedLoad(access, counter))
        why.push_back(quoted(op->getLoc(), "an access") +
                      " is both conditional and strided");
    } else if (vague) {
      why.push_back(vague.getReason() ? vague.getReason()->str()
                                      : lacksVectorForm(vague));
    } else if (!llvm::all_of(op->getOperandTypes(), fitsLane) ||
               !llvm::all_of(op->getResultTypes(), fitsLane)) {
      hasOddType = true;
    } else if (!isa<arith::ArithDialect, AffineDialect, scf::SCFDialect>(
                   op->getDialect()) &&
               !hasVectorForm(op)) {
      why.push_back(lacksVectorForm(op));
    }
  };
  for (Operation *root : ops)
    root->walk(check);
  // Beside another obstacle, that is mostly the address of an access.
  if (hasOddType && why.empty())
    why.emplace_back("it computes on a type that no vector holds");
  return why;
}

bool dspc::canMask(const MemoryAccess &access, spec::TargetAttr target) {
  return target.getMaskedBits() != 0 &&
         bitsOf(access.type().getElementType()) >= target.getMaskedBits();
}

bool Varying::suitsMasks(spec::TargetAttr target) const {
  return target.getMaskedBits() != 0 && llvm::all_of(ops, [&](Operation *root) {
           return llvm::all_of(
               accessesIn(root), [&](const MemoryAccess &access) {
                 return !access.isExact() || !access.dependsOn(counter) ||
                        ((isContiguous(access, counter) ||
                          isInterleavedLoad(access, counter)) &&
                         canMask(access, target));
               });
         });
}

bool dspc::mayReassociate(Operation *op) {
  if (auto fast = dyn_cast<arith::ArithFastMathInterface>(op))
    return fast.getFastMathFlagsAttr() &&
           bitEnumContainsAll(fast.getFastMathFlagsAttr().getValue(),
                              arith::FastMathFlags::reassoc);
  if (auto fast = dyn_cast<LLVM::FastmathFlagsInterface>(op);
      fast && !isa<LLVM::SelectOp>(op))
    return bitEnumContainsAll(fast.getFastmathAttr().getValue(),
                              LLVM::FastmathFlags::reassoc);
  return isa<arith::AddIOp, arith::SubIOp, arith::AndIOp, arith::OrIOp,
             arith::XOrIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
             arith::MaxUIOp, arith::CmpIOp, arith::SelectOp, arith::ExtSIOp,
             arith::ExtUIOp, arith::TruncIOp, AffineYieldOp>(op);
}

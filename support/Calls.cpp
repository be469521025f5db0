//===- Calls.cpp - The kinds of call that loops can be rid of -------------===//

#include "support/Calls.h"

#include "dialects/spec/Spec.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

static StringRef calleeOf(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return call ? call.getCallee().value_or("") : "";
}

bool dspc::isRareCall(Operation *op) {
  if (auto access = dyn_cast<spec::MayAccessOp>(op))
    op = &access.getBody().front().front();
  return calleeOf(op).starts_with(rarePrefix);
}

bool dspc::isRareBranch(Operation *op) {
  bool hasCall = false;
  auto visit = [&](Operation *inner) {
    hasCall |= isRareCall(inner);
    return WalkResult(
        success(isRareCall(inner) || inner->hasTrait<OpTrait::IsTerminator>() ||
                isa<scf::IfOp, arith::CmpFOp, arith::ConstantOp>(inner)));
  };
  return isa<scf::IfOp>(op) && !op->walk(visit).wasInterrupted() && hasCall;
}

Value dspc::markRare(Value condition, OpBuilder &b) {
  Location location = condition.getLoc();
  return LLVM::ExpectWithProbabilityOp::create(
      b, location, condition, arith::ConstantIntOp::create(b, location, 0, 1),
      APFloat(1 - 1e-6));
}

bool dspc::setsOnlyErrno(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  LLVM::MemoryEffectsAttr effects =
      call ? call.getMemoryEffectsAttr() : nullptr;
  return effects && effects.getErrnoMem() == LLVM::ModRefInfo::Mod &&
         effects.getArgMem() == LLVM::ModRefInfo::NoModRef &&
         effects.getOther() == LLVM::ModRefInfo::NoModRef;
}

bool dspc::isRootCall(Operation *op) {
  return (calleeOf(op) == "sqrt" || calleeOf(op) == "sqrtf") &&
         setsOnlyErrno(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1 &&
         isa<FloatType>(op->getResult(0).getType()) &&
         op->getOperand(0).getType() == op->getResult(0).getType();
}

bool dspc::isFailedAssert(Operation *op) {
  return calleeOf(op) == failedAssertName;
}

//===- Speculation.cpp - What may run where the source would not run it ---===//

#include "support/Speculation.h"

#include "dialects/spec/Spec.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace mlir;
using namespace dspc;

static bool isIntegerDivision(Operation *op) {
  using namespace arith;
  return isa<DivSIOp, DivUIOp, RemSIOp, RemUIOp, CeilDivSIOp, CeilDivUIOp,
             FloorDivSIOp>(op);
}

static bool cannotFail(Operation *op) {
  using namespace arith;
  using namespace LLVM;
  return op->hasTrait<OpTrait::ConstantLike>() ||
         isa<AddIOp, SubIOp, MulIOp, ShLIOp, ShRSIOp, ShRUIOp, AndIOp, OrIOp,
             XOrIOp, CmpIOp, ExtSIOp, ExtUIOp, TruncIOp, MinSIOp, MaxSIOp,
             MinUIOp, MaxUIOp, IndexCastOp, IndexCastUIOp, arith::SelectOp,
             arith::BitcastOp, NegFOp>(op) ||
         isa<AbsOp, SAddSat, UAddSat, SSubSat, USubSat, CtPopOp,
             CountLeadingZerosOp, CountTrailingZerosOp, ByteSwapOp,
             BitReverseOp, FshlOp, FshrOp, FAbsOp, CopySignOp>(op) ||
         isa<GEPOp, ICmpOp, PtrToIntOp, IntToPtrOp, LLVM::SelectOp, FreezeOp,
             spec::FenceOp>(op);
}

bool dspc::maySpeculate(Operation *op) {
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return apply.getMap().getResult(0).isPureAffine();
  if (isa<affine::AffineMinOp, affine::AffineMaxOp>(op))
    return llvm::all_of(
        op->getAttrOfType<AffineMapAttr>("map").getValue().getResults(),
        std::mem_fn(&AffineExpr::isPureAffine));
  // The least number overflows when it is divided by -1.
  APInt divisor;
  if (isIntegerDivision(op))
    return matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
           !divisor.isZero() && !divisor.isAllOnes();
  return cannotFail(op);
}

bool dspc::isFloatArithmetic(Operation *op) {
  using namespace arith;
  using namespace LLVM;
  return isa<AddFOp, SubFOp, MulFOp, DivFOp, CmpFOp, ExtFOp, TruncFOp,
             arith::SIToFPOp, arith::UIToFPOp, arith::FPToSIOp, arith::FPToUIOp,
             MinimumFOp, MaximumFOp>(op) ||
         isa<FMulAddOp, FMAOp, SqrtOp, FFloorOp, FCeilOp, FTruncOp, RoundOp,
             RoundEvenOp, RintOp, NearbyintOp, MinimumOp, MaximumOp>(op);
}

std::optional<int64_t> dspc::harmlessValue(OpOperand &operand) {
  Operation *op = operand.getOwner();
  unsigned position = operand.getOperandNumber();
  if (isIntegerDivision(op))
    return position == 1 ? std::optional(1) : std::nullopt;
  bool isDivisor = isa<arith::DivFOp, arith::RemFOp>(op) && position == 1;
  bool isFactor =
      isa<arith::MulFOp, LLVM::FMulAddOp, LLVM::FMAOp>(op) && position < 2;
  // Zero stays zero when it is scaled by an ordinary number.
  APFloat literal(0.0);
  if ((isDivisor || isFactor) &&
      matchPattern(operand.get(), m_ConstantFloat(&literal)) &&
      literal.isNormal())
    return std::nullopt;
  return isDivisor ? 1 : 0;
}

bool dspc::rejectsOrdinaryNumbers(Operation *op) {
  return isa<arith::DivFOp, arith::FPToSIOp, arith::FPToUIOp, LLVM::SqrtOp,
             spec::SqrtOp>(op);
}

bool dspc::rejectsOrdinaryNumbers(const llvm::Instruction &instruction) {
  if (const auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction))
    return call->getIntrinsicID() == llvm::Intrinsic::sqrt;
  return instruction.getOpcode() == llvm::Instruction::FDiv &&
         !isa<llvm::Constant>(instruction.getOperand(1));
}

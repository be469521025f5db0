//===- Work.cpp - What an operation costs, in either IR -------------------===//

#include "support/Work.h"

#include "dialects/spec/Spec.h"
#include "support/Facts.h"
#include "support/Speculation.h"

#include "mlir/IR/Matchers.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace dspc;

/// Whether `op` is an intrinsic that becomes a call of the math library.
static bool isMathCall(mlir::Operation *op) {
  return op->getName().getStringRef().starts_with("llvm.intr.") &&
         !maySpeculate(op) && !isFloatArithmetic(op) &&
         !llvm::isa<mlir::LLVM::MinNumOp, mlir::LLVM::MaxNumOp>(op);
}

static Work workOf(mlir::Operation *op, bool isFloat) {
  using namespace mlir;
  using namespace arith;
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() ||
      isa<affine::AffineApplyOp, spec::MayAccessOp, IndexCastOp, BitcastOp,
          LLVM::FreezeOp, spec::FenceOp>(op))
    return Work::Free;
  if (isa<ExtSIOp, ExtUIOp, TruncIOp>(op))
    return Work::Resize;
  if (isa<LLVM::GEPOp>(op))
    return Work::Address;
  if (isa<affine::AffineLoadOp, LLVM::LoadOp>(op))
    return Work::Load;
  if (isa<affine::AffineStoreOp, LLVM::StoreOp>(op))
    return Work::Store;
  if (isa<SelectOp, MinSIOp, MaxSIOp, MinUIOp, MaxUIOp>(op))
    return Work::Select;
  if (isa<LLVM::CallOp>(op) || (isFloat && isMathCall(op)))
    return Work::Call;
  if (isa<DivFOp, LLVM::SqrtOp, spec::SqrtOp>(op))
    return Work::FpDiv;
  if (isa<DivSIOp, DivUIOp, RemSIOp, RemUIOp>(op))
    return matchPattern(op->getOperand(1), m_Constant()) ? Work::DivByConstant
                                                         : Work::Div;
  if (isa<MulIOp>(op))
    return Work::Mul;
  return isFloat && !isa<scf::IfOp>(op) ? Work::Fp : Work::Alu;
}

WorkCost dspc::costOf(mlir::Operation *op, const Target &target) {
  unsigned floatBits = 0;
  for (mlir::Type type : op->getResultTypes())
    if (auto real = llvm::dyn_cast<mlir::FloatType>(type))
      floatBits = std::max(floatBits, real.getWidth());
  return target.costOf(::workOf(op, floatBits != 0), floatBits);
}

Work dspc::workOf(const llvm::Instruction &at) {
  using namespace llvm;
  if (isa<PHINode, BitCastInst, FreezeInst>(at) || at.isDebugOrPseudoInst() ||
      !markerName(at).empty())
    return Work::Free;
  if (isa<SExtInst, ZExtInst, TruncInst>(at))
    return Work::Resize;
  if (isa<GetElementPtrInst>(at))
    return Work::Address;
  if (isa<LoadInst, StoreInst>(at))
    return isa<LoadInst>(at) ? Work::Load : Work::Store;
  if (isa<SelectInst, MinMaxIntrinsic>(at))
    return Work::Select;
  const auto *call = dyn_cast<CallBase>(&at);
  if (call && !call->getIntrinsicID() && !call->isInlineAsm())
    return Work::Call;
  if (at.getOpcode() == Instruction::FDiv ||
      (call && call->getIntrinsicID() == Intrinsic::sqrt))
    return Work::FpDiv;
  if (at.isIntDivRem())
    return isa<Constant>(at.getOperand(1)) ? Work::DivByConstant : Work::Div;
  if (at.getOpcode() == Instruction::Mul)
    return Work::Mul;
  return at.getType()->isFloatingPointTy() ? Work::Fp : Work::Alu;
}

WorkCost dspc::costOf(const llvm::Instruction &instruction,
                      const Target &target) {
  return target.costOf(workOf(instruction),
                       instruction.getType()->getScalarSizeInBits());
}

//===- RaiseArithmetic.cpp - llvm arithmetic to arith ---------------------===//

#include "conversions/import/Passes.h"
#include "dialects/spec/Spec.h"
#include "support/Markers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"

namespace dspc {
#define GEN_PASS_DEF_RAISEARITHMETICPASS
#include "conversions/import/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static StringRef arithName(StringRef llvmName) {
  static const llvm::StringMap<StringRef> names = {
      {"llvm.add", "addi"},        {"llvm.sub", "subi"},
      {"llvm.mul", "muli"},        {"llvm.shl", "shli"},
      {"llvm.sdiv", "divsi"},      {"llvm.udiv", "divui"},
      {"llvm.srem", "remsi"},      {"llvm.urem", "remui"},
      {"llvm.ashr", "shrsi"},      {"llvm.lshr", "shrui"},
      {"llvm.and", "andi"},        {"llvm.or", "ori"},
      {"llvm.xor", "xori"},        {"llvm.icmp", "cmpi"},
      {"llvm.sext", "extsi"},      {"llvm.zext", "extui"},
      {"llvm.trunc", "trunci"},    {"llvm.select", "select"},
      {"llvm.intr.smin", "minsi"}, {"llvm.intr.smax", "maxsi"},
      {"llvm.intr.umin", "minui"}, {"llvm.intr.umax", "maxui"},
      {"llvm.fadd", "addf"},       {"llvm.fsub", "subf"},
      {"llvm.fmul", "mulf"},       {"llvm.fdiv", "divf"},
      {"llvm.fneg", "negf"},       {"llvm.fcmp", "cmpf"},
      {"llvm.fpext", "extf"},      {"llvm.fptrunc", "truncf"},
      {"llvm.sitofp", "sitofp"},   {"llvm.uitofp", "uitofp"},
      {"llvm.fptosi", "fptosi"},   {"llvm.fptoui", "fptoui"},
      {"llvm.bitcast", "bitcast"}, {"llvm.mlir.constant", "constant"}};
  return names.lookup(llvmName);
}

/// The two dialects spell these enumerations alike, but number them apart.
static void copyAttributes(Operation *from, OperationState &to) {
  MLIRContext *context = from->getContext();
  if (auto constant = dyn_cast<LLVM::ConstantOp>(from))
    to.addAttribute("value", constant.getValue());
  if (auto compare = dyn_cast<LLVM::ICmpOp>(from))
    if (auto same = arith::symbolizeCmpIPredicate(
            stringifyEnum(compare.getPredicate())))
      to.addAttribute("predicate",
                      arith::CmpIPredicateAttr::get(context, *same));
  if (auto compare = dyn_cast<LLVM::FCmpOp>(from))
    if (auto same = arith::symbolizeCmpFPredicate(
            stringifyEnum(compare.getPredicate()).ltrim('_')))
      to.addAttribute("predicate",
                      arith::CmpFPredicateAttr::get(context, *same));
  if (auto wrapping = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(from))
    if (auto same = arith::symbolizeIntegerOverflowFlags(
            stringifyEnum(wrapping.getOverflowFlags())))
      to.addAttribute("overflowFlags",
                      arith::IntegerOverflowFlagsAttr::get(context, *same));
  auto fast = dyn_cast<LLVM::FastmathFlagsInterface>(from);
  if (fast && !isa<LLVM::SelectOp>(from))
    if (auto same = arith::symbolizeFastMathFlags(
            stringifyEnum(fast.getFastmathAttr().getValue())))
      to.addAttribute("fastmath",
                      arith::FastMathFlagsAttr::get(context, *same));
}

static void raiseFence(LLVM::CallIntrinsicOp call) {
  if (!call.getIntrin().starts_with(fenceIntrinsic) ||
      call.getNumResults() != 1 || !isa<FloatType>(call.getType(0)) ||
      call.getOperandTypes() != call.getResultTypes())
    return;
  OpBuilder b(call);
  call->replaceAllUsesWith(
      spec::FenceOp::create(b, call.getLoc(), call.getOperand(0)));
  call.erase();
}

static void raise(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op))
    return raiseFence(call);
  StringRef name = arithName(op->getName().getStringRef());
  auto isNumber = [](Type type) { return type.isSignlessIntOrFloat(); };
  if (name.empty() || !llvm::all_of(op->getOperandTypes(), isNumber) ||
      !llvm::all_of(op->getResultTypes(), isNumber))
    return;
  if (auto constant = dyn_cast<LLVM::ConstantOp>(op)) {
    auto value = dyn_cast<TypedAttr>(constant.getValue());
    if (!value || value.getType() != constant.getType())
      return;
  }
  OperationState state(op->getLoc(), ("arith." + name).str(), op->getOperands(),
                       op->getResultTypes());
  copyAttributes(op, state);
  op->replaceAllUsesWith(OpBuilder(op).create(state));
  op->erase();
}

static LogicalResult raiseCandidate(LLVM::CallOp call) {
  OperandRange operands = call.getArgOperands();
  if (operands.size() < 3 || !operands.front().getType().isSignlessInteger())
    return failure();
  auto constants = llvm::map_to_vector(operands.drop_front(3), [](Value value) {
    return getConstantIntValue(value).value_or(spec::noConstant);
  });
  OpBuilder b(call);
  spec::CandidateOp::create(b, call.getLoc(), operands[0], constants,
                            matchPattern(operands[1], m_One()),
                            matchPattern(operands[2], m_One()));
  return success();
}

static void raiseMarker(LLVM::CallOp call, bool isInNest) {
  OpBuilder b(call);
  APInt least, most;
  if (call.getNumResults() != 0)
    return;
  if (isInNest && call.getCallee() == expectMarker &&
      call.getArgOperands().getTypes() == TypeRange(b.getI1Type()))
    spec::ExpectOp::create(b, call.getLoc(), call.getOperand(0));
  else if (call.getCallee() == boundsMarker && call.getNumOperands() == 2 &&
           matchPattern(call.getOperand(0), m_ConstantInt(&least)) &&
           matchPattern(call.getOperand(1), m_ConstantInt(&most)))
    spec::BoundsOp::create(b, call.getLoc(), least.getLimitedValue(),
                           most.getLimitedValue());
  else if (!isInNest || call.getCallee() != candidateMarker ||
           failed(raiseCandidate(call)))
    return;
  SetVector<Operation *> sources;
  for (Value operand : call.getOperands())
    if (matchPattern(operand, m_Constant()))
      sources.insert(operand.getDefiningOp());
  call.erase();
  for (Operation *source : sources)
    if (source->use_empty())
      source->erase();
}

namespace {
struct RaiseArithmetic : dspc::impl::RaiseArithmeticPassBase<RaiseArithmetic> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>()) {
      bool isNest = function->hasAttr(spec::nestAttrName);
      function.walk([&](LLVM::CallOp call) { raiseMarker(call, isNest); });
      if (isNest)
        function.walk([](Operation *op) { raise(op); });
    }
    for (StringRef name : {boundsMarker, candidateMarker, expectMarker})
      if (Operation *marker = getOperation().lookupSymbol(name);
          marker && SymbolTable::symbolKnownUseEmpty(marker, getOperation()))
        marker->erase();
  }
};
} // namespace

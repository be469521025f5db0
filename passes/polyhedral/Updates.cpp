//===- Updates.cpp - Sums and extremes that may be taken in any order -----===//

#include "passes/polyhedral/Updates.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace dspc;
using Kind = arith::AtomicRMWKind;

/// What `a < b ? a : b` and its kin compute.
static std::optional<Kind> extremeOf(arith::SelectOp select) {
  auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || !test->hasOneUse())
    return std::nullopt;
  bool picksLeft = select.getTrueValue() == test.getLhs();
  if (select.getTrueValue() != (picksLeft ? test.getLhs() : test.getRhs()) ||
      select.getFalseValue() != (picksLeft ? test.getRhs() : test.getLhs()))
    return std::nullopt;
  using enum arith::CmpIPredicate;
  switch (test.getPredicate()) {
  case slt:
  case sle:
    return picksLeft ? Kind::mins : Kind::maxs;
  case sgt:
  case sge:
    return picksLeft ? Kind::maxs : Kind::mins;
  case ult:
  case ule:
    return picksLeft ? Kind::minu : Kind::maxu;
  case ugt:
  case uge:
    return picksLeft ? Kind::maxu : Kind::minu;
  default:
    return std::nullopt;
  }
}

static std::optional<Kind> kindOf(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([](arith::AddIOp) { return Kind::addi; })
      .Case([](arith::AndIOp) { return Kind::andi; })
      .Case([](arith::OrIOp) { return Kind::ori; })
      .Case([](arith::XOrIOp) { return Kind::xori; })
      .Case([](arith::MinSIOp) { return Kind::mins; })
      .Case([](arith::MaxSIOp) { return Kind::maxs; })
      .Case([](arith::MinUIOp) { return Kind::minu; })
      .Case([](arith::MaxUIOp) { return Kind::maxu; })
      .Case([](arith::SelectOp select) { return extremeOf(select); })
      .Case([](arith::AddFOp sum) {
        return bitEnumContainsAll(sum.getFastmath(),
                                  arith::FastMathFlags::reassoc)
                   ? std::optional(Kind::addf)
                   : std::nullopt;
      })
      .Default(std::nullopt);
}

std::optional<Update> dspc::findUpdate(ArrayRef<MemoryAccess> accesses) {
  auto stores =
      llvm::filter_to_vector(accesses, std::mem_fn(&MemoryAccess::isStore));
  if (stores.size() != 1 || !stores.front().isExact())
    return std::nullopt;
  Operation *store = stores.front().operation();
  Operation *combiner = store->getOperand(0).getDefiningOp();
  std::optional<Kind> kind =
      combiner && combiner->hasOneUse() ? kindOf(combiner) : std::nullopt;
  if (!kind)
    return std::nullopt;

  // A select takes the old value once itself and once through its test.
  bool isSelect = isa<arith::SelectOp>(combiner);
  OperandRange operands = combiner->getOperands().take_back(2);
  for (const MemoryAccess &access : accesses) {
    Operation *load = access.operation();
    if (isa<affine::AffineLoadOp>(load) &&
        load->getBlock() == store->getBlock() &&
        access.isSameElement(stores.front()) &&
        llvm::count(operands, load->getResult(0)) == 1 &&
        load->getResult(0).hasNUses(isSelect ? 2 : 1))
      return Update{*kind, load, combiner};
  }
  return std::nullopt;
}

//===- Updates.cpp - Sums and extremes that may be taken in any order -----===//

#include "passes/polyhedral/Updates.h"

using namespace mlir;
using namespace dspc;

static std::optional<Combiner> kindOf(Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
    if (!test || !test->hasOneUse())
      return std::nullopt;
    bool picksLeft = select.getTrueValue() == test.getLhs();
    if (select.getTrueValue() != (picksLeft ? test.getLhs() : test.getRhs()) ||
        select.getFalseValue() != (picksLeft ? test.getRhs() : test.getLhs()))
      return std::nullopt;
    return extremeOf(stringifyEnum(test.getPredicate()), picksLeft);
  }
  auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
  std::optional<Combining> combining =
      combiningOf(op->getName().getStringRef(),
                  flags && bitEnumContainsAll(flags.getValue(),
                                              arith::FastMathFlags::reassoc));
  return combining && combining->commutes ? std::optional(combining->kind)
                                          : std::nullopt;
}

std::optional<Update> dspc::findUpdate(ArrayRef<MemoryAccess> accesses) {
  auto stores =
      llvm::filter_to_vector(accesses, std::mem_fn(&MemoryAccess::isStore));
  if (stores.size() != 1 || !stores.front().isExact())
    return std::nullopt;
  Operation *store = stores.front().operation();
  Operation *combiner = store->getOperand(0).getDefiningOp();
  std::optional<Combiner> kind =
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

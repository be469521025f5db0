//===- Copies.cpp - Prove that code is copies of a loop's body ------------===//
//
// Operations are matched from the stores and the carried values back to their
// operands. isl then proves that subscripts and bounds are the same, and that
// no access has passed one that it depends on.
//
//===----------------------------------------------------------------------===//

#include "passes/normalize/Copies.h"

#include "passes/normalize/Slice.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Speculation.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

using Stores = SmallVector<Operation *>;

std::optional<SmallVector<Stores>> dspc::dealStores(Block &block,
                                                    int64_t count) {
  // The copies share their inner loops, or else each has its own.
  for (bool shareLoops : {true, false}) {
    llvm::MapVector<std::pair<Value, Block *>, Stores> runs;
    for (Operation *store : storesIn(block))
      runs[{MemoryAccess(store).array(),
            shareLoops ? store->getBlock() : nullptr}]
          .push_back(store);
    if (llvm::any_of(runs, [&](const auto &run) {
          return run.second.size() % count != 0;
        }))
      continue;
    SmallVector<Stores> dealt(count);
    for (const Stores &run : llvm::make_second_range(runs))
      for (auto [position, store] : llvm::enumerate(run))
        dealt[position * count / run.size()].push_back(store);
    for (Stores &own : dealt)
      llvm::sort(own, precedes);
    return dealt;
  }
  return std::nullopt;
}

bool Copies::Copy::matchBlock(Block *own, Block *other) {
  if (own == model.getBody() || other == block)
    return own == model.getBody() && other == block;
  if (Block *known = blocks.lookup(own))
    return known == other;
  if (llvm::is_contained(llvm::make_second_range(blocks), other) ||
      own->getParent()->getRegionNumber() !=
          other->getParent()->getRegionNumber())
    return false;
  blocks[own] = other;
  return matchOp(own->getParentOp(), other->getParentOp());
}

bool Copies::Copy::matchOp(Operation *own, Operation *other) {
  if (own->getName() != other->getName())
    return false;
  bool isFree = own->getNumRegions() == 0 && maySpeculate(own);
  if (!isFree &&
      (!model->isProperAncestor(own) || !block->findAncestorOpInBlock(*other) ||
       !matchBlock(own->getBlock(), other->getBlock())))
    return false;
  if (isa<scf::IfOp>(own))
    return matchValue(own->getOperand(0), other->getOperand(0));
  if (!isa<AffineDialect>(own->getDialect()))
    return isSameOperation(own, other) &&
           llvm::equal(
               own->getOperands(), other->getOperands(),
               [&](Value lhs, Value rhs) { return matchValue(lhs, rhs); });
  placed.insert({own, other});
  if (auto loop = dyn_cast<AffineForOp>(own))
    return loop.getStep() == cast<AffineForOp>(other).getStep();
  if (isa<AffineIfOp>(own))
    return true;
  return isa<AffineLoadOp, AffineStoreOp>(own) &&
         MemoryAccess(own).array() == MemoryAccess(other).array() &&
         (isa<AffineLoadOp>(own) ||
          matchValue(own->getOperand(0), other->getOperand(0)));
}

bool Copies::Copy::matchCarried(Operation *own, unsigned ownPosition,
                                Operation *other, unsigned otherPosition) {
  if (!matchOp(own, other))
    return false;
  if (auto loop = dyn_cast<AffineForOp>(own);
      loop && !matchValue(loop.getInits()[ownPosition],
                          cast<AffineForOp>(other).getInits()[otherPosition]))
    return false;
  return llvm::equal(
      own->getRegions(), other->getRegions(), [&](Region &lhs, Region &rhs) {
        return matchBlock(&lhs.front(), &rhs.front()) &&
               matchValue(
                   lhs.front().getTerminator()->getOperand(ownPosition),
                   rhs.front().getTerminator()->getOperand(otherPosition));
      });
}

bool Copies::Copy::matchValue(Value own, Value other) {
  // A pair that is met again inside its own loop holds by induction. Any
  // failure ends the whole match.
  if (own == other || !values.insert({own, other}).second)
    return true;
  auto argument = dyn_cast<BlockArgument>(own),
       otherArgument = dyn_cast<BlockArgument>(other);
  if (argument && argument.getOwner() == model.getBody()) {
    if (argument.getArgNumber() == 0 || own.getType() != other.getType() ||
        !other.getParentRegion()->isAncestor(block->getParent()))
      return false;
    return !std::exchange(inputs[argument.getArgNumber() - 1], other);
  }
  if (argument || otherArgument) {
    if (!argument || !otherArgument ||
        !model->isAncestor(argument.getOwner()->getParentOp()) ||
        !matchBlock(argument.getOwner(), otherArgument.getOwner()))
      return false;
    unsigned position = argument.getArgNumber(),
             otherPosition = otherArgument.getArgNumber();
    return position == 0 || otherPosition == 0
               ? position == otherPosition
               : matchCarried(argument.getOwner()->getParentOp(), position - 1,
                              otherArgument.getOwner()->getParentOp(),
                              otherPosition - 1);
  }
  auto result = cast<OpResult>(own), otherResult = cast<OpResult>(other);
  if (result.getOwner()->getNumRegions() != 0)
    return matchCarried(result.getOwner(), result.getResultNumber(),
                        otherResult.getOwner(), otherResult.getResultNumber());
  return result.getResultNumber() == otherResult.getResultNumber() &&
         matchOp(result.getOwner(), otherResult.getOwner());
}

std::optional<Copies> Copies::find(AffineForOp model, Block &block,
                                   ValueRange inputs, ValueRange outputs) {
  Stores own = storesIn(*model.getBody());
  size_t stores = storesIn(block).size();
  if (own.empty() ? stores != 0 : stores == 0 || stores % own.size() != 0)
    return std::nullopt;
  int64_t most =
      own.empty() ? maxCopies : static_cast<int64_t>(stores / own.size());
  std::optional<SmallVector<Stores>> dealt = dealStores(block, most);
  if (!dealt || most > maxCopies)
    return std::nullopt;

  // From the last copy back, since only the block's outputs are known.
  Copies found;
  SmallVector<Value> state(outputs);
  for (const Stores &others : llvm::reverse(*dealt)) {
    Copy copy(model, &block);
    if (!llvm::equal(own, others,
                     [&](Operation *lhs, Operation *rhs) {
                       return copy.matchOp(lhs, rhs);
                     }) ||
        !llvm::equal(
            model.getYieldedValues(), state,
            [&](Value lhs, Value rhs) { return copy.matchValue(lhs, rhs); }) ||
        llvm::is_contained(copy.inputs, Value()))
      return std::nullopt;
    state = copy.inputs;
    found.copies.insert(found.copies.begin(), std::move(copy));
    if (llvm::equal(state, inputs) && (own.empty() || found.count() == most))
      return found;
  }
  return std::nullopt;
}

AppliedMap Copies::Copy::translate(const AppliedMap &map) const {
  AppliedMap result = composed(map);
  for (Value &operand : result.operands)
    if (auto counter = dyn_cast<BlockArgument>(operand))
      if (Block *other = blocks.lookup(counter.getOwner()))
        operand = other->getArgument(0);
  return result;
}

bool Copies::keepsDependences(Isl &isl) const {
  struct Place {
    size_t copy;
    Operation *own;
    MemoryAccess access;
  };
  llvm::MapVector<Value, SmallVector<Place>> byArray;
  for (auto [number, copy] : llvm::enumerate(copies))
    for (auto [own, other] : copy.placed)
      if (isa<AffineLoadOp, AffineStoreOp>(own))
        byArray[MemoryAccess(own).array()].push_back(
            {number, own, MemoryAccess(other)});
  Block *block = copies.front().block;
  for (ArrayRef<Place> places : llvm::make_second_range(byArray))
    for (const Place &early : places)
      for (const Place &late : places) {
        bool isTogether = early.copy == late.copy;
        if ((!early.access.isStore() && !late.access.isStore()) ||
            (isTogether ? !precedes(early.own, late.own)
                        : early.copy > late.copy))
          continue;
        // Inner loops of one copy run as the model's do. Those that two copies
        // share are taken apart.
        Operation *one = early.access.operation(),
                  *other = late.access.operation();
        if (!(isTogether ? precedes(one, other)
                         : precedes(block->findAncestorOpInBlock(*one),
                                    block->findAncestorOpInBlock(*other))) &&
            mayMeet(isl, early.access, late.access, block))
          return false;
      }
  return true;
}

bool Copies::runFrom(Isl &isl, const isl::pw_aff &first) const {
  for (auto [number, copy] : llvm::enumerate(copies)) {
    isl::set iteration =
        isl.index(AffineForOp(copy.model).getInductionVar())
            .eq_set(first.add_constant(static_cast<int64_t>(number)));
    for (auto [own, other] : copy.placed) {
      isl::set context = isl.domainOf(other).intersect(iteration);
      auto same = [&](const AppliedMap &lhs, const AppliedMap &rhs) {
        return agree(isl, copy.translate(lhs), rhs, context);
      };
      bool holds = false;
      if (auto loop = dyn_cast<AffineForOp>(own)) {
        holds =
            same(lowerBoundOf(loop), lowerBoundOf(cast<AffineForOp>(other))) &&
            same(upperBoundOf(loop), upperBoundOf(cast<AffineForOp>(other)));
      } else if (auto branch = dyn_cast<AffineIfOp>(own)) {
        auto twin = cast<AffineIfOp>(other);
        holds = branch.getIntegerSet().getEqFlags() ==
                    twin.getIntegerSet().getEqFlags() &&
                same(constraintsOf(branch), constraintsOf(twin));
      } else {
        holds = same(MemoryAccess(own).subscripts(),
                     MemoryAccess(other).subscripts());
      }
      if (!holds)
        return false;
    }
  }
  return keepsDependences(isl) && !isl.failed();
}

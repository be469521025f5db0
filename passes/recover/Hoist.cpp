//===- Hoist.cpp - Take what counts a loop out of it ----------------------===//
//
//   while (i < s->n)                n = s->n;
//     *p++ = 0;            =>       while (expect(s->n == n), i < n)
//                                     *p++ = 0;
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/Recurrences.h"
#include "passes/recover/Steps.h"
#include "support/Speculation.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace dspc;

namespace {
/// `MaybeFirst` says that it may happen even before the first load.
enum class Overwrite : uint8_t { Never, Maybe, MaybeFirst, Surely };

class Hoister {
public:
  Hoister(Loop &loop, FunctionAnalysisManager &fam, bool speculate)
      : loop(loop), header(loop.getHeader()), speculate(speculate),
        aliases(fam.getResult<AAManager>(*header->getParent())),
        dominators(fam.getResult<DominatorTreeAnalysis>(*header->getParent())),
        loops(fam.getResult<LoopAnalysis>(*header->getParent())) {
    loop.getExitingBlocks(exiting);
    for (BasicBlock *block : exiting)
      addControl(block->getTerminator(), 0);
    for (PHINode &phi : header->phis())
      if (!phi.getType()->isFloatingPointTy())
        addControl(phi.getIncomingValueForBlock(loop.getLoopLatch()), 0);
  }

  void run() {
    const Loop *outermost = loop.getOutermostLoop();
    for (BasicBlock *block : loop.blocks())
      for (Instruction &instruction : make_early_inc_range(*block)) {
        if (!loop.hasLoopInvariantOperands(&instruction))
          continue;
        bool changed = false;
        if (auto *load = dyn_cast<LoadInst>(&instruction);
            load && speculate && load->getType()->isIntOrPtrTy()) {
          forwardStep(*load);
          if (!loop.contains(load))
            continue;
        }
        if (isa<LoadInst>(instruction) || instruction.isIntDivRem())
          changed =
              control.contains(&instruction) && hoistTrapping(instruction);
        // The loop may not run, and then must not divide by zero.
        if (rejectsOrdinaryNumbers(instruction))
          continue;
        // Data that leaves only an inner loop would tie statements together.
        if (!changed && (!instruction.getType()->isFloatingPointTy() ||
                         outermost->hasLoopInvariantOperands(&instruction)))
          loop.makeLoopInvariant(&instruction, changed);
      }
    for (auto [store, last] : sunk) {
      store->moveBefore(loop.getExitBlock()->getFirstInsertionPt());
      store->setOperand(0, last);
    }
  }

private:
  /// Notes what a test or a step is computed from.
  void addControl(Value *value, unsigned depth) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (instruction && loop.contains(instruction) && depth < 12 &&
        !instruction->getType()->isFloatingPointTy() &&
        !(isa<PHINode>(instruction) && instruction->getParent() == header) &&
        control.insert(instruction).second)
      for (Value *operand : instruction->operands())
        addControl(operand, depth + 1);
  }

  Overwrite overwriteOf(LoadInst &load) const {
    Overwrite result = Overwrite::Never;
    MemoryLocation read = MemoryLocation::get(&load);
    for (BasicBlock *block : loop.blocks())
      for (Instruction &instruction : *block) {
        if (!instruction.mayWriteToMemory() ||
            !isModSet(aliases.getModRefInfo(&instruction, read)))
          continue;
        auto *store = dyn_cast<StoreInst>(&instruction);
        if (store && aliases.alias(MemoryLocation::get(store), read) !=
                         AliasResult::MayAlias)
          return Overwrite::Surely;
        result = std::max(result, dominators.dominates(&load, &instruction)
                                      ? Overwrite::Maybe
                                      : Overwrite::MaybeFirst);
      }
    return result;
  }

  /// Expects, before the loop, that its header lets the first iteration in.
  bool expectEntered() {
    auto *test = dyn_cast<BranchInst>(header->getTerminator());
    auto *compare = test && test->isConditional()
                        ? dyn_cast<ICmpInst>(test->getCondition())
                        : nullptr;
    if (isEntered || !compare)
      return isEntered;
    IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
    builder.SetCurrentDebugLocation(loop.getStartLoc());
    std::function<Value *(Value *)> atStart = [&](Value *value) -> Value * {
      auto *instruction = dyn_cast<Instruction>(value);
      if (!instruction || !loop.contains(instruction))
        return value;
      if (auto *phi = dyn_cast<PHINode>(instruction))
        return phi->getIncomingValueForBlock(loop.getLoopPreheader());
      SmallVector<Value *> operands =
          map_to_vector(instruction->operand_values(), atStart);
      if (is_contained(operands, nullptr) ||
          !isSafeToSpeculativelyExecute(instruction) ||
          instruction->mayReadFromMemory())
        return nullptr;
      Instruction *clone = builder.Insert(instruction->clone());
      for (auto [position, operand] : enumerate(operands))
        clone->setOperand(position, operand);
      return clone;
    };
    Value *first = atStart(compare);
    if (first)
      expect(builder, loop.contains(test->getSuccessor(0))
                          ? first
                          : builder.CreateNot(first));
    return isEntered = first != nullptr;
  }

  /// Whether a guard that reads `load` could go on to trap by its value: with a
  /// pointer, an offset or a divisor, or in an inner loop that it counts.
  bool leadsToTrap(Instruction &load) const {
    SmallSetVector<Instruction *, 16> reached;
    reached.insert(&load);
    for (size_t i = 0; i < reached.size(); ++i)
      for (User *user : reached[i]->users()) {
        auto *next = cast<Instruction>(user);
        const Loop *around = loops.getLoopFor(next->getParent());
        if (isa<ICmpInst>(next) && around != &loop && loop.contains(around) &&
            next->getParent() == around->getHeader())
          return true;
        if (!loopsBehind(next, loops).empty())
          continue;
        if (isa<LoadInst>(next) || next->isIntDivRem())
          return true;
        reached.insert(next);
      }
    return false;
  }

  /// Whether `load` reads the first field of a structure of which another field
  /// is read on each way to `check`. Then it needs no protection from that.
  bool isReadBefore(Instruction &load, Instruction &check) const {
    auto structureOf = [](Value *pointer) {
      auto *field = dyn_cast<GetElementPtrInst>(pointer);
      return field && field->isInBounds() && field->hasAllConstantIndices() &&
                     field->getSourceElementType()->isStructTy() &&
                     cast<Constant>(field->getOperand(1))->isNullValue()
                 ? field->getPointerOperand()
                 : nullptr;
    };
    Value *start =
        isa<LoadInst>(load) ? load.getOperand(0)->stripPointerCasts() : nullptr;
    return start && any_of(start->users(), [&](User *field) {
             return structureOf(field) == start &&
                    field != load.getOperand(0) &&
                    !cast<GetElementPtrInst>(field)->hasAllZeroIndices() &&
                    any_of(field->users(), [&](User *other) {
                      return isa<LoadInst>(other) &&
                             dominators.dominates(other, &check);
                    });
           });
  }

  bool followsCheck(Instruction &instruction) const {
    return any_of(loop.blocks(), [&](BasicBlock *block) {
      return any_of(*block, [&](Instruction &other) {
        return isCheck(other) && !dominators.dominates(&instruction, &other) &&
               !isReadBefore(instruction, other);
      });
    });
  }

  /// Whether `instruction` can run ahead of the loop. With `mayExpect`, the
  /// loop may have to be entered for that.
  bool mayRunFirst(Instruction &instruction, bool mayExpect) {
    auto comesFirst = [&](BasicBlock *other) {
      return dominators.dominates(instruction.getParent(), other);
    };
    bool runsIfEntered = comesFirst(loop.getLoopLatch()) &&
                         !followsCheck(instruction) &&
                         all_of(exiting, [&](BasicBlock *other) {
                           return other == header || comesFirst(other);
                         });
    return (runsIfEntered && all_of(exiting, comesFirst)) ||
           isSafeToSpeculativelyExecute(&instruction) ||
           (runsIfEntered && speculate && mayExpect && expectEntered());
  }

  /// Follows in a variable a field that each iteration steps, as in `s->at++`.
  void forwardStep(LoadInst &load) {
    StoreInst *update = nullptr;
    bool isReadElsewhere = false;
    MemoryLocation read = MemoryLocation::get(&load);
    for (BasicBlock *block : loop.blocks())
      for (Instruction &other : *block) {
        if (&other == &load || !other.mayReadOrWriteMemory())
          continue;
        ModRefInfo effect = aliases.getModRefInfo(&other, read);
        isReadElsewhere |= isRefSet(effect);
        if (isModSet(effect) && (update || !isa<StoreInst>(other)))
          return;
        update = isModSet(effect) ? cast<StoreInst>(&other) : update;
      }
    auto *next =
        update ? dyn_cast<Instruction>(update->getValueOperand()) : nullptr;
    if (!isa_and_present<BinaryOperator, GetElementPtrInst>(next) ||
        !isStepFrom(next, &load) || next->getType() != load.getType() ||
        update->getPointerOperand() != load.getPointerOperand() ||
        loops.getLoopFor(load.getParent()) != &loop ||
        loops.getLoopFor(update->getParent()) != &loop ||
        !dominators.dominates(update->getParent(), loop.getLoopLatch()) ||
        !mayRunFirst(load, /*mayExpect=*/true))
      return;
    auto *phi = PHINode::Create(load.getType(), 2, "", header->begin());
    load.replaceAllUsesWith(phi);
    load.moveBefore(loop.getLoopPreheader()->getTerminator()->getIterator());
    phi->addIncoming(&load, loop.getLoopPreheader());
    phi->addIncoming(next, loop.getLoopLatch());

    // With one store behind it, the loop around can follow the field too.
    BasicBlock *exit = loop.getExitBlock();
    if (isReadElsewhere || loop.isOutermost() ||
        loop.getExitingBlock() != header || loop.isLoopLatch(header) ||
        update->getParent() == header || !exit ||
        !exit->getSinglePredecessor() || !expectEntered())
      return;
    sunk.emplace_back(update, phi);
  }

  static bool isStepFrom(Value *value, Value *origin) {
    while (value != origin && isa<BinaryOperator, GetElementPtrInst>(value))
      value = cast<Instruction>(value)->getOperand(0);
    return value == origin;
  }

  bool hoistTrapping(Instruction &instruction) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    Overwrite overwrite = load ? overwriteOf(*load) : Overwrite::Never;
    if (overwrite == Overwrite::Surely ||
        (overwrite != Overwrite::Never && !speculate) ||
        (overwrite == Overwrite::MaybeFirst && leadsToTrap(instruction)) ||
        !mayRunFirst(instruction, isStep(instruction)))
      return false;

    Instruction *hoisted = instruction.clone();
    hoisted->insertBefore(
        loop.getLoopPreheader()->getTerminator()->getIterator());
    instruction.replaceAllUsesWith(hoisted);
    if (overwrite == Overwrite::Never) {
      instruction.eraseFromParent();
      return true;
    }
    IRBuilder<> builder(instruction.getNextNode());
    builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    expect(builder, builder.CreateICmpEQ(&instruction, hoisted));
    return true;
  }

  /// Whether `value` is added to a variable of the loop, perhaps scaled.
  bool isStep(Value &value, unsigned depth = 0) const {
    return depth < 5 &&
           any_of(
               value.users(),
               [&](User *user) {
                 // Or it is what a pointer is set back to.
                 if (auto *phi = dyn_cast<PHINode>(user))
                   return phi->getParent() == header &&
                          phi->getType()->isPointerTy();
                 if (!isa<BinaryOperator, CastInst, GetElementPtrInst>(user))
                   return false;
                 return any_of(user->operand_values(),
                               [&](Value *operand) {
                                 auto *phi = dyn_cast<PHINode>(operand);
                                 return phi && phi->getParent() == header &&
                                        is_contained(phi->incoming_values(),
                                                     user);
                               }) ||
                        isStep(*user, depth + 1);
               });
  }

  Loop &loop;
  BasicBlock *header;
  bool speculate;
  AAResults &aliases;
  DominatorTree &dominators;
  const LoopInfo &loops;
  SmallVector<BasicBlock *> exiting;
  SmallPtrSet<Instruction *, 16> control;
  /// Stores that go behind the loop, each with the value that it has there.
  SmallVector<std::pair<StoreInst *, PHINode *>> sunk;
  bool isEntered = false;
};
} // namespace

void dspc::hoistInvariants(Loop &loop, FunctionAnalysisManager &fam,
                           bool speculate) {
  Hoister(loop, fam, speculate).run();
}

void dspc::reuseInputs(const Nest &nest, Function &copy,
                       const ValueToValueMapTy &map) {
  for (auto [input, argument] : zip(nest.inputs, copy.args())) {
    auto *first = dyn_cast<LoadInst>(input);
    // Only as an offset can it make two places in one array look unrelated.
    if (!first || !first->getType()->isIntegerTy() ||
        none_of(argument.users(),
                IsaPred<SExtInst, ZExtInst, GetElementPtrInst>) ||
        any_of(instructions(first->getFunction()), [&](Instruction &at) {
          return isa<StoreInst>(at) &&
                 isSameVariable(at.getOperand(1), first->getPointerOperand());
        }))
      continue;
    for (BasicBlock *block : nest.blocks)
      for (Instruction &again : *block)
        if (isa<LoadInst>(again) && isSameVariable(&again, first)) {
          auto *own = cast<Instruction>(map.lookup(&again));
          own->replaceAllUsesWith(&argument);
          IRBuilder<> builder(own->getNextNode());
          builder.SetCurrentDebugLocation(own->getDebugLoc());
          expect(builder, builder.CreateICmpEQ(own, &argument));
        }
  }
}

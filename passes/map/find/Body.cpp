//===- Body.cpp - A function that runs a block of a loop's iterations -----===//

#include "passes/map/find/Body.h"

#include "passes/prepare/Outlining.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::map;

/// Erases what no effect and no branch depends on, cycles of phis included.
static void eraseUnused(ArrayRef<BasicBlock *> blocks,
                        ArrayRef<Carried> kept = {}) {
  SetVector<Instruction *> live;
  for (const Carried &one : kept)
    live.insert(one.phi);
  SmallVector<Instruction *> dead;
  for (BasicBlock *block : blocks)
    for (Instruction &at : *block)
      if (at.isTerminator() || at.mayHaveSideEffects() ||
          any_of(at.users(), [&](User *user) {
            return !is_contained(blocks, cast<Instruction>(user)->getParent());
          }))
        live.insert(&at);
  for (size_t i = 0; i < live.size(); ++i)
    for (Value *operand : live[i]->operands())
      if (auto *source = dyn_cast<Instruction>(operand))
        live.insert(source);
  for (BasicBlock *block : blocks)
    for (Instruction &at : *block)
      if (!live.contains(&at))
        dead.push_back(&at);
  for_each(dead, std::mem_fn(&Instruction::dropAllReferences));
  for_each(dead, std::mem_fn(&Instruction::eraseFromParent));
}

/// The body may use the variables of `loop` where they lie, so their room must
/// be theirs on the way around it too.
static void extendLifetimes(const Loop &loop) {
  SetVector<Value *> variables;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &at : *block)
      if (at.isLifetimeStartOrEnd() && isa<AllocaInst>(at.getOperand(0)))
        variables.insert(at.getOperand(0));
  for (Value *variable : variables)
    for (User *user : make_early_inc_range(variable->users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
        marker->eraseFromParent();
}

namespace {
class BodyMaker {
public:
  explicit BodyMaker(Candidate &candidate)
      : candidate(candidate), loop(candidate.loop), spans(*candidate.spans),
        evolution(spans.evolution), parent(*loop.getHeader()->getParent()),
        builder(loop.getLoopPreheader()->getTerminator()),
        index(builder.getIntPtrTy(parent.getDataLayout())) {
    builder.SetCurrentDebugLocation(loop.getStartLoc());
  }

  Body run() {
    first = addParameter(index);
    count = addParameter(index);
    addCounter();
    {
      SCEVExpander expander(evolution, "block", /*PreserveLCSSA=*/false);
      expander.disableCanonicalMode();
      for (const Window &window : candidate.windows)
        if (window.isStaged)
          addAddresses(window, expander);
      findWalks(expander);
    }
    counter->setIncomingValue(0, ConstantInt::get(index, 0));
    for (size_t i = 0; i < candidate.carried.size(); ++i)
      slots.push_back(addParameter(builder.getPtrTy()));

    Body body = finish(copyLoop());
    extendLifetimes(loop);
    // The caller still needs what is carried, even if the program does not.
    eraseUnused(loop.getBlocks(), candidate.carried);
    for (Value *standIn : concat<Value *const>(derived, parameters)) {
      standIn->replaceAllUsesWith(PoisonValue::get(standIn->getType()));
      cast<Instruction>(standIn)->eraseFromParent();
    }
    return body;
  }

private:
  // The new addresses are first computed in the loop itself, where scalar
  // evolution knows their parts, from stand-ins for the parameters.
  Value *addParameter(Type *type) {
    builder.SetInsertPoint(loop.getLoopPreheader()->getTerminator());
    Value *standIn = builder.Insert(new FreezeInst(PoisonValue::get(type)));
    parameters.insert(standIn);
    return standIn;
  }

  void addCounter() {
    counter = PHINode::Create(index, 2, "i", loop.getHeader()->begin());
    builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
    nextCount =
        builder.CreateAdd(counter, ConstantInt::get(index, 1), "", true, true);
    // While its start is unknown, no expansion takes it for the loop's own
    // counter, which will start at `first`.
    counter->addIncoming(count, loop.getLoopPreheader());
    counter->addIncoming(nextCount, loop.getLoopLatch());
  }

  Formula narrow(Formula formula) const {
    return evolution.getTruncateOrNoop(formula, index);
  }

  /// `pointer` as the loop computes it, but from `root` in place of its base.
  Value *rebase(Value *pointer, Value *root, DenseMap<Value *, Value *> &known,
                SCEVExpander &expander) {
    if (Value *done = known.lookup(pointer))
      return done;
    auto *original =
        loop.isLoopInvariant(pointer) ? nullptr : cast<Instruction>(pointer);
    bool isWalk = isa_and_present<PHINode>(original) &&
                  original->getParent() == loop.getHeader();
    if (isWalk || !isa_and_present<GetElementPtrInst, PHINode>(original)) {
      Instruction *at = !original ? loop.getLoopPreheader()->getTerminator()
                        : isWalk  ? &*loop.getHeader()->getFirstNonPHIIt()
                                  : original;
      Value *offset = expander.expandCodeFor(
          evolution.removePointerBase(evolution.getSCEV(pointer)), index, at);
      builder.SetInsertPoint(at);
      return known[pointer] = builder.CreatePtrAdd(root, offset);
    }
    Instruction *copy = original->clone();
    copy->insertBefore(original->getIterator());
    copy->dropPoisonGeneratingFlags();
    known[pointer] = copy;
    for (Use &operand : copy->operands())
      if (operand->getType()->isPointerTy())
        operand.set(rebase(operand, root, known, expander));
    return copy;
  }

  /// Formulas serve for plain strides. They would obscure anything else, which
  /// the optimizer reads best as the source has it.
  void addAddresses(const Window &window, SCEVExpander &expander) {
    Value *address = addParameter(builder.getPtrTy());
    if (all_of(window.accesses, [](Access *access) {
          return access->span && access->span->terms;
        }))
      return addStrides(window, address, expander);
    Formula start = evolution.getAddExpr(
        narrow(window.offset),
        evolution.getMulExpr(narrow(window.step), evolution.getUnknown(first)));
    Instruction *before = loop.getLoopPreheader()->getTerminator();
    Value *back =
        expander.expandCodeFor(evolution.getNegativeSCEV(start), index, before);
    builder.SetInsertPoint(before);
    Value *root = builder.CreatePtrAdd(address, back);
    DenseMap<Value *, Value *> known;
    for (Access *access : window.accesses)
      moved.emplace_back(access->pointer,
                         rebase(*access->pointer, root, known, expander));
  }

  void addStrides(const Window &window, Value *address,
                  SCEVExpander &expander) {
    auto walk = [&](Formula start, Formula step, const Loop *along) {
      return evolution.getAddRecExpr(start, step, along, SCEV::FlagAnyWrap);
    };
    Value *rowBytes = window.rows ? addParameter(index) : nullptr;
    for (Access *access : window.accesses) {
      Instruction *at = access->instruction();
      Formula inside = evolution.getMinusSCEV(
          evolution.removePointerBase(evolution.getSCEV(*access->pointer)),
          walk(narrow(window.offset), narrow(window.step), &loop));
      if (window.rows) {
        Formula row = walk(narrow(spans.number(access->firstRow)),
                           evolution.getOne(index), access->rowLoop);
        inside = evolution.getAddExpr(
            evolution.getMinusSCEV(
                inside, evolution.getMulExpr(row, narrow(window.pitch))),
            evolution.getMulExpr(row, evolution.getUnknown(rowBytes)));
      }
      Value *rest = expander.expandCodeFor(inside, index, at),
            *step = expander.expandCodeFor(narrow(window.step), index, at);
      builder.SetInsertPoint(at);
      moved.emplace_back(access->pointer,
                         builder.CreatePtrAdd(
                             builder.CreatePtrAdd(
                                 address, builder.CreateNSWMul(counter, step)),
                             rest));
    }
  }

  void findWalks(SCEVExpander &expander) {
    auto phis = to_vector(make_pointer_range(loop.getHeader()->phis()));
    for (PHINode *phi : phis)
      if (phi != counter &&
          !is_contained(
              map_range(candidate.carried, std::mem_fn(&Carried::phi)), phi)) {
        Formula step = cast<SCEVAddRecExpr>(evolution.getSCEV(phi))
                           ->getStepRecurrence(evolution);
        walks.emplace_back(phi, expander.expandCodeFor(
                                    step, step->getType(),
                                    loop.getLoopPreheader()->getTerminator()));
      }
  }

  template <typename T> T *copyOf(T *original) {
    Value *copy = copies.lookup(original);
    return copy ? cast<T>(copy) : original;
  }

  /// Starts the copy at iteration `first`, and ends it after `count`.
  void connect(BasicBlock *entry, BasicBlock *exit) {
    builder.SetInsertPoint(entry);
    for (auto [phi, step] : walks) {
      Value *start = copyOf(phi)->getIncomingValueForBlock(entry);
      Value *offset = builder.CreateMul(
          builder.CreateZExtOrTrunc(copyOf(first), step->getType()),
          copyOf(step));
      copyOf(phi)->setIncomingValueForBlock(
          entry, phi->getType()->isPointerTy()
                     ? builder.CreatePtrAdd(start, offset)
                     : builder.CreateAdd(start, offset));
    }
    IRBuilder<> behind(exit);
    for (auto [one, slot] : zip(candidate.carried, slots)) {
      PHINode *phi = copyOf(one.phi);
      phi->setIncomingValueForBlock(
          entry, builder.CreateLoad(phi->getType(), copyOf(slot)));
      behind.CreateStore(
          candidate.testsFirst
              ? phi
              : phi->getIncomingValueForBlock(copyOf(loop.getLoopLatch())),
          copyOf(slot));
    }
    behind.CreateRetVoid();
    builder.CreateBr(copyOf(loop.getHeader()));

    auto *test =
        cast<BranchInst>(copyOf(loop.getExitingBlock())->getTerminator());
    builder.SetInsertPoint(test);
    if (test->getSuccessor(0) == exit)
      test->swapSuccessors();
    test->setCondition(builder.CreateICmpSLT(
        copyOf<Value>(candidate.testsFirst ? counter : nextCount),
        copyOf(count)));
  }

  /// Returns a function that takes whatever the loop uses.
  Function *copyLoop() {
    SetVector<Value *> all = parameters;
    for (Instruction &at : *loop.getLoopPreheader())
      if (any_of(at.operand_values(), [&](Value *operand) {
            return parameters.contains(operand) ||
                   is_contained(derived, operand);
          }))
        derived.push_back(&at);
    auto note = [&](Value *value) {
      if (isa<Argument, Instruction>(value) && loop.isLoopInvariant(value) &&
          !is_contained(derived, value))
        all.insert(value);
    };
    for (Value *value : derived)
      for_each(cast<Instruction>(value)->operand_values(), note);
    for (BasicBlock *block : loop.blocks())
      for (Instruction &at : *block)
        for_each(at.operand_values(), note);
    for_each(make_second_range(walks), note);
    for_each(make_second_range(moved), note);
    arguments = all.takeVector();

    Function *function =
        createFunction(parent, builder.getVoidTy(), arguments, 0, copies);
    for (auto [value, parameter] : zip(arguments, function->args()))
      parameter.setName(value->getName());
    // Until they are remapped, the copies jump into the loop too.
    auto *entry = BasicBlock::Create(parent.getContext(), "", function);
    copies[loop.getLoopPreheader()] = entry;
    for (Value *at : derived) {
      Instruction *copy = cast<Instruction>(at)->clone();
      copy->insertInto(entry, entry->end());
      copies[at] = copy;
    }
    copyBlocks(loop.getBlocks(), *function, copies);
    auto *exit = BasicBlock::Create(parent.getContext(), "", function);
    copies[loop.getExitBlock()] = exit;
    remapCopies(to_vector(make_pointer_range(*function)), copies);

    for (auto [use, address] : moved) {
      Instruction *access = copyOf(cast<Instruction>(use->getUser()));
      access->setOperand(use->getOperandNo(), copyOf(address));
      if (isa<LoadInst, StoreInst>(access))
        setLoadStoreAlignment(access, plainAlignment(*access));
    }
    for (Instruction *step : candidate.regrouped)
      copyOf(step)->dropPoisonGeneratingFlags();
    connect(entry, exit);
    // A block sees neither a variable's whole life nor a whole scope.
    for (Instruction &at : make_early_inc_range(instructions(*function))) {
      if (auto *call = dyn_cast<IntrinsicInst>(&at);
          call && call->isAssumeLikeIntrinsic() && call->use_empty()) {
        at.eraseFromParent();
        continue;
      }
      at.setMetadata(LLVMContext::MD_alias_scope, nullptr);
      at.setMetadata(LLVMContext::MD_noalias, nullptr);
    }
    return function;
  }

  /// Drops the inputs that only the old addresses needed.
  Body finish(Function *wide) {
    eraseUnused(to_vector(make_pointer_range(*wide)));
    Body body = {};
    ValueToValueMapTy unused;
    for (auto [value, parameter] :
         drop_begin(zip(arguments, wide->args()), parameters.size()))
      if (parameter.use_empty())
        unused[&parameter] = PoisonValue::get(parameter.getType());
      else
        body.inputs.push_back(value);
    body.function = CloneFunction(wide, unused);
    wide->eraseFromParent();
    body.function->setName(
        freeName(*parent.getParent(), parent.getName() + ".block"));
    for (auto [standIn, parameter] : zip(parameters, body.function->args())) {
      if (!parameter.getType()->isPointerTy())
        continue;
      parameter.addAttr(Attribute::NoAlias);
      parameter.addAttr(Attribute::get(parent.getContext(), stagedAttrName));
    }
    return body;
  }

  Candidate &candidate;
  Loop &loop;
  Spans &spans;
  ScalarEvolution &evolution;
  Function &parent;
  IRBuilder<> builder;
  IntegerType *index;
  SetVector<Value *> parameters;
  Value *first = nullptr, *count = nullptr, *nextCount = nullptr;
  PHINode *counter = nullptr;
  SmallVector<Value *> slots;
  /// What the preheader computes from the stand-ins.
  SmallVector<Value *> derived;
  SmallVector<Value *, 0> arguments;
  /// Each staged access, and its new address.
  SmallVector<std::pair<Use *, Value *>> moved;
  /// The other phis of the header, and their steps.
  SmallVector<std::pair<PHINode *, Value *>> walks;
  ValueToValueMapTy copies;
};
} // namespace

Body dspc::map::makeBody(Candidate &candidate) {
  return BodyMaker(candidate).run();
}

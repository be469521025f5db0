//===- Interleave.cpp - Run the sums of several iterations at once --------===//
//
// A resampler finds the place of each sum by a recurrence, so no formula gives
// its addresses. But the recurrence does not need the sums:
//
//   loop:
//     step the recurrence four times, with all of its tests
//     test that these iterations store nothing that the later ones read
//     run the four sums in one loop, each in its own order
//     store them
//
// Where a test fails, nothing has been stored yet, and the source's loop goes
// on.
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Irregular.h"
#include "passes/recover/Neighbours.h"
#include "support/RunPasses.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace dspc;

/// Enough to hide the latency of a multiply-add, with few enough pointers for
/// the registers.
static constexpr unsigned copies = 4;
/// A processor overlaps shorter sums by itself.
static constexpr unsigned minTrips = 24;
static constexpr size_t maxInnerSize = 80, maxOuterSize = 300, maxWalks = 4,
                        maxStores = 4;

namespace {
/// Loads that move through memory together.
struct Walk {
  const SCEV *start, *step;
  /// Each with its distance in bytes from `start`.
  SmallVector<std::pair<LoadInst *, int64_t>> loads = {};
  int64_t low = 0, high = 0;
  Value *first = nullptr, *stride = nullptr, *begin = nullptr, *end = nullptr;
};

class Interleaver {
public:
  Interleaver(Loop &outer, FunctionAnalysisManager &fam)
      : copy(*outer.getHeader()->getParent()), outer(outer),
        inner(*outer.getSubLoops().front()), body(inner.getHeader()),
        aliases(fam.getResult<AAManager>(copy)),
        evolution(fam.getResult<ScalarEvolutionAnalysis>(copy)),
        hopeful(evolution, inner), builder(copy.getContext()) {}

  bool run(bool mayUseVectors) {
    if (inner.getNumBlocks() != 1 || !inner.getLoopPreheader() ||
        !outer.isLoopSimplifyForm() || body->size() > maxInnerSize ||
        none_of(
            body->phis(),
            [](PHINode &phi) { return phi.getType()->isFloatingPointTy(); }) ||
        !findPath() || !findWalks() || !sortInstructions())
      return false;
    write(mayUseVectors);
    return true;
  }

private:
  /// The blocks of an iteration that runs the inner loop and goes on.
  bool findPath() {
    auto leadsToInner = [&](BasicBlock *block) {
      return block == inner.getLoopPreheader();
    };
    for (BasicBlock *at = outer.getHeader();
         path.empty() || at != outer.getHeader();) {
      if (!path.insert(at) || !isa<BranchInst>(at->getTerminator()))
        return false;
      auto next = filter_to_vector(successors(at), [&](BasicBlock *block) {
        return outer.contains(block) && block != at;
      });
      // The only choice may be that of skipping an empty sum.
      if (next.size() > 1)
        erase_if(next, std::not_fn(leadsToInner));
      if (next.size() != 1)
        return false;
      at = next.front();
    }
    return path.contains(body);
  }

  /// What `address` seems to lie behind the start of `walk`, but for a wrap of
  /// 32 bits.
  std::optional<int64_t> guessGap(const SCEV *address, const Walk &walk) {
    const SCEV *gap = evolution.getMinusSCEV(address, walk.start);
    const auto *number =
        isa<SCEVCouldNotCompute>(gap)
            ? nullptr
            : dyn_cast<SCEVConstant>(
                  evolution.getTruncateOrNoop(gap, builder.getInt32Ty()));
    return number && number->getAPInt().isSignedIntN(8)
               ? std::optional(number->getAPInt().getSExtValue())
               : std::nullopt;
  }

  /// Computes, ahead of the inner loop, where it reads and whether that holds.
  bool findWalks() {
    const SCEV *repeats = hopeful.getBackedgeTakenCount();
    if (isa<SCEVCouldNotCompute>(repeats) ||
        (isa<SCEVConstant>(repeats) &&
         cast<SCEVConstant>(repeats)->getAPInt().ult(minTrips)) ||
        copy.getDataLayout().getPointerSizeInBits() != 64 ||
        evolution.getTypeSizeInBits(repeats->getType()) > 64)
      return false;
    SmallVector<std::pair<const SCEV *, const SCEV *>> equal;
    for (Instruction &at : *body) {
      auto *load = dyn_cast<LoadInst>(&at);
      if (!load) {
        // LLVM has better ways for a sum that it may reorder.
        if (at.mayHaveSideEffects() || at.mayReadFromMemory() ||
            (isa<FPMathOperator>(at) && at.hasAllowReassoc()))
          return false;
        continue;
      }
      const SCEVAddRecExpr *moves =
          hopeful.getAsAddRec(load->getPointerOperand());
      if (!moves || moves->getLoop() != &inner || !moves->isAffine())
        return false;
      const SCEV *start = moves->getStart(),
                 *step = moves->getStepRecurrence(evolution);
      Walk *walk = find_if(walks, [&](const Walk &other) {
        return other.step == step && guessGap(start, other);
      });
      if (walk == walks.end())
        walk = &walks.emplace_back(Walk{start, step});
      int64_t gap = guessGap(start, *walk).value_or(0);
      equal.emplace_back(
          start,
          evolution.getAddExpr(walk->start,
                               evolution.getConstant(builder.getInt64Ty(), gap,
                                                     /*isSigned=*/true)));
      walk->loads.emplace_back(load, gap);
      walk->low = std::min(walk->low, gap);
      walk->high = std::max<int64_t>(
          walk->high,
          gap + copy.getDataLayout().getTypeStoreSize(load->getType()));
    }
    if (walks.size() > maxWalks)
      return false;

    Instruction *before = inner.getLoopPreheader()->getTerminator();
    builder.SetInsertPoint(before);
    SCEVExpander expander(evolution, "walk", /*PreserveLCSSA=*/false);
    // Canonical counters would be new variables of the outer loop.
    expander.disableCanonicalMode();
    bool isSafe = true;
    auto expand = [&](const SCEV *formula) -> Value * {
      isSafe &= expander.isSafeToExpandAt(formula, before);
      return isSafe
                 ? expander.expandCodeFor(formula, formula->getType(), before)
                 : PoisonValue::get(formula->getType());
    };
    lastTrip = builder.CreateZExt(expand(repeats), builder.getInt64Ty());
    SmallVector<Value *> tests = {
        builder.CreateNot(
            expander.expandCodeForPredicate(&hopeful.getPredicate(), before)),
        builder.CreateICmpUGE(lastTrip, builder.getInt64(minTrips - 1))};
    for (auto [lhs, rhs] : equal)
      if (lhs != rhs) {
        Value *actual = expand(lhs);
        tests.push_back(builder.CreateICmpEQ(actual, expand(rhs)));
      }
    for (Walk &walk : walks) {
      walk.first = expand(walk.start);
      walk.stride = expand(walk.step);
      Value *from = builder.CreatePtrToInt(walk.first, builder.getInt64Ty());
      Value *to =
          builder.CreateAdd(from, builder.CreateMul(walk.stride, lastTrip));
      walk.begin = builder.CreateAdd(
          builder.CreateBinaryIntrinsic(Intrinsic::umin, from, to),
          builder.getInt64(walk.low));
      walk.end = builder.CreateAdd(
          builder.CreateBinaryIntrinsic(Intrinsic::umax, from, to),
          builder.getInt64(walk.high));
    }
    isRegular = builder.CreateAnd(tests);
    return isSafe;
  }

  /// In any two iterations.
  bool areAlwaysApart(StoreInst &store, LoadInst &load) {
    BatchAAResults batch(aliases);
    batch.enableCrossIterationMode();
    return batch.isNoAlias(
        MemoryLocation::getBeforeOrAfter(store.getPointerOperand(),
                                         store.getAAMetadata()),
        MemoryLocation::getBeforeOrAfter(load.getPointerOperand(),
                                         load.getAAMetadata()));
  }

  /// Whether all but the sums, their users and the stores can run ahead.
  bool sortInstructions() {
    size_t size = 0;
    SmallVector<LoadInst *> loads;
    for (BasicBlock *block : path)
      for (Instruction &at : *block) {
        if (block == body) {
          late.insert(&at);
          continue;
        }
        auto isLate = [&](Value *operand) {
          return late.contains(dyn_cast<Instruction>(operand));
        };
        if (auto *store = dyn_cast<StoreInst>(&at)) {
          if (isLate(store->getPointerOperand()))
            return false;
          stores.push_back(store);
        } else if (at.mayHaveSideEffects() ||
                   (at.mayReadFromMemory() && !isa<LoadInst>(at)) ||
                   isa<AllocaInst>(at)) {
          return false;
        }
        if (isa<LoadInst>(at))
          loads.push_back(cast<LoadInst>(&at));
        if (isa<StoreInst>(at) || any_of(at.operand_values(), isLate))
          late.insert(&at);
        if (++size > maxOuterSize ||
            (late.contains(&at) && isa<BranchInst, LoadInst>(at)))
          return false;
      }
    return !stores.empty() && stores.size() <= maxStores &&
           none_of(outer.getHeader()->phis(),
                   [&](PHINode &phi) {
                     return late.contains(dyn_cast<Instruction>(
                         phi.getIncomingValueForBlock(outer.getLoopLatch())));
                   }) &&
           all_of(stores, [&](StoreInst *store) {
             return find(path, store->getParent()) > find(path, body) &&
                    none_of(loads, [&](LoadInst *load) {
                      return !areAlwaysApart(*store, *load);
                    });
           });
  }

  Value *in(unsigned number, Value *value) {
    Value *own = maps[number].lookup(value);
    return own ? own : value;
  }

  void clone(unsigned number, Instruction &at) {
    if (auto *phi = dyn_cast<PHINode>(&at)) {
      maps[number][phi] = in(number, phi->getIncomingValueForBlock(*std::prev(
                                         find(path, phi->getParent()))));
      return;
    }
    Instruction *own = at.clone();
    own->insertInto(builder.GetInsertBlock(), builder.GetInsertPoint());
    RemapInstruction(own, maps[number],
                     RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    maps[number][&at] = own;
  }

  BasicBlock *newBlock() {
    return BasicBlock::Create(copy.getContext(), "", &copy, outer.getHeader());
  }

  /// Leaves the rest to the source's loop unless `condition` holds.
  void require(Value *condition) {
    BasicBlock *next = newBlock();
    builder.CreateCondBr(builder.CreateFreeze(condition), next, rest);
    builder.SetInsertPoint(next);
  }

  void runAhead(unsigned number) {
    for (auto [position, block] : enumerate(path))
      for (Instruction &at : *block) {
        auto *branch = dyn_cast<BranchInst>(&at);
        if (late.contains(&at) || (position == 0 && isa<PHINode>(at)))
          continue;
        if (!branch) {
          clone(number, at);
        } else if (branch->isConditional()) {
          Value *condition = in(number, branch->getCondition());
          require(branch->getSuccessor(0) == path[(position + 1) % path.size()]
                      ? condition
                      : builder.CreateNot(condition));
        }
      }
  }

  void requireIndependence() {
    Value *lowest = builder.getInt64(-1), *highest = builder.getInt64(0),
          *holds = builder.getTrue();
    // The last iteration's stores still come behind all loads.
    for (unsigned number : seq(copies - 1))
      for (StoreInst *store : stores) {
        Value *at = builder.CreatePtrToInt(
            in(number, store->getPointerOperand()), builder.getInt64Ty());
        lowest = builder.CreateBinaryIntrinsic(Intrinsic::umin, lowest, at);
        at = builder.CreateAdd(
            at, builder.getInt64(copy.getDataLayout().getTypeStoreSize(
                    getLoadStoreType(store))));
        highest = builder.CreateBinaryIntrinsic(Intrinsic::umax, highest, at);
      }
    for (unsigned number : seq(copies)) {
      Value *isAlike =
          builder.CreateICmpEQ(in(number, lastTrip), in(0, lastTrip));
      holds = builder.CreateAnd({holds, in(number, isRegular), isAlike});
      for (const Walk &walk :
           ArrayRef(walks).take_front(number == 0 ? 0 : walks.size())) {
        Value *isBelow = builder.CreateICmpULE(in(number, walk.end), lowest);
        holds = builder.CreateAnd(
            holds,
            builder.CreateOr(isBelow, builder.CreateICmpULE(
                                          highest, in(number, walk.begin))));
      }
    }
    require(holds);
  }

  void writeSums() {
    BasicBlock *before = builder.GetInsertBlock(), *sums = newBlock();
    builder.CreateBr(sums);
    builder.SetInsertPoint(sums);
    PHINode *counter = builder.CreatePHI(builder.getInt64Ty(), 2);
    counter->addIncoming(builder.getInt64(0), before);
    for (unsigned number : seq(copies))
      for (PHINode &phi : body->phis()) {
        PHINode *own = builder.CreatePHI(phi.getType(), 2);
        own->addIncoming(
            in(number, phi.getIncomingValueForBlock(inner.getLoopPreheader())),
            before);
        maps[number][&phi] = own;
      }
    for (unsigned number : seq(copies)) {
      for (Instruction &at : make_range(body->getFirstNonPHIIt(),
                                        body->getTerminator()->getIterator()))
        clone(number, at);
      // Plain addresses show LLVM which loads are neighbours.
      for (const Walk &walk : walks)
        for (auto [load, gap] : walk.loads) {
          IRBuilder<> ahead(cast<Instruction>(in(number, load)));
          Value *place = ahead.CreatePtrAdd(
              in(number, walk.first),
              ahead.CreateMul(in(number, walk.stride), counter));
          ahead.GetInsertPoint()->setOperand(
              0, ahead.CreatePtrAdd(place, ahead.getInt64(gap)));
        }
      for (PHINode &phi : body->phis())
        cast<PHINode>(in(number, &phi))
            ->addIncoming(in(number, phi.getIncomingValueForBlock(body)), sums);
    }
    counter->addIncoming(builder.CreateNUWAdd(counter, builder.getInt64(1)),
                         sums);
    BasicBlock *after = newBlock();
    builder.CreateCondBr(builder.CreateICmpEQ(counter, in(0, lastTrip)), after,
                         sums);
    builder.SetInsertPoint(after);
  }

  void write(bool mayUseVectors) {
    BasicBlock *header = outer.getHeader(), *entry = outer.getLoopPreheader(),
               *latch = outer.getLoopLatch(), *top = newBlock();
    rest = newBlock();
    BranchInst::Create(header, rest);
    entry->getTerminator()->replaceSuccessorWith(header, top);
    builder.SetInsertPoint(top);
    builder.SetCurrentDebugLocation(outer.getStartLoc());
    header->replacePhiUsesWith(entry, rest);
    for (PHINode &phi : header->phis()) {
      PHINode *own = builder.CreatePHI(phi.getType(), 2);
      own->addIncoming(phi.getIncomingValueForBlock(rest), entry);
      phi.setIncomingValueForBlock(rest, own);
      maps[0][&phi] = own;
    }
    for (unsigned number : seq(copies)) {
      runAhead(number);
      for (PHINode &phi : header->phis())
        maps[number + 1][&phi] =
            in(number, phi.getIncomingValueForBlock(latch));
    }
    requireIndependence();
    writeSums();
    for (unsigned number : seq(copies))
      for (BasicBlock *block : path)
        for (Instruction &at : *block)
          if (block != body && late.contains(&at))
            clone(number, at);
    for (PHINode &phi : header->phis())
      cast<PHINode>(in(0, &phi))
          ->addIncoming(in(copies, &phi), builder.GetInsertBlock());
    builder.CreateBr(top);
    for (Walk &walk : walks)
      if (mayUseVectors && areNeighbours(walk))
        for (unsigned number : seq(copies))
          packNeighbours(
              map_to_vector(make_first_range(walk.loads),
                            [&](Value *load) { return in(number, load); }));
  }

  /// Sorts the loads of `walk`, and says whether they would fill a vector.
  bool areNeighbours(Walk &walk) const {
    llvm::stable_sort(walk.loads, less_second());
    Type *type = walk.loads.front().first->getType();
    int64_t next = walk.low;
    return walk.loads.size() > 1 && isPowerOf2_64(walk.loads.size()) &&
           all_of(walk.loads, [&](std::pair<LoadInst *, int64_t> load) {
             return load.first->getType() == type &&
                    load.second ==
                        std::exchange(next,
                                      next + type->getScalarSizeInBits() / 8);
           });
  }

  Function &copy;
  Loop &outer, &inner;
  BasicBlock *body, *rest = nullptr;
  AAResults &aliases;
  ScalarEvolution &evolution;
  PredicatedScalarEvolution hopeful;
  IRBuilder<> builder;
  SmallSetVector<BasicBlock *, 8> path;
  SmallVector<Walk, 2> walks;
  SmallVector<StoreInst *> stores;
  /// What waits for the sums.
  SmallPtrSet<Instruction *, 32> late;
  Value *lastTrip = nullptr, *isRegular = nullptr;
  /// For each iteration, and for the start of the one behind them.
  ValueToValueMapTy maps[copies + 1];
};
} // namespace

unsigned dspc::interleaveSums(Function &copy, FunctionAnalysisManager &fam,
                              bool mayUseVectors) {
  // That makes two tests of `while (!(a || b))`.
  runPasses(copy, fam, JumpThreadingPass());
  LoopPassManager tidy;
  tidy.addPass(LoopRotatePass());
  tidy.addPass(LICMPass(LICMOptions()));
  runPasses(
      copy, fam,
      createFunctionToLoopPassAdaptor(std::move(tidy), /*UseMemorySSA=*/true),
      EarlyCSEPass(/*UseMemorySSA=*/true), SimplifyCFGPass(),
      LoopSimplifyPass());
  // ScalarEvolution would want to divide again, and not know that it may.
  for (Instruction &at : instructions(copy))
    if (at.isIntDivRem() && !isa<Constant>(at.getOperand(1))) {
      auto *opaque = new FreezeInst(&at, "", std::next(at.getIterator()));
      at.replaceUsesWithIf(opaque,
                           [&](Use &use) { return use.getUser() != opaque; });
    }
  fam.invalidate(copy, PreservedAnalyses::none());
  auto loops = fam.getResult<LoopAnalysis>(copy).getLoopsInPreorder();
  bool isDone = loops.size() == 2 && !loops.front()->isInnermost() &&
                Interleaver(*loops.front(), fam).run(mayUseVectors);
  fam.invalidate(copy, PreservedAnalyses::none());
  return isDone ? copies : 0;
}

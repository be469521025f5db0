//===- PromoteScalars.cpp - Keep an element in a register -----------------===//

#include "dialects/spec/Spec.h"
#include "passes/polyhedral/Dependences.h"
#include "passes/vectorize/Passes.h"
#include "passes/vectorize/Reductions.h"
#include "passes/vectorize/Shuffles.h"

#include "mlir/IR/PatternMatch.h"

namespace dspc {
#define GEN_PASS_DEF_PROMOTESCALARSPASS
#include "passes/vectorize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// The accesses to one element, in order.
using Element = SmallVector<MemoryAccess, 2>;

static bool isWritten(const Element &element) {
  return llvm::any_of(element, std::mem_fn(&MemoryAccess::isStore));
}

static SmallVector<Element> findPromotable(Isl &isl, AffineForOp loop) {
  SmallVector<MemoryAccess> accesses = accessesIn(loop);
  SmallVector<Element> elements;
  for (const MemoryAccess &access : accesses) {
    if (access.operation()->getParentOp() != loop ||
        access.dependsOn(loop.getInductionVar()) ||
        !loop.isDefinedOutsideOfLoop(access.array()))
      continue;
    auto *same = llvm::find_if(elements, [&](const Element &other) {
      return access.isSameElement(other.front());
    });
    (same == elements.end() ? elements.emplace_back() : *same)
        .push_back(access);
  }

  DenseMap<std::pair<Operation *, Value>, isl::map> relations;
  auto relationOf = [&](const MemoryAccess &access) {
    isl::map &relation = relations[{access.operation(), access.array()}];
    if (relation.is_null())
      relation = accessRelation(isl, access, loop->getBlock());
    return relation;
  };
  llvm::erase_if(elements, [&](const Element &element) {
    return llvm::any_of(accesses, [&](const MemoryAccess &other) {
      return other.array() == element.front().array() &&
             (other.isStore() || isWritten(element)) &&
             llvm::none_of(element,
                           [&](const MemoryAccess &own) {
                             return own.operation() == other.operation();
                           }) &&
             !element.front().plainlyMisses(other) &&
             !relationOf(element.front())
                  .is_disjoint(relationOf(other))
                  .is_true();
    });
  });
  return elements;
}

/// Puts `loop` under the condition that it is entered.
static void testFirst(AffineForOp loop, const AppliedSet &isEntered) {
  OpBuilder b(loop);
  auto branch =
      AffineIfOp::create(b, loop.getLoc(), loop.getResultTypes(), isEntered.set,
                         isEntered.operands, loop.getNumResults() != 0);
  loop->replaceAllUsesWith(branch.getResults());
  loop->moveBefore(branch.getThenBlock(), branch.getThenBlock()->begin());
  if (loop.getNumResults() == 0)
    return;
  b.setInsertionPointToEnd(branch.getThenBlock());
  AffineYieldOp::create(b, loop.getLoc(), loop.getResults());
  b.setInsertionPointToEnd(branch.getElseBlock());
  AffineYieldOp::create(b, loop.getLoc(), loop.getInits());
}

namespace {
/// A load of what an access of the iteration before had in hand.
struct Echo {
  MemoryAccess load, source;
};
} // namespace

/// Only in vectors, where a strided load is dear and a load after a store slow;
/// LLVM does the same for scalar loops.
static SmallVector<Echo> findEchoes(AffineForOp loop) {
  SmallVector<AffineForOp> around = loopsAround(loop);
  auto *vector = llvm::find_if(around, [](AffineForOp outer) {
    return outer->hasAttr(spec::lanesAttrName);
  });
  if (vector == around.end() || loop.getStepAsInt() != 1 ||
      loop.getLowerBoundMap().getNumResults() != 1 ||
      loop->hasAttr(spec::aliveAttrName))
    return {};
  Value counter = loop.getInductionVar();
  SmallVector<MemoryAccess> accesses = accessesIn(loop);
  SmallVector<Echo> echoes;
  for (const MemoryAccess &load : accesses) {
    std::optional<MemoryAccess> source = findEarlierAccess(load, counter);
    if (!source || load.operation()->getParentOp() != loop ||
        !loop.isDefinedOutsideOfLoop(load.array()))
      continue;
    bool isWritten = false;
    auto mayIntervene = [&](const MemoryAccess &store) {
      if (!store.isStore() || store.array() != load.array())
        return false;
      isWritten = true;
      return !store.plainlyMisses(load) ||
             (store.operation() != source->operation() &&
              !store.plainlyMisses(*source));
    };
    if (llvm::none_of(accesses, mayIntervene) &&
        (isWritten || crossesLanes(load, vector->getInductionVar(), counter)))
      echoes.push_back({load, *source});
  }
  return echoes;
}

static void carryEchoes(AffineForOp loop, ArrayRef<Echo> echoes) {
  for (const auto &[load, source] : echoes) {
    OpBuilder b(loop);
    auto [map, operands] = substitute(load.subscripts(), loop.getInductionVar(),
                                      lowerBoundOf(loop));
    loop = addCarried(loop, AffineLoadOp::create(b, load.operation()->getLoc(),
                                                 load.array(), map, operands));
    loop.getBody()->getTerminator()->getOpOperands().back().set(
        source.isStore() ? source.operation()->getOperand(0)
                         : source.operation()->getResult(0));
  }
  for (auto [echo, carried] : llvm::zip_equal(
           echoes, loop.getRegionIterArgs().take_back(echoes.size()))) {
    echo.load.operation()->getResult(0).replaceAllUsesWith(carried);
    echo.load.operation()->erase();
  }
}

static AffineForOp promote(AffineForOp loop, const Element &element) {
  IRRewriter rewriter(loop);
  Value array = element.front().array();
  Location location = element.back().operation()->getLoc();
  auto [map, operands] = composed(element.front().subscripts());
  Value start = AffineLoadOp::create(rewriter, location, array, map, operands);
  auto forward = [&](Value current) {
    for (const MemoryAccess &access : element) {
      if (access.isStore())
        current = access.operation()->getOperand(0);
      else
        access.operation()->getResult(0).replaceAllUsesWith(current);
      access.operation()->erase();
    }
    return current;
  };
  if (!isWritten(element)) {
    forward(start);
    return loop;
  }

  loop = addCarried(loop, start);
  Value last = forward(loop.getRegionIterArgs().back());
  loop.getBody()->getTerminator()->getOpOperands().back().set(last);
  rewriter.setInsertionPointAfter(loop);
  AffineStoreOp::create(rewriter, location, loop.getResults().back(), array,
                        map, operands);
  return loop;
}

static void promoteIn(AffineForOp loop) {
  if (!isModelled(loop))
    return;
  Isl isl;
  SmallVector<Element> elements = findPromotable(isl, loop);
  SmallVector<Echo> echoes = findEchoes(loop);
  if (elements.empty() && echoes.empty())
    return;
  AppliedSet isEntered =
      nonNegative(differences(upperBoundOf(loop), lowerBoundOf(loop), -1));
  bool needsTest = !isl.domainOf(loop)
                        .is_subset(isl.holds(isEntered.set, isEntered.operands))
                        .is_true();
  if (isl.failed())
    return;
  if (needsTest)
    testFirst(loop, isEntered);
  for (const Element &element : elements)
    loop = promote(loop, element);
  carryEchoes(loop, echoes);
}

namespace {
struct PromoteScalars : dspc::impl::PromoteScalarsPassBase<PromoteScalars> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation()))
      version.getCode().walk(promoteIn);
  }
};
} // namespace

//===- Dependences.cpp - Which accesses touch the same element ------------===//

#include "passes/polyhedral/Dependences.h"

#include "dialects/spec/Spec.h"
#include "support/Remarks.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Whether `map` is affine in loop counters, and in symbols from outside all
/// loops.
static bool isModelled(const AppliedMap &map, spec::VersionOp version) {
  return llvm::all_of(map.map.getResults(),
                      std::mem_fn(&AffineExpr::isPureAffine)) &&
         llvm::all_of(map.operands, [&](Value operand) {
           if (isAffineForInductionVar(operand) ||
               operand.getParentRegion()->isAncestor(&version.getSpecialized()))
             return true;
           auto apply = operand.getDefiningOp<AffineApplyOp>();
           return apply && apply.getMap().getNumDims() != 0 &&
                  isModelled({apply.getMap(), apply.getOperands()}, version);
         });
}

static bool isModelledAlone(Operation *op, spec::VersionOp version) {
  if (isa<AffineLoadOp, AffineStoreOp>(op)) {
    MemoryAccess access(op);
    Operation *array = access.array().getDefiningOp();
    return isa_and_present<spec::ViewOp, spec::ScratchOp>(array) &&
           array->getParentOfType<spec::VersionOp>() == version &&
           isModelled(access.subscripts(), version);
  }
  if (isa<spec::MayAccessOp, spec::SqrtOp>(op) ||
      isa<spec::MayAccessOp>(op->getParentOp()))
    return true;
  if (auto loop = dyn_cast<AffineForOp>(op))
    return isModelled(lowerBoundOf(loop), version) &&
           isModelled(upperBoundOf(loop), version);
  if (auto branch = dyn_cast<AffineIfOp>(op))
    return isModelled(constraintsOf(branch), version);
  if (auto apply = dyn_cast<AffineApplyOp>(op))
    return apply.getMap().getResult(0).isPureAffine();
  return isa<AffineYieldOp, scf::IfOp, spec::ScratchOp>(op) ||
         (op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
          !isa<AffineDialect>(op->getDialect()) && !isa<spec::ViewOp>(op));
}

bool dspc::isModelled(Operation *root) {
  auto version = root->getParentOfType<spec::VersionOp>();
  if (!version || !version.getSpecialized().isAncestor(root->getParentRegion()))
    return false;
  for (Operation *outer = root->getParentOp(); outer != version;
       outer = outer->getParentOp())
    if (!isModelledAlone(outer, version))
      return false;
  return !root->walk([&](Operation *op) {
                return WalkResult(success(isModelledAlone(op, version)));
              })
              .wasInterrupted();
}

SmallVector<AffineForOp> dspc::loopsAround(Operation *op, Block *scope) {
  SmallVector<AffineForOp> loops;
  while (op->getBlock() != scope && (op = op->getParentOp()) &&
         !op->hasTrait<OpTrait::AffineScope>())
    if (auto loop = dyn_cast<AffineForOp>(op))
      loops.insert(loops.begin(), loop);
  return loops;
}

SmallVector<Value> dspc::countersAround(Operation *op, Block *scope) {
  return llvm::map_to_vector(
      loopsAround(op, scope),
      [](AffineForOp loop) -> Value { return loop.getInductionVar(); });
}

bool dspc::isUnconditional(Operation *op, Block *scope) {
  for (; op->getBlock() != scope; op = op->getParentOp())
    if (!isa<AffineForOp, AffineIfOp>(op->getParentOp()))
      return false;
  return true;
}

isl::map dspc::accessRelation(Isl &isl, const MemoryAccess &access,
                              Block *scope, ValueRange counters,
                              const isl::id &name) {
  auto [map, operands] = access.subscripts();
  isl::set touched = isl.domainOf(access.operation());
  isl::id_list element(isl.ctx(), 0);
  SmallVector<isl::pw_aff> subscripts = isl.apply(map, operands);
  for (unsigned position : llvm::seq<unsigned>(access.type().getRank())) {
    isl::id coordinate = isl.id("e" + Twine(position));
    element = element.add(coordinate);
    if (access.isExact())
      touched = touched.intersect(
          subscripts[position].eq_set(isl.parameter(coordinate)));
  }
  SmallVector<Value> others = countersAround(access.operation(), scope);
  llvm::erase_if(others, [&](Value counter) {
    return llvm::is_contained(counters, counter);
  });
  isl::space space =
      isl::space::unit(isl.ctx()).add_unnamed_tuple(access.type().getRank());
  return isl.forSome(touched, others)
      .unbind_params(isl::multi_id(space, element))
      .unbind_params_insert_domain(isl.tuple(counters, name));
}

bool dspc::mayMeet(Isl &isl, const MemoryAccess &lhs, const MemoryAccess &rhs,
                   Block *scope) {
  return lhs.array() == rhs.array() &&
         !accessRelation(isl, lhs, scope)
              .is_disjoint(accessRelation(isl, rhs, scope))
              .is_true();
}

/// Whether `accesses` have a subscript in common that tells the iterations of
/// `loop` apart. Most parallel loops show it this way, at no cost to isl.
static bool shareSubscript(ArrayRef<MemoryAccess> accesses, AffineForOp loop) {
  if (!llvm::all_of(accesses, std::mem_fn(&MemoryAccess::isExact)))
    return false;
  AppliedMap first = accesses.front().subscripts();
  SmallVector<Value> inner =
      countersAround(accesses.front().operation(), loop.getBody());
  return llvm::any_of(llvm::seq(first.map.getNumResults()), [&](unsigned i) {
    return coefficientOf(first, i, loop.getInductionVar()).value_or(0) != 0 &&
           llvm::all_of(inner,
                        [&](Value other) {
                          return coefficientOf(first, i, other) == 0;
                        }) &&
           llvm::all_of(accesses, [&](const MemoryAccess &other) {
             return subtract(first, other.subscripts()).map.getResult(i) == 0;
           });
  });
}

bool dspc::covers(Isl &isl, const MemoryAccess &store,
                  const MemoryAccess &access) {
  Block *scope = store.operation()->getBlock();
  while (!scope->findAncestorOpInBlock(*access.operation()))
    scope = scope->getParentOp()->getBlock();
  return store.isExact() && access.isExact() &&
         precedes(store.operation(), access.operation()) &&
         scope->findAncestorOpInBlock(*store.operation()) !=
             scope->findAncestorOpInBlock(*access.operation()) &&
         isUnconditional(store.operation(), scope) &&
         accessRelation(isl, access, scope)
             .is_subset(accessRelation(isl, store, scope))
             .is_true() &&
         !isl.failed();
}

bool dspc::isWrittenFirst(Isl &isl, const MemoryAccess &load,
                          ArrayRef<MemoryAccess> accesses, Block *scope) {
  SmallVector<Value> own = countersAround(load.operation(), scope);
  isl::map reads = accessRelation(isl, load, scope, own);
  isl::set open = reads.domain();
  for (const MemoryAccess &store : accesses) {
    if (!store.isStore() || !store.isExact() ||
        !isUnconditional(store.operation(), scope))
      continue;
    SmallVector<Value> other = countersAround(store.operation(), scope);
    isl::map pairs =
        reads.apply_range(accessRelation(isl, store, scope, other).reverse());
    auto order = precedes(store.operation(), load.operation())
                     ? isl_map_lex_ge_first
                     : isl_map_lex_gt_first;
    unsigned common = llvm::mismatch(own, other).first - own.begin();
    open = open.subtract(
        pairs.intersect(isl::manage(order(pairs.space().release(), common)))
            .domain());
  }
  return load.isExact() && open.is_empty().is_true();
}

SmallVector<MemoryAccess> dspc::findCarriedAccesses(Isl &isl, AffineForOp loop,
                                                    size_t most) {
  SmallVector<MemoryAccess> carried;
  llvm::MapVector<Value, SmallVector<MemoryAccess>> byArray;
  for (const MemoryAccess &access : accessesIn(loop))
    if (loop.isDefinedOutsideOfLoop(access.array()))
      byArray[access.array()].push_back(access);
  for (ArrayRef<MemoryAccess> accesses : llvm::make_second_range(byArray)) {
    if (llvm::none_of(accesses, std::mem_fn(&MemoryAccess::isStore)) ||
        shareSubscript(accesses, loop))
      continue;
    SmallVector<isl::map> relations;
    isl::union_map written = isl::union_map::empty(isl.ctx());
    for (const MemoryAccess &access : accesses) {
      relations.push_back(
          accessRelation(isl, access, loop.getBody(), loop.getInductionVar()));
      if (access.isStore())
        written = written.unite(relations.back());
    }
    isl::union_map writers = written.coalesce().reverse();
    isl::map same = isl::map::identity(
        isl::space::unit(isl.ctx()).add_unnamed_tuple(1).map_from_set());
    for (auto [access, relation] : llvm::zip_equal(accesses, relations))
      if (!relation.apply_range(writers).is_subset(same).is_true()) {
        carried.push_back(access);
        break;
      }
    if (carried.size() == most)
      break;
  }
  return carried;
}

std::optional<std::string> dspc::whyNotParallel(AffineForOp loop) {
  if (!isModelled(loop))
    return notModelled.str();
  if (loop.getNumResults() != 0)
    return "each iteration hands a value to the next";
  Isl isl;
  SmallVector<MemoryAccess> carried = findCarriedAccesses(isl, loop, 1);
  if (isl.failed())
    return "its analysis needs more than the budget";
  if (!carried.empty())
    return "its iterations depend on each other through " +
           quoted(carried.front().operation()->getLoc(), "an array");
  return std::nullopt;
}

std::optional<int64_t> dspc::maxTrips(Isl &isl, AffineForOp loop) {
  std::optional<Window> window =
      windowAround(isl.domainOf(loop.getBody()->getTerminator())
                       .unbind_params(isl.tuple(loop.getInductionVar())));
  if (!window)
    return std::nullopt;
  return llvm::divideCeilSigned(window->size, loop.getStepAsInt());
}

//===- SplitBorders.cpp - Give the inside of a loop its own copy ----------===//
//
//   for x in [0, n)                    for x in [0, r): as before
//     for k in [-r, r]        =>       for x in [r, n - r)
//       a[clamp(x + k)]                  for k: a[x + k]
//                                      for x in [n - r, n): as before
//
//===----------------------------------------------------------------------===//

#include "passes/polyhedral/Dependences.h"
#include "passes/polyhedral/LoopGenerator.h"
#include "passes/schedule/Passes.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/IR/IRMapping.h"

namespace dspc {
#define GEN_PASS_DEF_SPLITBORDERSPASS
#include "passes/schedule/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Each split makes three copies of a body of at most this many ops.
static constexpr size_t maxBodySize = 200;
/// A side of a condition that is never longer than this is a border.
static constexpr int64_t maxBorder = 16;

/// Replaces each condition in `root` that always goes one way.
static void removeDecidedBranches(Operation *root) {
  Isl isl;
  SmallVector<std::pair<AffineIfOp, bool>> decided;
  root->walk([&](AffineIfOp branch) {
    isl::set domain = isl.domainOf(branch),
             taken = isl.holds(branch.getIntegerSet(), branch.getOperands());
    if (bool always = domain.is_subset(taken).is_true();
        always || domain.is_disjoint(taken).is_true())
      decided.emplace_back(branch, always);
  });
  for (auto [branch, always] : decided) {
    for (Block &block :
         always ? branch.getThenRegion() : branch.getElseRegion()) {
      branch->replaceAllUsesWith(block.getTerminator()->getOperands());
      block.getTerminator()->erase();
      branch->getBlock()->getOperations().splice(branch->getIterator(),
                                                 block.getOperations());
    }
    branch.erase();
  }
}

/// The counter values of `loop` for which the conditions that follow it go
/// their usual way throughout an iteration. Null if there is no such range to
/// gain.
static isl::set findInside(Isl &isl, AffineForOp loop) {
  Value counter = loop.getInductionVar();
  isl::set all = isl.domainOf(loop.getBody()->getTerminator()), inside = all;
  auto isLong = [&](const isl::set &part) {
    isl.weigh(part);
    isl::set values = part.unbind_params(isl.tuple(counter));
    isl::set far = isl::set::universe(values.space())
                       .lower_bound_si(isl::dim::set, 0, maxBorder);
    return isl::manage(isl_set_sum(values.copy(), far.release()))
        .is_disjoint(values)
        .is_false();
  };
  loop.getBody()->walk<WalkOrder::PreOrder>([&](AffineIfOp branch) {
    if (!llvm::is_contained(composed(constraintsOf(branch)).operands, counter))
      return;
    SmallVector<Value> inner = countersAround(branch, loop.getBody());
    isl::set reached = isl.domainOf(branch),
             taken = isl.holds(branch.getIntegerSet(), branch.getOperands());
    // A remainder never settles, and is slow to project.
    if (!reached.intersect(taken).involves_locals().is_false())
      return;
    auto without = [&](const isl::set &instances) {
      return inside.subtract(isl.forSome(instances, inner).remove_divs())
          .coalesce();
    };
    isl::set always = without(reached.subtract(taken)),
             never = without(reached.intersect(taken));
    if (isLong(always) != isLong(never))
      inside = isLong(always) ? always : never;
  });
  bool gains = all.is_subset(inside).is_false() &&
               count(inside.n_basic_set()) == 1 &&
               inside.involves_locals().is_false();
  return gains ? inside : isl::set();
}

/// Returns the loops of the inside, or fails with the version half rewritten.
static FailureOr<SmallVector<AffineForOp>> split(AffineForOp loop) {
  Isl isl;
  size_t size = 0;
  loop.walk([&](Operation *) { ++size; });
  isl::set inside = loop.getNumResults() == 0 && size <= maxBodySize
                        ? findInside(isl, loop)
                        : isl::set();
  if (inside.is_null() || isl.failed())
    return SmallVector<AffineForOp>{loop};

  auto instances = [&](const isl::set &part) {
    return part.unbind_params(
        isl.tuple(loop.getInductionVar(), isl.id("body")));
  };
  isl::set middle = instances(inside),
           rest = instances(isl.domainOf(loop.getBody()->getTerminator()))
                      .subtract(middle);
  isl::set after =
      rest.intersect(middle.apply(isl::map::lex_lt(middle.space())));
  const isl::set parts[] = {rest.subtract(after).coalesce(), middle,
                            after.coalesce()};

  SmallVector<AffineForOp> insides;
  for (const isl::set &part : parts) {
    auto copyBody = [&](OpBuilder &b, const isl::id &,
                        const AppliedMap &value) {
      auto counter =
          AffineApplyOp::create(b, loop.getLoc(), value.map, value.operands);
      IRMapping copies;
      copies.map(loop.getInductionVar(), counter.getResult());
      for (Operation &op : loop.getBody()->without_terminator())
        b.clone(op, copies);
      inlineApply(counter);
    };
    auto decorate = [&](AffineForOp copy, unsigned, ArrayRef<isl::id>) {
      copy.getInductionVar().setLoc(loop.getInductionVar().getLoc());
      if (&part == &parts[1])
        insides.push_back(copy);
      else
        copy->setAttr(spec::borderAttrName, UnitAttr::get(loop.getContext()));
    };
    auto order = isl::multi_aff::identity_on_domain(part.space())
                     .reset_range_tuple_id()
                     .to_multi_union_pw_aff();
    if (part.is_empty().is_false())
      generateLoops(isl,
                    isl::schedule::from_domain(part)
                        .insert_partial_schedule(order)
                        .root()
                        .child(0)
                        .as<isl::schedule_node_band>()
                        .member_set_ast_loop_atomic(0)
                        .schedule(),
                    loop, {copyBody, decorate});
  }
  if (isl.failed())
    return failure();
  loop->getParentOfType<spec::VersionOp>().setInformed(true);
  loop.erase();
  llvm::for_each(insides, removeDecidedBranches);
  return insides;
}

static LogicalResult splitIn(Block &block) {
  for (AffineForOp loop : llvm::to_vector(block.getOps<AffineForOp>())) {
    if (!loop.walk([](AffineIfOp) { return WalkResult::interrupt(); })
             .wasInterrupted() ||
        !isModelled(loop))
      continue;
    FailureOr<SmallVector<AffineForOp>> insides = split(loop);
    if (failed(insides) || llvm::any_of(*insides, [](AffineForOp inside) {
          return failed(splitIn(*inside.getBody()));
        }))
      return failure();
  }
  return success();
}

namespace {
struct SplitBorders : dspc::impl::SplitBordersPassBase<SplitBorders> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      if (succeeded(splitIn(version.getCode()))) {
        eraseDeadOps(version);
        continue;
      }
      remarkRejected(version, {Blocker::Unsupported,
                               "its borders are too complex to write out"});
      version.revert();
    }
  }
};
} // namespace

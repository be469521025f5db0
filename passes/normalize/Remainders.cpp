//===- Remainders.cpp - Join the remainder of an unrolled loop to it ------===//

#include "passes/normalize/Copies.h"
#include "passes/normalize/Ranges.h"
#include "passes/normalize/Slice.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

namespace {
/// A loop or a condition, as a block that runs some number of times.
struct Piece {
  Operation *op;
  Block *body;
  /// What it is given, and what its body starts from.
  SmallVector<Value> given, inputs;
};

/// A loop with neighbours on one side.
class Chain {
public:
  Chain(AffineForOp loop, bool isForwards);
  /// Takes as many neighbours as leave the loop with affine bounds.
  bool join();

private:
  bool extend();
  std::optional<SmallVector<unsigned>> orderOf(const Piece &piece) const;
  isl::pw_aff boundOf(AffineForOp loop, bool isUpper);

  struct Link {
    Operation *op;
    isl::pw_aff begin, end;
    /// The values at the far end, in the order in which the loop carries them.
    SmallVector<Value> values;
  };

  Isl isl = Isl(defaultRaisingBudget);
  AffineForOp loop;
  bool isForwards;
  SmallVector<Link, 0> links;
};
} // namespace

static std::optional<Piece> asPiece(Operation *op) {
  if (!isa_and_present<AffineForOp, AffineIfOp>(op) || !canSlice(op))
    return std::nullopt;
  if (auto loop = dyn_cast<AffineForOp>(op))
    return isPlainLoop(loop)
               ? std::optional(
                     Piece{op, loop.getBody(), loop.getInits(),
                           SmallVector<Value>(loop.getRegionIterArgs())})
               : std::nullopt;
  auto branch = cast<AffineIfOp>(op);
  if (!branch.hasElse())
    return Piece{op, branch.getThenBlock(), {}, {}};
  Block *busy = branch.getThenBlock(), *idle = branch.getElseBlock();
  if (!idle->without_terminator().empty())
    std::swap(busy, idle);
  SmallVector<Value> passed = idle->getTerminator()->getOperands();
  return idle->without_terminator().empty()
             ? std::optional(Piece{op, busy, passed, passed})
             : std::nullopt;
}

/// Moves a condition that ends the work of `branch` behind it, and returns it.
static AffineIfOp unnest(AffineIfOp branch) {
  Block *body = branch.getThenBlock();
  auto inner =
      dyn_cast_if_present<AffineIfOp>(body->getTerminator()->getPrevNode());
  std::optional<Piece> own = asPiece(branch), last = asPiece(inner);
  if (!own || !last || own->body != body ||
      last->body != inner.getThenBlock() ||
      !llvm::equal(inner.getResults(), body->getTerminator()->getOperands()))
    return nullptr;
  SetVector<Value> used(llvm::from_range, inner.getOperands());
  getUsedValuesDefinedAbove(inner->getRegions(), used);
  if (llvm::any_of(used, [&](Value value) {
        return value.getParentBlock() == body &&
               !llvm::is_contained(last->given, value);
      }))
    return nullptr;
  SmallVector<bool> equalities(branch.getIntegerSet().getEqFlags());
  llvm::append_range(equalities, inner.getIntegerSet().getEqFlags());
  auto [map, operands] = listOf(constraintsOf(branch), constraintsOf(inner));
  if (llvm::SmallDenseSet<Value>(llvm::from_range, last->given).size() !=
          last->given.size() ||
      llvm::any_of(last->given,
                   [&](Value value) { return value.getParentBlock() != body; }))
    return nullptr;
  inner.setConditional(IntegerSet::get(map.getNumDims(), map.getNumSymbols(),
                                       map.getResults(), equalities),
                       operands);
  body->getTerminator()->setOperands(last->given);
  inner->moveAfter(branch);
  branch->replaceAllUsesWith(inner);
  for (auto [value, result] : llvm::zip_equal(last->given, branch.getResults()))
    value.replaceUsesWithIf(result, [&](OpOperand &use) {
      return inner->isAncestor(use.getOwner());
    });
  return inner;
}

isl::pw_aff Chain::boundOf(AffineForOp of, bool isUpper) {
  AppliedMap lower = lowerBoundOf(of), upper = upperBoundOf(of);
  isl::pw_aff begin = isl.apply(lower.map, lower.operands).front();
  if (!isUpper)
    return begin;
  SmallVector<isl::pw_aff> ends = isl.apply(upper.map, upper.operands);
  for (const isl::pw_aff &end : llvm::drop_begin(ends))
    ends.front() = ends.front().min(end);
  return ends.front().max(begin).gist(isl.domainOf(of)).coalesce();
}

Chain::Chain(AffineForOp loop, bool isForwards)
    : loop(loop), isForwards(isForwards) {
  links.push_back({loop, boundOf(loop, false), boundOf(loop, true),
                   isForwards ? ValueRange(loop.getResults())
                              : ValueRange(loop.getInits())});
}

/// For each value that the loop carries, its position in `piece`; nothing
/// unless they all pass straight between that and the last link.
std::optional<SmallVector<unsigned>> Chain::orderOf(const Piece &piece) const {
  const Link &last = links.back();
  SmallVector<Value> facing =
      isForwards ? piece.given : SmallVector<Value>(piece.op->getResults());
  Operation *reader = isForwards ? piece.op : last.op;
  llvm::SetVector<unsigned, SmallVector<unsigned>> order;
  for (Value value : last.values) {
    auto *at = llvm::find(facing, value);
    if (at == facing.end() || !order.insert(at - facing.begin()) ||
        llvm::any_of(value.getUsers(), [&](Operation *user) {
          return isa<AffineForOp>(reader) ? user != reader
                                          : !reader->isAncestor(user);
        }))
      return std::nullopt;
  }
  return order.size() == facing.size() ? std::optional(order.takeVector())
                                       : std::nullopt;
}

bool Chain::extend() {
  Link last = links.back();
  Operation *op = last.op;
  do
    op = isForwards ? op->getNextNode() : op->getPrevNode();
  while (op && op->getNumRegions() == 0 && isMemoryEffectFree(op));
  std::optional<Piece> piece = asPiece(op);
  std::optional<SmallVector<unsigned>> order =
      piece ? orderOf(*piece) : std::nullopt;
  if (!piece || !order)
    return false;
  auto sorted = [&](ValueRange values) {
    return llvm::map_to_vector(
        *order, [&](unsigned position) { return values[position]; });
  };
  std::optional<Copies> copies =
      Copies::find(loop, *piece->body, sorted(piece->inputs),
                   sorted(piece->body->getTerminator()->getOperands()));
  if (!copies)
    return false;

  isl::pw_aff trips, done = isl.constant(0);
  if (auto rest = dyn_cast<AffineForOp>(op)) {
    trips = boundOf(rest, true).sub(boundOf(rest, false));
    done = isl.index(rest.getInductionVar()).sub(boundOf(rest, false));
  } else {
    trips = isl::manage(isl_set_indicator_function(
        isl.domainOf(piece->body->getTerminator()).release()));
  }
  isl::pw_aff length = trips.scale(copies->count());
  auto simple = [&](const isl::pw_aff &bound) {
    return bound.intersect_params(isl.domainOf(loop)).coalesce();
  };
  Link link = isForwards ? Link{op, last.begin, simple(last.end.add(length)),
                                sorted(op->getResults())}
                         : Link{op, simple(last.begin.sub(length)), last.end,
                                sorted(piece->given)};
  if (!copies->runFrom(isl, (isForwards ? last.end : link.begin)
                                .add(done.scale(copies->count()))))
    return false;
  links.push_back(std::move(link));
  return true;
}

bool Chain::join() {
  while (std::ssize(links) <= maxCopies && extend()) {
  }
  isl.renewBudget();
  Value counter = loop.getInductionVar();
  isl::pw_aff value = isl.index(counter);
  std::optional<LoopRange> range;
  while (links.size() > 1 &&
         !(range = findRange(isl,
                             value.ge_set(links.back().begin)
                                 .intersect(value.lt_set(links.back().end))
                                 .unbind_params(isl.tuple(counter)),
                             loop)))
    links.pop_back();
  if (!range || range->lower.map.getNumResults() != 1)
    return false;

  if (isForwards)
    for (auto [last, result] :
         llvm::zip_equal(links.back().values, loop.getResults()))
      last.replaceAllUsesWith(result);
  else
    loop.getInitsMutable().assign(links.back().values);
  for (Link &link : llvm::drop_begin(links))
    link.op->dropAllReferences();
  for (Link &link : llvm::drop_begin(links))
    link.op->erase();
  setRange(loop, *range);
  return true;
}

bool dspc::joinRemainders(AffineForOp loop) {
  Operation *next = loop->getNextNode();
  while (next->getNextNode() && next->getNumRegions() == 0)
    next = next->getNextNode();
  for (auto branch = dyn_cast<AffineIfOp>(next); branch;)
    branch = unnest(branch);
  bool hasHead = Chain(loop, /*isForwards=*/false).join();
  return Chain(loop, /*isForwards=*/true).join() || hasHead;
}

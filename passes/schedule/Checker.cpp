//===- Checker.cpp - Prove that new loops do what the old ones did --------===//
//
// An instance's time is read off the IR: its place in each block around it,
// with the counter of each loop in between. Old and new times are then compared
// for all pairs of instances that touch one element.
//
//===----------------------------------------------------------------------===//

#include "passes/schedule/Checker.h"

#include "passes/polyhedral/Dependences.h"
#include "passes/polyhedral/Updates.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

namespace {
class Checker {
public:
  Checker(Block &block, ArrayRef<Moved> moved) : block(block), moved(moved) {}

  std::optional<std::string> run() {
    std::optional<std::string> fault = findFault();
    return isl.failed() ? "it needs more than the budget" : fault;
  }

private:
  /// One copy of some ops, or the ops themselves.
  struct Site {
    Operation *op;
    SmallVector<AffineForOp> loops;
    /// From the old counters to those of `loops`.
    isl::map counters;
  };

  struct Part {
    SmallVector<MemoryAccess> accesses;
    SmallVector<isl::map> elements = {};
    std::optional<Update> update = {};
    Site old = {};
    SmallVector<Site, 1> sites = {};
  };

  Site siteOf(Operation *op, ValueRange values) {
    SmallVector<Value> own = countersAround(op, &block);
    isl::multi_id old(
        isl::space::unit(isl.ctx()).add_unnamed_tuple(values.size()), [&] {
          isl::id_list names(isl.ctx(), 0);
          for (size_t i : llvm::seq(values.size()))
            names = names.add(isl.id("old" + Twine(i)));
          return names;
        }());
    isl::set runs = isl.domainOf(op);
    for (auto [i, value] : llvm::enumerate(values))
      runs = runs.intersect(
          isl.index(value).eq_set(isl.parameter(old.at(static_cast<int>(i)))));
    return {
        op, loopsAround(op, &block),
        runs.unbind_params(isl.tuple(own)).unbind_params_insert_domain(old)};
  }

  static size_t sharedLoops(const Site &lhs, const Site &rhs) {
    return llvm::mismatch(lhs.loops, rhs.loops).first - lhs.loops.begin();
  }

  static bool standsBefore(const Site &lhs, const Site &rhs) {
    return lhs.op != rhs.op && precedes(lhs.op, rhs.op);
  }

  /// Those of `pairs` of counters in which `from` runs before `to`, or not.
  static isl::map inOrder(const isl::map &pairs, const Site &from,
                          const Site &to, bool isBefore) {
    bool isEarlier = standsBefore(from, to);
    auto order =
        isBefore ? (isEarlier ? isl_map_lex_le_first : isl_map_lex_lt_first)
                 : (isEarlier ? isl_map_lex_gt_first : isl_map_lex_ge_first);
    return pairs.intersect(
        isl::manage(order(pairs.space().release(), sharedLoops(from, to))));
  }

  /// Whether some of `pairs` may run on two threads at once.
  static bool mayRace(isl::map pairs, const Site &from, const Site &to) {
    for (int level : llvm::seq(static_cast<int>(sharedLoops(from, to)))) {
      isl::map together =
          pairs.equate(isl::dim::in, level, isl::dim::out, level);
      if (from.loops[level]->hasAttr(spec::threadsAttrName) &&
          !pairs.is_subset(together).is_true())
        return true;
      pairs = together;
    }
    return false;
  }

  static bool runsOnce(const Part &part) {
    isl::set left = part.old.counters.domain();
    for (const Site &site : part.sites) {
      isl::set instances = site.counters.domain();
      isl::map repeats = site.counters.reverse().apply_range(site.counters);
      if (!inOrder(repeats, site, site, true).is_empty().is_true() ||
          !instances.is_subset(left).is_true())
        return false;
      left = left.subtract(instances);
    }
    return left.is_empty().is_true();
  }

  /// The pairs of instances, in their old order, that touch one element and
  /// write it. Those of two updates of one kind are `free`, the rest `bound`.
  struct Conflicts {
    isl::map bound, free;
  };
  Conflicts conflictsOf(const Part &from, const Part &to) {
    isl::map none = isl::map::empty(
        isl::map::from_domain_and_range(from.old.counters.domain(),
                                        to.old.counters.domain())
            .space());
    Conflicts found = {none, none};
    auto isUpdate = [](const Part &part, const MemoryAccess &access) {
      return part.update &&
             (access.isStore() || access.operation() == part.update->load);
    };
    for (auto [first, source] : llvm::zip_equal(from.accesses, from.elements))
      for (auto [second, sink] : llvm::zip_equal(to.accesses, to.elements)) {
        if (first.array() != second.array() ||
            (!first.isStore() && !second.isStore()))
          continue;
        bool commute = isUpdate(from, first) && isUpdate(to, second) &&
                       from.update->kind == to.update->kind;
        isl::map &pairs = commute ? found.free : found.bound;
        pairs = pairs.unite(source.apply_range(sink.reverse()));
      }
    for (isl::map *pairs : {&found.bound, &found.free})
      *pairs = inOrder(pairs->coalesce(), from.old, to.old, true).coalesce();
    return found;
  }

  std::optional<std::string> checkOrder(const Part &from, const Part &to) {
    auto [bound, free] = conflictsOf(from, to);
    for (const Site &first : from.sites)
      for (const Site &second : to.sites) {
        auto placed = [&](const isl::map &pairs) {
          return pairs.apply_domain(first.counters)
              .apply_range(second.counters);
        };
        if (standsBefore(first, second) && sharedLoops(first, second) == 0)
          continue;
        isl::map pairs = placed(bound);
        if (!inOrder(pairs, first, second, false).is_empty().is_true())
          return "two accesses to one element have changed places";
        if (hasThreads && mayRace(pairs.unite(placed(free)), first, second))
          return "two threads may touch one element";
      }
    return std::nullopt;
  }

  std::optional<std::string> findFault() {
    hasThreads = !loopsWith(block, spec::threadsAttrName).empty();
    DenseSet<Value> written;
    for (const Moved &each : moved)
      for (Operation *op : each.ops)
        for (const MemoryAccess &access : accessesIn(op))
          if (access.isStore())
            written.insert(access.array());

    SmallVector<Part, 0> parts;
    for (const Moved &each : moved) {
      Part &part = parts.emplace_back();
      SmallVector<Value> counters = countersAround(each.ops.front(), &block);
      for (Operation *op : each.ops)
        llvm::append_range(part.accesses, accessesIn(op));
      part.update = findUpdate(part.accesses);
      llvm::erase_if(part.accesses, [&](const MemoryAccess &access) {
        return !written.contains(access.array());
      });
      for (const MemoryAccess &access : part.accesses)
        part.elements.push_back(accessRelation(isl, access, &block, counters));
      part.old = siteOf(each.ops.front(), counters);
    }
    // The new bounds may be minima and choices among the old ones.
    isl.expandSymbols();
    for (auto [part, each] : llvm::zip_equal(parts, moved)) {
      for (const Moved::Copy &copy : each.copies)
        part.sites.push_back(siteOf(copy.first, copy.counters));
      if (!runsOnce(part))
        return "an iteration does not run exactly once";
    }
    for (const Part &from : parts)
      for (const Part &to : parts)
        if (std::optional<std::string> fault = checkOrder(from, to))
          return fault;
    return std::nullopt;
  }

  Block &block;
  ArrayRef<Moved> moved;
  Isl isl;
  bool hasThreads = false;
};
} // namespace

std::optional<std::string> dspc::checkLoops(Block &block,
                                            ArrayRef<Moved> moved) {
  return Checker(block, moved).run();
}

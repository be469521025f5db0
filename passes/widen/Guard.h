//===- Guard.h - What a version assumes, and the code that checks it ------===//

#ifndef DSPC_PASSES_WIDEN_GUARD_H
#define DSPC_PASSES_WIDEN_GUARD_H

#include "dialects/spec/Spec.h"
#include "passes/polyhedral/IslExprs.h"
#include "passes/widen/Pointers.h"

namespace dspc {

/// Builds the guard of `version`, which is to stand for the ops of `nest`.
/// Those ops are only read.
class Guard {
public:
  /// With `speculate`, a load that addresses or bounds need counts as invariant
  /// if only a run-time test can tell whether it is overwritten.
  Guard(Isl &isl, llvm::ArrayRef<mlir::Operation *> nest,
        spec::VersionOp version, bool speculate);

  /// When the ops of a block in the nest run, as far as that is affine.
  struct Reach {
    isl::set domain;
    /// When they are sure to; null under a condition on more than counters.
    isl::set sure;
    /// Whether they run in all of `domain`.
    bool isExact = true;
    /// Whether a test of counters leads there, which may well never hold.
    bool isBranched = false;
  };
  void setReach(mlir::Block *block, Reach reach) {
    reaches[block] = std::move(reach);
  }
  Reach reachOf(mlir::Block *block) const { return reaches.lookup(block); }

  /// The isl parameter for a loop's counter.
  isl::pw_aff addCounter(mlir::Value counter);
  bool isCounter(mlir::Value value) const { return counters.contains(value); }

  /// Whether the nest has a loop that `index` does not follow.
  bool hasOtherCounter(const isl::pw_aff &index);

  /// The isl parameter for a value that may differ each time it is computed.
  isl::pw_aff addData(mlir::Value value);

  enum class Overwrite : uint8_t { Never, Maybe, Surely };
  /// Whether `writer`, or else any op of the nest, changes what `load` reads.
  Overwrite overwriteOf(mlir::Operation *load,
                        mlir::Operation *writer = nullptr) const;
  /// Whether `op` runs once, before anything is written.
  bool comesFirst(mlir::Operation *op) const;
  /// Whether it takes a test to show that a hoisted `load` is not overwritten.
  bool isSpeculated(mlir::Operation *load) const {
    return !comesFirst(load) && overwriteOf(load) != Overwrite::Never;
  }
  /// Whether the first run of `op` depends on a load that a store may have
  /// changed by then. The guard would see the older value, and learn that only
  /// from its last tests.
  bool reliesOnStaleLoad(mlir::Operation *op);

  bool contains(mlir::Value value) const;
  /// Whether `value` is the same throughout the nest and can be had before it.
  bool isInvariant(mlir::Value value);
  /// An invariant `value`, computed in the guard. Equal computations give the
  /// same value.
  mlir::Value hoist(mlir::Value value);
  /// What `hoist` has made of a load, if anything.
  mlir::Value hoistedLoad(mlir::Operation *op) const;
  /// The isl parameter for an invariant integer. Only a narrow one
  /// `isUnsigned`.
  isl::pw_aff symbol(mlir::Value value, bool isUnsigned = false);
  /// No symbol is larger than this.
  int64_t symbolLimit() const { return limit; }

  /// What is known of the symbols past the guard.
  const isl::set &assumptions() const { return assumed; }
  /// Drops what was assumed since `assumptions` returned `earlier`.
  void retract(const isl::set &earlier);
  /// Whether `condition` is known to hold throughout `domain`.
  bool proves(const isl::set &condition, const isl::set &domain) const {
    return domain.intersect(assumed).is_subset(condition).is_true();
  }
  /// Assumes that it does, unless that leaves only special sizes or none.
  bool assume(const isl::set &condition, const isl::set &domain);
  /// Notes the symbols that a loop's bound is made of.
  void noteSizes(const isl::pw_aff &trips);
  /// Notes a counter whose loop runs a fraction of such a size.
  void noteUnrolled(mlir::Value counter) {
    tiles.insert(counter);
    unrolled.insert(counter);
  }
  /// Whether `index` has such a counter, or one that moves a bound in large
  /// steps.
  bool followsTile(const isl::pw_aff &index);
  /// Whether `assumptions` allow only small values of one of those.
  bool keepsSizeSmall(const isl::set &assumptions) const;
  /// Assumes that `domain` is not empty, whatever that takes.
  void insistOn(const isl::set &domain) {
    assumed = assumed.intersect(forSomeCounters(domain)).coalesce();
  }
  /// Assumes that `domain` is not empty, if that is simple to say.
  void assumeEntered(const isl::set &domain);
  /// The values of the symbols for which `set` holds for some counters.
  isl::set forSomeCounters(const isl::set &set) {
    return isl.forSome(set, variables.getArrayRef());
  }

  /// Checks what has been assumed so far.
  void requireAssumptions();
  void require(mlir::Value condition, const llvm::Twine &reason);

  /// The values that `function` takes on `domain`, or more. For a table that
  /// the guard reads, it must not reach further than they do.
  isl::set image(const isl::pw_aff &function, const isl::set &domain,
                 bool isTable = false);
  /// A function of the symbols, as an index at the end of the guard.
  mlir::Value compute(const isl::pw_aff &function);
  /// Inserts at the end of the guard.
  mlir::ImplicitLocOpBuilder &builder() { return end; }

private:
  void noteShaping(mlir::Value value);
  bool contains(mlir::Operation *op) const;
  /// Whether `op`, if it is sure to run at all, does so before any loop around
  /// it repeats.
  bool runsInFirstIteration(mlir::Operation *op);
  /// When the nest is sure to run `op` on the operands that the guard would
  /// compute; null if that is not known.
  isl::set whenRunAlike(mlir::Operation *op);
  /// When the guard can run `op` without a trap that the nest would not have;
  /// null if that is not known.
  isl::set whenSafe(mlir::Operation *op);
  /// What is assumed of the parameters of `space`. Every other symbol would
  /// slow down all that is done with it.
  isl::set assumptionsOn(const isl::space &space);
  bool isSpecialCase(const isl::set &narrowed) const;
  mlir::Operation *findPlaced(mlir::Operation *op) const;
  /// Inserts `op`, or returns the result of an equal op that is there already.
  mlir::Value place(mlir::Operation *op, bool isSpeculatable);

  Isl &isl;
  llvm::SmallPtrSet<mlir::Operation *, 8> nest;
  spec::VersionOp version;
  mlir::ImplicitLocOpBuilder end;
  int64_t limit;
  llvm::SmallVector<mlir::Operation *> accesses, writers;
  /// What addresses, bounds and expectations are computed from.
  llvm::DenseSet<mlir::Value> shaping;
  llvm::DenseMap<mlir::Block *, Reach> reaches;
  llvm::SetVector<mlir::Value> counters, variables, symbols, sizes, tiles,
      unrolled;
  llvm::DenseMap<mlir::Value, bool> invariants;
  llvm::DenseMap<mlir::Value, mlir::Value> hoisted;
  llvm::SmallVector<mlir::Operation *> placed;
  isl::set checked, assumed;
  mlir::Operation *firstRequirement = nullptr;
};

} // namespace dspc

#endif

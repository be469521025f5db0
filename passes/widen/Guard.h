//===- Guard.h - What a version assumes, and the code that checks it ------===//

#ifndef DSPC_PASSES_WIDEN_GUARD_H
#define DSPC_PASSES_WIDEN_GUARD_H

#include "dialects/spec/Spec.h"
#include "passes/analysis/IslExprs.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace dspc {

/// Builds the guard of `version`, which is to stand for the ops of `nest`.
/// Those ops are only read.
class Guard {
public:
  Guard(Isl &isl, llvm::ArrayRef<mlir::Operation *> nest,
        spec::VersionOp version);

  /// When the ops of a block in the nest run, as far as that is affine.
  struct Reach {
    isl::set domain;
    /// Whether no condition, affine or not, stands around the block.
    bool isUnconditional = true;
  };
  void setReach(mlir::Block *block, Reach reach) {
    reaches[block] = std::move(reach);
  }
  Reach reachOf(mlir::Block *block) const { return reaches.lookup(block); }

  /// The isl parameter for a loop's counter.
  isl::pw_aff addCounter(mlir::Value counter);
  bool isCounter(mlir::Value value) const { return counters.contains(value); }

  bool contains(mlir::Value value) const;
  /// Whether `value` is the same throughout the nest and can be had before it.
  bool isInvariant(mlir::Value value);
  /// An invariant `value`, computed in the guard. Equal computations give the
  /// same value.
  mlir::Value hoist(mlir::Value value);
  /// What `hoist` has made of a load, if anything.
  mlir::Value hoistedLoad(mlir::Operation *op) const;
  /// The isl parameter for the signed value of an invariant integer.
  isl::pw_aff symbol(mlir::Value value);
  /// No symbol is larger than this.
  int64_t symbolLimit() const { return limit; }

  /// What is known of the symbols past the guard.
  const isl::set &assumptions() const { return assumed; }
  /// Drops what was assumed since `assumptions` returned `earlier`.
  void retract(const isl::set &earlier);
  /// Assumes that `condition` holds throughout `domain`, unless it never can.
  bool assume(const isl::set &condition, const isl::set &domain);
  /// Assumes that `domain` is not empty, if that is simple to say.
  void assumeEntered(const isl::set &domain);
  /// The values of the symbols for which `set` holds for some counters.
  isl::set forSomeCounters(const isl::set &set) {
    return isl.forSome(set, counters.getArrayRef());
  }

  /// Checks what has been assumed so far.
  void requireAssumptions();
  void require(mlir::Value condition, const llvm::Twine &reason);

  /// The values that `function` takes on `domain`.
  isl::set image(const isl::pw_aff &function, const isl::set &domain) {
    return isl.image(function, domain.intersect(assumed),
                     counters.getArrayRef());
  }
  /// A function of the symbols, as an index at the end of the guard.
  mlir::Value compute(const isl::pw_aff &function);
  /// Inserts at the end of the guard.
  mlir::ImplicitLocOpBuilder &builder() { return end; }

private:
  bool isOverwritten(mlir::LLVM::LoadOp load) const;
  /// Inserts `op`, or returns the result of an equal op that is there already.
  mlir::Value place(mlir::Operation *op, bool isSpeculatable);

  Isl &isl;
  llvm::SmallPtrSet<mlir::Operation *, 8> nest;
  spec::VersionOp version;
  mlir::ImplicitLocOpBuilder end;
  int64_t limit;
  llvm::SmallVector<mlir::LLVM::StoreOp> stores;
  llvm::DenseMap<mlir::Block *, Reach> reaches;
  llvm::SetVector<mlir::Value> counters, symbols;
  llvm::DenseMap<mlir::Value, bool> invariants;
  llvm::DenseMap<mlir::Value, mlir::Value> hoisted;
  llvm::SmallVector<mlir::Operation *> placed;
  isl::set checked, assumed;
  mlir::Operation *firstRequirement = nullptr;
};

/// Whether two pointers are known to lead to different objects.
bool areDistinctObjects(mlir::Value lhs, mlir::Value rhs);

/// The pointer that `pointer` is an offset from.
mlir::Value rootOf(mlir::Value pointer);

} // namespace dspc

#endif

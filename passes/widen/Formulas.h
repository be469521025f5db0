//===- Formulas.h - Integers as formulas over counters and symbols --------===//
//
// A formula is computed in the true integers, and a machine integer of w bits
// equals its formula modulo 2^w. Addition and multiplication keep that up for
// free. Only extension, comparison and division need the two to be the same
// number, which then follows from `nsw` and `nuw` flags or is assumed.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_WIDEN_FORMULAS_H
#define DSPC_PASSES_WIDEN_FORMULAS_H

#include "passes/widen/Guard.h"
#include "support/Verdict.h"

namespace dspc {

/// `scale * index`, times the invariant `factors` that make it not affine.
struct Term {
  isl::pw_aff index;
  int64_t scale = 1;
  /// Sorted positions in `Formulas::factor`.
  llvm::SmallVector<unsigned, 2> factors = {};
  /// Whether `index` depends on a counter.
  bool varies = false;
  /// Whether `scale` is the size of a row by its C type.
  bool isRow = false;
};
using Terms = llvm::SmallVector<Term, 4>;

/// A table whose entries, times `scale` and `factors`, are bytes to add.
struct Offsets {
  mlir::Value table;
  mlir::IntegerType entry;
  int64_t scale;
  llvm::SmallVector<unsigned, 2> factors;
  bool operator==(const Offsets &) const = default;
};

/// A pointer as an invariant base and an offset in bytes.
struct Address {
  mlir::Value base;
  Terms offset;
  /// When it is used, and the range of any data in `offset`.
  isl::set domain;
  /// If set, `base` is a table, and `offset` counts from the pointer that
  /// `rowLoad` reads at this position.
  isl::pw_aff row = {};
  mlir::Operation *rowLoad = nullptr;
  /// If this is set too, `base` is the array, and `rowLoad` reads from here.
  std::optional<Offsets> offsets = {};
};

/// Fails if a scale grows too large.
bool scaleBy(Terms &terms, int64_t number);

/// Evaluates integers on behalf of an op that runs in some domain, assuming
/// what it must about that domain.
class Formulas {
public:
  Formulas(Isl &isl, Guard &guard) : isl(isl), guard(guard) {}

  /// The number that a loop's `count` is, perhaps in several pieces.
  std::optional<isl::pw_aff> tripCount(mlir::Value count, bool isUnsigned,
                                       const isl::set &domain);
  /// Where an i1 is true.
  std::optional<isl::set> condition(mlir::Value value, const isl::set &domain,
                                    bool withPieces = false);
  std::optional<Address> address(mlir::Value pointer, const isl::set &domain,
                                 bool allowRows);
  /// The same for a pointer that is moved by bytes: fixed offsets stay in the
  /// base, and the guard tests that strides are multiples of `size`.
  std::optional<Address> alignedAddress(mlir::Value pointer,
                                        const isl::set &domain, int64_t size);
  /// The same for an address that has just failed over one integer from memory,
  /// if that is an entry of a table.
  std::optional<Address> tabledAddress(mlir::Value pointer,
                                       const isl::set &domain, int64_t size);
  /// The same with each integer that cannot be followed as any of its type.
  std::optional<Address> possibleAddress(mlir::Value pointer,
                                         const isl::set &domain);

  /// Why the last of these failed, as the rest of a sentence.
  Reason explain() const;
  std::optional<isl::pw_aff> flatten(const Terms &terms) const;

  const isl::pw_aff &factor(unsigned position) const {
    return factors[position];
  }
  std::optional<unsigned> findFactor(const isl::pw_aff &function) const;

  /// Checks, in the guard, the ranges that were too much for isl: those of
  /// products such as an unsigned `i * n + j`.
  void requireRanges();

private:
  struct Formula {
    Terms terms;
    /// Whether the formula is the signed, or unsigned, reading of the value.
    bool isSigned = false, isUnsigned = false;
  };
  struct RangeCheck {
    Terms terms;
    isl::set domain;
    unsigned width;
    bool isUnsigned;
  };

  void startIn(const isl::set &newDomain, bool withPieces);
  /// The position of `function` among the factors, to which it is added if new.
  unsigned addFactor(const isl::pw_aff &function);
  std::optional<Formula> evaluate(mlir::Value value);
  std::optional<Formula> evaluateAsOnePiece(mlir::Value value);
  std::optional<Formula> evaluateOp(mlir::Operation *op);
  std::optional<Formula> evaluateRingOp(mlir::Operation *op);
  std::optional<isl::pw_aff> evaluatePiecewise(mlir::Operation *op,
                                               bool &isUnsigned);
  std::optional<isl::set> evaluateCondition(mlir::Value value);
  std::optional<Terms> multiply(Terms terms, const Terms &by,
                                mlir::Value byValue);
  std::optional<Terms> exact(mlir::Value value, bool isUnsigned);
  std::optional<isl::pw_aff> exactAffine(mlir::Value value, bool isUnsigned);
  std::optional<isl::pw_aff> remainderByVariable(mlir::Operation *op,
                                                 bool isUnsigned);
  /// Divides the one factor of `term`, and tests that nothing is left over.
  void divideFactor(Term &term, int64_t divisor, const llvm::Twine &reason);
  std::optional<Terms> divideRows(mlir::Operation *op);
  std::optional<Address> evaluateAddress(mlir::Value pointer, bool allowRows);
  /// What a branch gives for `value` throughout the domain; else `value`.
  mlir::Value settle(mlir::Value value);
  /// How far a pointer or integer that a loop has `carried` has come since its
  /// start.
  std::optional<Terms> travelOf(mlir::BlockArgument carried);
  bool addOffsets(mlir::LLVM::GEPOp op, Terms &offset);

  /// Drops what `attempt` has assumed if it gives nothing.
  template <typename Attempt> auto tentatively(Attempt attempt) {
    isl::set before = guard.assumptions();
    size_t checks = rangeChecks.size();
    auto result = attempt();
    if (!result) {
      guard.retract(before);
      rangeChecks.truncate(checks);
    }
    return result;
  }

  Isl &isl;
  Guard &guard;
  llvm::SmallVector<isl::pw_aff> factors;
  llvm::SmallVector<RangeCheck, 0> rangeChecks;
  isl::set domain;
  bool keepPieces = false, allowData = false, keepsInvariantBase = false;
  unsigned depth = 0;
  llvm::DenseMap<mlir::Value, std::optional<Formula>> known;
  mlir::Value unknown;
  /// An entry of a table, which stands for itself.
  mlir::Value entry;
  bool isEntryUnsigned = false;
  /// Whether the dividend of each remainder spans no more than its divisor.
  llvm::DenseMap<mlir::Operation *, bool> laps;
};

} // namespace dspc

#endif

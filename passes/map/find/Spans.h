//===- Spans.h - What values an integer takes in one iteration of a loop --===//
//
// Bounds are true integers, in a type twice as wide as a pointer. A machine
// integer equals such a formula modulo its width, and so equals it outright
// once the formula is known to fit.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_MAP_FIND_SPANS_H
#define DSPC_PASSES_MAP_FIND_SPANS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Dominators.h"

namespace dspc::map {

using Formula = const llvm::SCEV *;

/// `start + slope * i` in iteration `i`; the loop changes neither part.
struct Line {
  Formula start, slope;
};

/// From `low` to `high`, both included.
struct Span {
  Line low, high;

  /// An inner loop that adds `step` in each of its `count` iterations.
  struct Term {
    const llvm::Loop *loop;
    Formula step, count;
  };
  /// If set, the value is exactly a line plus these.
  std::optional<llvm::SmallVector<Term, 2>> terms = {};
};

std::optional<int64_t> constantOf(Formula formula);

/// Works out spans in one loop, and collects what they need to be true.
class Spans {
public:
  /// `trips` is the number of iterations, in any unsigned type.
  Spans(const llvm::Loop &loop, Formula trips, llvm::ScalarEvolution &evolution,
        const llvm::DominatorTree &dominators);

  /// For `value` as an instruction in `block` computes it.
  std::optional<Span> of(Formula value, const llvm::BasicBlock *block);
  /// The iterations of the inner `loop` that reach `block`.
  std::optional<Span> countOf(const llvm::Loop &loop,
                              const llvm::BasicBlock *block);
  /// `span` with both its ends on `slope`.
  Span withSlope(const Span &span, Formula slope);
  /// Its least and its greatest value in all iterations.
  std::pair<Formula, Formula> hull(const Span &span);

  /// Notes that a guard has to check `lhs <= rhs`, and returns false if that is
  /// known to fail.
  bool require(Formula lhs, Formula rhs);
  /// The same for one of two such conditions.
  bool requireEither(std::pair<Formula, Formula> one,
                     std::pair<Formula, Formula> other);
  bool proves(Formula lhs, Formula rhs) const;

  Formula number(int64_t value) const;
  Formula widen(Formula value) const;
  Formula add(Formula lhs, Formula rhs) const;
  Formula add(Formula lhs, int64_t rhs) const { return add(lhs, number(rhs)); }
  Formula subtract(Formula lhs, Formula rhs) const;
  Formula multiply(Formula lhs, Formula rhs) const;
  /// `value`, or a guess where it is no constant.
  double estimate(Formula value, double guess) const;

  const llvm::Loop &loop;
  llvm::ScalarEvolution &evolution;
  const llvm::DominatorTree &dominators;
  llvm::IntegerType *wide;
  Formula trips;
  /// In each, one formula at least must not be negative.
  std::vector<llvm::SmallVector<Formula, 2>> conditions;

private:
  std::optional<Span> evaluate(Formula value, const llvm::BasicBlock *block);
  std::optional<Span> ofWalk(const llvm::SCEVAddRecExpr &walk,
                             const llvm::BasicBlock *block);
  std::optional<Span> ofExactly(Formula value, bool isUnsigned,
                                const llvm::BasicBlock *block);
  std::optional<Span> ofExtreme(const llvm::SCEVMinMaxExpr &extreme,
                                const llvm::BasicBlock *block);
  std::optional<Span> ofQuotient(const llvm::SCEVUDivExpr &quotient,
                                 const llvm::BasicBlock *block);
  std::optional<Span> scale(Span span, Formula factor);
  Span sum(const Span &lhs, const Span &rhs) const;
  Span between(Formula low, Formula high) const;
  /// Of `slope * i`.
  std::pair<Formula, Formula> sweep(Formula slope) const;

  unsigned depth = 0;
};

} // namespace dspc::map

#endif

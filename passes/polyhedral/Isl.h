//===- Isl.h - Affine IR as isl sets --------------------------------------===//
//
// Every value, counter or symbol, is an isl parameter. A domain is then a set
// of parameters, whatever its depth, and `unbind_params` turns the counters of
// interest into dimensions.
//
// Once the budget is spent, isl returns null objects and error booleans, which
// flow through its operations. So callers test with `is_true()` or
// `is_false()`, and ask `failed()` before they act on any answer.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_POLYHEDRAL_ISL_H
#define DSPC_PASSES_POLYHEDRAL_ISL_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/Operation.h"

#include "isl/isl-noexceptions.h"

#include <memory>
#include <optional>

namespace dspc {

/// The isl operations that one analysis of one nest may use: about a second.
constexpr unsigned defaultIslBudget = 3'000'000;
/// Less for raising, which every nest goes through.
constexpr unsigned defaultRaisingBudget = 500'000;

/// An isl context. It must outlive every isl object made from it.
class Isl {
public:
  explicit Isl(unsigned budget = defaultIslBudget);

  isl::ctx ctx() const { return context.get(); }
  /// Whether the budget ran out or something could not be modelled.
  bool failed() const;
  void fail() { gaveUp = true; }
  /// Starts the budget anew, and forgets if it had run out.
  void renewBudget();
  /// Divides the budget by the `weightOf` a set that the analysis will work on,
  /// if it is the heaviest so far.
  void weigh(const isl::set &set);

  isl::id id(mlir::Value value);
  isl::id id(const llvm::Twine &name) const;
  /// The value behind `id`; null if it stands for none.
  static mlir::Value valueOf(const isl::id &id);
  isl::multi_id tuple(mlir::ValueRange values, const isl::id &name = {});

  isl::set universe() const;
  isl::pw_aff constant(int64_t number) const;
  isl::pw_aff parameter(const isl::id &id) const;
  /// From now on, an index that is not a parameter yet is also seen through the
  /// ops that `IslExprs` computes symbols with.
  void expandSymbols() { expandsSymbols = true; }
  /// An index value, seen through constants and `affine.apply`.
  isl::pw_aff index(mlir::Value value);
  llvm::SmallVector<isl::pw_aff> apply(mlir::AffineMap map,
                                       mlir::ValueRange operands);
  isl::set holds(mlir::IntegerSet set, mlir::ValueRange operands);

  /// When `op` runs: the bounds and affine conditions around it, and the
  /// `spec.satisfies` requirements of its version. Other conditions are taken
  /// to hold. The answer is remembered, so no block may be erased meanwhile.
  isl::set domainOf(mlir::Operation *op);

  /// `set` with some value chosen for each of `values`. The result is weighed.
  isl::set forSome(isl::set set, mlir::ValueRange values);
  /// How far a superset may reach beyond the values. Exact ends may have
  /// divisions; tight ones are as close as they can be without.
  enum class Ends : uint8_t { Loose, Tight, Exact };
  /// The one-dimensional set of what `function` gives as `counters` range over
  /// `domain`, or a superset.
  isl::set image(const isl::pw_aff &function, const isl::set &domain,
                 mlir::ValueRange counters, Ends ends = Ends::Loose);

private:
  /// Null for an op that `IslExprs` does not make.
  isl::pw_aff expand(mlir::Operation *symbol);
  isl::set truthOf(mlir::Value condition);
  isl::set conditionOf(mlir::Block *block);
  isl::set requirementsOf(mlir::Operation *version);
  isl::pw_aff convert(mlir::AffineExpr expr, unsigned dims,
                      mlir::ValueRange operands);

  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> context;
  unsigned budget;
  llvm::DenseMap<mlir::Value, unsigned> numbers;
  llvm::DenseMap<mlir::Block *, isl::set> domains;
  bool gaveUp = false, expandsSymbols = false;
};

/// An isl count; 0 after an error.
inline unsigned count(isl::size size) {
  return static_cast<unsigned>(std::max(size.release(), 0));
}

/// Shows `visit` the absolute values of each constraint's coefficients, and
/// whether it is an equality.
void forEachConstraint(
    const isl::basic_set &set,
    llvm::function_ref<void(llvm::ArrayRef<double>, bool)> visit);

/// How much longer than usual one of isl's operations takes on `sets`: 1 for
/// those of ordinary loops. isl counts its steps, but neither the size of the
/// tables that they go over nor that of the numbers in them.
double weightOf(const isl::union_set &sets);

/// The value of `number`, if it is an integer that fits.
std::optional<int64_t> toInteger(const isl::val &number);

/// The value of `function`, if it has the same one everywhere.
std::optional<int64_t> toInteger(const isl::pw_aff &function);

/// `constant + terms[0].second * terms[0].first + ...`, with no zero terms.
struct Coefficients {
  llvm::SmallVector<std::pair<mlir::Value, int64_t>> terms;
  int64_t constant = 0;
};

/// `function` over its parameters, if it is one linear piece without division.
std::optional<Coefficients> coefficientsOf(const isl::pw_aff &function);

/// The pieces of `function`: where each applies, and its value there.
llvm::SmallVector<std::pair<isl::set, isl::pw_aff>>
piecesOf(const isl::pw_aff &function);

/// Whether one of those values has a division or a remainder in it.
bool involvesDivision(const isl::pw_aff &function);

/// `size` consecutive integers from a function of the parameters on.
struct Window {
  isl::pw_aff first;
  int64_t size;
};

/// The smallest window of a constant size around one-dimensional `values`, if
/// one is found.
std::optional<Window> windowAround(const isl::set &values);

} // namespace dspc

#endif

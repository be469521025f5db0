//===- IslExprs.h - isl expressions as affine IR --------------------------===//

#ifndef DSPC_PASSES_POLYHEDRAL_ISLEXPRS_H
#define DSPC_PASSES_POLYHEDRAL_ISLEXPRS_H

#include "passes/polyhedral/Isl.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringMap.h"

namespace dspc {

struct AppliedMap {
  mlir::AffineMap map;
  llvm::SmallVector<mlir::Value> operands;
};

struct AppliedSet {
  mlir::IntegerSet set;
  llvm::SmallVector<mlir::Value> operands;
};

/// Converts what isl's AST generator writes. Where affine IR cannot say it, the
/// result is a well-formed placeholder and the `Isl` has failed.
class IslExprs {
public:
  /// `symbols` inserts at the top level of the affine scope. Parts that are not
  /// affine but depend on no counter are computed there.
  IslExprs(Isl &isl, mlir::OpBuilder &symbols, mlir::Location location)
      : isl(isl), symbols(symbols), location(location) {}

  /// Says which value the id `name` stands for from now on.
  void bind(llvm::StringRef name, mlir::Value value) { bound[name] = value; }
  void bind(mlir::Value parameter, mlir::Value value) {
    bind(isl.id(parameter).name(), value);
  }

  AppliedMap map(llvm::ArrayRef<isl::ast_expr> results);
  /// Each of `functions`, as it is within its own domain.
  AppliedMap map(llvm::ArrayRef<isl::pw_aff> functions);
  /// The terms of a maximum, as a loop's lower bound.
  AppliedMap lowerBound(const isl::ast_expr &start);
  /// The terms of a minimum, from a loop's condition `i < ...` or `i <= ...`.
  AppliedMap upperBound(const isl::ast_expr &condition);
  /// The alternatives of `condition`, of which one must hold.
  llvm::SmallVector<AppliedSet> alternatives(const isl::ast_expr &condition);

  /// An index, for any expression over symbols alone.
  mlir::Value value(const isl::ast_expr &expr);
  mlir::Value value(const isl::pw_aff &function);
  /// An i1, for any condition over symbols alone.
  mlir::Value truth(const isl::ast_expr &condition);

private:
  struct Constraint {
    mlir::AffineExpr expr;
    bool isEquality;
  };
  using Conjunction = llvm::SmallVector<Constraint>;

  /// Expressions are built with one dimension for each entry of `operands`.
  mlir::AffineExpr convert(const isl::ast_expr &expr);
  mlir::AffineExpr operand(mlir::Value value);
  mlir::Value computeSymbol(const isl::ast_expr_op &op);
  llvm::SmallVector<Conjunction> disjoin(const isl::ast_expr &condition);
  AppliedMap finish(llvm::ArrayRef<mlir::AffineExpr> results);
  mlir::AffineExpr giveUp();

  Isl &isl;
  mlir::OpBuilder &symbols;
  mlir::Location location;
  llvm::StringMap<mlir::Value> bound;
  llvm::SetVector<mlir::Value> operands;
};

/// `results`, in which dimension `i` is `values[i]`, with loop counters as
/// dimensions, the rest as symbols, and unused values dropped.
AppliedMap applyExprs(llvm::ArrayRef<mlir::AffineExpr> results,
                      llvm::ArrayRef<mlir::Value> values,
                      mlir::MLIRContext *context);

} // namespace dspc

#endif

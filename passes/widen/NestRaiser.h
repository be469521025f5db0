//===- NestRaiser.h - One attempt to make a nest affine -------------------===//

#ifndef DSPC_PASSES_WIDEN_NESTRAISER_H
#define DSPC_PASSES_WIDEN_NESTRAISER_H

#include "passes/widen/Shapes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace dspc {

/// Fills the specialized region of `version` with a guard and an affine copy of
/// `nest`, a run of ops in one block. The nest itself is only read.
class NestRaiser {
public:
  NestRaiser(llvm::ArrayRef<mlir::Operation *> nest, spec::VersionOp version,
             unsigned budget);

  /// Leaves in `copies` what has become of each value.
  mlir::LogicalResult run(mlir::IRMapping &copies);
  /// Why `run` failed.
  llvm::StringRef reason() const { return obstacle; }

private:
  struct Branch {
    isl::set condition;
    /// Whether `condition` leads to the else block.
    bool isInverted;
  };

  mlir::LogicalResult reject(const llvm::Twine &why);
  std::string describeCulprit() const;

  mlir::LogicalResult modelControl(mlir::Operation *op);
  mlir::LogicalResult modelLoop(mlir::scf::ForOp loop,
                                const Guard::Reach &around);
  void modelBranch(mlir::scf::IfOp branch, const Guard::Reach &around);
  mlir::LogicalResult modelAccesses();

  void copy(mlir::Operation *op, mlir::OpBuilder &b, mlir::IRMapping &copies);
  void copyBody(mlir::Block &from, mlir::Block &to, mlir::IRMapping &copies);
  AppliedMap convert(llvm::ArrayRef<isl::pw_aff> functions);
  /// A bound on what `expr` computes on its way; too large a one is noted.
  double magnitudeOf(mlir::AffineExpr expr, unsigned dims,
                     mlir::ValueRange operands);

  Isl isl;
  llvm::ArrayRef<mlir::Operation *> nest;
  spec::VersionOp version;
  Guard guard;
  Formulas formulas;
  Shapes shapes;
  mlir::OpBuilder symbols;
  IslExprs exprs;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<isl::pw_aff>> bounds;
  llvm::DenseMap<mlir::Operation *, Branch> branches;
  llvm::DenseMap<mlir::Value, double> magnitudes;
  double largest = 0;
  std::string obstacle;
};

} // namespace dspc

#endif

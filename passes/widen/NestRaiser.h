//===- NestRaiser.h - One attempt to make a nest affine -------------------===//

#ifndef DSPC_PASSES_WIDEN_NESTRAISER_H
#define DSPC_PASSES_WIDEN_NESTRAISER_H

#include "passes/widen/Accesses.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace dspc {

/// Fills the specialized region of `version` with a guard and an affine copy of
/// `nest`, a run of ops in one block. The nest itself is only read.
class NestRaiser {
public:
  NestRaiser(llvm::ArrayRef<mlir::Operation *> nest, spec::VersionOp version,
             const RaiseToAffinePassOptions &options);

  /// Leaves in `copies` what has become of each value, or says why it cannot.
  std::optional<Reason> run(mlir::IRMapping &copies);

private:
  struct Branch {
    isl::set condition;
    /// Whether `condition` leads to the else block.
    bool isInverted;
  };

  // NestRaiser.cpp
  std::optional<Reason> model();
  std::optional<Reason> modelOp(mlir::Operation *op);
  std::optional<Reason> modelLoop(mlir::scf::ForOp loop,
                                  const Guard::Reach &around);
  bool fitBounds(mlir::scf::ForOp loop, const isl::pw_aff &trips,
                 const Guard::Reach &around);
  void modelBranch(mlir::scf::IfOp branch, const Guard::Reach &around);
  void assumeLoopsRun(mlir::scf::IfOp branch, const Guard::Reach &around);
  std::optional<Reason> modelExpectation(spec::ExpectOp op,
                                         const Guard::Reach &around);

  // NestCopier.cpp
  void copy(mlir::Operation *op, mlir::OpBuilder &b, mlir::IRMapping &copies);
  void copyBody(mlir::Block &from, mlir::Block &to, mlir::IRMapping &copies);
  void copyLoop(mlir::scf::ForOp loop, mlir::OpBuilder &b,
                mlir::IRMapping &copies);
  void copyBranch(mlir::Operation *op, const Branch &branch, mlir::OpBuilder &b,
                  mlir::IRMapping &copies);
  mlir::Value copyAccess(mlir::Operation *op,
                         llvm::ArrayRef<Shapes::Case> cases, mlir::Value stored,
                         mlir::OpBuilder &b);
  AppliedMap convert(llvm::ArrayRef<isl::pw_aff> functions);
  AppliedSet convert(const isl::set &condition);
  /// A bound on what `expr` computes on its way; too large a one is noted.
  double magnitudeOf(mlir::AffineExpr expr, unsigned dims,
                     mlir::ValueRange operands);

  Isl isl;
  llvm::ArrayRef<mlir::Operation *> nest;
  spec::VersionOp version;
  Guard guard;
  Formulas formulas;
  Accesses accesses;
  mlir::OpBuilder symbols;
  IslExprs exprs;
  llvm::SmallVector<mlir::Operation *> memoryOps;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<isl::pw_aff>> bounds;
  llvm::DenseMap<mlir::Operation *, Branch> branches;
  /// The side that the guard has settled for a branch.
  llvm::DenseMap<mlir::Operation *, mlir::Block *> decided;
  llvm::DenseMap<mlir::Value, double> magnitudes;
  double largest = 0;
  unsigned unrolledLoops = 0;
  bool isInformed = false;
};

/// The position of the value that `loop` carries to say that it is not idle
/// yet: once that is false, an iteration changes nothing.
std::optional<unsigned> findAliveFlag(mlir::scf::ForOp loop);

} // namespace dspc

#endif

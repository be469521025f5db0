//===- Reductions.h - Carried values of which each lane can keep a part ---===//

#ifndef DSPC_PASSES_VECTORIZE_REDUCTIONS_H
#define DSPC_PASSES_VECTORIZE_REDUCTIONS_H

#include "passes/polyhedral/Linear.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace dspc {

class Reductions {
public:
  /// Nothing unless `loop` carries values, and all of them are reductions.
  static std::optional<Reductions> find(mlir::affine::AffineForOp loop);

  /// Whether LLVM's vectorizer would leave the loop alone for them: they hold
  /// an extreme of floats, or one with its place.
  bool defeatLlvm() const;

  /// Lets the loop, which is replaced, also carry when each choice was made.
  mlir::affine::AffineForOp addStamps(mlir::affine::AffineForOp loop);

  /// What `lanes` lanes start from, if the loop starts from `values`.
  llvm::SmallVector<mlir::Value> spread(mlir::ValueRange values, int64_t lanes,
                                        mlir::ImplicitLocOpBuilder &b) const;
  /// What the loop ends with, if its lanes end with `vectors`.
  llvm::SmallVector<mlir::Value> combine(mlir::ValueRange vectors,
                                         mlir::ImplicitLocOpBuilder &b) const;

private:
  /// Values that the same iterations replace.
  struct Choice {
    /// If there is a `test`, the first is the extreme that it compares.
    llvm::SmallVector<unsigned> positions;
    mlir::Operation *test = nullptr;
    /// Which operand of the test is the new number, and what it gives if that
    /// wins.
    unsigned challenger = 0;
    bool winsIfTrue = true;
    unsigned stamp = 0;
  };
  struct Sum {
    unsigned position;
    mlir::Operation *step;
  };

  bool addExtreme(mlir::affine::AffineForOp loop, unsigned position);
  void merge(llvm::MutableArrayRef<mlir::Value> lhs,
             llvm::ArrayRef<mlir::Value> rhs,
             mlir::ImplicitLocOpBuilder &b) const;

  llvm::SmallVector<Choice, 1> choices;
  llvm::SmallVector<Sum> sums;
};

/// Gives `loop` one more carried value, the last, which it passes on unchanged.
mlir::affine::AffineForOp addCarried(mlir::affine::AffineForOp loop,
                                     mlir::Value start);

/// Whether `loop` is an innermost one whose iterations only meet in reductions,
/// and which dspc should vectorize since LLVM would not.
bool needsOwnLanes(mlir::affine::AffineForOp loop);

/// The lanes that such a loop gets.
unsigned reductionLanes(mlir::affine::AffineForOp loop);

} // namespace dspc

#endif

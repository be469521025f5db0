//===- Copies.h - Prove that code is copies of a loop's body --------------===//

#ifndef DSPC_PASSES_NORMALIZE_COPIES_H
#define DSPC_PASSES_NORMALIZE_COPIES_H

#include "passes/polyhedral/Linear.h"

namespace dspc {

/// The most copies that one block is searched for.
constexpr int64_t maxCopies = 32;

/// The stores of `block` for each of `count` copies, as an unroller would deal
/// them out; nothing if they do not divide evenly.
std::optional<llvm::SmallVector<llvm::SmallVector<mlir::Operation *>>>
dealStores(mlir::Block &block, int64_t count);

/// A block that has the operations of several iterations of `model`.
class Copies {
public:
  /// `block` starts from the values `inputs` and ends with `outputs`, both in
  /// the order in which `model` carries them.
  static std::optional<Copies> find(mlir::affine::AffineForOp model,
                                    mlir::Block &block, mlir::ValueRange inputs,
                                    mlir::ValueRange outputs);

  int64_t count() const { return std::ssize(copies); }
  /// Whether the block does exactly what the iterations from `first` on do.
  bool runFrom(Isl &isl, const isl::pw_aff &first) const;

private:
  /// What stands in the block for each part of one iteration.
  struct Copy {
    Copy(mlir::affine::AffineForOp model, mlir::Block *block)
        : model(model), block(block), inputs(model.getNumResults()) {}

    bool matchValue(mlir::Value own, mlir::Value other);
    bool matchOp(mlir::Operation *own, mlir::Operation *other);
    bool matchBlock(mlir::Block *own, mlir::Block *other);
    bool matchCarried(mlir::Operation *own, unsigned ownPosition,
                      mlir::Operation *other, unsigned otherPosition);
    /// A map of the model, over the counters of the block's inner loops.
    AppliedMap translate(const AppliedMap &map) const;

    mlir::affine::AffineForOp model;
    mlir::Block *block;
    /// The carried values that it starts from.
    llvm::SmallVector<mlir::Value> inputs;
    llvm::DenseMap<mlir::Block *, mlir::Block *> blocks;
    llvm::DenseSet<std::pair<mlir::Value, mlir::Value>> values;
    /// Accesses, loops and affine conditions.
    llvm::SetVector<std::pair<mlir::Operation *, mlir::Operation *>> placed =
        {};
  };

  bool keepsDependences(Isl &isl) const;

  llvm::SmallVector<Copy, 0> copies;
};

/// Widens the bounds of `loop` over the neighbours that run further copies of
/// its body, and erases those. Returns whether there were any.
bool joinRemainders(mlir::affine::AffineForOp loop);

} // namespace dspc

#endif

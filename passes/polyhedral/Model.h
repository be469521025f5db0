//===- Model.h - The statements of a block, and their dependences ---------===//

#ifndef DSPC_PASSES_POLYHEDRAL_MODEL_H
#define DSPC_PASSES_POLYHEDRAL_MODEL_H

#include "passes/polyhedral/Dependences.h"
#include "passes/polyhedral/Updates.h"

#include "llvm/ADT/BitVector.h"

#include <deque>

namespace dspc {

/// Neighbouring ops that pass values to no others. A loop that takes or gives a
/// value is inside a statement, and so keeps its place and order.
struct Statement {
  /// Its place in the text.
  unsigned number = 0;
  llvm::SmallVector<mlir::Operation *> ops;
  /// The counters of the loops around it, outermost first.
  llvm::SmallVector<mlir::Value> counters;
  llvm::SmallVector<MemoryAccess> accesses;
  isl::id name;
  isl::set domain;
  /// Set if all that it writes is an update whose order is free.
  std::optional<Update> update;

  static const Statement &named(const isl::id &name) {
    return *static_cast<const Statement *>(name.user());
  }
};

/// Instances of some statements, and the order that is still to be kept.
struct Group {
  /// In the order of the text.
  llvm::SmallVector<const Statement *> statements;
  isl::union_set domain;
  isl::union_map dependences;
  /// Pairs that update one element, and may run in either order but not at
  /// once.
  isl::union_map updates;

  /// The part that belongs to `some` of the statements.
  Group only(llvm::ArrayRef<const Statement *> some) const;
  /// The part that lies in `instances`.
  Group only(const isl::union_set &instances) const;
  /// The strongly connected parts, in an order that keeps all dependences.
  llvm::SmallVector<Group, 0> components() const;
  /// The number of loops that every statement has.
  unsigned depth() const;
  /// For each instance, its counter at `position`.
  isl::union_pw_aff counter(unsigned position) const;
  /// The same with a position for each statement.
  isl::union_pw_aff counter(llvm::ArrayRef<unsigned> positions) const;

  /// Whether no dependence leads to a smaller value of `row`.
  bool isForward(const isl::union_pw_aff &row) const;
  /// Whether every dependence stays within one value of `row`.
  bool isParallel(const isl::union_pw_aff &row) const;
  /// What remains to be ordered inside a loop over `row`.
  Group inside(const isl::union_pw_aff &row) const;
};

/// The strongly connected parts of a graph, each after those that it needs.
/// `needs[i][j]` says that node i cannot come wholly before node j.
llvm::SmallVector<llvm::BitVector>
orderComponents(llvm::SmallVector<llvm::BitVector> needs);

class Model {
public:
  /// Models `block` from its first loop or access on. Counters and values from
  /// outside are parameters.
  Model(Isl &isl, mlir::Block &block);

  /// Why there is no model; empty if there is.
  llvm::StringRef obstacle() const { return why; }
  const Group &whole() const { return all; }
  /// The modelled ops of the block itself.
  llvm::ArrayRef<mlir::Operation *> roots() const { return top; }
  /// Whether the data can make the block skip loops, or leave them early.
  bool dependsOnData() const;
  /// Whether `op` depends only on counters and parameters, and so belongs to no
  /// statement: whoever needs it computes it again.
  bool isRecomputed(mlir::Operation *op) const {
    return recomputed.contains(op);
  }

  Isl &isl;
  mlir::Block &block;

private:
  void findStatements(llvm::ArrayRef<mlir::Operation *> ops);
  void addStatement(llvm::ArrayRef<mlir::Operation *> ops);
  void findDependences();

  llvm::SmallVector<mlir::Operation *> top;
  llvm::DenseSet<mlir::Operation *> recomputed, tied;
  std::deque<Statement> statements;
  Group all;
  std::string why;
};

} // namespace dspc

#endif

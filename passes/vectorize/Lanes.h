//===- Lanes.h - What the planner and the later passes must agree on ------===//

#ifndef DSPC_PASSES_VECTORIZE_LANES_H
#define DSPC_PASSES_VECTORIZE_LANES_H

#include "dialects/spec/Spec.h"
#include "passes/polyhedral/Linear.h"

namespace dspc {

constexpr int64_t lineBytes = 64;
/// The largest stride that shuffles serve better than single loads.
constexpr int64_t maxInterleave = 4;

/// The bits that a value of `type` takes in memory or in a lane.
unsigned bitsOf(mlir::Type type);

/// How many lanes of the widest data in `ops` fill one register.
unsigned naturalLanes(llvm::ArrayRef<mlir::Operation *> ops,
                      const Target &target);

/// Whether `op` is a `spec.may_access` that loads one number.
bool isLookup(mlir::Operation *op);

/// Whether the iterations along `counter` touch neighbours, in either
/// direction.
bool isContiguous(const MemoryAccess &access, mlir::Value counter);

/// Whether they load every second, third or fourth element.
bool isInterleavedLoad(const MemoryAccess &access, mlir::Value counter);

/// Whether the target has a masked instruction for the elements of `access`.
bool canMask(const MemoryAccess &access, spec::TargetAttr target);

/// Whether `access`, which runs in lanes along `counter`, gains from a dense
/// copy that is made outside the loops of `inner`.
bool isWorthPacking(const MemoryAccess &access, mlir::Value counter,
                    llvm::ArrayRef<mlir::Value> inner);

/// The values in some ops that differ from one iteration of a loop to the next.
class Varying {
public:
  Varying(llvm::ArrayRef<mlir::Operation *> ops, mlir::Value counter);

  bool contains(mlir::Value value) const { return values.contains(value); }
  bool anyOf(mlir::ValueRange range) const {
    return llvm::any_of(range,
                        [&](mlir::Value value) { return contains(value); });
  }
  /// Why the ops cannot run in lanes.
  llvm::SmallVector<std::string, 0> obstacles() const;
  std::optional<std::string> obstacle() const {
    auto all = obstacles();
    return all.empty() ? std::nullopt : std::optional(all.front());
  }
  /// Whether they can, with some lanes switched off by the target's own masks.
  bool suitsMasks(spec::TargetAttr target) const;

  /// Whether a test lets only some lanes run `op`.
  bool isMasked(mlir::Operation *op) const;

private:
  void add(mlir::Value value);

  llvm::SmallVector<mlir::Operation *> ops;
  mlir::Value counter;
  llvm::DenseSet<mlir::Value> values;
};

/// Whether LLVM may reorder a reduction that `op` is a step of.
bool mayReassociate(mlir::Operation *op);

} // namespace dspc

#endif

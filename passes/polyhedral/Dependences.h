//===- Dependences.h - Which accesses touch the same element --------------===//
//
// All of this holds inside a `spec.version` only, whose guard has established
// that different arrays, and different subscripts, are different memory.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_POLYHEDRAL_DEPENDENCES_H
#define DSPC_PASSES_POLYHEDRAL_DEPENDENCES_H

#include "passes/polyhedral/Linear.h"

namespace dspc {

/// Whether `root` stands in specialized code, among affine loops, and touches
/// memory only by affine accesses and may-accesses on that version's arrays.
bool isModelled(mlir::Operation *root);
constexpr llvm::StringLiteral notModelled =
    "not all of its loops and accesses are affine";

/// The loops around `op` that stand inside `scope`, outermost first. Without a
/// scope, all of them.
llvm::SmallVector<mlir::affine::AffineForOp>
loopsAround(mlir::Operation *op, mlir::Block *scope = nullptr);
llvm::SmallVector<mlir::Value> countersAround(mlir::Operation *op,
                                              mlir::Block *scope = nullptr);

/// Whether `op` runs in every iteration of the loops around it, up to `scope`,
/// that affine conditions let through.
bool isUnconditional(mlir::Operation *op, mlir::Block *scope);

/// From values of `counters` to the elements that `access` then touches, in one
/// run of `scope`.
isl::map accessRelation(Isl &isl, const MemoryAccess &access,
                        mlir::Block *scope, mlir::ValueRange counters = {},
                        const isl::id &name = {});

/// Whether one run of `scope` may touch an element through both accesses.
bool mayMeet(Isl &isl, const MemoryAccess &lhs, const MemoryAccess &rhs,
             mlir::Block *scope);

/// Whether `store` runs before `access` in one run of the innermost block that
/// holds both, and writes all that it touches there.
bool covers(Isl &isl, const MemoryAccess &store, const MemoryAccess &access);

/// Whether one run of `scope` has always written an element before it reads it
/// through `load`. `accesses` are those of the array there.
bool isWrittenFirst(Isl &isl, const MemoryAccess &load,
                    llvm::ArrayRef<MemoryAccess> accesses, mlir::Block *scope);

/// For each of the `most` first arrays, an access through which one iteration
/// of `loop` may reach what another writes. Values that it carries are ignored.
llvm::SmallVector<MemoryAccess>
findCarriedAccesses(Isl &isl, mlir::affine::AffineForOp loop,
                    size_t most = SIZE_MAX);

/// Why the iterations of `loop` cannot run side by side; nothing if they can.
std::optional<std::string> whyNotParallel(mlir::affine::AffineForOp loop);

/// The most iterations that one run of `loop` can have, if that is a constant.
std::optional<int64_t> maxTrips(Isl &isl, mlir::affine::AffineForOp loop);

} // namespace dspc

#endif

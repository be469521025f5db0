//===- FindParallel.h - From a whole program to the loops to map ----------===//

#ifndef DSPC_PASSES_MAP_FIND_FINDPARALLEL_H
#define DSPC_PASSES_MAP_FIND_FINDPARALLEL_H

#include "passes/map/find/Candidate.h"

#include "mlir/IR/OwningOpRef.h"

namespace dspc::map {

/// A loop whose iterations have become the function `body`. Its parent now
/// calls `driver`, which MLIR defines, if `choice` finds the guard true, and
/// else runs the loop as it was.
struct Outlined {
  llvm::Function *driver, *body;
  llvm::BranchInst *choice;
  llvm::SmallVector<llvm::BasicBlock *> original;
  /// Whether it lies in the body of another.
  bool isInner = false;
};

struct Mapping {
  /// The drivers, and a `dsp.global` for each global.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<Outlined> loops;
  /// Where each loop starts, and a block of its function.
  llvm::DenseMap<mlir::Location,
                 std::pair<const llvm::DILocation *, const llvm::BasicBlock *>>
      origins;
};

/// Outlines the loops of `program` that may gain from cores or transfers, and
/// reports the others as LLVM remarks.
Mapping findParallelLoops(llvm::Module &program,
                          llvm::FunctionAnalysisManager &fam,
                          mlir::MLIRContext &context, const Options &options);

/// Carries out in `program` what the passes have decided in `mapping`: loops
/// stay in place or claim the chip, bodies learn their counts, and arrays lie
/// in pieces.
void applyMapping(llvm::Module &program, const Mapping &mapping,
                  const Machine &machine);

// The steps of these.

/// Inlines what hides loops or arrays from each other, and brings loops into
/// the form in which scalar evolution can follow their pointers. Returns the
/// functions whose loops have that form.
llvm::SmallVector<llvm::Function *>
exposeLoops(llvm::Module &program, llvm::FunctionAnalysisManager &fam,
            const Quota &quota);

/// The second half of that, for one function.
void restateLoops(llvm::Function &function, llvm::FunctionAnalysisManager &fam);

/// Leaves the analyses of the loop's function stale.
Outlined outline(Candidate &candidate, Mapping &mapping, unsigned phase,
                 std::optional<int64_t> room);

/// Makes `loop` run as it was while another mapped loop is under way.
void addClaim(const Outlined &loop, const Machine &machine);

/// The elements as which `mapping` holds `global`.
mlir::Type elementOf(const llvm::GlobalVariable &global,
                     mlir::MLIRContext &context);

/// Adds the globals of `program`, with what keeps each contiguous.
void declareGlobals(llvm::Module &program, Mapping &mapping,
                    llvm::FunctionAnalysisManager &fam, bool force);

} // namespace dspc::map

#endif

//===- Recurrences.h - How a value changes along a loop of LLVM IR --------===//

#ifndef DSPC_PASSES_PREPARE_RECURRENCES_H
#define DSPC_PASSES_PREPARE_RECURRENCES_H

#include "llvm/Analysis/LoopInfo.h"

namespace llvm {
class ScalarEvolution;
} // namespace llvm

namespace dspc {

/// The loops whose carried values `value` is computed from.
llvm::SmallPtrSet<const llvm::Loop *, 4>
loopsBehind(const llvm::Value *value, const llvm::LoopInfo &loops);

/// Whether `phi`, in the header of `loop`, has the value that it entered with
/// in every iteration, as a pointer has that is moved and then moved back.
bool keepsItsStart(llvm::PHINode &phi, const llvm::Loop &loop,
                   llvm::ScalarEvolution &evolution);

} // namespace dspc

#endif

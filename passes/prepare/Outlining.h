//===- Outlining.h - Functions that are made from part of another ---------===//

#ifndef DSPC_PASSES_PREPARE_OUTLINING_H
#define DSPC_PASSES_PREPARE_OUTLINING_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Function.h"

namespace dspc {

/// Makes `function` internal, with the attributes of `parent` and with debug
/// info of its own, from `start` on.
void adoptFunction(llvm::Function &function, const llvm::Function &parent,
                   const llvm::DebugLoc &start);

} // namespace dspc

#endif

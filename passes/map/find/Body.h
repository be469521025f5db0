//===- Body.h - A function that runs a block of a loop's iterations -------===//

#ifndef DSPC_PASSES_MAP_FIND_BODY_H
#define DSPC_PASSES_MAP_FIND_BODY_H

#include "passes/map/find/Candidate.h"

namespace dspc::map {

/// Its parameters are the block's first iteration and its count; for each
/// staged window its address, and with rows their distance; the address of each
/// carried value; and then the `inputs`.
struct Body {
  llvm::Function *function;
  llvm::SmallVector<llvm::Value *> inputs;
};

/// The loop itself still computes what it did.
Body makeBody(Candidate &candidate);

} // namespace dspc::map

#endif

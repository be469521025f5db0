//===- Neighbours.h - Put the sums of neighbouring elements in a vector ---===//

#ifndef DSPC_PASSES_RECOVER_NEIGHBOURS_H
#define DSPC_PASSES_RECOVER_NEIGHBOURS_H

#include "llvm/IR/Instructions.h"

namespace dspc {

/// `loads` are neighbours in memory, in rising order, in a loop of one block
/// without stores. If each feeds a sum of its own by the same operations, this
/// makes one vector of those sums.
void packNeighbours(llvm::ArrayRef<llvm::Value *> loads);

} // namespace dspc

#endif

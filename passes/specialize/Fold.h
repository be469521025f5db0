//===- Fold.h - Fold what new constants have settled ----------------------===//

#ifndef DSPC_PASSES_SPECIALIZE_FOLD_H
#define DSPC_PASSES_SPECIALIZE_FOLD_H

#include "mlir/IR/Region.h"

namespace dspc {

/// Folds the integer arithmetic in `region`, the bounds of its affine loops and
/// its `scf.if` ops on constants. Upstream's canonicalizer would also change
/// how floats round.
void foldIntegers(mlir::Region &region);

} // namespace dspc

#endif

//===- Subscripts.h - One spelling for the subscripts of an access --------===//

#ifndef DSPC_SUPPORT_SUBSCRIPTS_H
#define DSPC_SUPPORT_SUBSCRIPTS_H

#include "mlir/IR/Operation.h"

namespace dspc {

/// Numbers the operands of each affine access in `root` as MLIR's parser does:
/// once each, in the order of the text. The terms of a sum follow those
/// numbers, so only then does a module that is read back give the very same
/// code.
void renumberSubscripts(mlir::Operation *root);

} // namespace dspc

#endif

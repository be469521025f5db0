//===- BankRecords.h - Arrays, and what the link must know of the banks ---===//

#ifndef DSPC_CONVERSIONS_LOWER_BANKRECORDS_H
#define DSPC_CONVERSIONS_LOWER_BANKRECORDS_H

#include "dialects/dsp/Dsp.h"

#include "mlir/IR/BuiltinOps.h"

namespace dspc {

/// What the lowered code of a module refers to.
struct BankUse {
  /// The contiguous globals that some op uses.
  llvm::DenseSet<mlir::Operation *> named;
  /// The ranges of offsets in the banks that hold buffers.
  llvm::SmallVector<std::pair<uint64_t, uint64_t>> taken;
};

/// Replaces each `dsp.global` by its storage, and adds the records that
/// machines/Banks.h describes. The first core's banks start at `base`.
void lowerGlobals(mlir::ModuleOp module, uint64_t base, BankUse use);

} // namespace dspc

#endif

//===- Work.h - What an operation costs, in either IR ---------------------===//

#ifndef DSPC_SUPPORT_WORK_H
#define DSPC_SUPPORT_WORK_H

#include "machines/Target.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace mlir {
class Operation;
} // namespace mlir

namespace dspc {

WorkCost costOf(mlir::Operation *op, const Target &target);
WorkCost costOf(const llvm::Instruction &instruction, const Target &target);

Work workOf(const llvm::Instruction &instruction);

} // namespace dspc

#endif

//===- Targets.h - Describe a processor to the loop passes ----------------===//

#ifndef DSPC_CONVERSIONS_IMPORT_TARGETS_H
#define DSPC_CONVERSIONS_IMPORT_TARGETS_H

#include "dialects/spec/Spec.h"
#include "machines/Machine.h"
#include "support/Tuning.h"

namespace llvm {
class Function;
class TargetTransformInfo;
} // namespace llvm

namespace dspc {

spec::TargetAttr describeTarget(const llvm::Function &function,
                                const llvm::TargetTransformInfo &target,
                                const Tuning &tuning, bool mayUseVectors,
                                mlir::MLIRContext &context);
spec::TargetAttr describeMachine(const Machine &machine,
                                 mlir::MLIRContext &context);

/// For the processor `cpu` of the host's kind, which may be "native"; null if
/// there is none of that name.
spec::TargetAttr describeProcessor(llvm::StringRef cpu,
                                   mlir::MLIRContext &context);

/// The targets for the levels of `tuning`, the narrowest first. `own`, which is
/// that of `function`, stands in for a level that adds nothing or is forbidden.
llvm::SmallVector<mlir::Attribute>
describeLevels(spec::TargetAttr own, const llvm::Function &function,
               const Tuning &tuning);

} // namespace dspc

#endif

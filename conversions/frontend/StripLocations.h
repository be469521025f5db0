//===- StripLocations.h - Undo location tracking --------------------------===//

#ifndef DSPC_CONVERSIONS_FRONTEND_STRIPLOCATIONS_H
#define DSPC_CONVERSIONS_FRONTEND_STRIPLOCATIONS_H

namespace llvm {
class Module;
} // namespace llvm

namespace dspc {

/// Makes `module` what clang would have generated without tracking source
/// locations. A module with real debug info stays as it is.
void stripLocations(llvm::Module &module);

/// Does the same for the names of arguments, blocks and instructions.
void stripLocalNames(llvm::Module &module);

} // namespace dspc

#endif

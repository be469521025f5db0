//===- BackEnd.h - Schedule and pad what clang's back end makes -----------===//

#ifndef DSPC_TOOLS_DRIVER_BACKEND_H
#define DSPC_TOOLS_DRIVER_BACKEND_H

#include "tools/driver/Detour.h"
#include "tools/driver/Flags.h"

#include "llvm/Target/RegisterTargetPassConfigCallback.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace dspc {

/// Lasts for one run of the compiler. Without a machine it does nothing.
class MachineBackEnd {
public:
  /// Adjusts the options of `compiler`, which must not have started. Code that
  /// `isTuned` by dspc's optimizer is scheduled even where no NOPs are at
  /// stake.
  MachineBackEnd(clang::CompilerInstance &compiler, const Flags &flags,
                 bool isTuned);

  /// Writes the output that the compiler was asked for, once it has run.
  llvm::Error finish();

private:
  clang::CompilerInstance &compiler;
  const Flags &flags;
  std::optional<llvm::RegisterTargetPassConfigCallback> scheduling;
  /// Set if the compiler writes assembly there instead.
  std::optional<Detour> unpadded;
  bool wantsObject = false;
};

} // namespace dspc

#endif

//===- StackDepth.h - An estimate of the stack that a program needs -------===//
//
// A stack in the banks is fast but small. Each object lists its functions'
// frames and calls, and the link finds the deepest chain among them.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TOOLS_LINK_STACKDEPTH_H
#define DSPC_TOOLS_LINK_STACKDEPTH_H

#include "tools/link/InputObject.h"

namespace llvm {
class Module;
} // namespace llvm

namespace dspc {

/// It holds a line of `describeFrames` for each module.
constexpr llvm::StringLiteral framesSection = ".dspc.frames";

/// One line of JSON on the functions of `module`, which has been optimized.
std::string describeFrames(const llvm::Module &module);

struct StackDepth {
  static constexpr uint64_t unbounded = UINT64_MAX;

  uint64_t bytes = 0;
  /// Why there is no bound, as in "'f' is recursive".
  std::string cause;
};

struct StackDepths {
  StackDepth firstCore, workers;
};

/// `objects` are the user's: calls to anything else get a fixed allowance.
StackDepths estimateStacks(llvm::ArrayRef<const InputObject *> objects);

} // namespace dspc

#endif

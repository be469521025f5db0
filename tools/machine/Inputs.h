//===- Inputs.h - The objects that a link takes in ------------------------===//
//
// Padding has to see every object before the linker does. So archives are
// searched here, and the linker is handed the members and no archive.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TOOLS_MACHINE_INPUTS_H
#define DSPC_TOOLS_MACHINE_INPUTS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <vector>

namespace dspc {

struct LinkInputs {
  /// Each has the name that errors give it, as in `libc.a(printf.c.o)`.
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> objects;
  /// The rest of the linker's arguments.
  std::vector<std::string> options;
  /// Options or a script may redirect symbols, or move code apart.
  bool isRearranged = false;
};

/// Sorts the arguments of ld.lld, and takes what is needed from the archives.
llvm::Expected<LinkInputs> gatherInputs(llvm::ArrayRef<std::string> args);

/// Whether the arguments of ld.lld name a script that lays out the sections.
bool hasLinkerScript(llvm::ArrayRef<std::string> args);

} // namespace dspc

#endif

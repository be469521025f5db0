//===- Runtime.h - Compile the parts of runtime/ that a program needs -----===//

#ifndef DSPC_TOOLS_LINK_RUNTIME_H
#define DSPC_TOOLS_LINK_RUNTIME_H

#include "tools/link/Inputs.h"
#include "tools/link/LinkJob.h"

namespace dspc {

/// Adds start-up code and the libraries to `args`, those of ld.lld.
llvm::Error addRuntime(const LinkJob &job, bool hasStart, bool hasLibraries,
                       std::vector<std::string> &args);

/// Takes a port from the user's archives before anything calls it, so that the
/// mapping knows which variables it sees.
llvm::Error takeOwnPort(LinkInputs &inputs);

/// Adds what `inputs` lack of runtime/parallel.h, for so many cores. Comes
/// after `addRuntime`. Returns whether the program starts other cores.
llvm::Expected<bool> addParallelRuntime(const LinkJob &job, unsigned cores,
                                        LinkInputs &inputs);

/// Adds the atomic operations that `inputs` lack, as the last object. With
/// `isShared`, several cores may use them. Comes after `addRuntime`.
llvm::Error addAtomics(const LinkJob &job, bool isShared, LinkInputs &inputs);

/// Whether `object` comes from the runtime or from its libraries.
bool isOfRuntime(const LinkJob &job, const InputObject &object);

/// The flow fact that lists the functions which come from there.
std::string describeLibrary(const LinkJob &job, const LinkInputs &inputs);

} // namespace dspc

#endif

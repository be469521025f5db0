//===- MachineFlags.h - What --machine means to clang and to the linker ---===//

#ifndef DSPC_TOOLS_DRIVER_MACHINEFLAGS_H
#define DSPC_TOOLS_DRIVER_MACHINEFLAGS_H

#include "tools/driver/Flags.h"

#include "llvm/Option/ArgList.h"

namespace dspc {

/// Whether `given` names a target with an operating system. The machine then
/// only lends its pipeline.
bool isHosted(const llvm::opt::ArgList &given);

/// The flags for clang's driver that follow from `flags.machine`, to stand
/// after those that are `given`.
llvm::Expected<std::vector<std::string>>
flagsImpliedByMachine(const Flags &flags, const llvm::opt::ArgList &given);

/// The folders with the builds of picolibc and libgcc that use the most of
/// `machine`.
llvm::Expected<std::vector<std::string>> libraryFolders(const Machine &machine);

} // namespace dspc

#endif

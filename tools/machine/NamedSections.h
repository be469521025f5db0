//===- NamedSections.h - The sections that a program names itself ---------===//

#ifndef DSPC_TOOLS_MACHINE_NAMEDSECTIONS_H
#define DSPC_TOOLS_MACHINE_NAMEDSECTIONS_H

#include "tools/machine/Inputs.h"

namespace dspc {

/// One that belongs in RAM, and that no rule for the usual names covers.
struct NamedSection {
  enum Kind : std::uint8_t { Data, Zeros, ThreadLocal };
  std::string name;
  Kind kind;
};

/// In the order of the link. Fails for initial data in `.noinit`.
llvm::Expected<std::vector<NamedSection>>
findNamedSections(const LinkInputs &inputs, bool hasRom);

} // namespace dspc

#endif

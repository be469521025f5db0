//===- NamedSections.h - The sections that a program names itself ---------===//

#ifndef DSPC_TOOLS_LINK_NAMEDSECTIONS_H
#define DSPC_TOOLS_LINK_NAMEDSECTIONS_H

#include "machines/Machine.h"
#include "tools/link/Inputs.h"

namespace dspc {

/// One with variables or code, that no rule for the usual names covers.
struct NamedSection {
  enum Kind : std::uint8_t { Code, Data, Zeros, ThreadLocal };
  std::string name;
  Kind kind;
  /// If an option gives it one.
  std::optional<uint64_t> address;
};

/// In the order of the link. Fails for initial data in `.noinit`.
llvm::Expected<std::vector<NamedSection>>
findNamedSections(const LinkInputs &inputs, const Machine &machine);

} // namespace dspc

#endif

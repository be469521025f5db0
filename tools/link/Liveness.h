//===- Liveness.h - The sections that the linker will keep ----------------===//

#ifndef DSPC_TOOLS_LINK_LIVENESS_H
#define DSPC_TOOLS_LINK_LIVENESS_H

#include "tools/link/Inputs.h"

namespace dspc {

struct LiveSection {
  /// Its position among the inputs.
  size_t object;
  llvm::object::ELFSectionRef section;
  /// Nothing but the table of partitioned arrays leads to it.
  bool isImage;
};

struct Liveness {
  std::vector<LiveSection> sections;
  /// The symbols that those refer to and no section defines.
  llvm::StringSet<> outsiders;
};

/// Follows relocations as `--gc-sections` does under dspc's script. In doubt a
/// section is left out.
Liveness findLiveSections(const LinkInputs &inputs);

/// Whether `name` is `family`, or starts with that and a dot.
bool isOfFamily(llvm::StringRef name, llvm::StringRef family);

} // namespace dspc

#endif

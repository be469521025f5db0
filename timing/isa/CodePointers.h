//===- CodePointers.h - The code whose address a program takes ------------===//

#ifndef DSPC_TIMING_ISA_CODEPOINTERS_H
#define DSPC_TIMING_ISA_CODEPOINTERS_H

#include "timing/isa/Explorer.h"

namespace dspc::isa {

struct CodePointers {
  /// Where an unresolved jump or call may go.
  std::set<uint64_t> taken;
  /// Where the values written to `mtvec` send a trap.
  std::set<uint64_t> trapEntries;
  /// The writes to `mtvec` whose value is unknown.
  std::vector<uint64_t> unknownTrapVectors;
};

/// Finds the pointers and has `explorer` follow them, until neither finds more.
/// They are exact if the program kept its relocations. If not, whatever could
/// be a pointer to code counts as one.
CodePointers followCodePointers(const Program &program, Explorer &explorer);

} // namespace dspc::isa

#endif

//===- LinkerScript.h - Where a program lies in a machine's memory --------===//

#ifndef DSPC_TOOLS_LINK_LINKERSCRIPT_H
#define DSPC_TOOLS_LINK_LINKERSCRIPT_H

#include "machines/Machine.h"
#include "tools/link/NamedSections.h"

#include "llvm/ADT/StringSet.h"

namespace dspc {

/// What varies between the programs for one machine.
struct Layout {
  /// Input sections that lie in this order from an address in core 0's banks.
  struct Block {
    uint64_t address = 0, size = 0;
    /// Otherwise start-up code copies it from an image.
    bool isZero = false;
    std::vector<std::string> sections;
  };

  /// With the stacks in the banks if there is room, and no data there.
  Layout(const Machine &machine, unsigned workers);

  /// The sizes of one stack.
  uint64_t firstStackBytes(const Machine &machine) const;
  uint64_t workerStackBytes(const Machine &machine) const;
  /// What all stacks take of external memory.
  uint64_t externalStackBytes(const Machine &machine) const;

  /// The cores that run beside core 0.
  unsigned workers;
  bool isFirstStackInBanks, areWorkerStacksInBanks;
  std::vector<Block> blocks;
  /// The sections among them that nothing writes after start-up.
  llvm::StringSet<> constants;
  std::vector<NamedSection> named;
  /// Otherwise one rule takes all writable sections that `named` lacks.
  bool knowsAllSections = false;
};

/// Whether code can name an address in the banks by a symbol. On RV64 that
/// reaches 2 GiB.
bool areBanksInReach(const Machine &machine);

/// It defines the symbols that runtime/ and picolibc use.
std::string linkerScript(const Machine &machine, const Layout &layout);

/// Starts what the script says of a program that leaves no room for the stacks.
constexpr llvm::StringLiteral noRoomMessage = "the program and its stack";

} // namespace dspc

#endif

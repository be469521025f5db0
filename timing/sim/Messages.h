//===- Messages.h - What went wrong, in the program's own terms -----------===//

#ifndef DSPC_TIMING_SIM_MESSAGES_H
#define DSPC_TIMING_SIM_MESSAGES_H

#include "timing/isa/Program.h"
#include "timing/sim/Core.h"

namespace dspc::sim {

/// Each message is a sentence, then a line for each instruction involved.
struct Messages {
  const Machine &machine;
  const isa::Program &program;
  const Memory &memory;
  const Code &code;

  std::string describe(const Hazard &hazard, uint64_t cycle) const;
  /// The exception that `core` has raised.
  std::string describeException(const Core &core) const;
  /// `what`, and the instruction at `address`.
  std::string locate(const llvm::Twine &what, uint64_t address) const;

private:
  std::string line(uint64_t address) const;
  std::string whyIllegal(const Core &core, uint64_t address) const;
};

} // namespace dspc::sim

#endif

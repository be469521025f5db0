//===- Messages.h - What went wrong, in the program's own terms -----------===//

#ifndef DSPC_TIMING_SIM_MESSAGES_H
#define DSPC_TIMING_SIM_MESSAGES_H

#include "timing/isa/Program.h"
#include "timing/sim/Core.h"

namespace dspc::sim {

/// Each message is a sentence, then a line for each instruction involved.
class Messages {
public:
  Messages(const Machine &machine, const isa::Program &program,
           const Memory &memory, const Code &code);

  std::string describe(const Race &race) const;
  std::string describe(const Hazard &hazard, uint64_t cycle) const;
  /// The exception that `core` has raised.
  std::string describeException(const Core &core) const;
  /// `what`, and the instruction at `address`.
  std::string locate(const llvm::Twine &what, uint64_t address) const;
  std::string describeOverflow(Core &core) const;

  /// Says which core `message` is about, if there are several.
  std::string onCore(unsigned core, const std::string &message) const;
  /// The line for an instruction, where several cores are involved.
  std::string lineOnCore(unsigned core, uint64_t address) const;
  /// A line for the caller, if `core` is in the port layer.
  std::string calledFrom(Core &core) const;

  /// As in "0x90100010 (table+0x10, in core 1's banks)".
  std::string describeData(uint64_t address) const;
  /// The object at `address`, or else its memory.
  std::string nameOfData(uint64_t address) const;

  const Machine &machine;

private:
  /// The object that holds `address`, or null, and the offset into it.
  std::pair<const isa::Symbol *, uint64_t> objectAt(uint64_t address) const;
  std::string instruction(uint64_t address) const;
  std::string line(uint64_t address) const;
  std::string whyIllegal(const Core &core, uint64_t address) const;

  const isa::Program &program;
  const Memory &memory;
  const Code &code;
  /// The symbols that have a size, by address.
  std::vector<isa::Symbol> objects;
};

} // namespace dspc::sim

#endif

//===- Subject.cpp - Everything that the analysis is given ----------------===//

#include "timing/wcet/Subject.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace dspc::isa;

namespace dspc::wcet {

static Role roleOf(StringRef name) {
  return StringSwitch<Role>(name)
      .Cases({"exit", "_exit", "_Exit", "quick_exit", "abort", "__assert_func",
              "__assert_no_args"},
             Role::EndsProgram)
      .Case("dspc_fork", Role::Fork)
      .Case("__dspc_serve", Role::Serve)
      .Cases({"dspc_port_wait_for_work", "dspc_port_dma_wait",
              "dspc_port_dma_start", "dspc_port_dma_start_2d"},
             Role::Waits)
      .Case("dspc_port_join", Role::Join)
      .Case("dspc_port_barrier", Role::Barrier)
      .Default(Role::Plain);
}

Subject::Subject(const Machine &machine, const Program &program,
                 const FlowFacts &facts, const Annotations &annotations)
    : machine(machine), program(program), facts(facts),
      annotations(annotations), decoder(machine), notes(program, decoder),
      flow(program, decoder, machine.pipeline.delaySlots) {
  for (auto [id, block] : drop_begin(enumerate(flow.blocks())))
    blockAt[block.instructions[0].address] = id;
  if (facts.library) {
    StringSet<> globals(from_range, facts.library->globals),
        locals(from_range, facts.library->locals);
    for (const isa::Symbol &symbol : program.symbols())
      if ((symbol.global ? globals : locals).contains(symbol.name) &&
          blockAt.contains(symbol.address))
        library.insert(symbol.address);
  } else {
    guessLibrary();
  }
  for (const isa::Symbol &symbol : program.symbols())
    if (Role role = roleOf(symbol.name);
        role != Role::Plain && library.contains(symbol.address))
      roles[symbol.address] = role;
}

/// Without the link's list, a function must also be what its name says. The
/// runtime has no source lines, and its port gives way to a program's own.
void Subject::guessLibrary() {
  bool hasLongJumps = any_of(flow.blocks(), [](const Block &block) {
    return block.exit == Exit::ForeignReturn;
  });
  for (const isa::Symbol &symbol : program.symbols()) {
    auto start = blockAt.find(symbol.address);
    if (start == blockAt.end())
      continue;
    StringRef name = symbol.name;
    if (roleOf(name) == Role::EndsProgram
            ? symbol.global && !hasLongJumps &&
                  !flow[start->second].shortestReturn
            : !facts.machine.empty() && name.ltrim('_').starts_with("dspc_") &&
                  (symbol.weak || !name.starts_with("dspc_port_")) &&
                  program.sourceLine(symbol.address).line == 0)
      library.insert(symbol.address);
  }
}

bool Subject::isLibrary(uint64_t address) const {
  const isa::Symbol *function = program.functionAt(address);
  return function && library.contains(function->address);
}

Role Subject::roleAt(uint64_t address) const {
  return annotations.endsProgram(address) ? Role::EndsProgram
                                          : roles.lookup(address);
}

std::vector<BlockId> Subject::blocksAt(ArrayRef<uint64_t> addresses) const {
  std::vector<BlockId> blocks;
  for (uint64_t address : addresses)
    if (auto found = blockAt.find(address); found != blockAt.end())
      blocks.push_back(found->second);
  return blocks;
}

std::vector<uint64_t> Subject::entryPoints() const {
  std::vector<uint64_t> starts;
  for (const FlowFacts::EntryPoint &entry : facts.entryPoints) {
    std::vector<uint64_t> noted = notes.functionsWith(entry.home);
    append_range(starts, noted);
    // Without a note, any function of that name may be meant.
    for (const isa::Symbol &symbol : program.symbols())
      if (noted.empty() && symbol.name == entry.name &&
          blockAt.contains(symbol.address) &&
          !notes.says(symbol.address, "compiled"))
        starts.push_back(symbol.address);
  }
  sort(starts);
  starts.erase(llvm::unique(starts), starts.end());
  return starts;
}

} // namespace dspc::wcet

//===- Targets.cpp - Where a jump or a call may go ------------------------===//

#include "timing/wcet/Targets.h"

using namespace llvm;
using dspc::isa::BlockId;
using dspc::isa::ControlFlow;

namespace dspc::wcet {

/// Nothing if one of them starts no block.
static std::optional<Targets> blocksAt(const Subject &subject,
                                       ArrayRef<uint64_t> addresses) {
  Targets targets;
  for (uint64_t address : addresses) {
    auto found = subject.blockAt.find(address);
    if (found == subject.blockAt.end())
      return std::nullopt;
    if (!is_contained(targets, found->second))
      targets.push_back(found->second);
  }
  return targets.empty() ? std::nullopt : std::optional(targets);
}

std::optional<Targets> findTargets(const Subject &subject, const Memory &memory,
                                   const Routine &routine,
                                   const Routine::Block &block,
                                   const Value &address) {
  ArrayRef<BlockId> known = block.code->targets;
  bool isOpen = is_contained(known, ControlFlow::anywhere);
  if (!isOpen && block.code->missingTarget)
    return std::nullopt;
  if (!isOpen && known.size() == 1)
    return Targets(known);

  std::optional<std::vector<uint64_t>> choices = memory.choices(address);
  if (address.isConstant())
    choices = {{address.range.first}};
  auto among = [&](auto &&candidates) {
    Targets targets;
    for (BlockId id : candidates)
      if (uint64_t at = subject.flow[id].instructions[0].address;
          address.range.contains(at) &&
          (!choices || is_contained(*choices, at)))
        targets.push_back(id);
    return targets;
  };
  if (!isOpen)
    return among(known);

  // A `switch` whose index the compiler knows to fit has no test of it.
  auto labels = map_range(block.targets, [&](unsigned to) {
    return subject.blockAt.at(routine.blocks[to].address());
  });
  if (auto first =
          subject.blockAt.find(memory.firstChoice(address).value_or(0));
      first != subject.blockAt.end() && is_contained(labels, first->second))
    return among(labels);

  if (choices) {
    // A table may have null where the program does not call.
    erase_if(*choices, [&](uint64_t at) {
      return at == 0 || !address.range.contains(at);
    });
    if (std::optional<Targets> targets = blocksAt(subject, *choices))
      return targets;
  }
  if (std::optional<Targets> written = blocksAt(
          subject, subject.annotations.targetsOf(block.last().address)))
    return written;
  auto [min, max] = address.range.bounds(false);
  if (!choices && subject.program.isExecutable(min) &&
      subject.program.isExecutable(max))
    return among(subject.flow[ControlFlow::anywhere].targets);
  return std::nullopt;
}

} // namespace dspc::wcet

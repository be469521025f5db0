//===- Surroundings.cpp - What the rest of the program means for a call ---===//

#include "timing/wcet/Surroundings.h"

#include "machines/Banks.h"
#include "machines/Devices.h"
#include "timing/isa/Values.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace dspc::isa;

namespace dspc::wcet {

static constexpr StringRef starters[] = {"dspc_port_dma_start",
                                         "dspc_port_dma_start_2d",
                                         "dspc_gather", "dspc_scatter"};

bool switchesStacks(const Subject &subject) {
  const isa::Symbol *startUp =
      subject.program.functionAt(subject.program.entry());
  return any_of(drop_begin(subject.flow.blocks()), [&](const Block &block) {
    return block.hasOtherStack &&
           any_of(block.instructions, [&](const Instruction &inst) {
             return inst.rd == stackPointer && inst.rs1 != stackPointer &&
                    !subject.notes.isCompiled(inst.address) &&
                    !subject.isLibrary(inst.address) &&
                    subject.program.functionAt(inst.address) != startUp &&
                    // Without the link's list, longjmp looks like a switch.
                    (subject.facts.library ||
                     block.exit != Exit::ForeignReturn ||
                     any_of(block.instructions, [](const Instruction &other) {
                       return other.isStore();
                     }));
           });
  });
}

namespace {
class Survey {
public:
  Survey(const Subject &subject, BlockId entry)
      : subject(subject), flow(subject.flow),
        leadsToEntry(flow.leadingTo(entry)) {}

  /// The call of `dspc_fork` whose region may call the entry.
  const Block *findRegion() const {
    for (const Block &block : drop_begin(flow.blocks())) {
      if (!calls(block, {"dspc_fork"}) || isDspcs(block))
        continue;
      std::optional<uint64_t> region = argument(block, 0);
      if (leadsToEntry.test(region ? subject.blockAt.lookup(*region)
                                   : ControlFlow::anywhere))
        return &block;
    }
    return nullptr;
  }

  /// The trap handler that may lead to the entry, in its own or another task.
  const Block *findHandler() const {
    bool hasTasks = switchesStacks(subject);
    for (auto [id, block] : enumerate(flow.blocks()))
      if (block.startsTrapHandler && !isDspcs(block) &&
          (hasTasks || leadsToEntry.test(id)))
        return &block;
    return nullptr;
  }

  /// The start of a transfer that may not have been waited for at the entry.
  const Block *findTransfer() const {
    for (auto [id, block] : drop_begin(enumerate(flow.blocks())))
      if (starts(block) && !isDspcs(block) && reachesEntryUnwaited(id))
        return &block;
    return nullptr;
  }

  bool usesChip() const {
    return subject.program.addressOf(claimSymbol) ||
           any_of(drop_begin(flow.blocks()), [&](const Block &block) {
             return starts(block) || calls(block, {"dspc_fork"});
           });
  }

private:
  /// dspc's own code leaves nothing running.
  bool isDspcs(const Block &block) const {
    uint64_t address = block.instructions.front().address;
    const isa::Symbol *function = subject.program.functionAt(address);
    return subject.isLibrary(address) ||
           (function && (subject.facts.library
                             ? subject.notes.says(function->address, "driver")
                             : function->name.contains(".loop")));
  }

  bool calls(const Block &block, ArrayRef<StringRef> names) const {
    return block.targets.size() == 1 &&
           block.targets.front() != ControlFlow::anywhere &&
           any_of(names, [&](StringRef name) {
             return subject.program.addressOf(name) ==
                    subject.addressOf(block.targets.front());
           });
  }

  static bool startsByStore(const Block &block) {
    return any_of(block.instructions, [](const Instruction &inst) {
      return inst.isStore() && inst.rs1 == 0 &&
             (inst.imm == to_underlying(Device::DmaStart) ||
              inst.imm == to_underlying(Device::DmaStart2d));
    });
  }

  /// Also through a pointer.
  bool mayCallStart(const Block &block) const {
    auto isStart = [&](BlockId id) {
      return id != ControlFlow::anywhere &&
             any_of(starters, [&](StringRef name) {
               return subject.program.addressOf(name) == subject.addressOf(id);
             });
    };
    return any_of(block.targets, isStart) ||
           (block.exit == Exit::Call &&
            is_contained(block.targets, ControlFlow::anywhere) &&
            any_of(flow[ControlFlow::anywhere].targets, isStart));
  }

  /// The argument of the call that ends `block`, if the block fixes it.
  std::optional<uint64_t> argument(const Block &block, unsigned number) const {
    Values values;
    for (const Instruction &inst : block.instructions)
      values.execute(inst, subject.program);
    std::optional<isa::Value> value = values[firstArgument + number];
    return value && value->isConstant() ? std::optional(value->first)
                                        : std::nullopt;
  }

  /// A start of no bytes gives a token that stands for no transfer.
  bool surelyStarts(const Block &block) const {
    auto isSome = [&](unsigned number) { return argument(block, number) > 0U; };
    return (calls(block, {starters[0]}) && isSome(2)) ||
           (calls(block, {starters[1]}) && isSome(2) && isSome(3)) ||
           (calls(block, {starters[2], starters[3]}) && isSome(4));
  }

  /// A program's own port counts where it is called.
  bool starts(const Block &block) const {
    const isa::Symbol *function =
        subject.program.functionAt(block.instructions.front().address);
    return mayCallStart(block) ||
           (startsByStore(block) &&
            !(function && function->name.starts_with("dspc_port_dma_start")));
  }

  /// Follows control from `start`, and the registers that hold its token.
  bool reachesEntryUnwaited(BlockId start) const {
    constexpr RegisterSet result = 1ULL << firstArgument;
    DenseMap<BlockId, RegisterSet> holders;
    SmallVector<BlockId> work;
    auto enter = [&](BlockId id, RegisterSet token) {
      auto [known, isNew] = holders.try_emplace(id, token);
      if (std::exchange(known->second, known->second & token) !=
              known->second ||
          isNew)
        work.push_back(id);
    };
    // Goes on behind a call, or where a return or a tail call comes back to.
    auto resume = [&](BlockId id, RegisterSet token) {
      if (flow[id].exit != Exit::Call)
        for (BlockId site : returnSites(id))
          enter(site, token & result);
      else if (flow[id].next)
        enter(*flow[id].next, token);
    };
    if (mayCallStart(flow[start]))
      resume(start, result);
    else
      enter(start, 0);

    while (!work.empty()) {
      BlockId id = work.pop_back_val();
      const Block &block = flow[id];
      RegisterSet token = holders[id];
      for (const Instruction &inst : block.instructions)
        token = token >> inst.copiedRegister() & 1 ? token | inst.writes
                                                   : token & ~inst.writes;
      // A wait for a later transfer covers this one, and has its own search.
      if (id != ControlFlow::anywhere &&
          (surelyStarts(block) ||
           (calls(block, {"dspc_port_dma_wait"}) && (token & result) != 0)))
        continue;
      bool isCall = block.exit == Exit::Call;
      for (BlockId target : block.targets) {
        if ((isCall || flow[target].startsFunction) &&
            leadsToEntry.test(target))
          return true;
        if (!isCall && target != ControlFlow::anywhere)
          enter(target, token);
      }
      if (isCall || block.mayReturn)
        resume(id, isCall ? token & calleeSaved : token);
      else if (block.next)
        enter(*block.next, token);
    }
    return false;
  }

  SmallVector<BlockId> returnSites(BlockId last) const {
    SetVector<BlockId> inside;
    SmallVector<BlockId> sites;
    inside.insert(last);
    for (size_t i = 0; i < inside.size(); ++i) {
      inside.insert_range(flow[inside[i]].predecessors);
      for (BlockId caller : flow[inside[i]].callers)
        if (flow[caller].next)
          sites.push_back(*flow[caller].next);
    }
    return sites;
  }

  const Subject &subject;
  const ControlFlow &flow;
  BitVector leadsToEntry;
};
} // namespace

std::optional<Problem> findDisturbance(const Subject &subject, BlockId entry) {
  if (!subject.machine.local && subject.machine.cores == 1)
    return std::nullopt;
  Survey survey(subject, entry);
  if (subject.annotations.isIdle() || !survey.usesChip())
    return std::nullopt;
  auto placeOf = [&](const Block &block) {
    return subject.program.sourceLine(block.instructions.back().address);
  };
  if (const Block *fork = survey.findRegion())
    return Problem{
        placeOf(*fork),
        "the entry may run in this region, beside other cores; bound "
        "the function that forks, or say that you mean other calls",
        "idle"};
  if (const Block *handler = survey.findHandler())
    return Problem{
        placeOf(*handler),
        "through this trap handler, the entry may interrupt code that "
        "has other cores or transfers at work; say so if it never does",
        "idle"};
  if (const Block *start =
          subject.annotations.pendingBytes() ? nullptr : survey.findTransfer())
    return Problem{placeOf(*start),
                   "this transfer may still be in flight at the entry",
                   "pending BYTES"};
  return std::nullopt;
}

} // namespace dspc::wcet

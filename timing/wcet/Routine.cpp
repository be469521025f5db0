//===- Routine.cpp - The blocks and loops that one call can run -----------===//

#include "timing/wcet/Routine.h"

#include "timing/wcet/Places.h"

#include <numeric>

using namespace llvm;
using namespace dspc::isa;

namespace dspc::wcet {

static constexpr Register framePointer = 8;
static constexpr uint32_t argumentRegisters = 0xff << 10,
                          callerSaved = argumentRegisters | 0xf00000e2;

/// Of the library's functions, only these stand for a program's own accesses.
static bool readsAtomics(StringRef name) {
  return name.starts_with("__atomic_") || name.starts_with("__sync_");
}

namespace {
class RoutineBuilder {
public:
  RoutineBuilder(Routine &routine, const Subject &subject, BlockId start)
      : routine(routine), subject(subject), start(start) {}

  void run() {
    search();
    arrange(findLoops());
    for (Routine::Block &block : routine.blocks) {
      readMarkers(block);
      readNotes(block);
    }
    placeLoops(routine, subject);
    for (Routine::Loop &loop : routine.loops)
      describe(loop);
    findLiveRegisters();
    examineFrame();
  }

private:
  /// In the order of a depth-first search.
  struct Visit {
    BlockId id;
    /// Its descendants end before `end`; `rank` is its place in postorder.
    unsigned end = 0, rank = 0;
    SmallVector<unsigned, 2> predecessors = {};
    /// The headers of the loops around it, outermost first.
    SmallVector<unsigned, 2> headers = {};
  };

  SmallVector<BlockId> localTargets(const Block &block) const;
  void search();
  std::vector<unsigned> findLoops();
  void arrange(ArrayRef<unsigned> order);
  void readMarkers(Routine::Block &block) const;
  void readNotes(Routine::Block &block) const;
  void describe(Routine::Loop &loop) const;
  void findLiveRegisters();
  void examineFrame();

  Routine &routine;
  const Subject &subject;
  BlockId start;
  std::vector<Visit> visits;
  DenseMap<BlockId, unsigned> numbers;
};
} // namespace

SmallVector<BlockId> RoutineBuilder::localTargets(const Block &block) const {
  if (block.exit == Exit::Branch)
    return to_vector_of<BlockId>(block.targets);
  if (block.exit != Exit::Jump)
    return {};
  auto functionOf = [&](const Block &some) {
    return subject.program.functionAt(some.instructions[0].address);
  };
  SmallVector<BlockId> targets;
  for (BlockId target : block.targets) {
    if (target == ControlFlow::anywhere)
      append_range(
          targets,
          make_filter_range(subject.flow[target].targets, [&](BlockId id) {
            return !subject.flow[id].startsFunction &&
                   functionOf(subject.flow[id]) == functionOf(block);
          }));
    else if (target == start || !subject.flow[target].startsFunction)
      targets.push_back(target);
  }
  return targets;
}

void RoutineBuilder::search() {
  std::vector<std::pair<unsigned, SmallVector<BlockId>>> path;
  auto reach = [&](BlockId id) {
    auto [entry, isNew] = numbers.try_emplace(id, visits.size());
    if (isNew) {
      const Block &block = subject.flow[id];
      path.emplace_back(visits.size(), localTargets(block));
      if (block.next)
        path.back().second.push_back(*block.next);
      visits.push_back({id});
    }
    return entry->second;
  };
  unsigned finished = 0;
  for (reach(start); !path.empty();) {
    unsigned from = path.back().first;
    if (path.back().second.empty()) {
      visits[from].end = visits.size();
      visits[from].rank = finished++;
      path.pop_back();
    } else {
      unsigned to = reach(path.back().second.pop_back_val());
      visits[to].predecessors.push_back(from);
    }
  }
}

/// A loop is a block with those of its descendants that lead back to it.
/// Returns the order that keeps each loop together.
std::vector<unsigned> RoutineBuilder::findLoops() {
  for (auto [header, visit] : enumerate(visits))
    for (auto work = visit.predecessors; !work.empty();) {
      unsigned member = work.pop_back_val();
      if (member < header || member >= visit.end ||
          is_contained(visits[member].headers, header))
        continue;
      visits[member].headers.push_back(header);
      append_range(work, visits[member].predecessors);
    }
  std::vector<SmallVector<int, 4>> keys(visits.size());
  for (auto [visit, key] : zip(visits, keys)) {
    for (unsigned header : visit.headers)
      key.push_back(-static_cast<int>(visits[header].rank));
    key.push_back(-static_cast<int>(visit.rank));
  }
  std::vector<unsigned> order(visits.size());
  std::iota(order.begin(), order.end(), 0);
  sort(order, [&](unsigned a, unsigned b) { return keys[a] < keys[b]; });
  return order;
}

void RoutineBuilder::arrange(ArrayRef<unsigned> order) {
  for (auto [position, number] : enumerate(order))
    numbers[visits[number].id] = position;
  DenseMap<unsigned, unsigned> loopOf;
  for (auto [position, number] : enumerate(order)) {
    Routine::Block &block = routine.blocks.emplace_back();
    block.code = &subject.flow[visits[number].id];
    for (BlockId target : localTargets(*block.code))
      block.targets.push_back(numbers[target]);
    if (block.code->next)
      block.next = numbers[*block.code->next];
    for (unsigned header : visits[number].headers) {
      if (header == number) {
        loopOf[header] = routine.loops.size();
        routine.loops.emplace_back().header = position;
        routine.loops.back().parent = block.loop;
      }
      block.loop = loopOf[header];
      routine.loops[block.loop].end = position + 1;
    }
  }
}

void RoutineBuilder::readMarkers(Routine::Block &block) const {
  const FlowFacts &facts = subject.facts;
  block.isCounted = !facts.restrictions.empty() && block.code->startsFunction;
  for (const Instruction &inst : block.code->instructions) {
    if (std::optional<std::string> why = subject.decoder.whyUnsupported(inst))
      block.obstacle = "'" + subject.decoder.text(inst) + "' " + *why;
    else if (inst.opaque || inst.op == Op::Other ||
             (inst.op == Op::Illegal && !inst.isUnimp()))
      block.obstacle =
          "the timing of '" + subject.decoder.text(inst) + "' is not known";
    auto here = facts.markersAt.find(inst.address);
    if (here == facts.markersAt.end())
      continue;
    block.isCounted = !facts.restrictions.empty();
    for (StringRef name : here->second)
      if (uint32_t bytes = 0; &block == routine.blocks.data() &&
                              name.consume_front("frame.") &&
                              !name.getAsInteger(10, bytes))
        routine.exposedBytes = bytes;
    for (const std::string &name : here->second)
      for (auto [number, fact] : enumerate(facts.loops))
        if (name == fact.entry || name == fact.body)
          block.marks.push_back(
              {static_cast<unsigned>(number), name == fact.entry});
  }
}

void RoutineBuilder::readNotes(Routine::Block &block) const {
  // The runtime's waits have rules of their own, and libc shares nothing.
  if (subject.isLibrary(block.address()) && !readsAtomics(routine.name))
    return;
  const Notes &notes = subject.notes;
  ArrayRef<Instruction> code = block.code->instructions;
  for (auto [index, inst] : enumerate(code)) {
    if (notes.followsBarrier(inst.address) || inst.op == Op::Fence)
      block.barriers.push_back(index);
    block.copiesVolatile |= (inst.isJump() || inst.op == Op::Auipc) &&
                            notes.isVolatile(inst.address);
    if (inst.latencyClass != LatencyClass::Load)
      continue;
    Exposure exposure = !inst.isAccess() || notes.isVolatile(inst.address)
                            ? Exposure::Volatile
                        : notes.isCompiled(inst.address) ? Exposure::None
                                                         : Exposure::Foreign;
    if (exposure != Exposure::None) {
      block.exposures.resize(code.size());
      block.exposures[index] = exposure;
    }
  }
}

void RoutineBuilder::describe(Routine::Loop &loop) const {
  unsigned waysOut = 0;
  for (unsigned position = loop.header; position < loop.end; ++position) {
    const Routine::Block &block = routine.blocks[position];
    for (unsigned to :
         concat<const unsigned>(block.targets, ArrayRef(block.next)))
      if (to != none && !loop.contains(to)) {
        ++waysOut;
        loop.onlyExit = block.last().address;
        if (!is_contained(loop.exits, to))
          loop.exits.push_back(to);
      }
    // A callee may end the program.
    waysOut +=
        block.last().op == Op::Jalr || block.code->exit == Exit::Call ? 2 : 0;
    for (Routine::Mark mark : block.marks)
      if (mark.isEntry)
        loop.restarts.push_back(mark.fact);
    loop.isLeaf &=
        &routine.loops[block.loop] == &loop && block.code->exit != Exit::Call;
    loop.hasStores |=
        any_of(block.code->instructions, std::mem_fn(&Instruction::isStore));
  }
  if (waysOut != 1)
    loop.onlyExit = 0;
  for (unsigned line : {loop.place.line, loop.branchLine})
    if (const Annotations::Limit *limit = subject.annotations.forLoop(
            routine.blocks[loop.header].address(), {loop.place.file, line},
            loop.isAsInSource);
        limit && (!loop.annotation || limit->max < loop.annotation->max))
      loop.annotation = limit;
}

void RoutineBuilder::findLiveRegisters() {
  for (bool changed = true; std::exchange(changed, false);)
    for (Routine::Block &block : reverse(routine.blocks)) {
      uint32_t live = block.next == none ? 0 : routine.blocks[block.next].live;
      for (unsigned target : block.targets)
        live |= routine.blocks[target].live;
      if (block.code->exit == Exit::Call)
        live = (live & ~callerSaved) | argumentRegisters;
      else if (block.next == none && block.targets.empty())
        live = ~callerSaved |
               (block.code->exit == Exit::Return ? 3 << 10 : argumentRegisters);
      for (const Instruction &inst : reverse(block.code->instructions))
        live = (live & ~inst.writes) | inst.reads;
      changed |= std::exchange(block.live, live) != live;
    }
}

void RoutineBuilder::examineFrame() {
  // Unoptimized code reaches its variables through a frame pointer.
  bool hasFramePointer = false;
  for (const Routine::Block &block : routine.blocks)
    for (const Instruction &inst : block.code->instructions) {
      if (inst.isStore() && inst.rs1 == stackPointer)
        routine.saves |= 1U << inst.rs2;
      if (block.code->exit == Exit::Call && inst.isJump() &&
          inst.rd != returnAddress)
        routine.saves = ~0U;
      if (&block == routine.blocks.data() && block.loop == none &&
          !hasFramePointer && inst.op == Op::Addi && inst.rd == framePointer &&
          inst.rs1 == stackPointer) {
        hasFramePointer = true;
        continue;
      }
      auto isOwn = [&](Register reg) {
        return reg == stackPointer || (hasFramePointer && reg == framePointer);
      };
      bool movesStack = inst.op == Op::Addi && inst.rd == stackPointer;
      routine.exposesFrame |=
          isOwn(inst.rs2) ||
          (isOwn(inst.rs1) && !inst.isAccess() && !movesStack) ||
          (hasFramePointer && inst.rd == framePointer &&
           block.code->exit != Exit::Return);
    }
}

Routine::Routine(const Subject &subject, BlockId start) {
  uint64_t address = subject.flow[start].instructions[0].address;
  const isa::Symbol *symbol = subject.program.functionAt(address);
  name = symbol ? symbol->name.str() : subject.program.describe(address);
  role = subject.roleAt(address);
  isLibrary = subject.isLibrary(address);
  isOutlined =
      any_of(ArrayRef{".nest", ".block", ".loop"}, [&](StringRef suffix) {
        return StringRef(name).contains(suffix);
      });
  recursion = subject.annotations.forRecursion(address);
  RoutineBuilder(*this, subject, start).run();
}

} // namespace dspc::wcet

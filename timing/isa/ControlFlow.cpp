//===- ControlFlow.cpp - The control-flow graph of a linked program -------===//
//
// The explorer finds instructions on the assumption that calls return. Here
// they are grouped into blocks, and that assumption is taken back where it
// proves false.
//
//===----------------------------------------------------------------------===//

#include "timing/isa/ControlFlow.h"

#include "timing/isa/CodePointers.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

#include <queue>

using namespace llvm;

namespace dspc::isa {

SmallVector<BlockId> Block::localSuccessors() const {
  SmallVector<BlockId> successors;
  if (exit != Exit::Call)
    append_range(successors, targets);
  if (next)
    successors.push_back(*next);
  return successors;
}

std::optional<unsigned> ControlFlow::shortestCall(const Block &call) const {
  std::optional<unsigned> shortest;
  if (call.missingTarget)
    shortest = far;
  for (BlockId callee : call.targets)
    if (std::optional<unsigned> length = blockList[callee].shortestReturn)
      shortest = std::min(shortest.value_or(far), *length + delaySlots);
  return shortest;
}

BitVector ControlFlow::leadingTo(ArrayRef<BlockId> goals) const {
  BitVector leading(blockList.size());
  for (SmallVector<BlockId> work(goals); !work.empty();)
    if (BlockId id = work.pop_back_val(); !leading.test(id)) {
      leading.set(id);
      append_range(work, blockList[id].predecessors);
      append_range(work, blockList[id].callers);
    }
  return leading;
}

class ControlFlow::Builder {
public:
  Builder(ControlFlow &graph, const Program &program, const Decoder &decoder)
      : graph(graph), blocks(graph.blockList), program(program),
        explorer(program, decoder) {}

  void run();

private:
  void explore();
  void formBlocks();
  void connect(Block &block) const;
  void linkBackwards();
  std::optional<unsigned> shortestReturn(const Block &block) const;
  void findReturns();
  void dropUnreachable();
  BitVector blocksLeadingTo(function_ref<bool(const Block &)> isGoal) const;
  void findTrapHandlers();
  void findResumePoints();

  ControlFlow &graph;
  std::vector<Block> &blocks;
  const Program &program;
  Explorer explorer;
  CodePointers pointers;
  std::set<uint64_t> functions, roots;
  DenseMap<uint64_t, BlockId> blockAt;
};

void ControlFlow::Builder::explore() {
  functions.insert(program.entry());
  for (const Symbol &symbol : program.symbols())
    if (symbol.kind == Symbol::Function && explorer.canHoldCode(symbol.address))
      functions.insert(symbol.address);
  // A function's callers, if it has any, settle which link register it uses.
  for (uint64_t address : functions)
    explorer.addRoot(address, 1ULL << returnAddress | 1ULL << alternateLink);
  pointers = followCodePointers(program, explorer);
  graph.unknownVectors = pointers.unknownTrapVectors;
  for (const auto *addresses :
       {&functions, &pointers.taken, &pointers.trapEntries})
    roots.insert(addresses->begin(), addresses->end());
}

void ControlFlow::Builder::formBlocks() {
  std::set<uint64_t> leaders = roots;
  for (const auto &[address, step] : explorer.steps()) {
    leaders.insert(step.targets.begin(), step.targets.end());
    if (step.fallsThrough && step.exit != Exit::FallThrough)
      leaders.insert(step.inst.next());
  }

  blocks.emplace_back();
  for (uint64_t leader : leaders) {
    const Step *step = explorer.stepAt(leader);
    if (!step)
      continue;
    blockAt[leader] = blocks.size();
    Block &block = blocks.emplace_back();
    block.startsFunction = functions.contains(leader);
    block.startsTrapHandler = pointers.trapEntries.contains(leader);
    block.instructions.push_back(step->inst);
    while (step->fallsThrough && !leaders.contains(step->inst.next())) {
      step = explorer.stepAt(step->inst.next());
      block.instructions.push_back(step->inst);
    }
  }

  blocks[anywhere].exit = Exit::Jump;
  for (uint64_t address : pointers.taken)
    blocks[anywhere].targets.push_back(blockAt.at(address));
  for (Block &block : drop_begin(blocks))
    connect(block);
}

void ControlFlow::Builder::connect(Block &block) const {
  const Step &last = *explorer.stepAt(block.instructions.back().address);
  block.exit = last.exit;
  block.hasOtherStack = !last.before.hasOwnStack();
  for (uint64_t target : last.targets) {
    if (explorer.canHoldCode(target))
      block.targets.push_back(blockAt.at(target));
    else
      block.missingTarget = target;
  }
  if (last.unresolved)
    block.targets.push_back(anywhere);
  if (last.fallsThrough)
    block.next = blockAt.at(last.inst.next());
  block.mayReturn =
      last.exit == Exit::Return || (last.unresolved && last.exit != Exit::Call);
}

void ControlFlow::Builder::linkBackwards() {
  for (Block &block : blocks) {
    block.predecessors.clear();
    block.callers.clear();
  }
  for (auto [id, block] : enumerate(blocks)) {
    for (BlockId successor : block.localSuccessors())
      blocks[successor].predecessors.push_back(id);
    if (block.exit == Exit::Call)
      for (BlockId callee : block.targets)
        blocks[callee].callers.push_back(id);
  }
}

/// From what is known of the blocks after it.
std::optional<unsigned>
ControlFlow::Builder::shortestReturn(const Block &block) const {
  std::optional<unsigned> shortest;
  auto consider = [&](std::optional<unsigned> between,
                      std::optional<unsigned> rest) {
    if (between && rest)
      shortest = std::min<unsigned>(
          shortest.value_or(far), block.instructions.size() + *between + *rest);
  };
  bool isCall = block.exit == Exit::Call;
  if (block.mayReturn)
    consider(graph.delaySlots, 0);
  if (block.next)
    consider(isCall ? graph.shortestCall(block) : 0,
             blocks[*block.next].shortestReturn);
  if (isCall)
    return shortest;
  if (block.missingTarget)
    consider(0, far);
  for (BlockId target : block.targets)
    consider(graph.delaySlots, blocks[target].shortestReturn);
  return shortest;
}

/// Dijkstra's algorithm, backwards from the returns. A call waits for both its
/// callee and the code after it.
void ControlFlow::Builder::findReturns() {
  using Entry = std::pair<unsigned, BlockId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  auto offer = [&](BlockId id) {
    if (!blocks[id].shortestReturn)
      if (std::optional<unsigned> length = shortestReturn(blocks[id]))
        queue.emplace(*length, id);
  };
  queue.emplace(far, anywhere);
  for (BlockId id = anywhere + 1; id < blocks.size(); ++id)
    offer(id);
  while (!queue.empty()) {
    auto [length, id] = queue.top();
    queue.pop();
    Block &block = blocks[id];
    if (block.shortestReturn)
      continue;
    block.shortestReturn = length;
    for (BlockId user : concat<BlockId>(block.predecessors, block.callers)) {
      if (user == anywhere)
        queue.emplace(length, anywhere);
      else
        offer(user);
    }
  }
  for (Block &block : blocks)
    if (block.exit == Exit::Call && !graph.shortestCall(block))
      block.next.reset();
}

void ControlFlow::Builder::dropUnreachable() {
  BitVector reached(blocks.size());
  SmallVector<BlockId> work = {anywhere};
  for (uint64_t root : roots)
    work.push_back(blockAt.at(root));
  while (!work.empty()) {
    BlockId id = work.pop_back_val();
    if (reached.test(id))
      continue;
    reached.set(id);
    append_range(work, blocks[id].targets);
    if (blocks[id].next)
      work.push_back(*blocks[id].next);
  }

  std::vector<BlockId> newId(blocks.size());
  std::vector<Block> kept;
  for (BlockId id : reached.set_bits()) {
    newId[id] = kept.size();
    kept.push_back(std::move(blocks[id]));
  }
  for (Block &block : kept) {
    for (BlockId &target : block.targets)
      target = newId[target];
    if (block.next)
      block.next = newId[*block.next];
  }
  blocks = std::move(kept);
  blockAt.clear();
}

/// Without a call, and without leaving a function by an unresolved jump.
BitVector ControlFlow::Builder::blocksLeadingTo(
    function_ref<bool(const Block &)> isGoal) const {
  // Such jumps, by the start of their function.
  DenseMap<uint64_t, SmallVector<BlockId>> unresolved;
  auto functionOf = [&](BlockId id) {
    return explorer.functionAround(blocks[id].instructions[0].address).begin;
  };
  for (BlockId id : blocks[anywhere].predecessors)
    unresolved[functionOf(id)].push_back(id);

  BitVector leading(blocks.size());
  SmallVector<BlockId> work;
  for (auto [id, block] : enumerate(blocks))
    if (isGoal(block))
      work.push_back(id);
  while (!work.empty()) {
    BlockId id = work.pop_back_val();
    if (leading.test(id))
      continue;
    leading.set(id);
    for (BlockId predecessor : blocks[id].predecessors) {
      if (predecessor != anywhere)
        work.push_back(predecessor);
      else
        append_range(work, std::exchange(unresolved[functionOf(id)], {}));
    }
  }
  return leading;
}

/// A handler's address may reach `mtvec` by ways that cannot be traced.
void ControlFlow::Builder::findTrapHandlers() {
  BitVector reachesMret = blocksLeadingTo(
      [](const Block &block) { return block.exit == Exit::TrapReturn; });
  for (BlockId id : blocks[anywhere].targets) {
    Block &block = blocks[id];
    uint64_t address = block.instructions[0].address;
    const Symbol *function = program.functionAt(address);
    bool isFunction = function && function->size
                          ? function->address == address
                          : block.predecessors.size() == 1;
    if (isFunction && block.callers.empty() && reachesMret.test(id) &&
        address != program.entry())
      block.startsTrapHandler = true;
  }
}

/// To come back to a call later, its callee has to save both ra and sp, or else
/// to switch away itself.
void ControlFlow::Builder::findResumePoints() {
  BitVector savesContext = blocksLeadingTo([](const Block &block) {
    auto stores = [&](Register reg) {
      return any_of(block.instructions, [&](const Instruction &inst) {
        return inst.isStore() && inst.rs2 == reg;
      });
    };
    return (stores(returnAddress) && stores(stackPointer)) ||
           block.exit == Exit::ForeignReturn;
  });
  auto saves = [&](BlockId id) { return savesContext.test(id); };
  savesContext[anywhere] = any_of(blocks[anywhere].targets, saves);
  for (const Block &block : blocks)
    if (block.exit == Exit::Call && block.next && any_of(block.targets, saves))
      graph.resumeList.push_back(*block.next);
}

void ControlFlow::Builder::run() {
  explore();
  formBlocks();
  linkBackwards();
  findReturns();
  dropUnreachable();
  linkBackwards();
  findTrapHandlers();
  findResumePoints();
  for (Block &block : drop_begin(blocks))
    block.startsFunction |= !block.callers.empty();
}

ControlFlow::ControlFlow(const Program &program, const Decoder &decoder,
                         unsigned delaySlots)
    : delaySlots(delaySlots) {
  Builder(*this, program, decoder).run();
}

} // namespace dspc::isa

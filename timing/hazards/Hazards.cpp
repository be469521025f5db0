//===- Hazards.cpp - Pipeline hazards on every path of a program ----------===//
//
// A forward data-flow analysis of the results in flight, which keeps the latest
// one for each resource where paths join. Results age and drop out, so states
// are small and settle quickly.
//
// A caller's result goes into the callee marked as such, and does not come out
// through its returns, which would hand it to every other caller too. Instead
// it steps over the call, older by the shortest way through the callee.
//
//===----------------------------------------------------------------------===//

#include "timing/hazards/Hazards.h"

#include <set>

using namespace llvm;
using namespace dspc::isa;

namespace dspc::hazards {
namespace {

struct Result {
  enum Origin : std::uint8_t { Local, Caller, Trap };

  const Instruction *producer;
  Resource resource;
  Origin origin;
  int latency;
  /// From the producer to the instruction that runs next.
  int distance;

  int remaining() const { return latency - distance; }
};

using InFlight = SmallVector<Result, 2>;

class Analysis {
public:
  Analysis(const ControlFlow &graph, const Machine::Pipeline &pipeline)
      : graph(graph), pipeline(pipeline), atEntry(graph.blocks().size()),
        afterReturn(graph.blocks().size()) {}

  std::vector<Hazard> run();

private:
  int worstDistance(const Result &result) const;
  InFlight aged(InFlight state, unsigned instructions) const;
  void issue(const Instruction &inst, InFlight &state) const;
  void enter(BlockId id, const InFlight &state);
  void leave(BlockId id, const InFlight &state);
  void visit(BlockId id);
  void passReturnsBack(BlockId id);
  InFlight atTrap(const Block &handler) const;
  std::optional<Hazard> conflict(const Result &result,
                                 const Instruction &inst) const;
  void check(const Instruction &inst, const InFlight &state,
             std::vector<Hazard> &hazards) const;

  const ControlFlow &graph;
  const Machine::Pipeline &pipeline;
  std::vector<InFlight> atEntry;
  /// What the returns that a block leads to leave to their caller.
  std::vector<InFlight> afterReturn;
  std::set<BlockId> entryChanged, returnChanged;
};

} // namespace

static std::optional<Resource> unitOf(const Instruction &inst) {
  if (inst.latencyClass == LatencyClass::Div)
    return divider;
  if (inst.latencyClass == LatencyClass::FpDiv)
    return floatDivider;
  return std::nullopt;
}

static bool contains(RegisterSet set, Resource resource) {
  return resource < numRegisters && (set >> resource & 1);
}

/// Says whether `state` got worse.
static bool merge(InFlight &state, const InFlight &more) {
  bool changed = false;
  for (const Result &result : more) {
    auto *old = find_if(state, [&](const Result &other) {
      return other.resource == result.resource && other.origin == result.origin;
    });
    if (old == state.end())
      state.push_back(result);
    else if (old->remaining() < result.remaining())
      *old = result;
    else
      continue;
    changed = true;
  }
  return changed;
}

/// Results from before a trap keep their origin, which the report needs.
static InFlight withOrigin(InFlight state, Result::Origin origin) {
  for (Result &result : state)
    if (result.origin != Result::Trap)
      result.origin = origin;
  return state;
}

/// The distance from which on no instruction can conflict with `result`.
int Analysis::worstDistance(const Result &result) const {
  bool canBeCompared = result.resource < firstFloatRegister;
  return result.latency + (canBeCompared ? pipeline.branchOperandDelay : 0);
}

InFlight Analysis::aged(InFlight state, unsigned instructions) const {
  for (Result &result : state)
    result.distance += instructions;
  erase_if(state, [&](const Result &result) {
    return result.distance >= worstDistance(result);
  });
  return state;
}

void Analysis::issue(const Instruction &inst, InFlight &state) const {
  auto start = [&](Resource resource) {
    erase_if(state,
             [&](const Result &old) { return old.resource == resource; });
    int latency = pipeline.latency(inst.latencyClass);
    state.push_back({&inst, resource, Result::Local, latency, 0});
  };
  for (RegisterSet rest = inst.writes; rest; rest &= rest - 1)
    start(countr_zero(rest));
  if (std::optional<Resource> unit = unitOf(inst))
    start(*unit);
  state = aged(std::move(state), 1);
}

void Analysis::enter(BlockId id, const InFlight &state) {
  if (merge(atEntry[id], state))
    entryChanged.insert(id);
}

void Analysis::leave(BlockId id, const InFlight &state) {
  if (merge(afterReturn[id], state))
    returnChanged.insert(id);
}

void Analysis::visit(BlockId id) {
  const Block &block = graph[id];
  InFlight state = atEntry[id];
  for (const Instruction &inst : block.instructions)
    issue(inst, state);
  InFlight taken =
      aged(state, id == ControlFlow::anywhere ? 0 : pipeline.delaySlots);

  if (block.exit == Exit::Call) {
    taken = withOrigin(taken, Result::Caller);
    state = aged(state, graph.shortestCall(block).value_or(ControlFlow::far));
  }
  for (BlockId target : block.targets)
    enter(target, taken);
  if (block.next)
    enter(*block.next, state);
  if (block.exit == Exit::ForeignReturn)
    for (BlockId point : graph.resumePoints())
      enter(point, withOrigin(taken, Result::Local));
  if (block.mayReturn) {
    erase_if(taken, [](const Result &result) {
      return result.origin != Result::Local;
    });
    leave(id, taken);
  }
}

/// Going backwards through the callee costs less than an edge from every return
/// to every call.
void Analysis::passReturnsBack(BlockId id) {
  InFlight state = afterReturn[id];
  for (BlockId predecessor : graph[id].predecessors)
    leave(predecessor, state);
  for (BlockId caller : graph[id].callers)
    if (std::optional<BlockId> site = graph[caller].next)
      enter(*site, state);
}

InFlight Analysis::atTrap(const Block &handler) const {
  int longest = *max_element(pipeline.latencies);
  InFlight state;
  for (Resource resource = 1; resource <= floatDivider; ++resource)
    state.push_back(
        {handler.instructions.data(), resource, Result::Trap, longest, 0});
  return aged(state, 1);
}

std::optional<Hazard> Analysis::conflict(const Result &result,
                                         const Instruction &inst) const {
  Hazard hazard{Hazard::EarlyRead,
                result.resource,
                result.producer,
                &inst,
                result.origin == Result::Trap,
                result.distance,
                result.latency};
  if (contains(inst.reads, result.resource)) {
    if (inst.isBranch() || inst.op == Op::Jalr)
      hazard.needed += pipeline.branchOperandDelay;
  } else if (contains(inst.writes, result.resource)) {
    hazard.kind = Hazard::EarlyWrite;
    hazard.needed -= static_cast<int>(pipeline.latency(inst.latencyClass)) - 1;
  } else if (unitOf(inst) == result.resource) {
    hazard.kind = Hazard::BusyUnit;
  } else if (inst.op == Op::Mret && !hazard.beforeTrap) {
    // The interrupted code is safe from its own results, only more so now.
    hazard.kind = Hazard::InFlightAtTrapReturn;
    hazard.distance += 1;
    hazard.needed = worstDistance(result);
  } else {
    return std::nullopt;
  }
  if (hazard.distance >= hazard.needed)
    return std::nullopt;
  return hazard;
}

void Analysis::check(const Instruction &inst, const InFlight &state,
                     std::vector<Hazard> &hazards) const {
  size_t start = hazards.size();
  for (const Result &result : state) {
    std::optional<Hazard> hazard = conflict(result, inst);
    if (!hazard)
      continue;
    auto same = find_if(drop_begin(hazards, start), [&](const Hazard &other) {
      return other.resource == hazard->resource;
    });
    if (same == hazards.end())
      hazards.push_back(*hazard);
    else if (same->needed - same->distance < hazard->needed - hazard->distance)
      *same = *hazard;
  }
}

std::vector<Hazard> Analysis::run() {
  for (auto [id, block] : enumerate(graph.blocks())) {
    entryChanged.insert(id);
    if (block.startsTrapHandler)
      enter(id, atTrap(block));
  }
  while (!entryChanged.empty()) {
    while (!entryChanged.empty())
      visit(entryChanged.extract(entryChanged.begin()).value());
    while (!returnChanged.empty())
      passReturnsBack(
          returnChanged.extract(std::prev(returnChanged.end())).value());
  }

  std::vector<Hazard> hazards;
  for (auto [block, state] : zip(graph.blocks(), atEntry)) {
    for (const Instruction &inst : block.instructions) {
      check(inst, state, hazards);
      issue(inst, state);
    }
  }
  return hazards;
}

std::vector<Hazard> findHazards(const ControlFlow &graph,
                                const Machine::Pipeline &pipeline) {
  if (pipeline.interlocks)
    return {};
  return Analysis(graph, pipeline).run();
}

} // namespace dspc::hazards

//===- Calls.cpp - Jumps, calls, recursion and parallel regions -----------===//

#include "timing/wcet/Executor.h"
#include "timing/wcet/Targets.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using dspc::isa::BlockId;
using dspc::isa::calleeSaved;
using dspc::isa::firstArgument;

namespace dspc::wcet {

static constexpr unsigned maxCallDepth = 4096, maxDescent = 200;
static constexpr Count descentWork = 3'000'000;
/// sp, gp and tp.
static constexpr uint32_t pointers = 0x1c;

void Executor::clobber(State &state, uint32_t kept) const {
  for (unsigned reg = 1; reg < state.registers.size(); ++reg)
    if (!(kept >> reg & 1))
      state.registers[reg] = Value::unknown(subject.machine.xlen);
  memory.forgetAll(state);
}

void Executor::jump(Frame &frame, unsigned block, const Value &target,
                    StatePtr state) {
  const Routine &routine = frame.routine();
  const Routine::Block &own = routine.blocks[block];
  bool isCall = own.code->exit == isa::Exit::Call,
       isOpen = is_contained(own.code->targets, isa::ControlFlow::anywhere);
  std::optional<Targets> targets;
  if (region && isOpen && routine.role == Role::Serve) {
    targets = {{region->body}};
    state->registers[firstArgument] = region->argument;
  } else {
    targets = findTargets(subject, memory, routine, own, target);
  }
  if (!targets) {
    uint64_t address = own.last().address;
    isa::SourceLine place = subject.program.sourceLine(address);
    report(address,
           formatv("the targets of this {0} are not known",
                   isCall ? "call" : "jump"),
           "call " + annotationPlace(subject.program, address, place) +
               " targets FUNCTION...");
    // What follows may have problems of its own.
    clobber(*state, pointers | calleeSaved);
    if (!isCall)
      leave(frame, block, std::move(state));
    else if (own.next != none)
      flow(frame, block, own.next, Edge::Next, std::move(state));
    return;
  }

  doubts += targets->size() > 1;
  for (const BlockId &id : *targets) {
    StatePtr way = &id == &targets->back() ? std::exchange(state, nullptr)
                                           : std::make_unique<State>(*state);
    const unsigned *local = find_if(own.targets, [&](unsigned to) {
      return routine.blocks[to].code == &subject.flow[id];
    });
    if (local != own.targets.end()) {
      flow(frame, block, *local, Edge::Taken, std::move(way));
      continue;
    }
    StatePtr after = region && isOpen && routine.role == Role::Fork
                         ? fork(frame, block, id, std::move(way))
                         : call(frame, block, id, std::move(way));
    if (!isCall || own.next != none)
      deliver(isCall ? frame.pending[own.next] : frame.pending.back(),
              std::move(after));
  }
  doubts -= targets->size() > 1;
}

void Executor::leave(Frame &frame, unsigned block, StatePtr state) {
  NodeId node = frame.node(block);
  for (Frame *owner = &frame; owner;
       owner = owner->isTailCall ? owner->caller : nullptr)
    if (owner->recursion)
      owner->recursion->returns.insert(node);
  cross({node, frame.link.continuation, Edge::Return, frame.link.call},
        std::move(state), frame.pending.back());
}

StatePtr Executor::call(Frame &frame, unsigned block, BlockId target,
                        StatePtr state) {
  const Routine::Block &own = frame.routine().blocks[block];
  const Routine &routine = graph.routineAt(target);
  NodeId from = frame.node(block);
  if (routine.role == Role::EndsProgram) {
    endProgram(from, *state);
    return nullptr;
  }
  if (callDepth >= maxCallDepth) {
    report(own.last().address,
           formatv("calls nest more than {0} deep", maxCallDepth));
    return nullptr;
  }
  bool isTailCall = own.code->exit != isa::Exit::Call;
  Link link = isTailCall
                  ? frame.link
                  : Link{from, own.next == none ? none : frame.node(own.next)};

  // Within a recursion that is run once, only others of that kind stand for
  // further calls.
  Frame *active = nullptr;
  bool isShielded = false;
  for (Frame *at = &frame; at; at = at->caller) {
    if (&at->routine() == &routine && (at->recursion || !isShielded) &&
        !(active && active->recursion))
      active = at;
    isShielded |= at->recursion.has_value();
  }
  Context &context = active
                         ? active->context
                         : graph.contextFor(from, routine, frame.context.core);
  Frame callee = {context, &frame, link, {}, {}, isTailCall, active != nullptr};
  callee.copiesVolatile =
      routine.isLibrary && (own.copiesVolatile || frame.copiesVolatile);
  if (active)
    return recurse(*active, std::move(callee), from, std::move(state));

  bool waitsForCores =
      routine.role == Role::Barrier || routine.role == Role::Join;
  if (waitsForCores && !region)
    report(own.last().address,
           "it waits for other cores, outside a call of dspc_fork");
  if (routine.role == Role::Barrier && region) {
    state->isPastBarrier = true;
    memory.forgetAll(*state);
  }
  if (routine.role != Role::Fork || region)
    return invoke(std::move(callee), from, std::move(state));

  // dspc's own regions wait for nothing in their context.
  if (!frame.routine().isOutlined)
    outsiders.exposeStack();
  Count weight = weightOf(*state);
  unsigned cores = std::min<Wide>(
      state->registers[firstArgument + 2].range.bounds(false).max,
      subject.machine.cores);
  SaveAndRestore within(
      region, {{cores, static_cast<unsigned>(state->counters.size())}});
  SaveAndRestore<Count> delay(ledger.sharedDelay, 0);
  state = invoke(std::move(callee), from, std::move(state));
  if (ledger.sharedDelay == endless)
    report(own.last().address,
           "what the cores of this region cost each other has no bound");
  else
    ledger.addWait(
        {from, static_cast<unsigned>(own.code->instructions.size() - 1)},
        ledger.sharedDelay, weight);
  if (state)
    state->isPastBarrier = false;
  return state;
}

StatePtr Executor::invoke(Frame callee, NodeId from, StatePtr state) {
  const Routine &routine = callee.routine();
  ledger.addEdge(
      graph.edgeFor({from, callee.node(0),
                     callee.isRecursive ? Edge::RecursiveCall : Edge::Call}),
      weightOf(*state));
  // The calling convention is trusted, so it does not matter whether the
  // analysis can follow a register to the stack and back.
  bool isMillicode = from != none && !is_contained<isa::Register>(
                                         {0, isa::returnAddress},
                                         graph.blockOf(from).last().rd);
  uint32_t restored =
      isMillicode ? 0
                  : (routine.saves & calleeSaved) | uint32_t(!callee.isTailCall)
                                                        << isa::stackPointer;
  std::vector<Value> saved;
  for (uint32_t left = restored; left; left &= left - 1)
    saved.push_back(state->registers[countr_zero(left)]);
  auto progress = std::exchange(state->progress, {});

  SaveAndRestore deeper(callDepth, callDepth + 1);
  memory.enterFrame(state->registers[isa::stackPointer],
                    routine.exposesFrame ? routine.exposedBytes : 0);
  callee.workAtStart = work;
  work += 4 + routine.blocks.size() / 16;
  callee.pending.resize(routine.blocks.size() + 1);
  callee.pending[0] = std::move(state);
  runBlocks(callee, 0, routine.blocks.size());
  memory.leaveFrame();

  if (const std::optional<Recursion> &recursion = callee.recursion) {
    for (Link link : recursion->links)
      for (NodeId node : recursion->returns)
        ledger.addEdge(
            graph.edgeFor({node, link.continuation, Edge::Return, link.call}),
            endless);
    callee.context.branching =
        std::max(callee.context.branching.value_or(0), recursion->calls);
  }
  state = std::move(callee.pending.back());
  if (!state && callee.hasGoneTooDeep)
    refute(*routine.recursion,
           "this depth is too low: '" + routine.name + "' goes deeper");
  if (!state)
    return nullptr;
  for (const Value &value : saved) {
    state->registers[countr_zero(restored)] = value;
    state->refresh(state->registers[countr_zero(restored)]);
    restored &= restored - 1;
  }
  state->progress = std::move(progress);
  memory.forgetBelow(*state, state->registers[isa::stackPointer]);
  return state;
}

/// `active` is the outermost call of the routine, or the one that stands for
/// all.
StatePtr Executor::recurse(Frame &active, Frame callee, NodeId from,
                           StatePtr state) {
  if (std::optional<Recursion> &recursion = active.recursion) {
    bool isNested = false;
    for (const Frame *at = callee.caller; at != &active; at = at->caller)
      isNested |= at->recursion.has_value();
    addTo(recursion->calls,
          isNested ? endless : state->weight(recursion->counters));
    recursion->links.insert(callee.link);
    ledger.addEdge(graph.edgeFor({from, active.node(0), Edge::RecursiveCall}),
                   endless);
    clobber(*state, pointers | calleeSaved);
    state->arrivals.clear();
    return state;
  }

  unsigned depth = 0;
  for (const Frame *at = callee.caller; at; at = at->caller)
    depth += &at->context == &active.context;
  const Annotations::Limit *limit = active.routine().recursion;
  if (limit && depth >= limit->max &&
      !lessons.wrongAnnotations.contains(limit)) {
    active.hasGoneTooDeep = true;
    return nullptr;
  }
  active.context.recursesTooFar |=
      lessons.descends &&
      (depth >= maxDescent || work - active.workAtStart > descentWork);
  if (lessons.descends && !active.context.recursesTooFar && work < searchFuel)
    return invoke(std::move(callee), from, std::move(state));

  callee.recursion = Recursion{static_cast<unsigned>(state->counters.size())};
  std::vector<Value> before(state->registers.begin(), state->registers.end());
  clobber(*state, pointers);
  // Each call has arguments of its own on the stack, too.
  Cells callers = std::exchange(state->stack, {});
  SaveAndRestore within(recursions, recursions + 1);
  state = invoke(std::move(callee), from, std::move(state));
  if (!state)
    return nullptr;
  state->stack = std::move(callers);
  for (uint32_t left = calleeSaved; left; left &= left - 1)
    state->registers[countr_zero(left)] = before[countr_zero(left)];
  return state;
}

/// The region takes as long as its slowest core, so each core is one more way
/// to get from the call to the code after it.
StatePtr Executor::fork(Frame &frame, unsigned block, BlockId body,
                        StatePtr state) {
  region->body = body;
  region->argument = state->registers[firstArgument];
  SaveAndRestore unsure(doubts, doubts + 1);
  StatePtr joined = call(frame, block, body, std::make_unique<State>(*state));
  NodeId from = frame.node(block);
  const Routine::Block &own = frame.routine().blocks[block];
  auto serve = subject.blockAt.find(
      subject.program.addressOf("__dspc_serve").value_or(0));
  if (region->cores > 1 && (serve == subject.blockAt.end() ||
                            subject.roleAt(serve->first) != Role::Serve)) {
    report(own.last().address,
           "the workers of this region are not those of dspc's runtime");
    return joined;
  }
  for (unsigned core = 1; core < region->cores; ++core) {
    auto worker = std::make_unique<State>(*state);
    for (unsigned reg = threadPointer; reg < worker->registers.size(); ++reg)
      worker->registers[reg] = Value::unknown(subject.machine.xlen);
    worker->registers[isa::stackPointer] = map.initialStackPointer(core);
    // Its errno lies in its stack, above this call.
    worker->registers[threadPointer] = map.initialStackPointer(core);
    worker->registers[firstArgument] = worker->registers[0].plus(core);
    Context &context =
        graph.contextFor(from, graph.routineAt(serve->second), core);
    worker = invoke({context, &frame, {from, frame.node(own.next)}, {}}, from,
                    std::move(worker));
    if (worker && joined) {
      worker->registers = joined->registers;
      deliver(joined, std::move(worker));
    }
  }
  return joined;
}

} // namespace dspc::wcet

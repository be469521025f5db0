//===- Executor.cpp - Runs a call on values that are only partly known ----===//

#include "timing/wcet/Executor.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using dspc::isa::Exit;

namespace dspc::wcet {

/// What copying or joining a state is worth, in instructions.
static constexpr Count stateWork = 8;

Executor::Executor(Graph &graph, const AddressMap &map, Outsiders &outsiders,
                   Lessons &lessons)
    : graph(graph), subject(graph.subject), map(map), outsiders(outsiders),
      lessons(lessons), memory(subject.program, map) {
  const Machine &machine = subject.machine;
  if (machine.icache)
    icache.emplace(*machine.icache);
  if (machine.dcache)
    dcache.emplace(*machine.dcache);
  hasWaits = machine.external.wait || machine.dcache || machine.cores > 1;
}

Run Executor::run(isa::BlockId entry) {
  unsigned bits = subject.machine.xlen;
  auto state = std::make_unique<State>();
  for (Value &value : state->registers)
    value = Value::unknown(bits);
  state->registers[0] = Value::constant(bits, 0);
  state->registers[isa::stackPointer] = map.initialStackPointer(0);
  for (auto [reg, name] : {std::pair(isa::globalPointer, "__global_pointer$"),
                           std::pair(threadPointer, "__tls_base")})
    if (std::optional<uint64_t> address = subject.program.addressOf(name))
      state->registers[reg] = Value::constant(bits, *address);

  Symbol mark = newSymbol();
  openScopes();
  Context &context = graph.contextFor(none, graph.routineAt(entry), 0);
  chargePending(context.firstNode, *state);
  invoke({context, nullptr, {}, {}}, none, std::move(state));
  checkCopies();
  if (work > maxWork)
    report(subject.flow[entry].instructions[0].address,
           formatv("the analysis gives up after {0} million steps: calls and "
                   "loops nest too deeply",
                   maxWork / 1'000'000));
  for (std::optional<Persistence> *cache : {&icache, &dcache})
    if (*cache)
      (*cache)->finish(mark);
  return {std::move(ledger.tally), std::move(icache), std::move(dcache),
          work > maxWork};
}

Count Executor::weightOf(const State &state) const {
  return recursions ? endless : state.weight();
}

void Executor::report(uint64_t address, const Twine &message,
                      std::string annotation) {
  const isa::Program &program = subject.program;
  ledger.addProblem(
      address, {program.sourceLine(address),
                (message + " (at " + positionOf(program, address) + ")").str(),
                std::move(annotation)});
}

void Executor::refute(const Annotations::Limit &limit, const Twine &message) {
  const isa::SourceLine &place = limit.source;
  lessons.refuted.try_emplace({place.file, place.line}, place, message.str());
  lessons.refutations += lessons.wrongAnnotations.insert(&limit).second;
}

void Executor::runBlocks(Frame &frame, unsigned first, unsigned end) {
  const Routine &routine = frame.routine();
  for (unsigned block = first; block < end && work <= maxWork;) {
    unsigned index = routine.blocks[block].loop;
    if (index != none && routine.loops[index].header == block) {
      runLoop(frame, index);
      block = routine.loops[index].end;
    } else if (frame.pending[block++]) {
      runBlock(frame, block - 1);
    }
  }
}

bool Executor::heeds(const Frame &frame, unsigned fact) const {
  return !is_contained(frame.context.wrongFacts, fact);
}

/// Called when a fact has ended a path. It is wrong if it has ended all, unless
/// its `max 0` says that there are none.
bool Executor::refutesFact(Frame &frame, const Progress &progress) {
  const isa::FlowFacts::Loop &fact = subject.facts.loops[progress.fact];
  auto survives = [&](const State *state) {
    return state && any_of(state->progress, [&](const Progress &other) {
             return other.fact == progress.fact && other.run == progress.run;
           });
  };
  if (fact.isProven || !progress.run || fact.writtenMax() == 0 ||
      any_of(frame.stashed, survives) ||
      any_of(frame.pending,
             [&](const StatePtr &state) { return survives(state.get()); }))
    return false;
  frame.context.wrongFacts.push_back(progress.fact);
  ++lessons.refutations;
  return true;
}

bool Executor::passMarkers(Frame &frame, unsigned block, State &state) {
  for (auto [fact, isEntry] : frame.routine().blocks[block].marks) {
    Progress *progress = state.progressOf(fact);
    if (!progress)
      progress = &state.progress.emplace_back(Progress{fact, 0, 0});
    if (isEntry) {
      *progress = {fact, ++factRuns, 0};
    } else if (++progress->passes > subject.facts.loops[fact].max &&
               heeds(frame, fact) && !refutesFact(frame, *progress)) {
      frame.lastCut = fact;
      frame.lastCutBlock = block;
      return false;
    }
  }
  return true;
}

/// Whether every run comes this way.
bool Executor::isOnlyState(const Frame &frame) const {
  if (doubts || recursions || ledger.isOnTrial())
    return false;
  for (const Frame *at = &frame; at; at = at->caller)
    if (any_of(at->pending,
               [](const StatePtr &other) { return other != nullptr; }))
      return false;
  return true;
}

void Executor::passBarrier(const Routine::Block &block, unsigned index,
                           State &state) {
  if (is_contained(block.barriers, index))
    outsiders.interfere(block.code->instructions[index], memory, state);
}

void Executor::runBlock(Frame &frame, unsigned block) {
  StatePtr state = std::move(frame.pending[block]);
  const Routine::Block &own = frame.routine().blocks[block];
  const isa::Block &code = *own.code;
  NodeId node = frame.node(block);
  if (!own.obstacle.empty())
    report(own.address(), own.obstacle);
  if (!passMarkers(frame, block, *state))
    return;
  if (own.isCounted && isOnlyState(frame))
    ++ledger.tally.sureVisits[node];
  work += code.instructions.size();
  fetch(node, code, *state);
  for (auto [index, inst] : enumerate(drop_end(code.instructions))) {
    passBarrier(own, index, *state);
    execute(frame, {node, static_cast<unsigned>(index)}, inst, *state);
  }
  passBarrier(own, code.instructions.size() - 1, *state);

  const isa::Instruction &last = own.last();
  if (code.exit == Exit::Call || code.exit == Exit::Jump) {
    Value target = last.op == isa::Op::Jal
                       ? state->registers[0].plus(last.address + last.imm)
                       : state->registers[last.rs1].plus(last.imm);
    if (last.rd)
      state->registers[last.rd] = state->registers[0].plus(last.next());
    return jump(frame, block, target, std::move(state));
  }
  switch (code.exit) {
  case Exit::FallThrough:
    execute(frame, {node, static_cast<unsigned>(code.instructions.size() - 1)},
            last, *state);
    return flow(frame, block, own.next, Edge::Next, std::move(state));
  case Exit::Branch:
    return branch(frame, block, std::move(state));
  case Exit::Return:
    return leave(frame, block, std::move(state));
  case Exit::Stop:
    return endProgram(node, *state);
  default:
    return report(last.address, "control leaves for an unknown place, as in "
                                "longjmp or a return from a trap");
  }
}

void Executor::take(Frame &frame, unsigned block, bool isTaken, StatePtr state,
                    const Test *earlier) {
  const Routine::Block &own = frame.routine().blocks[block];
  const isa::Instruction &inst = own.last();
  Condition condition = isTaken ? conditionOf(inst) : !conditionOf(inst);
  unsigned to = !isTaken              ? own.next
                : own.targets.empty() ? none
                                      : own.targets[0];
  Edge::Kind kind = isTaken ? Edge::Taken : Edge::Next;
  Value &a = state->registers[inst.rs1], &b = state->registers[inst.rs2];
  if (to == none || (a.terms().empty() && b.terms().empty()))
    return flow(frame, block, to, kind, std::move(state));

  bool answer = earlier && arithmetic.questionOf(condition, a, b).second;
  if (!arithmetic.follow(*state, condition, a, b, inst.address))
    return;
  unsigned edge = graph.edgeFor({frame.node(block), frame.node(to), kind});
  ledger.addWitnesses(edge,
                      earlier ? ArrayRef(earlier->edges[answer])
                              : witnesses.claim(*state, a, edge),
                      weightOf(*state));
  if (condition.relation == Relation::Equal && own.loop != none &&
      !state->counters.empty())
    if (const Routine::Loop &loop = frame.routine().loops[own.loop];
        !loop.contains(to) && state->counters.back().header ==
                                  frame.routine().blocks[loop.header].address())
      arithmetic.eliminate(*state, state->counters.back().symbol, a - b);
  flow(frame, block, to, kind, std::move(state));
}

void Executor::branch(Frame &frame, unsigned block, StatePtr state) {
  const Routine::Block &own = frame.routine().blocks[block];
  const isa::Instruction &inst = own.last();
  const Value &a = state->registers[inst.rs1], &b = state->registers[inst.rs2];
  if (std::optional<bool> isTaken = decide(conditionOf(inst), a, b))
    return take(frame, block, *isTaken, std::move(state), nullptr);

  std::optional<Test> earlier;
  if (!own.targets.empty() && (own.loop == none || !state->tests.empty())) {
    auto [question, answer] = arithmetic.questionOf(conditionOf(inst), a, b);
    Test test = {question, {}, newSymbol()};
    test.edges[answer] = graph.edgeFor(
        {frame.node(block), frame.node(own.targets[0]), Edge::Taken});
    test.edges[!answer] =
        graph.edgeFor({frame.node(block), frame.node(own.next), Edge::Next});
    earlier = Witnesses::ask(*state, test, /*isKept=*/own.loop == none);
  }
  work += stateWork;
  take(frame, block, true, std::make_unique<State>(*state),
       earlier ? &*earlier : nullptr);
  take(frame, block, false, std::move(state), earlier ? &*earlier : nullptr);
}

void Executor::flow(Frame &frame, unsigned from, unsigned to, Edge::Kind kind,
                    StatePtr state) {
  if (to == none)
    return report(frame.routine().blocks[from].last().address,
                  "control goes on where the file has no code");
  // One turn of a worker is its share of a region.
  if (to <= from && frame.routine().role == Role::Serve && region)
    return leave(frame, from, std::move(state));
  cross({frame.node(from), frame.node(to), kind}, std::move(state),
        frame.pending[to]);
}

void Executor::cross(const Edge &edge, StatePtr state, StatePtr &slot) {
  state->arrivals = {graph.edgeFor(edge)};
  state->joinedFlag = 0;
  ledger.addEdge(state->arrivals[0], weightOf(*state));
  deliver(slot, std::move(state));
}

void Executor::deliver(StatePtr &slot, StatePtr state) {
  if (slot && state)
    work += stateWork + witnesses.join(*slot, *state);
  else if (state)
    slot = std::move(state);
}

void Executor::endProgram(NodeId node, const State &state) {
  ledger.addEdge(graph.edgeFor({node, none, Edge::End}), weightOf(state));
  // From here on, no visit is sure.
  ++doubts;
}

} // namespace dspc::wcet

//===- Paths.cpp - The worst path, as an integer program ------------------===//

#include "timing/wcet/Paths.h"

#include "timing/wcet/IntegerProgram.h"
#include "timing/wcet/Lru.h"
#include "timing/wcet/Pipeline.h"
#include "timing/wcet/Restrictions.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace dspc::wcet {

using Sum = IntegerProgram::Sum;
using Variables = std::vector<unsigned>;

/// The solver's doubles count single cycles up to here.
static constexpr Count maxCycles = 1e15;

namespace {
class PathFinder {
public:
  PathFinder(const Graph &graph, const AddressMap &map, const Run &run,
             const Lessons &lessons, Result &result)
      : graph(graph), subject(graph.subject), map(map), run(run),
        tally(run.tally), lessons(lessons), result(result),
        pipeline(graph, tally), entering(graph.numNodes()) {}

  std::optional<WorstPath> find();

private:
  struct Loop {
    WorstPath::Loop loop;
    Variables entries = {}, repeats = {};
  };
  /// Cycles that some of the visits of these instructions lose.
  struct Extra {
    unsigned variable;
    Count cycles;
    SmallVector<Site, 1> sites;
    Result::Cache *cache = nullptr;
  };

  const isa::Instruction &instructionAt(Site site) const {
    return graph.blockOf(site.node).code->instructions[site.index];
  }
  void addEdges();
  void conserveFlow();
  void addWitnesses();
  std::string callerOf(const Context &context) const;
  Problem describeEndless(const Context &context,
                          const Routine::Loop &loop) const;
  void boundLoops();
  void addFacts(const Context &context);
  void addRestriction(const isa::FlowFacts::Restriction &restriction);
  void boundRecursion(const Context &context);
  void suspect(Variables variables, uint64_t address, Problem problem);
  void addExtra(SmallVector<Site, 1> sites, Count cycles, Count perVisit,
                Count total, Result::Cache *cache);
  void addMisses(const Persistence &cache, bool isFetch, Result::Cache &counts);
  void reportProblems();
  void read(ArrayRef<double> values);

  const Graph &graph;
  const Subject &subject;
  const AddressMap &map;
  const Run &run;
  const Tally &tally;
  const Lessons &lessons;
  Result &result;
  Pipeline pipeline;
  IntegerProgram program;
  WorstPath path;

  /// The first variables are those of these edges.
  std::vector<unsigned> edges;
  std::vector<Variables> entering;
  std::map<unsigned, Loop> loops;
  std::vector<Extra> extras;
  std::map<uint64_t, Problem> problems;
  /// What is a problem unless the constraints bound it.
  std::vector<Variables> suspects;
  std::vector<std::pair<uint64_t, Problem>> suspicions;
};
} // namespace

void PathFinder::addEdges() {
  append_range(edges, make_first_range(tally.edges));
  sort(edges);
  for (unsigned number : edges) {
    const Edge &edge = graph.edges[number];
    Pipeline::Cost cost = pipeline.costOf(edge);
    bool hasTotal = graph.hasContexts || edge.from == none ||
                    edge.kind == Edge::RecursiveCall;
    unsigned variable = program.addVariable(edge.to == none ? 1
                                            : hasTotal ? tally.edges.at(number)
                                                       : endless,
                                            cost.total());
    if (edge.to == none)
      continue;
    entering[edge.to].push_back(variable);
    for (auto [inst, cycles] :
         zip(graph.blockOf(edge.to).code->instructions, cost.instructions))
      if (cycles > 1 && !subject.machine.pipeline.interlocks)
        problems.try_emplace(0, subject.program.sourceLine(inst.address),
                             "the program has a hazard at " +
                                 positionOf(subject.program, inst.address) +
                                 "; dspc-hazards lists them all");
  }
}

void PathFinder::conserveFlow() {
  std::map<NodeId, Sum> balances, openCalls;
  for (auto [variable, number] : enumerate(edges)) {
    const Edge &edge = graph.edges[number];
    if (edge.from != none)
      --balances[edge.from][variable];
    if (edge.to != none)
      ++balances[edge.to][variable];
    if (edge.isCall())
      --openCalls[edge.from][variable];
    else if (edge.kind == Edge::Return)
      ++openCalls[edge.call][variable];
  }
  for (const Sum &balance : make_second_range(balances))
    program.requireZero(balance);
  for (const Sum &open : make_second_range(openCalls))
    program.requireAtMostZero(open);
}

void PathFinder::addWitnesses() {
  auto variableOf = [&](unsigned edge) -> unsigned {
    return lower_bound(edges, edge) - edges.begin();
  };
  for (const auto &[edge, witnessed] : tally.witnessed) {
    Count total = tally.edges.lookup(edge);
    if (total == endless || total < witnessed.visits ||
        !all_of(
            witnessed.edges,
            [&](unsigned witness) { return tally.edges.contains(witness); }))
      continue;
    Sum excess = {{variableOf(edge), 1},
                  {program.addVariable(total - witnessed.visits, 0), -1}};
    for (unsigned witness : witnessed.edges)
      --excess[variableOf(witness)];
    program.requireAtMostZero(excess);
  }
}

void PathFinder::suspect(Variables variables, uint64_t address,
                         Problem problem) {
  suspects.push_back(std::move(variables));
  suspicions.emplace_back(address, std::move(problem));
}

std::string PathFinder::callerOf(const Context &context) const {
  if (context.call == none)
    return "";
  return ", called from " +
         subject.program.describe(graph.blockOf(context.call).last().address);
}

Problem PathFinder::describeEndless(const Context &context,
                                    const Routine::Loop &loop) const {
  uint64_t address = context.routine.blocks[loop.header].address();
  std::string position = positionOf(subject.program, address);
  std::string message =
      "this loop has no bound (at " + position + callerOf(context) + ")";
  if (!loop.isAsInSource)
    message += "; the compiler has reshaped it, and it may run more often than "
               "any loop of the source";
  if (loop.exits.empty())
    message += "; if it is where the program stops, its count is 0";
  return {loop.place, message,
          "loop " +
              (loop.isAsInSource && !loop.sharesLine
                   ? annotationPlace(subject.program, address, loop.place)
                   : position) +
              " max COUNT"};
}

void PathFinder::boundLoops() {
  for (auto [variable, number] : enumerate(edges)) {
    const Edge &edge = graph.edges[number];
    if (edge.to == none)
      continue;
    const Context &context = graph.contextOf(edge.to);
    NodeId from = edge.kind == Edge::Return ? edge.call : edge.from;
    for (unsigned index = graph.blockOf(edge.to).loop; index != none;
         index = context.routine.loops[index].parent) {
      const Routine::Loop &own = context.routine.loops[index];
      Loop &loop = loops
                       .try_emplace(context.firstLoop + index,
                                    Loop{{&context, index, {}}})
                       .first->second;
      if (edge.isCall() || !own.contains(from - context.firstNode))
        loop.entries.push_back(variable);
      else if (edge.to == context.firstNode + own.header)
        loop.repeats.push_back(variable);
    }
  }
  for (auto &[number, loop] : loops) {
    Tally::Loop counted = tally.loops.lookup(number);
    loop.loop.trips = counted.most;
    const Routine &routine = loop.loop.context->routine;
    if (counted.most.count == endless) {
      const Routine::Loop &own = routine.loops[loop.loop.index];
      uint64_t address = routine.blocks[own.header].address();
      suspect(loop.repeats, address, describeEndless(*loop.loop.context, own));
      continue;
    }
    Sum excess;
    IntegerProgram::add(excess, loop.repeats, 1);
    IntegerProgram::add(excess, loop.entries, -Wide(counted.most.count));
    program.requireAtMostZero(excess);
    if (!graph.hasContexts ||
        counted.totalTrips >= product(counted.most.count, counted.entries))
      continue;
    Sum total = {{program.addVariable(counted.totalTrips, 0), -1}};
    IntegerProgram::add(total, loop.repeats, 1);
    program.requireAtMostZero(total);
  }
}

/// Unlike the bound of a loop, a fact spans all the loops that are made of one.
void PathFinder::addFacts(const Context &context) {
  std::map<unsigned, Sum> excesses;
  std::set<unsigned> entered;
  for (auto [position, block] : enumerate(context.routine.blocks))
    for (auto [fact, isEntry] : block.marks) {
      IntegerProgram::add(excesses[fact],
                          entering[context.firstNode + position],
                          isEntry ? -Wide(subject.facts.loops[fact].max) : 1);
      if (isEntry && !is_contained(context.wrongFacts, fact))
        entered.insert(fact);
    }
  for (unsigned fact : entered)
    program.requireAtMostZero(excesses[fact]);
}

void PathFinder::addRestriction(
    const isa::FlowFacts::Restriction &restriction) {
  Expected<std::vector<Counted>> all =
      applyRestriction(graph, tally, restriction);
  if (!all)
    return result.warnings.push_back(
        {restriction.place,
         "ignoring this flow restriction: " + toString(all.takeError())});
  for (const Counted &counted : *all) {
    Sum excess;
    Count leastLeft = 0, mostRight = 0;
    for (const auto &[factor, nodes] : counted.left)
      for (NodeId node : nodes) {
        IntegerProgram::add(excess, entering[node], factor);
        addTo(leastLeft, product(factor, tally.sureVisits.lookup(node)));
      }
    for (const auto &[factor, nodes] : counted.right)
      for (NodeId node : nodes) {
        IntegerProgram::add(excess, entering[node], -Wide(factor));
        for (unsigned variable : entering[node])
          addTo(mostRight, product(factor, tally.edges.at(edges[variable])));
      }
    if (leastLeft <= mostRight)
      program.requireAtMostZero(excess);
    else
      result.problems.push_back(
          {restriction.place,
           formatv("this flow restriction is false: its left side is at least "
                   "{0}, and its right side at most {1}",
                   leastLeft, mostRight),
           "pragma " + annotationLine(subject.program, restriction.place) +
               " ignore"});
  }
}

void PathFinder::boundRecursion(const Context &context) {
  Variables outer, inner;
  for (unsigned variable : entering[context.firstNode])
    if (const Edge &edge = graph.edges[edges[variable]]; edge.isCall())
      (edge.kind == Edge::Call ? outer : inner).push_back(variable);
  if (inner.empty())
    return;
  const Routine &routine = context.routine;
  Count each = endless;
  if (routine.recursion && context.branching &&
      !lessons.wrongAnnotations.contains(routine.recursion)) {
    // Each level has `branching` times the calls of the one above.
    Count levels = routine.recursion->max - 1;
    each = *context.branching <= 1 ? levels : 0;
    for (; *context.branching > 1 && levels && each != endless; --levels)
      each = product(each + 1, *context.branching);
  }
  if (each != endless) {
    Sum excess;
    IntegerProgram::add(excess, inner, 1);
    IntegerProgram::add(excess, outer, -Wide(each));
    return program.requireAtMostZero(excess);
  }
  if (all_of(inner, [&](unsigned variable) {
        return tally.edges.at(edges[variable]) != endless;
      }))
    return;
  uint64_t address =
      graph.blockOf(graph.edges[edges[inner[0]]].from).last().address;
  std::string name = StringRef(routine.name).split('.').first.str();
  if (count_if(subject.program.symbols(), [&](const isa::Symbol &symbol) {
        return symbol.name == name;
      }) > 1)
    name = formatv("{0:x}", routine.blocks[0].address());
  suspect(inner, routine.blocks[0].address() + 1,
          {subject.program.sourceLine(address),
           "the recursion of '" + routine.name + "' has no bound (at " +
               positionOf(subject.program, address) + ")",
           "recursion " + name + " depth COUNT"});
}

void PathFinder::addExtra(SmallVector<Site, 1> sites, Count cycles,
                          Count perVisit, Count total, Result::Cache *cache) {
  unsigned variable = program.addVariable(total, cycles);
  Sum excess = {{variable, 1}};
  for (Site site : sites)
    IntegerProgram::add(excess, entering[site.node], -Wide(perVisit));
  program.requireAtMostZero(excess);
  extras.push_back({variable, cycles, std::move(sites), cache});
}

void PathFinder::addMisses(const Persistence &cache, bool isFetch,
                           Result::Cache &counts) {
  std::map<unsigned, SmallVector<Site, 1>> byLeader;
  std::vector<Outcome> outcomes = classify(graph, tally, map, cache);
  for (auto [number, access, outcome] : enumerate(cache.accesses, outcomes)) {
    if (outcome == Outcome::NeverCached)
      continue;
    ++(outcome == Outcome::AlwaysHit    ? counts.alwaysHit
       : outcome == Outcome::AlwaysMiss ? counts.alwaysMiss
       : access.isPersistent            ? counts.persistent
                                        : counts.unclassified);
    if (outcome == Outcome::AlwaysHit)
      continue;
    ArrayRef<isa::Instruction> code =
        graph.blockOf(access.site.node).code->instructions;
    unsigned index =
        !isFetch
            ? access.site.index / Persistence::linesOfLoad
            : count_if(code.drop_back(), [&](const isa::Instruction &inst) {
                return inst.next() <= access.address.range.first;
              });
    byLeader[cache.leaderOf(number)].push_back({access.site.node, index});
  }
  for (auto &[leader, sites] : byLeader)
    addExtra(std::move(sites),
             subject.machine.external.wait + divideCeil(cache.cache.line, 4), 1,
             cache.accesses[leader].misses, &counts);
}

void PathFinder::reportProblems() {
  std::vector<bool> isEndless = program.findEndless(suspects);
  for (size_t suspect = 0; suspect < suspects.size(); ++suspect)
    if (isEndless[suspect])
      problems.insert(suspicions[suspect]);
  append_range(result.problems, make_second_range(problems));
}

void PathFinder::read(ArrayRef<double> values) {
  auto sumOf = [&](ArrayRef<unsigned> variables) {
    double sum = 0;
    for (unsigned variable : variables)
      sum += values[variable];
    return sum;
  };
  for (auto [number, count] : zip(edges, values)) {
    const Edge &edge = graph.edges[number];
    path.counts[number] = count;
    if (count == 0)
      continue;
    Pipeline::Cost cost = pipeline.costOf(edge);
    if (edge.from != none)
      path.cyclesAt[Site{
          edge.from,
          static_cast<unsigned>(
              graph.blockOf(edge.from).code->instructions.size() - 1)}
                        .key()] += count * cost.jump;
    for (auto [index, cycles] : enumerate(cost.instructions))
      path.cyclesAt[Site{edge.to, static_cast<unsigned>(index)}.key()] +=
          count * cycles;
  }
  for (const Extra &extra : extras) {
    double visits = 0;
    for (Site site : extra.sites)
      visits += sumOf(entering[site.node]);
    for (Site site : visits > 0 ? ArrayRef(extra.sites) : ArrayRef<Site>())
      path.cyclesAt[site.key()] += values[extra.variable] *
                                   static_cast<double>(extra.cycles) *
                                   sumOf(entering[site.node]) / visits;
    if (extra.cache)
      extra.cache->misses += std::llround(values[extra.variable]);
  }
  for (Loop &loop : make_second_range(loops)) {
    loop.loop.entries = sumOf(loop.entries);
    loop.loop.repeats = sumOf(loop.repeats);
    path.loops.push_back(loop.loop);
  }
}

std::optional<WorstPath> PathFinder::find() {
  problems = tally.problems;
  addEdges();
  conserveFlow();
  addWitnesses();
  boundLoops();
  for (const Context &context : graph.contexts) {
    addFacts(context);
    boundRecursion(context);
  }
  for (const isa::FlowFacts::Restriction &restriction :
       subject.facts.restrictions)
    addRestriction(restriction);
  reportProblems();
  if (!result.problems.empty())
    return std::nullopt;

  for (auto [key, wait] : std::map<uint64_t, Tally::Amount>(tally.waits.begin(),
                                                            tally.waits.end()))
    addExtra({Site::ofKey(key)}, 1, wait.most,
             graph.hasContexts ? wait.total : endless, nullptr);
  if (run.icache)
    addMisses(*run.icache, true, path.icache.emplace());
  if (run.dcache)
    addMisses(*run.dcache, false, path.dcache.emplace());

  std::optional<IntegerProgram::Solution> solution = program.maximize();
  const char *failure = !solution ? "has a bound too large to compute"
                        : solution->gain > maxCycles
                            ? "has a bound of more than 10^15 cycles"
                        : solution->values[0] < 1 - 1e-6
                            ? "cannot return within the bounds that are given"
                            : nullptr;
  if (failure) {
    result.problems.push_back(
        {subject.program.sourceLine(graph.blockOf(graph.edges[0].to).address()),
         "'" + result.entry + "' " + failure});
    return std::nullopt;
  }
  path.cycles = solution->gain;
  read(solution->values);
  return std::move(path);
}

std::optional<WorstPath> findWorstPath(const Graph &graph,
                                       const AddressMap &map, const Run &run,
                                       const Lessons &lessons, Result &result) {
  return PathFinder(graph, map, run, lessons, result).find();
}

} // namespace dspc::wcet

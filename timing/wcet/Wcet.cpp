//===- Wcet.cpp - A bound on the cycles of one call -----------------------===//
//
// The first run summarizes every loop. It shows what unrolling each would cost,
// and the second run unrolls the cheapest. That finds the totals of triangular
// loops, the paths that cannot be taken, and exact addresses. Where it shows
// that more loops are cheap, a third follows.
//
//===----------------------------------------------------------------------===//

#include "timing/wcet/Paths.h"
#include "timing/wcet/Surroundings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/thread.h"

using namespace llvm;

namespace dspc::wcet {

/// Each call and each loop of the program takes some.
static constexpr unsigned stackBytes = 256 << 20;
static constexpr unsigned maxRuns = 3;

/// Returns whether another run would be much better informed.
static bool planUnrolling(const Tally &tally, Lessons &lessons) {
  std::vector<std::pair<Count, unsigned>> costs;
  for (const auto &[number, loop] : tally.loops) {
    Lessons::Loop &lesson = lessons.loops[number];
    // A run with problems has not seen every call.
    if (tally.problems.empty() && (loop.most.origin == Origin::Analysis ||
                                   loop.most.origin == Origin::Compiler))
      lesson.proven = loop.most;
    lesson.isEndless |= loop.most.count == endless;
    costs.emplace_back(
        product(SaturatingAdd(loop.totalTrips, loop.entries), lesson.work),
        number);
  }
  sort(costs);
  Count total = 0;
  bool isNew = !std::exchange(lessons.descends, true);
  for (auto [cost, number] : costs) {
    addTo(total, cost);
    Lessons::Loop &lesson = lessons.loops[number];
    isNew |= total <= lessons.effort / 2 && !lesson.isUnrolled;
    lesson.isUnrolled = total <= lessons.effort;
  }
  return isNew;
}

/// An annotation for a line with several loops is for those that need one.
static void findNeededAnnotations(const Graph &graph, const Tally &tally,
                                  Lessons &lessons) {
  for (const Context &context : graph.contexts)
    for (auto [index, loop] : enumerate(context.routine.loops))
      if (unsigned number = context.firstLoop + index;
          loop.mayBeMistaken() &&
          tally.loops.lookup(number).most.count == endless)
        lessons.refutations += lessons.needAnnotations.insert(number).second;
}

static void addWrongFacts(const Graph &graph, Lessons &lessons) {
  for (const Context &context : graph.contexts)
    for (unsigned number : context.wrongFacts) {
      const isa::FlowFacts::Loop &fact = graph.subject.facts.loops[number];
      lessons.refuted.try_emplace(
          {fact.place.file, fact.place.line}, fact.place,
          formatv("the 'loopbound' of {0} is too low: in a call of '{1}', the "
                  "loop runs more often",
                  fact.writtenMax(), context.routine.name)
              .str(),
          "pragma " + annotationLine(graph.subject.program, fact.place) +
              " max COUNT");
    }
}

/// Where there is no bound, says which values a `stable` line would bring back.
static void suggestStable(const Outsiders &outsiders, Result &result) {
  constexpr size_t maxNames = 8;
  std::vector<StringRef> names(outsiders.lostVariables().begin(),
                               outsiders.lostVariables().end());
  if (!names.empty())
    result.warnings.push_back(
        {{},
         "volatile and atomic variables may hold anything; where nothing else "
         "writes one, as perhaps " +
             join(ArrayRef(names).take_front(maxNames), ", ") +
             ", the annotation 'stable NAME' says so"});
  if (outsiders.hasDistrustedCode())
    result.warnings.push_back(
        {{},
         "in code that this dspc has not compiled from C, any load may be "
         "volatile; rebuild it, or use the annotation 'stable FUNCTION'"});
}

static void bound(const Subject &subject, isa::BlockId entry,
                  const Options &options, Result &result) {
  Graph graph(subject, options.hasContexts);
  AddressMap map(subject.machine, subject.program, switchesStacks(subject));
  Outsiders outsiders(subject, map);
  Lessons lessons;
  lessons.effort = std::min(options.effort, Options::maxEffort) * 1'000'000ULL;
  std::vector<Run> runs;
  // What a run has learned may rest on a fact that it refutes later.
  for (unsigned known = none;
       std::exchange(known, lessons.refutations) != lessons.refutations;) {
    runs.clear();
    lessons.loops.clear();
    lessons.descends = false;
    runs.push_back(Executor(graph, map, outsiders, lessons).run(entry));
    if (runs[0].gaveUp)
      break;
    while (runs.size() < maxRuns && planUnrolling(runs.back().tally, lessons))
      runs.push_back(Executor(graph, map, outsiders, lessons).run(entry));
    if (known == lessons.refutations)
      findNeededAnnotations(graph, runs.back().tally, lessons);
  }
  addWrongFacts(graph, lessons);
  append_range(result.problems, make_second_range(lessons.refuted));
  if (std::optional<Problem> problem = findDisturbance(subject, entry))
    result.problems.push_back(std::move(*problem));
  // What else has no bound may only lack the one that is wrong.
  if (!lessons.refuted.empty())
    return;
  size_t known = result.problems.size();

  std::optional<Result> chosen;
  for (const Run &run : reverse(runs)) {
    Result attempt = result;
    if (std::optional<WorstPath> path =
            findWorstPath(graph, map, run, lessons, attempt)) {
      describePath(graph, *path, attempt);
      chosen = std::move(attempt);
      break;
    }
    // A run that has seen less must not hide what another has disproved.
    bool isDisproved = any_of(attempt.problems, [](const Problem &problem) {
      return StringRef(problem.annotation).starts_with("pragma ");
    });
    if (!chosen)
      chosen = std::move(attempt);
    if (isDisproved)
      break;
  }
  result = std::move(*chosen);
  if (result.problems.size() > known)
    suggestStable(outsiders, result);
  for (const isa::SourceLine &place : subject.annotations.unused())
    result.warnings.push_back(
        {place, "this annotation applies to nothing that '" + result.entry +
                    "' runs"});
}

/// The first difference between the machine and the one that the program has
/// been linked for.
static StringRef findDifference(const Machine &a, const Machine &b) {
  auto pipeline = [](const Machine &m) {
    const Machine::Pipeline &p = m.pipeline;
    return std::tuple(p.interlocks, p.latencies, p.branchOperandDelay,
                      p.delaySlots, p.takenBranchPenalty);
  };
  auto memory = [](const Machine &m) {
    Machine::Region rom = m.rom.value_or(Machine::Region());
    Machine::Local local = m.local.value_or(Machine::Local());
    Machine::Dma dma = m.dma.value_or(Machine::Dma());
    return std::tuple(m.external.base, m.external.size, m.external.wait,
                      rom.base, rom.size, local.base, local.stride,
                      local.bankSize, local.banks, local.remoteWait,
                      dma.channels, dma.setup, dma.bytesPerCycle);
  };
  auto cache = [](const std::optional<Machine::Cache> &some) {
    Machine::Cache c = some.value_or(Machine::Cache());
    return std::tuple(c.size, c.ways, c.line);
  };
  return a.xlen != b.xlen || a.extensions != b.extensions || a.abi != b.abi
             ? "instruction set"
         : a.cores != b.cores         ? "number of cores"
         : pipeline(a) != pipeline(b) ? "pipeline"
         : cache(a.icache) != cache(b.icache) ||
                 cache(a.dcache) != cache(b.dcache)
             ? "cache"
         : memory(a) != memory(b) ? "memory"
                                  : "";
}

static Error checkMachine(const Machine &machine, StringRef path,
                          StringRef linkedFor) {
  if (linkedFor.empty())
    return Error::success();
  Expected<Machine> own = parseMachine(
      path.str() + " (the machine that it is built for)", linkedFor);
  if (!own)
    return own.takeError();
  if (StringRef difference = findDifference(machine, *own); !difference.empty())
    return createStringError(path +
                             ": it is built for a machine with another " +
                             difference + " than " + machine.name +
                             "; rebuild it with --machine=" + machine.name);
  return Error::success();
}

static Expected<uint64_t> chooseEntry(const Subject &subject,
                                      StringRef wanted) {
  const isa::Program &program = subject.program;
  std::vector<uint64_t> marked = subject.entryPoints();
  if (wanted.empty()) {
    if (marked.size() == 1)
      return marked.front();
    return createStringError(
        "name the function with --entry; " +
        (marked.empty() ? "none has an entrypoint pragma"
                        : "the entry points are " +
                              join(map_range(marked,
                                             [&](uint64_t start) {
                                               return program.describe(start);
                                             }),
                                   ", ")));
  }
  if (uint64_t start = 0; wanted.starts_with_insensitive("0x") &&
                          !wanted.getAsInteger(0, start) &&
                          subject.blockAt.contains(start))
    return start;
  std::optional<uint64_t> any = program.addressOf(wanted);
  if (!any || !subject.blockAt.contains(*any))
    return createStringError(
        "there is no function '" + wanted +
        "'; one that is inlined everywhere stays with _Pragma(\"entrypoint\") "
        "or __attribute__((noinline))");
  // A whole program tells static functions of one name apart by a number.
  erase_if(marked, [&](uint64_t start) {
    const isa::Symbol *function = program.functionAt(start);
    return !function || function->name.split('.').first != wanted;
  });
  if (marked.size() == 1)
    return marked.front();
  Expected<uint64_t> only = program.functionCalled(wanted);
  if (!only)
    return createStringError("'" + wanted + "': " + toString(only.takeError()) +
                             "; give --entry its address");
  return only;
}

Expected<Result> analyze(const Machine &machine, StringRef elfPath,
                         const Options &options) {
  Expected<isa::Program> program = isa::Program::load(elfPath, machine);
  if (!program)
    return program.takeError();
  Expected<isa::FlowFacts> facts = isa::FlowFacts::read(elfPath);
  if (!facts)
    return facts.takeError();
  if (Error error = checkMachine(machine, elfPath, facts->machine))
    return error;
  Expected<Annotations> annotations =
      Annotations::read(options.annotations, *program);
  if (!annotations)
    return annotations.takeError();
  annotations->overrule(*facts);
  Subject subject(machine, *program, *facts, *annotations);
  Expected<uint64_t> entry = chooseEntry(subject, options.entry);
  if (!entry)
    return createStringError(elfPath + ": " + toString(entry.takeError()));

  Result result;
  result.machine = machine.name;
  const isa::Symbol *function = program->functionAt(*entry);
  result.entry =
      options.entry.empty() && function ? function->name : options.entry;
  thread(std::optional(stackBytes), [&] {
    bound(subject, subject.blockAt.at(*entry), options, result);
  }).join();
  return result;
}

} // namespace dspc::wcet

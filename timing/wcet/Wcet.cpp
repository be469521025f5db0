//===- Wcet.cpp - A bound on the cycles of one call -----------------------===//
//
// The first run summarizes every loop. It shows what unrolling each would cost,
// and the second run unrolls the cheapest. That finds the totals of triangular
// loops, the paths that cannot be taken, and exact addresses. Where it shows
// that more loops are cheap, a third follows.
//
//===----------------------------------------------------------------------===//

#include "timing/wcet/Paths.h"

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

/// A pragma may contradict a loop only to say that it is never reached.
static void restoreNeededFacts(Graph &graph, const Tally &tally,
                               Lessons &lessons) {
  for (Context &context : graph.contexts)
    for (auto [index, loop] : enumerate(context.routine.loops)) {
      if (tally.loops.lookup(context.firstLoop + index).most.count != endless)
        continue;
      for (const Routine::Block &block :
           ArrayRef(context.routine.blocks)
               .slice(loop.header, loop.end - loop.header))
        for (Routine::Mark mark : block.marks)
          if (block.loop == index && !mark.isEntry &&
              is_contained(context.wrongFacts, mark.fact)) {
            erase(context.wrongFacts, mark.fact);
            context.neededFacts.push_back(mark.fact);
            ++lessons.refutations;
          }
    }
}

static void warnOfFacts(const Graph &graph, Lessons &lessons) {
  for (const Context &context : graph.contexts)
    for (unsigned number :
         concat<const unsigned>(context.wrongFacts, context.neededFacts)) {
      const isa::FlowFacts::Loop &fact = graph.subject.facts.loops[number];
      lessons.refuted.try_emplace(
          {fact.place.file, fact.place.line}, fact.place,
          formatv("'loopbound min {0} max {1}' is too low wherever a call of "
                  "'{2}' gets here; {3}",
                  fact.min, fact.max, context.routine.name,
                  is_contained(context.wrongFacts, number)
                      ? "ignoring it there"
                      : "taking it to mean that this never happens")
              .str());
    }
}

static void bound(const Subject &subject, isa::BlockId entry,
                  const Options &options, Result &result) {
  Graph graph(subject, options.hasContexts);
  AddressMap map(subject.machine, subject.program);
  Lessons lessons;
  lessons.effort = std::min(options.effort, Options::maxEffort) * 1'000'000ULL;
  std::vector<Run> runs;
  // What a run has learned may rest on a fact that it refutes later.
  for (unsigned known = none;
       std::exchange(known, lessons.refutations) != lessons.refutations;) {
    runs.clear();
    lessons.loops.clear();
    lessons.descends = false;
    runs.push_back(Executor(graph, map, lessons).run(entry));
    if (runs[0].gaveUp)
      break;
    while (runs.size() < maxRuns && planUnrolling(runs.back().tally, lessons))
      runs.push_back(Executor(graph, map, lessons).run(entry));
    if (known == lessons.refutations)
      restoreNeededFacts(graph, runs.back().tally, lessons);
  }
  warnOfFacts(graph, lessons);

  std::optional<Result> chosen;
  for (const Run &run : reverse(runs)) {
    Result attempt = result;
    if (std::optional<WorstPath> path =
            findWorstPath(graph, map, run, lessons, attempt)) {
      describePath(graph, *path, attempt);
      chosen = std::move(attempt);
      break;
    }
    if (!chosen)
      chosen = std::move(attempt);
  }
  result = std::move(*chosen);
  append_range(result.warnings, make_second_range(lessons.refuted));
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

static Expected<std::string> chooseEntry(StringRef path, StringRef wanted,
                                         const isa::FlowFacts &facts) {
  if (!wanted.empty())
    return wanted.str();
  if (facts.entryPoints.size() == 1)
    return facts.entryPoints[0];
  return createStringError(
      path + ": name the function with --entry; " +
      (facts.entryPoints.empty()
           ? "none has an entrypoint pragma"
           : "the entry points are " + join(facts.entryPoints, ", ")));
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
  Result result;
  result.machine = machine.name;
  if (Error error =
          chooseEntry(elfPath, options.entry, *facts).moveInto(result.entry))
    return error;

  isa::Decoder decoder(machine);
  isa::ControlFlow flow(*program, decoder, machine.pipeline.delaySlots);
  Subject subject = {machine, *program, decoder, flow, *facts, *annotations};
  for (auto [id, block] : drop_begin(enumerate(flow.blocks())))
    subject.blockAt[block.instructions[0].address] = id;
  std::optional<uint64_t> address = program->addressOf(result.entry);
  if (!address || !subject.blockAt.contains(*address))
    return createStringError(
        elfPath + ": there is no function '" + result.entry +
        "'; one that is inlined everywhere stays with _Pragma(\"entrypoint\") "
        "or __attribute__((noinline))");
  thread(std::optional(stackBytes), [&] {
    bound(subject, subject.blockAt[*address], options, result);
  }).join();
  return result;
}

} // namespace dspc::wcet

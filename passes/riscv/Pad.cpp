//===- Pad.cpp - Make assembly safe for a pipeline without interlocks -----===//
//
// NOPs move code apart, which can put a target out of reach, and the longer
// form of that branch or call changes the NOPs. So padding repeats until the
// forms stay as they are; each can change only once.
//
//===----------------------------------------------------------------------===//

#include "passes/riscv/Pad.h"

#include "passes/riscv/Graph.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::riscv;

static constexpr int64_t branchReach = 4094, jumpReach = (1 << 20) - 2;
/// In instructions, from `lr` to the branch behind `sc`.
static constexpr unsigned maxRetryLoop = 16;
/// Allowed for the gap in front of each section.
static constexpr int64_t sectionGap = 64;

static bool isInText(const Section &section) {
  return section.name == ".text" || section.name.starts_with(".text.");
}

namespace {
/// Offsets whose differences are never less than the true ones.
struct Layout {
  Layout(const Graph &graph, const Code &code, unsigned slots)
      : offsets(graph.nodes.size()), hosts(graph.nodes.size()) {
    std::vector<unsigned> waiting;
    const Item *done = nullptr;
    const Section *section = nullptr;
    int64_t at = 0;
    for (auto [number, node] : enumerate(graph.nodes)) {
      if (!node.place.item)
        continue;
      if (std::exchange(section, node.place.section) != node.place.section) {
        waiting.clear();
        done = section->items.data();
      }
      for (; done < node.place.item; ++done)
        at += done->instruction ? 0 : done->bytes;
      if (node.role == Node::Stub) {
        if (node.nops != 0)
          waiting.push_back(number);
        continue;
      }
      at += 4 * node.nops;
      offsets[number] = at;
      if (node.role == Node::Real)
        at += node.hasSlots()     ? 4 + 4 * slots
              : node.text.empty() ? node.place.item->bytes
                                  : 4;
      if (!node.hostsStubs())
        continue;
      for (unsigned stub : std::exchange(waiting, {})) {
        offsets[stub] = at;
        hosts[stub] = node.place.item;
        at += 4 * graph.nodes[stub].nops;
      }
    }
    total = at;
    for (const Listing &listing : make_pointee_range(code.listings))
      for (const Section &other : listing.sections)
        for (const Item &item : other.items)
          if (isInText(other) && !item.instruction)
            total += item.bytes == 0 ? sectionGap : 2 * item.bytes;
  }

  int64_t distance(unsigned from, unsigned to) const {
    return std::abs(offsets[to] - offsets[from]);
  }

  std::vector<int64_t> offsets;
  /// For each stub with NOPs, the instruction that it follows, if there is one.
  std::vector<const Item *> hosts;
  int64_t total = 0;
};

class Padder {
public:
  Padder(const Code &code, const Machine::Pipeline &pipeline, Forms forms)
      : code(code), pipeline(pipeline), slots(pipeline.delaySlots),
        forms(std::move(forms)) {}

  Expected<Graph> run() {
    Expected<Code::Entrances> entrances = code.findEntrances(slots);
    if (!entrances)
      return entrances.takeError();
    Graph graph;
    do {
      if (Error error = graph.build(code, *entrances, forms, slots))
        return error;
      estimateFrequencies(graph);
      if (Error error = placeNops(graph, pipeline))
        return error;
    } while (revise(graph));
    return graph;
  }

private:
  /// Whether a stub is cheaper than its NOPs in front of the branch or the
  /// target, although it costs a jump.
  bool pays(const Graph &graph, const Layout &layout, unsigned number) const {
    const Node &stub = graph.nodes[number], &branch = graph.nodes[number - 1],
               &target = graph.nodes[stub.next.front()];
    return stub.nops > slots && layout.hosts[number] &&
           layout.hosts[number]->owner == branch.place.item->owner &&
           layout.distance(number - 1, number) < branchReach &&
           stub.frequency * (stub.nops + pipeline.takenBranchPenalty) <
               0.9 * stub.nops * std::min(branch.frequency, target.frequency);
  }

  bool reaches(const Graph &graph, const Layout &layout,
               unsigned number) const {
    const Node &call = graph.nodes[number];
    const Section &from = *call.place.section,
                  &to = *graph.nodes[*call.target].place.section;
    if (&from == &to)
      return layout.distance(number, *call.target) + 4 * Machine::maxLatency <
             jumpReach;
    return code.isWhole && isInText(from) && isInText(to) &&
           layout.total < jumpReach;
  }

  /// Returns whether `graph` has to be made again.
  bool revise(const Graph &graph) {
    Layout layout(graph, code, slots);
    bool changed = false;
    DenseSet<const Item *> stubs;
    for (auto [number, node] : enumerate(graph.nodes)) {
      const Item *item = node.place.item;
      if (node.role == Node::Stub && node.nops != 0) {
        if (pays(graph, layout, number))
          stubs.insert(item);
        else
          changed = true;
      }
      if (!node.target)
        continue;
      if (node.flow == Flow::Branch && slots != 0 &&
          layout.distance(number, *node.target) +
                  4 * graph.nodes[*node.target].nops >=
              branchReach)
        changed |= forms.far.insert(item).second;
      // A `jal` has its link register to spare. Whoever wrote it knew where
      // other sections go, unless the padding has moved them.
      bool mayGrow =
          item->instruction->scratch != 0 ||
          (node.flow == Flow::Call &&
           (code.isWhole ||
            graph.nodes[*node.target].place.section == node.place.section));
      if (mayGrow && !reaches(graph, layout, number))
        changed |= forms.distant.insert(item).second;
    }
    forms.stubs = std::move(stubs);
    return changed;
  }

  const Code &code;
  const Machine::Pipeline &pipeline;
  unsigned slots;
  Forms forms;
};
} // namespace

/// The instructions that run from the `lr` at `first` to the branch that tries
/// again, with padding and without; nothing if there is no such loop.
static std::optional<std::pair<unsigned, unsigned>>
measureRetryLoop(const Graph &graph, unsigned first, unsigned slots) {
  unsigned padded = 0, plain = 0;
  bool hasStored = false;
  for (const Node &node : drop_begin(graph.nodes, first)) {
    if (!node.place.item || plain == maxRetryLoop)
      break;
    if (node.role == Node::Stub)
      continue;
    padded += node.nops;
    if (node.role != Node::Real)
      continue;
    ++plain;
    padded += 1 + (node.hasSlots() ? slots : 0);
    hasStored |= node.place.instruction().opcode.starts_with("SC_");
    if (!hasStored || node.flow == Flow::Call || !node.target ||
        *node.target > first)
      continue;
    for (unsigned before = *node.target; before < first; ++before)
      if (const Node &early = graph.nodes[before]; early.role != Node::Stub) {
        plain += early.role == Node::Real;
        padded += early.nops + (early.role == Node::Real) +
                  (early.hasSlots() ? slots : 0);
      }
    const Node &next = *std::next(&node);
    return {{padded + (next.role == Node::Stub ? next.nops : 0), plain}};
  }
  return std::nullopt;
}

static Error checkRetryLoops(const Graph &graph, unsigned slots) {
  for (auto [number, node] : enumerate(graph.nodes))
    if (node.role == Node::Real &&
        node.place.instruction().opcode.starts_with("LR_"))
      if (auto length = measureRetryLoop(graph, number, slots);
          length && length->first > maxRetryLoop &&
          length->second <= maxRetryLoop)
        return node.place.listing->refuse(
            *node.place.item,
            formatv("with NOPs its loop has {0} instructions, and RISC-V "
                    "promises progress only up to {1}; shorten it, or use "
                    "an atomic that is one instruction, such as an exchange of "
                    "a word",
                    length->first, maxRetryLoop));
  return Error::success();
}

static void printCounts(const Graph &graph, unsigned slots, raw_ostream &os) {
  struct Counts {
    unsigned instructions = 0, waits = 0, slots = 0;
  };
  MapVector<StringRef, Counts> functions;
  for (const Node &node : graph.nodes) {
    if (!node.place.item)
      continue;
    Counts &counts = functions[node.place.item->owner];
    bool isStub = node.role == Node::Stub && node.nops != 0;
    counts.instructions += node.role == Node::Real || isStub ? 1 : 0;
    counts.waits += node.nops - (isStub ? 1 + slots : 0);
    counts.slots += node.hasSlots() || isStub ? slots : 0;
  }
  for (auto &[name, counts] : functions)
    os << formatv("{0}: {1} instructions, {2} NOPs for hazards, {3} NOPs in "
                  "delay slots\n",
                  name, counts.instructions, counts.waits, counts.slots);
}

Expected<std::vector<std::string>> riscv::pad(const Assembler &assembler,
                                              ArrayRef<Source> sources,
                                              Machine::Pipeline pipeline,
                                              const PadOptions &options) {
  TimeTraceScope timer("dspc pad");
  if (options.onlySlots)
    pipeline = {.delaySlots = pipeline.delaySlots};
  std::vector<std::unique_ptr<Listing>> listings;
  for (const Source &source : sources)
    if (Error error =
            Listing::read(assembler, source).moveInto(listings.emplace_back()))
      return error;

  Code code(listings, options.isWhole);
  for (Place place : code.instructions())
    if (LatencyClass kind = place.instruction().kind;
        options.checksLatencies && pipeline.lacks(kind))
      return place.listing->refuse(*place.item, describeMissing(kind));
  Forms forms;
  if (assembler.triple.getOS() != Triple::UnknownOS)
    forms.gotLoad = assembler.triple.isRISCV64() ? "ld" : "lw";
  Expected<Graph> graph = Padder(code, pipeline, std::move(forms)).run();
  if (!graph)
    return graph.takeError();
  if (Error error = checkRetryLoops(*graph, pipeline.delaySlots))
    return error;
  if (options.log)
    printCounts(*graph, pipeline.delaySlots, *options.log);
  return writeOut(*graph, code, pipeline.delaySlots);
}

//===- Describe.cpp - The worst path by function, loop and line -----------===//

#include "timing/wcet/Paths.h"

#include <cmath>

using namespace llvm;

namespace dspc::wcet {

static uint64_t whole(double amount) {
  return std::llround(std::max(amount, 0.0));
}

template <typename Key, typename Item>
static std::vector<Item> byCycles(const std::map<Key, Item> &items) {
  std::vector<Item> list;
  append_range(list, make_second_range(items));
  stable_sort(list,
              [](const Item &a, const Item &b) { return a.cycles > b.cycles; });
  return list;
}

static void describeLoops(const Graph &graph, const WorstPath &path,
                          ArrayRef<double> nodeCycles, Result &result) {
  const Subject &subject = graph.subject;
  std::map<uint64_t, Result::Loop> loops;
  for (const WorstPath::Loop &one : path.loops) {
    const Routine &routine = one.context->routine;
    const Routine::Loop &own = routine.loops[one.index];
    uint64_t address = routine.blocks[own.header].address();
    auto [entry, isNew] = loops.try_emplace(address);
    Result::Loop &loop = entry->second;
    if (isNew || (loop.bound && one.trips.count >= *loop.bound)) {
      loop.function = routine.name;
      loop.position = positionOf(subject.program, address);
      loop.place = own.place;
      loop.bound = one.trips.count == endless
                       ? std::nullopt
                       : std::optional(one.trips.count + 1);
      loop.origin = loop.bound ? one.trips.origin : Origin::Restriction;
      loop.source = loop.origin == Origin::Annotation ? own.annotation->source
                                                      : isa::SourceLine();
      if (loop.origin == Origin::Pragma)
        loop.source = {subject.facts.loops[one.trips.fact].place.file,
                       subject.facts.loops[one.trips.fact].place.line};
    }
    loop.entries += whole(one.entries);
    loop.iterations += whole(one.entries + one.repeats);
    for (double cycles : nodeCycles.slice(one.context->firstNode + own.header,
                                          own.end - own.header))
      loop.cycles += whole(cycles);
  }
  result.loops = byCycles(loops);
}

/// All contexts of a block become one.
static void describeBlocks(const Graph &graph, const WorstPath &path,
                           ArrayRef<double> nodeCycles, Result &result) {
  std::map<std::pair<const Routine *, uint64_t>, unsigned> numbers;
  auto numberOf = [&](NodeId node) {
    const Routine &routine = graph.contextOf(node).routine;
    const Routine::Block &block = graph.blockOf(node);
    uint64_t address = block.address();
    // Padding may stand before a function's first line.
    auto first = find_if_not(drop_end(block.code->instructions),
                             std::mem_fn(&isa::Instruction::isNop));
    auto [entry, isNew] =
        numbers.try_emplace({&routine, address}, result.blocks.size());
    if (isNew)
      result.blocks.push_back(
          {routine.name, address,
           graph.subject.program.sourceLine(first->address)});
    return entry->second;
  };
  std::map<std::tuple<unsigned, unsigned, bool>, double> edges;
  for (auto [number, count] : path.counts) {
    const Edge &edge = graph.edges[number];
    if (edge.to == none)
      continue;
    unsigned to = numberOf(edge.to);
    result.blocks[to].count += whole(count);
    // A return is drawn from the call that it ends.
    if (NodeId from = edge.kind == Edge::Return ? edge.call : edge.from;
        from != none)
      edges[{numberOf(from), to, edge.isCall()}] += count;
  }
  for (auto [node, cycles] : enumerate(nodeCycles))
    if (cycles > 0)
      result.blocks[numberOf(node)].cycles += whole(cycles);
  for (auto [edge, count] : edges)
    result.edges.push_back({std::get<0>(edge), std::get<1>(edge),
                            std::get<2>(edge), whole(count)});
}

void describePath(const Graph &graph, const WorstPath &path, Result &result) {
  result.cycles = path.cycles;
  result.icache = path.icache;
  result.dcache = path.dcache;
  std::vector<double> nodeCycles(graph.numNodes());
  std::map<uint64_t, double> byAddress;
  for (auto [key, cycles] : path.cyclesAt) {
    Site site = Site::ofKey(key);
    nodeCycles[site.node] += cycles;
    byAddress
        [graph.blockOf(site.node).code->instructions[site.index].address] +=
        cycles;
  }

  std::map<std::pair<std::string, unsigned>, double> byLine;
  for (auto [address, cycles] : byAddress) {
    isa::SourceLine place = graph.subject.program.sourceLine(address);
    byLine[{place.file, place.line}] += cycles;
  }
  for (const auto &[place, cycles] : byLine)
    if (whole(cycles))
      result.lines.push_back({{place.first, place.second}, whole(cycles)});
  stable_sort(result.lines, [](const Result::Line &a, const Result::Line &b) {
    return a.cycles > b.cycles;
  });

  std::map<std::string, std::pair<double, double>> byName;
  for (auto [number, count] : path.counts)
    if (const Edge &edge = graph.edges[number]; edge.isCall() && count > 0)
      byName[graph.contextOf(edge.to).routine.name].first += count;
  for (auto [node, cycles] : enumerate(nodeCycles))
    if (cycles > 0)
      byName[graph.contextOf(node).routine.name].second += cycles;
  std::map<std::string, Result::Function> functions;
  for (const auto &[name, sums] : byName)
    if (whole(sums.second))
      functions[name] = {name, whole(sums.first), whole(sums.second)};
  result.functions = byCycles(functions);

  describeLoops(graph, path, nodeCycles, result);
  describeBlocks(graph, path, nodeCycles, result);
}

} // namespace dspc::wcet

//===- Restrictions.cpp - The calls over which a flow restriction holds ---===//

#include "timing/wcet/Restrictions.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using dspc::isa::BlockId;

namespace dspc::wcet {

using Restriction = isa::FlowFacts::Restriction;
using Addresses = SmallVector<uint64_t, 1>;

/// Too few calls on the left side only weaken a restriction.
static Expected<Addresses> pointsOf(const Subject &subject, StringRef name,
                                    bool isLeft) {
  if (auto marker = subject.facts.markers.find(name.str());
      marker != subject.facts.markers.end())
    return marker->second;
  std::optional<uint64_t> function =
      expectedToOptional(subject.program.functionCalled(name));
  if (!function)
    return createStringError("'" + name + "' is no marker and no function");
  const isa::Symbol *symbol = subject.program.functionAt(*function);
  if (!isLeft && !subject.isLibrary(*function) &&
      (!symbol || !symbol->global ||
       !subject.notes.says(*function, "compiled") ||
       subject.notes.says(*function, "inlinable")))
    return createStringError("calls of '" + name +
                             "' may have been inlined uncounted; repeat the "
                             "restriction in the file that defines it");
  return Addresses{*function};
}

static BlockId blockAround(const Subject &subject, uint64_t address) {
  ArrayRef<isa::Block> blocks = subject.flow.blocks();
  const isa::Block *after =
      partition_point(blocks.drop_front(), [&](const isa::Block &block) {
        return block.instructions.front().address <= address;
      });
  return after - blocks.begin() - 1;
}

/// The functions over each of whose runs it holds.
static std::vector<uint64_t> findOwners(const Subject &subject,
                                        const Restriction &restriction,
                                        ArrayRef<Addresses> left) {
  std::vector<uint64_t> home = subject.notes.functionsWith(restriction.home),
                        owners = subject.entryPoints();
  if (any_of(home, [&](uint64_t start) { return is_contained(owners, start); }))
    return home;
  auto keepLeadingTo = [&](ArrayRef<BlockId> goals) {
    BitVector leading = subject.flow.leadingTo(goals);
    erase_if(owners, [&](uint64_t start) {
      return !leading.test(subject.blockAt.lookup(start));
    });
  };
  std::vector<BlockId> counted;
  for (ArrayRef<uint64_t> points : left)
    for (uint64_t point : points)
      counted.push_back(blockAround(subject, point));
  keepLeadingTo(counted);
  // Among several, it is of those that run the function in which it stands.
  if (owners.size() > 1 && (restriction.home.empty() || !home.empty()))
    keepLeadingTo(subject.blocksAt(home));
  if (!owners.empty() || !home.empty())
    return owners.empty() ? home : owners;
  if (std::optional<uint64_t> main = subject.program.addressOf("main"))
    owners.push_back(*main);
  return owners;
}

/// The nodes that are reached within a call of `owner`, or else outside of all.
static BitVector reached(const Graph &graph, const Tally &tally, uint64_t owner,
                         bool isWithin) {
  BitVector seen(graph.numNodes());
  std::vector<SmallVector<NodeId, 2>> next(graph.numNodes());
  SmallVector<NodeId> work;
  for (unsigned number : make_first_range(tally.edges)) {
    const Edge &edge = graph.edges[number];
    if (edge.to == none)
      continue;
    bool callsOwner =
        edge.isCall() && graph.blockOf(edge.to).address() == owner;
    NodeId from = edge.kind == Edge::Return ? edge.call : edge.from;
    if (isWithin ? callsOwner : from == none && !callsOwner)
      work.push_back(edge.to);
    else if (from != none && !callsOwner)
      next[from].push_back(edge.to);
  }
  while (!work.empty())
    if (NodeId node = work.pop_back_val(); !seen.test(node)) {
      seen.set(node);
      append_range(work, next[node]);
    }
  return seen;
}

static CountedTerm countAmong(const Graph &graph, const BitVector &nodes,
                              uint64_t factor, ArrayRef<uint64_t> points) {
  CountedTerm term = {factor, {}};
  for (NodeId node : nodes.set_bits())
    for (uint64_t point : points)
      if (const Routine::Block &block = graph.blockOf(node);
          point >= block.address() && point <= block.last().address)
        term.nodes.push_back(node);
  return term;
}

Expected<std::vector<Counted>>
applyRestriction(const Graph &graph, const Tally &tally,
                 const Restriction &restriction) {
  const Subject &subject = graph.subject;
  std::vector<Addresses> left, right;
  for (bool isLeft : {true, false})
    for (const auto &term : isLeft ? restriction.left : restriction.right)
      if (Error error = pointsOf(subject, term.name, isLeft)
                            .moveInto((isLeft ? left : right).emplace_back()))
        return error;
  auto countsAny = [](const CountedTerm &term) { return !term.nodes.empty(); };

  std::vector<Counted> all;
  std::vector<std::string> absent;
  for (uint64_t owner : findOwners(subject, restriction, left)) {
    // A context that is shared with other calls may only loosen it.
    BitVector within = reached(graph, tally, owner, true), only = within;
    only.reset(reached(graph, tally, owner, false));
    Counted counted;
    for (auto [term, points] : zip(restriction.left, left))
      counted.left.push_back(countAmong(graph, only, term.factor, points));
    for (auto [term, points] : zip(restriction.right, right))
      counted.right.push_back(countAmong(graph, within, term.factor, points));
    if (within.none())
      absent.push_back(subject.program.describe(owner));
    else if (all_of(counted.right, countsAny))
      all.push_back(std::move(counted));
  }
  BitVector visited =
      reached(graph, tally, graph.blockOf(graph.edges[0].to).address(), true);
  if (all.empty() && !absent.empty() &&
      any_of(left, [&](ArrayRef<uint64_t> points) {
        return countsAny(countAmong(graph, visited, 1, points));
      }))
    return createStringError("it holds only over a whole run of " +
                             join(absent, " or "));
  return all;
}

} // namespace dspc::wcet

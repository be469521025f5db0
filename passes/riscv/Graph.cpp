//===- Graph.cpp - Which instruction can follow which, and how soon -------===//
//
// Where the code on the other side of an edge is not known, one rule holds: at
// its first instruction every result is ready, except the link register of the
// jump that led there. That covers indirect jumps, other objects, and returns
// that may not go back to a caller by name.
//
//===----------------------------------------------------------------------===//

#include "passes/riscv/Graph.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::riscv;

/// The last operand of a transfer, which is its target.
static StringRef targetText(const Statement &transfer) {
  StringRef text = transfer.text();
  if (transfer.opcode == "PseudoJump")
    text = text.rsplit(',').first;
  size_t end = text.ends_with("\"") ? text.drop_back().rfind('"') : text.size();
  StringRef target = text.substr(text.find_last_of(", \t", end) + 1);
  target.consume_back("@plt");
  return target;
}

static std::string branchText(const Statement &branch, bool isInverted,
                              StringRef target) {
  static constexpr StringLiteral opposites[][2] = {
      {"BEQ", "BNE"}, {"BLT", "BGE"}, {"BLTU", "BGEU"}, {"BEQZ", "BNEZ"}};
  StringRef opcode = branch.opcode;
  for (const auto &pair : opposites)
    if (isInverted && is_contained(pair, branch.opcode))
      opcode = pair[0] == branch.opcode ? pair[1] : pair[0];
  StringRef text = branch.text();
  if (!isInverted)
    return (text.drop_back(targetText(branch).size()) + target).str();
  std::string result = opcode.lower() + "\t";
  for (unsigned number : branch.operands)
    result += "x" + std::to_string(number) + ", ";
  return result + target.str();
}

static std::string nameOf(unsigned number) {
  return number == 1 ? "ra" : "x" + std::to_string(number);
}

static std::string jumpText(Registers link, StringRef target) {
  if (link == 0)
    return "j\t" + target.str();
  return "jal\t" +
         (link == returnAddress ? "" : nameOf(countr_zero(link)) + ", ") +
         target.str();
}

/// Whether `node` could make a later `ret` go anywhere but back to the caller.
static bool divertsReturn(const Node &node) {
  if (node.flow != Flow::Plain || !node.text.empty() || node.role != Node::Real)
    return false;
  bool loads = node.kind == LatencyClass::Load;
  if (node.writes == returnAddress)
    return !loads || node.reads != stackPointer;
  return node.writes == stackPointer &&
         (loads || (node.reads & (stackPointer | framePointer)) == 0);
}

/// The three instructions of a semihosting call stay together.
static bool continuesSemihosting(Place place) {
  auto is = [&](ptrdiff_t offset, StringRef opcode) {
    const Item *item = place.item + offset;
    return place.item - place.section->items.data() >= -offset &&
           item->instruction && item->instruction->opcode == opcode &&
           item->instruction->writes == 0;
  };
  return (is(0, "EBREAK") && is(-1, "SLLI")) ||
         (is(0, "SRAI") && is(-1, "EBREAK"));
}

namespace {
class Builder {
public:
  Builder(Graph &graph, const Code &code, const Code::Entrances &entrances,
          const Forms &forms, unsigned slots)
      : code(code), entrances(entrances), forms(forms), slots(slots),
        graph(graph) {
    // Landings and stubs come on top of the instructions.
    graph.nodes.clear();
    graph.nodes.reserve(2 * code.instructions().size());
    heads.reserve(code.instructions().size());
    while (any_of(code.listings, [&](const std::unique_ptr<Listing> &listing) {
      return StringRef(listing->source.text).contains(graph.labelPrefix);
    }))
      graph.labelPrefix += "_";
    exit = add({.role = Node::Exit, .drains = true, .acceptsNops = false});
  }

  Error run() {
    ArrayRef<Place> places = code.instructions();
    for (size_t i = 0; i < places.size(); ++i)
      if (Error error = addInstruction(places[i], i))
        return error;
    for (auto [from, item] : fallsInto)
      connect(from, heads.at(item), 0);
    for (const auto &[item, label] : labels)
      at(heads.at(item)).label = label;
    for (const Transfer &transfer : transfers)
      connectTransfer(transfer);
    connectReturns();
    connectOrigins();
    return Error::success();
  }

private:
  struct Transfer {
    unsigned node;
    std::optional<Place> target;
    /// For a branch, the node that it may go through.
    std::optional<unsigned> stub = {};
  };

  Node &at(unsigned node) { return graph.nodes[node]; }

  unsigned add(Node node) {
    graph.nodes.push_back(std::move(node));
    return graph.nodes.size() - 1;
  }

  /// The cycles from `from` to what runs next, and `extra` more.
  void addEdge(unsigned from, unsigned to, unsigned extra = 0) {
    bool isPoint =
        at(from).role == Node::Landing || at(from).role == Node::Stub;
    unsigned cycles =
        (isPoint ? 0 : 1) + (at(from).hasSlots() ? slots : 0) + extra;
    at(from).out.push_back({to, cycles});
    at(to).in.push_back({from, cycles});
  }

  /// An edge within a function; `rank` is its place in `next`.
  void connect(unsigned from, unsigned to, size_t rank) {
    addEdge(from, to);
    SmallVector<unsigned, 2> &next = at(from).next;
    next.insert(next.begin() + std::min(rank, next.size()), to);
  }

  /// A call, `tail` or `jump` as an `auipc` and a `jalr` with room between.
  unsigned addLongTransfer(Place place, StringRef target) {
    const Statement &call = place.instruction();
    Registers held = call.writes ? call.writes : Registers(1) << call.scratch;
    std::string anchor = graph.newLabel(), scratch = nameOf(countr_zero(held));
    unsigned last =
        add({.place = place,
             .text = formatv("auipc\t{0}, %{1}pcrel_hi({2})", scratch,
                             forms.gotLoad.empty() ? "" : "got_", target),
             .anchor = anchor,
             .writes = held});
    std::string address = formatv("%pcrel_lo({0})({1})", anchor, scratch);
    auto chain = [&](Node node) {
      unsigned added = add(std::move(node));
      connect(std::exchange(last, added), added, 0);
    };
    if (!forms.gotLoad.empty())
      chain({.place = place,
             .text = formatv("{0}\t{1}, {2}", forms.gotLoad, scratch,
                             std::exchange(address, "0(" + scratch + ")")),
             .kind = LatencyClass::Load,
             .reads = held,
             .writes = held});
    chain({.place = place,
           .text = formatv("jalr\t{0}, {1}", call.writes ? scratch : "zero",
                           address),
           .flow = call.writes ? Flow::IndirectCall : Flow::IndirectJump,
           .reads = held,
           .writes = call.writes});
    return last;
  }

  /// Adds the nodes of a branch, jump or call, and returns the last.
  Expected<unsigned> addDirectTransfer(Node node) {
    Place place = node.place;
    const Statement &instruction = place.instruction();
    std::optional<Place> target;
    if (Error error = code.targetOf(place).moveInto(target))
      return error;
    std::string name = targetText(instruction).str();
    auto symbol = place.listing->symbols.find(instruction.argument.symbol);
    bool isGlobal =
        symbol != place.listing->symbols.end() && symbol->second.isGlobal;

    if (instruction.argument.symbol.empty() ||
        instruction.argument.offset != 0) {
      std::string &label = labels[target->item];
      name = label = label.empty() ? graph.newLabel() : label;
      node.text = node.flow == Flow::Branch
                      ? branchText(instruction, false, name)
                      : jumpText(node.writes, name);
    }
    if (forms.distant.contains(place.item) ||
        (instruction.scratch != 0 && !target)) {
      if (target)
        escaped.push_back(target->item);
      return addLongTransfer(place, name);
    }
    if (instruction.scratch != 0)
      node.text = jumpText(node.writes, name);

    // The assembler would add the jump by itself, without delay slots.
    bool isFar = slots != 0 && node.flow == Flow::Branch &&
                 (!target || target->section != place.section || isGlobal ||
                  forms.far.contains(place.item));
    if (isFar) {
      std::string skip = graph.newLabel();
      node.text = branchText(instruction, true, skip);
      unsigned branch = add(std::move(node));
      unsigned jump =
          add({.place = place, .text = jumpText(0, name), .flow = Flow::Jump});
      unsigned after =
          add({.role = Node::Landing, .place = place, .label = skip});
      connect(branch, after, 0);
      connect(branch, jump, 1);
      transfers.push_back({jump, target});
      return after;
    }
    unsigned added = add(std::move(node));
    transfers.push_back({added, target});
    if (at(added).flow == Flow::Branch && target &&
        target->section == place.section &&
        (!forms.stubs || forms.stubs->contains(place.item))) {
      std::string label = graph.newLabel();
      transfers.back().stub =
          add({.role = Node::Stub,
               .place = place,
               .text = branchText(instruction, false, label),
               .label = label,
               .anchor = name});
    }
    return added;
  }

  /// Moves `index` past the NOPs that already fill the instruction's slots.
  Error addInstruction(Place place, size_t &index) {
    const Statement &instruction = place.instruction();
    heads[place.item] = graph.nodes.size();
    Node node = {.place = place,
                 .flow = instruction.flow,
                 .kind = instruction.kind,
                 .reads = instruction.reads,
                 .writes = instruction.writes,
                 .acceptsNops = !continuesSemihosting(place) &&
                                !entrances.rigid.contains(place.item)};
    unsigned filled = Code::nopsAfter(place, node.hasSlots() ? slots : 0);
    unsigned last = 0;
    if (!is_contained({Flow::Branch, Flow::Jump, Flow::Call}, node.flow))
      last = add(std::move(node));
    else if (Error error = addDirectTransfer(std::move(node)).moveInto(last))
      return error;

    Flow flow = at(last).flow;
    if (flow == Flow::IndirectCall || flow == Flow::IndirectJump ||
        flow == Flow::TrapReturn)
      leave(last);
    index += filled;
    Place after = {place.listing, place.section, place.item + filled + 1};
    for (const Item *slot = place.item + 1; slot != after.item; ++slot)
      heads[slot] = graph.nodes.size();
    if (!at(last).endsLine())
      return fallThrough(last, after);
    if (after.item->instruction && !after.item->hasLabel)
      escaped.push_back(after.item);
    return Error::success();
  }

  Error fallThrough(unsigned last, Place after) {
    Place place = at(last).place, next = after.aligned();
    bool isCall =
        at(last).flow == Flow::Call || at(last).flow == Flow::IndirectCall;
    // Data may follow what never comes back.
    if (!next.item->instruction && !next.isEnd() &&
        !(isCall && (next.item->hasLabel || after.item->hasLabel)) &&
        !is_contained({"UNIMP", "EBREAK", "ECALL"}, place.instruction().opcode))
      return place.listing->refuse(
          *place.item, "it runs on into data, or into something that is no "
                       "instruction of this machine");
    if (isCall || !next.item->instruction || after.item->hasLabel ||
        next.item->hasLabel) {
      unsigned landing = add({.role = Node::Landing,
                              .place = place,
                              .acceptsNops = at(last).acceptsNops});
      if (isCall)
        at(last).next = {landing};
      else
        connect(last, landing, 0);
      last = landing;
    }
    if (isCall && (!next.item->instruction || next.item->startsFunction)) {
      // It most likely does not return, so it gets no NOPs of its own.
      unfollowed.insert(last);
      if (next.item->instruction)
        escaped.push_back(next.item);
    } else if (next.item->instruction) {
      fallsInto.emplace_back(last, next.item);
    } else {
      addEdge(last, exit);
    }
    return Error::success();
  }

  void leave(unsigned node) {
    addEdge(node, exit);
    at(node).callsUnknown = at(node).writes != 0;
    links |= at(node).writes;
  }

  void connectTransfer(const Transfer &transfer) {
    if (!transfer.target)
      return leave(transfer.node);
    unsigned from = transfer.node, to = heads.at(transfer.target->item);
    at(from).target = to;
    if (at(from).flow == Flow::Call) {
      addEdge(from, to);
      if (at(from).writes == returnAddress &&
          !unfollowed.contains(at(from).next.front()))
        callers[to].push_back(from);
      else
        escaped.push_back(transfer.target->item);
      return;
    }
    if (transfer.stub) {
      connect(from, *transfer.stub, 1);
      from = *transfer.stub;
    }
    connect(from, to, 1);
  }

  /// The nodes that follow `starts` within their functions.
  std::vector<unsigned> bodyOf(ArrayRef<unsigned> starts) {
    SetVector<unsigned, std::vector<unsigned>> seen(starts.begin(),
                                                    starts.end());
    for (size_t i = 0; i < seen.size(); ++i)
      seen.insert_range(at(seen[i]).next);
    return seen.takeVector();
  }

  void connectReturns() {
    std::vector<unsigned> unknown;
    for (const Item *item : concat<const Item *const>(entrances.taken, escaped))
      unknown.push_back(heads.at(item));
    std::vector<std::pair<unsigned, unsigned>> returnsAndEntries;
    for (unsigned entry : make_first_range(callers))
      for (unsigned node : bodyOf(entry)) {
        if (at(node).flow == Flow::Return)
          returnsAndEntries.emplace_back(node, entry);
        if (divertsReturn(at(node)))
          unknown.push_back(entry);
      }
    BitVector mayLeave(graph.nodes.size());
    for (unsigned node : bodyOf(unknown))
      mayLeave.set(node);
    for (auto [node, entry] : returnsAndEntries)
      if (!mayLeave[node])
        for (unsigned call : callers[entry])
          addEdge(node, at(call).next.front(), slots);
    for (auto [number, node] : enumerate(graph.nodes))
      if (node.flow == Flow::Return && node.out.empty())
        leave(number);
  }

  /// Whatever is entered from outside and can reach a return from a trap.
  SetVector<unsigned> findTrapHandlers() {
    std::vector<SmallVector<unsigned, 2>> before(graph.nodes.size());
    SetVector<unsigned> reaching, handlers;
    for (auto [number, node] : enumerate(graph.nodes)) {
      for (unsigned next : node.next)
        before[next].push_back(number);
      if (node.flow == Flow::TrapReturn)
        reaching.insert(number);
    }
    for (size_t i = 0; i < reaching.size(); ++i) {
      unsigned node = reaching[i];
      reaching.insert_range(before[node]);
      const Item *item = at(node).place.item;
      if (heads.at(item) == node && (entrances.taken.contains(item) ||
                                     (item->hasLabel && at(node).in.empty())))
        handlers.insert(node);
    }
    for (const Item *first : entrances.trapHandlers)
      for (const Item *item = first;
           item == first || item->isAlignment || entrances.rigid.contains(item);
           ++item)
        if (item->instruction)
          addHandler(heads.at(item), handlers);
    return handlers;
  }

  /// An entry of a table cannot wait for code that is not known. That code
  /// waits by itself, and so does the definition that the linker may take.
  void addHandler(unsigned node, SetVector<unsigned> &handlers) {
    const Node &entry = at(node);
    if (entry.flow != Flow::Jump || entry.target || entry.acceptsNops) {
      handlers.insert(node);
      return;
    }
    std::optional<Place> weak = code.find(
        *entry.place.listing, entry.place.instruction().argument.symbol);
    if (weak && weak->aligned().item->instruction)
      handlers.insert(heads.at(weak->aligned().item));
  }

  void connectOrigins() {
    SetVector<unsigned> handlers = findTrapHandlers();
    unsigned trap = add({.role = Node::Origin,
                         .text = "the interrupted code",
                         .writes = ~Registers(1),
                         .acceptsNops = false});
    for (unsigned handler : handlers) {
      if (at(handler).role != Node::Real || !at(handler).place.item ||
          (!at(handler).acceptsNops && at(handler).flow == Flow::Plain))
        continue;
      addEdge(trap, handler);
      bool isVector = at(handler).flow == Flow::Jump && at(handler).target;
      at(isVector ? *at(handler).target : handler).drains = true;
    }

    unsigned caller = add({.role = Node::Origin,
                           .text = "the caller's link register",
                           .writes = links,
                           .acceptsNops = false});
    DenseSet<const Item *> isEscaped(escaped.begin(), escaped.end());
    for (Place place : code.instructions())
      if (place.item->startsFunction || entrances.taken.contains(place.item) ||
          isEscaped.contains(place.item))
        addEdge(caller, heads.at(place.item), slots);
  }

  const Code &code;
  const Code::Entrances &entrances;
  const Forms &forms;
  unsigned slots;
  Graph &graph;
  unsigned exit;
  /// The first node of each instruction.
  DenseMap<const Item *, unsigned> heads;
  /// For the targets that are written as offsets.
  DenseMap<const Item *, std::string> labels;
  std::vector<std::pair<unsigned, const Item *>> fallsInto;
  std::vector<Transfer> transfers;
  /// Further code that is entered, or returns, by the rule for unknown code.
  std::vector<const Item *> escaped;
  DenseSet<unsigned> unfollowed;
  MapVector<unsigned, SmallVector<unsigned>> callers;
  Registers links = returnAddress;
};
} // namespace

Error Graph::build(const Code &code, const Code::Entrances &entrances,
                   const Forms &forms, unsigned delaySlots) {
  return Builder(*this, code, entrances, forms, delaySlots).run();
}

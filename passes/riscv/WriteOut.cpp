//===- WriteOut.cpp - Put the NOPs into the text --------------------------===//

#include "passes/riscv/Graph.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace dspc::riscv;

static StringRef textOf(const Node &node) {
  return node.text.empty() ? node.place.instruction().text() : node.text;
}

namespace {
class Writer {
public:
  Writer(Graph &graph, const Code &code, unsigned slots)
      : graph(graph), code(code), slots(slots) {}

  std::vector<std::string> run() {
    moveAnchors();
    lines.reserve(code.instructions().size());
    std::string stubs;
    for (auto [number, node] : enumerate(graph.nodes)) {
      if (!node.place.item || node.role == Node::Stub)
        continue;
      if (node.hasSlots())
        dropOldSlots(node.place);
      std::string &text = lines[node.place.instruction().line.data()];
      if (!node.label.empty())
        text += node.label + ":\n";
      text += nops(node, node.nops);
      if (node.role == Node::Landing)
        continue;
      const Node &stub = graph.nodes[number + 1];
      bool hasStub = stub.role == Node::Stub && stub.nops != 0;
      if (hasStub)
        stubs += stub.label + ":\n" + nops(stub, stub.nops - 1 - slots) +
                 "\tj\t" + stub.anchor + "\n" + slotNops();
      if (!node.anchor.empty())
        text += node.anchor + ":\n";
      text += hasStub              ? "\t" + stub.text
              : !node.text.empty() ? "\t" + node.text
                                   : node.place.instruction().line.str();
      text += "\n";
      if (node.hasSlots())
        text += slotNops();
      if (node.hostsStubs())
        text += std::exchange(stubs, "");
    }
    std::vector<std::string> texts;
    for (const Listing &listing : make_pointee_range(code.listings))
      texts.push_back(splice(listing.source.text));
    return texts;
  }

private:
  /// `%pcrel_lo` has to name the `auipc` itself, while its old label may be a
  /// target that needs the NOPs.
  void moveAnchors() {
    DenseMap<const Item *, Node *> padded;
    for (Node &node : graph.nodes)
      if (node.role == Node::Real && node.nops != 0 &&
          node.place.instruction().opcode == "AUIPC")
        padded[node.place.item] = &node;
    for (Node &node : graph.nodes) {
      if (node.role != Node::Real || !node.place.instruction().completesAuipc)
        continue;
      StringRef old = node.place.instruction().argument.symbol;
      std::optional<Place> place = code.find(*node.place.listing, old);
      Node *high = place ? padded.lookup(place->item) : nullptr;
      if (!high)
        continue;
      if (high->anchor.empty())
        high->anchor = graph.newLabel();
      StringRef text = textOf(node);
      size_t open = text.find('(', text.find('%'));
      node.text = (text.take_front(open + 1) + high->anchor +
                   text.substr(text.find(')', open)))
                      .str();
    }
  }

  std::string nops(const Node &node, unsigned count) const {
    if (count == 0)
      return {};
    std::string cause = textOf(graph.nodes[node.cause]).str(), text;
    replace(cause, '\t', ' ');
    while (count-- != 0)
      text += "\tnop\t# waits for " + cause + "\n";
    return text;
  }

  std::string slotNops() const {
    return join(SmallVector<StringRef>(slots, "\tnop\t# delay slot\n"), "");
  }

  /// NOPs that the text has there already give way to ours.
  void dropOldSlots(Place place) {
    for (unsigned i : seq(Code::nopsAfter(place, slots)))
      lines[place.item[i + 1].instruction->line.data()];
  }

  std::string splice(StringRef source) const {
    std::string text = "\t.option\tnorelax\n";
    text.reserve(2 * source.size());
    for (StringRef line : split(source, '\n')) {
      if (auto found = lines.find(line.begin()); found != lines.end())
        text += found->second;
      else if (line != "\t.option\trelax")
        text.append(line).push_back('\n');
    }
    return text;
  }

  Graph &graph;
  const Code &code;
  unsigned slots;
  /// What replaces the line that starts at a character.
  DenseMap<const char *, std::string> lines;
};
} // namespace

std::vector<std::string> dspc::riscv::writeOut(Graph &graph, const Code &code,
                                               unsigned delaySlots) {
  return Writer(graph, code, delaySlots).run();
}

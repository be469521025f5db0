//===- Graph.h - Which instruction can follow which, and how soon ---------===//

#ifndef DSPC_PASSES_RISCV_GRAPH_H
#define DSPC_PASSES_RISCV_GRAPH_H

#include "passes/riscv/Code.h"

namespace dspc::riscv {

/// An instruction as it will be written out, or a point between two. NOPs can
/// stand in front of either.
struct Node {
  enum Role : std::uint8_t {
    Real,
    /// On the way into the next instruction, ahead of its labels.
    Landing,
    /// On the taken edge of a branch, out of line.
    Stub,
    /// Stands for unknown code that jumps here, or that a trap interrupts.
    Origin,
    /// Stands for unknown code that may read anything at once.
    Exit
  };
  struct Edge {
    unsigned node;
    /// From the issue of one end to that of the other, without NOPs but with
    /// delay slots.
    unsigned cycles;
  };

  Role role = Real;
  /// The instruction that it is, is a part of, or follows.
  Place place = {};
  /// If set, this replaces the instruction's own text.
  std::string text = {};
  /// A label in front of its NOPs, and one behind them. A stub has the text of
  /// the branch that leads to it, and as `anchor` the label that it jumps to.
  std::string label = {}, anchor = {};
  Flow flow = Flow::Plain;
  LatencyClass kind = LatencyClass::Alu;
  Registers reads = 0, writes = 0;
  /// It waits for everything in flight.
  bool drains = false;
  /// It writes a link register for code that expects just that.
  bool callsUnknown = false;
  bool acceptsNops = true;

  llvm::SmallVector<Edge, 2> in = {}, out = {};
  /// What follows in the same function: a call goes on behind itself. For a
  /// branch, the way that is not taken comes first.
  llvm::SmallVector<unsigned, 2> next = {};
  /// The known target of a branch, jump or call.
  std::optional<unsigned> target = {};
  /// An estimate of how often it runs.
  double frequency = 0;

  unsigned nops = 0;
  /// The node whose result its NOPs wait for.
  unsigned cause = 0;

  bool hasSlots() const {
    return role == Real && flow != Flow::Plain && flow != Flow::TrapReturn;
  }
  bool endsLine() const {
    return role == Real && flow != Flow::Plain && flow != Flow::Branch &&
           flow != Flow::Call && flow != Flow::IndirectCall;
  }
  /// Whether the stubs of the branches before it can stand behind it.
  bool hostsStubs() const {
    return endsLine() && acceptsNops &&
           place.instruction().flow != Flow::Branch;
  }
};

/// Choices that depend on the padding, and so are revised after it.
struct Forms {
  /// Branches that need a jump to reach their targets.
  llvm::DenseSet<const Item *> far;
  /// Branches that may have a stub; nothing means all.
  std::optional<llvm::DenseSet<const Item *>> stubs;
  /// Calls that `jal` might not reach.
  llvm::DenseSet<const Item *> distant;
  /// Where a global symbol may be a shared library's, the load that takes its
  /// address from the GOT.
  llvm::StringRef gotLoad;
};

struct Graph {
  /// Replaces the nodes, in the memory of the old ones.
  llvm::Error build(const Code &code, const Code::Entrances &entrances,
                    const Forms &forms, unsigned delaySlots);

  /// A label that no listing has.
  std::string newLabel() { return labelPrefix + std::to_string(labels++); }

  /// The ones with a place come in the order of their sections.
  std::vector<Node> nodes;
  std::string labelPrefix = ".Lpad";
  unsigned labels = 0;
};

/// Guesses each node's `frequency` from the loops and calls around it.
void estimateFrequencies(Graph &graph);

/// Sets each node's `nops`, so that no path has a hazard and no NOP can go.
llvm::Error placeNops(Graph &graph, const Machine::Pipeline &pipeline);

/// The text of each listing, with the nodes in place of its instructions.
std::vector<std::string> writeOut(Graph &graph, const Code &code,
                                  unsigned delaySlots);

} // namespace dspc::riscv

#endif

//===- Wcet.h - A bound on the cycles of one call -------------------------===//

#ifndef DSPC_TIMING_WCET_WCET_H
#define DSPC_TIMING_WCET_WCET_H

#include "timing/isa/Program.h"

namespace dspc::wcet {

struct Options {
  /// If empty, the function with an `entrypoint` pragma.
  std::string entry;
  /// The path of an annotation file, if any.
  std::string annotations;
  /// Without them, each loop has one bound for all calls of its function.
  bool hasContexts = true;
  /// Millions of instructions to spend on following loops iteration by
  /// iteration.
  unsigned effort = 20;
  static constexpr unsigned maxEffort = 100;
};

/// Where the bound of a loop comes from.
enum class Origin : std::uint8_t {
  Analysis,
  Compiler,
  Pragma,
  Annotation,
  Restriction,
  Runtime
};
llvm::StringRef nameOf(Origin origin);

/// Something that stands in the way of a bound, or that deserves a warning.
struct Problem {
  /// Its file is empty where no source line is known.
  isa::SourceLine place;
  std::string message;
  /// The line that an annotation file needs, if one would help.
  std::string annotation = {};
};

/// Counts and cycles are those of the worst path, over all contexts.
struct Result {
  struct Function {
    std::string name;
    uint64_t calls = 0;
    /// Without those of its callees.
    uint64_t cycles = 0;
  };
  struct Loop {
    std::string function;
    /// Of its header, as an annotation file names it.
    std::string position;
    isa::SourceLine place;
    /// The most runs of its header for one entry; nothing if only their total
    /// is bounded.
    std::optional<uint64_t> bound;
    Origin origin = Origin::Analysis;
    /// Of the pragma or the annotation.
    isa::SourceLine source;
    /// Its cycles include inner loops, but not callees.
    uint64_t entries = 0, iterations = 0, cycles = 0;
  };
  struct Line {
    isa::SourceLine place;
    uint64_t cycles = 0;
  };
  struct Block {
    std::string function;
    uint64_t address = 0;
    isa::SourceLine place;
    uint64_t count = 0, cycles = 0;
  };
  /// Between two of `blocks`. One that the worst path avoids has the count 0.
  struct Edge {
    unsigned from = 0, to = 0;
    bool isCall = false;
    uint64_t count = 0;
  };
  /// Its accesses, by what is known of each in its context.
  struct Cache {
    uint64_t alwaysHit = 0, alwaysMiss = 0, persistent = 0, unclassified = 0;
    uint64_t misses = 0;
  };

  std::string entry, machine;
  /// Nothing exactly if there are problems.
  std::optional<uint64_t> cycles;
  std::vector<Problem> problems, warnings;
  /// These three have the most cycles first.
  std::vector<Function> functions;
  std::vector<Loop> loops;
  std::vector<Line> lines;
  std::vector<Block> blocks;
  std::vector<Edge> edges;
  std::optional<Cache> icache, dcache;
};

/// Fails for a file that cannot be read or does not fit the machine.
llvm::Expected<Result> analyze(const Machine &machine, llvm::StringRef elfPath,
                               const Options &options);

void printText(const Result &result, llvm::raw_ostream &os);
void printJson(const Result &result, llvm::raw_ostream &os);
/// The control-flow graph with the worst path, for Graphviz.
void printDot(const Result &result, llvm::raw_ostream &os);
/// As a compiler would, with the annotation to add.
void printProblem(const Problem &problem, llvm::StringRef severity,
                  llvm::raw_ostream &os);

} // namespace dspc::wcet

#endif

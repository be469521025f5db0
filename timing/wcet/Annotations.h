//===- Annotations.h - What the user says about a program -----------------===//

#ifndef DSPC_TIMING_WCET_ANNOTATIONS_H
#define DSPC_TIMING_WCET_ANNOTATIONS_H

#include "timing/isa/FlowFacts.h"
#include "timing/isa/Program.h"

#include <set>

namespace dspc::wcet {

class Annotations {
public:
  /// An error starts with the file and the line.
  static llvm::Expected<Annotations> read(llvm::StringRef path,
                                          const isa::Program &program);

  struct Entry {
    /// In the annotation file.
    isa::SourceLine source;
    /// What it is about: a source line, an address or else a function.
    std::optional<isa::SourceLine> line;
    std::optional<uint64_t> address;
    std::string function;
    /// Whether `line` has a file's whole path, which is then no end of another.
    bool isExact = false;
    mutable bool isUsed = false;
  };
  struct Limit : Entry {
    uint64_t max = 0;
  };
  struct Call : Entry {
    std::vector<uint64_t> targets;
  };

  /// Of several that apply, these give the tightest. A loop that is not as the
  /// source has it can be named only by its address.
  const Limit *forLoop(uint64_t header, const isa::SourceLine &place,
                       bool isAsInSource) const;
  const Limit *forRecursion(uint64_t function) const;
  /// Those of all that apply.
  std::vector<uint64_t> targetsOf(uint64_t call) const;
  /// Whether a call of the function that starts there never comes back.
  bool endsProgram(uint64_t function) const;

  /// The first and the last byte of a variable.
  using Extent = std::pair<uint64_t, uint64_t>;
  /// What nothing else writes, by address.
  llvm::ArrayRef<Extent> stableVariables() const { return variables; }
  /// Whether nothing else writes what the instruction at `address` reads.
  bool isStable(uint64_t address) const;
  /// Whether no other core and no transfer is at work at the entry.
  bool isIdle() const { return idles; }
  /// The most bytes that transfers have yet to move there, if that is said.
  std::optional<uint64_t> pendingBytes() const { return pending; }

  /// Puts what the file says of pragmas in their place.
  void overrule(isa::FlowFacts &facts) const;
  std::vector<isa::SourceLine> unused() const;

private:
  class Parser;
  bool applies(const Entry &entry, uint64_t address,
               const isa::SourceLine &place) const;

  const isa::Program *program = nullptr;
  std::vector<Limit> loops, recursions, pragmas;
  std::vector<Call> calls;
  std::vector<Entry> exits, stableCode, ignoredPragmas;
  std::vector<Extent> variables;
  /// What `FILE` may stand for.
  std::map<std::string, std::set<std::string>> files;
  bool isAllStable = false, idles = false;
  std::optional<uint64_t> pending;
};

/// One of the two paths may leave out folders at its front.
bool isSameLine(const isa::SourceLine &a, const isa::SourceLine &b);

/// As an annotation names it: "main+0x1c".
std::string positionOf(const isa::Program &program, uint64_t address);
/// "main.c:7", with folders where another file has that name; empty if the file
/// cannot say that.
std::string annotationLine(const isa::Program &program,
                           const isa::SourceLine &place);
/// Its source line if it has one, and else its position.
std::string annotationPlace(const isa::Program &program, uint64_t address,
                            const isa::SourceLine &place);

} // namespace dspc::wcet

#endif

//===- Annotations.h - What the user says about a program -----------------===//

#ifndef DSPC_TIMING_WCET_ANNOTATIONS_H
#define DSPC_TIMING_WCET_ANNOTATIONS_H

#include "timing/isa/Program.h"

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
    mutable bool isUsed = false;
  };
  struct Limit : Entry {
    uint64_t max = 0;
  };
  struct Call : Entry {
    std::vector<uint64_t> targets;
  };

  /// Of several that apply, these give the tightest.
  const Limit *forLoop(uint64_t header, const isa::SourceLine &place) const;
  const Limit *forRecursion(llvm::StringRef function) const;
  /// Those of all that apply.
  std::vector<uint64_t> targetsOf(uint64_t call) const;
  std::vector<isa::SourceLine> unused() const;

private:
  class Parser;
  bool applies(const Entry &entry, uint64_t address,
               const isa::SourceLine &place) const;

  const isa::Program *program = nullptr;
  std::vector<Limit> loops, recursions;
  std::vector<Call> calls;
};

/// As an annotation names it: "main+0x1c".
std::string positionOf(const isa::Program &program, uint64_t address);
/// Its source line if it has one, and else its position.
std::string annotationPlace(const isa::Program &program, uint64_t address,
                            const isa::SourceLine &place);

} // namespace dspc::wcet

#endif

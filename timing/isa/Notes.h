//===- Notes.h - What dspc has noted about the code that it compiled ------===//

#ifndef DSPC_TIMING_ISA_NOTES_H
#define DSPC_TIMING_ISA_NOTES_H

#include "timing/isa/Decoder.h"
#include "timing/isa/Program.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <map>

namespace dspc::isa {

/// Calls `take` on each pair of an address and a name in `bytes`.
llvm::Error
readRecords(llvm::StringRef bytes, unsigned addressBytes,
            llvm::function_ref<void(uint64_t, llvm::StringRef)> take);

/// docs/flow-facts.md lists them. If they are damaged there are none, which is
/// as safe as for another compiler's code.
class Notes {
public:
  Notes(const Program &program, const Decoder &decoder);

  /// Whether the function that starts at `address` has the note `name`.
  bool says(uint64_t address, llvm::StringRef name) const;
  /// The starts of the functions that have it.
  std::vector<uint64_t> functionsWith(llvm::StringRef name) const;

  /// Whether dspc has made the instruction at `address` from C, and so would
  /// have noted anything special about it.
  bool isCompiled(uint64_t address) const;
  /// These ask of the instruction at `address`. An atomic load is volatile too.
  bool isAtomic(uint64_t address) const { return atomics.contains(address); }
  bool isVolatile(uint64_t address) const {
    return volatiles.contains(address) || isAtomic(address);
  }
  /// Whether the source expects memory to have changed by then.
  bool followsBarrier(uint64_t address) const {
    return barriers.contains(address);
  }

  /// The loop of the source, by its first line and the calls that have inlined
  /// it, of which a piece of code ends an iteration.
  struct Latch {
    unsigned line;
    llvm::StringRef calls;
  };
  /// Of the piece that starts at `address`.
  std::optional<Latch> latchAt(uint64_t address) const;

private:
  const Program &program;
  std::multimap<uint64_t, llvm::StringRef> ofFunctions;
  /// From the start of each piece of inline assembly to its end.
  std::map<uint64_t, uint64_t> assembly;
  llvm::DenseSet<uint64_t> volatiles, atomics, barriers;
  llvm::DenseMap<uint64_t, Latch> latches;
};

} // namespace dspc::isa

#endif

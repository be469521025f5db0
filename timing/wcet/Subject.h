//===- Subject.h - Everything that the analysis is given ------------------===//

#ifndef DSPC_TIMING_WCET_SUBJECT_H
#define DSPC_TIMING_WCET_SUBJECT_H

#include "timing/isa/ControlFlow.h"
#include "timing/isa/FlowFacts.h"
#include "timing/isa/Notes.h"
#include "timing/wcet/Annotations.h"

#include "llvm/ADT/DenseMap.h"

namespace dspc::wcet {

/// What a function of the C library or of the runtime is known for.
enum class Role : std::uint8_t {
  Plain,
  EndsProgram,
  Fork,
  /// The loop in which a worker takes its regions.
  Serve,
  /// For work or a transfer.
  Waits,
  /// For the end of a region.
  Join,
  Barrier
};

/// Whether it polls until another core or the DMA engine has done something.
inline bool polls(Role role) {
  return role == Role::Waits || role == Role::Join || role == Role::Barrier;
}

struct Subject {
  Subject(const Machine &machine, const isa::Program &program,
          const isa::FlowFacts &facts, const Annotations &annotations);

  /// Whether dspc has brought the function around `address` into the program.
  bool isLibrary(uint64_t address) const;
  /// Of the function that starts there.
  Role roleAt(uint64_t address) const;
  /// The first blocks of the functions that start at `addresses`.
  std::vector<isa::BlockId> blocksAt(llvm::ArrayRef<uint64_t> addresses) const;
  /// The functions that a pragma calls entry points.
  std::vector<uint64_t> entryPoints() const;
  uint64_t addressOf(isa::BlockId id) const {
    return flow[id].instructions.front().address;
  }

  const Machine &machine;
  const isa::Program &program;
  const isa::FlowFacts &facts;
  const Annotations &annotations;
  const isa::Decoder decoder;
  const isa::Notes notes;
  const isa::ControlFlow flow;
  /// Each block by its address.
  llvm::DenseMap<uint64_t, isa::BlockId> blockAt{0};

private:
  void guessLibrary();

  /// The starts of its functions.
  llvm::DenseSet<uint64_t> library;
  llvm::DenseMap<uint64_t, Role> roles;
};

} // namespace dspc::wcet

#endif

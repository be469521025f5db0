//===- Pad.h - Make assembly safe for a pipeline without interlocks -------===//

#ifndef DSPC_PASSES_RISCV_PAD_H
#define DSPC_PASSES_RISCV_PAD_H

#include "passes/riscv/Assembler.h"

namespace dspc::riscv {

struct PadOptions {
  /// The sources are all the code there is, in the order of the link, and the
  /// `.text` sections lie together.
  bool isWhole = false;
  /// The hardware stalls by itself, so fill only the delay slots.
  bool onlySlots = false;
  /// Refuse an instruction whose latency the machine file leaves out.
  bool checksLatencies = true;
  /// If set, this gets each function's count of NOPs.
  llvm::raw_ostream *log = nullptr;
};

/// Returns each of `sources`, which have one instruction to a line, with the
/// NOPs that `pipeline` needs.
llvm::Expected<std::vector<std::string>> pad(const Assembler &assembler,
                                             llvm::ArrayRef<Source> sources,
                                             Machine::Pipeline pipeline,
                                             const PadOptions &options);

} // namespace dspc::riscv

#endif

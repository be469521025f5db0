//===- Decoder.h - Bytes to instructions, through LLVM's disassembler -----===//

#ifndef DSPC_TIMING_ISA_DECODER_H
#define DSPC_TIMING_ISA_DECODER_H

#include "timing/isa/Instruction.h"

#include <memory>

namespace dspc::isa {

/// Decodes every standard extension, whether the machine has it or not, so
/// that a tool can say what is missing. The machine must outlive it.
class Decoder {
public:
  explicit Decoder(const Machine &machine);
  ~Decoder();

  /// The instruction that starts `bytes`: `Op::Illegal` if there is none.
  Instruction decode(llvm::ArrayRef<uint8_t> bytes, uint64_t address) const;

  /// In assembly syntax, as in "lw a0, 4(sp)".
  std::string text(const Instruction &inst) const;

  /// Why the machine cannot run `inst`, as in "needs M, which rv32e lacks" and
  /// "uses x16 on a 16-register core"; nothing if it can.
  std::optional<std::string> whyUnsupported(const Instruction &inst) const;

private:
  struct Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace dspc::isa

#endif

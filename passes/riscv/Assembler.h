//===- Assembler.h - LLVM's machine-code layer, set up for RISC-V ---------===//

#ifndef DSPC_PASSES_RISCV_ASSEMBLER_H
#define DSPC_PASSES_RISCV_ASSEMBLER_H

#include "machines/Machine.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"

namespace dspc::riscv {

/// Assembly text, and what errors call it.
struct Source {
  std::string name, text;
};

class Assembler {
public:
  /// `features` are LLVM's, as in "+m". Linker relaxation is always off, since
  /// it would delete instructions that count as distance.
  Assembler(const llvm::Triple &triple, llvm::ArrayRef<std::string> features,
            llvm::StringRef abi);
  explicit Assembler(const Machine &machine);

  struct Reading {
    std::vector<std::string> includeFolders;
    /// Describe the text itself in line tables.
    bool addLines = false;
    /// The folder that those name.
    std::string folder;
  };
  /// Expands macros, includes and pseudo-instructions, as a compiler's output
  /// has them expanded: one instruction or label to a line.
  llvm::Expected<std::string> expand(const Source &source,
                                     const Reading &reading) const;
  /// Returns an ELF object.
  llvm::Expected<std::string> assemble(const Source &source) const;

  using StreamerMaker =
      llvm::function_ref<std::unique_ptr<llvm::MCStreamer>(llvm::MCContext &)>;
  llvm::Error parse(const Source &source, StreamerMaker makeStreamer,
                    const Reading &reading) const;

  /// The directive that records the instruction set in an object.
  std::string attributes() const;
  llvm::StringRef nameOf(const llvm::MCInst &inst) const;
  std::unique_ptr<llvm::MCInstPrinter> makePrinter() const;

  llvm::Triple triple;
  llvm::MCTargetOptions options;
  const llvm::Target *target;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCInstrInfo> opcodes;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
};

/// The target of bare-metal programs for `machine`.
llvm::Triple tripleOf(const Machine &machine);

/// `text` as a string literal or a symbol's name in assembly.
std::string quoted(llvm::StringRef text);

} // namespace dspc::riscv

#endif

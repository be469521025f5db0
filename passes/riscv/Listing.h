//===- Listing.h - The code in one assembly text --------------------------===//

#ifndef DSPC_PASSES_RISCV_LISTING_H
#define DSPC_PASSES_RISCV_LISTING_H

#include "passes/riscv/Assembler.h"

#include "llvm/ADT/StringMap.h"

namespace dspc::riscv {

/// A bit for each of x1 to x31, and from bit 32 for f0 to f31.
using Registers = uint64_t;
constexpr Registers returnAddress = 1 << 1, stackPointer = 1 << 2,
                    framePointer = 1 << 8;

enum class Flow : std::uint8_t {
  Plain,
  Branch,
  Jump,
  Call,
  IndirectJump,
  IndirectCall,
  Return,
  TrapReturn
};

/// A symbol and an offset from it; without a symbol, from the instruction.
struct Reference {
  std::string symbol;
  int64_t offset = 0;
};

struct Statement {
  /// Its line, within the source.
  llvm::StringRef line;
  /// LLVM's name for the opcode, without the prefix of a compressed one.
  llvm::StringRef opcode;
  Flow flow = Flow::Plain;
  LatencyClass kind = LatencyClass::Alu;
  Registers reads = 0, writes = 0;
  /// The numbers of its register operands, in order.
  llvm::SmallVector<uint8_t, 4> operands;
  /// Where it jumps, or the address or number in its last operand.
  Reference argument;
  /// Its `argument` only labels the `auipc` that it completes.
  bool completesAuipc = false;
  /// For `call`, `tail` and `jump`, the register of their `auipc`.
  uint8_t scratch = 0;
  /// The last `.loc` before it; line 0 if there is none.
  unsigned sourceFile = 0, sourceLine = 0;

  /// `line` without its comment and indentation.
  llvm::StringRef text() const;
  bool isNop() const { return text() == "nop" || text() == "c.nop"; }
};

/// An instruction, or the data or alignment between two.
struct Item {
  std::optional<Statement> instruction;
  /// For alignment the most that it can take.
  uint64_t bytes = 0;
  bool isAlignment = false, hasLabel = false, startsFunction = false;
  /// The last symbol before it that is not a temporary label.
  llvm::StringRef owner;
};

struct Section {
  std::string name;
  /// They end with an empty one, for the labels at the end.
  std::vector<Item> items;
};

struct Symbol {
  /// Where it is defined, if that is in a section with code.
  std::optional<std::pair<unsigned, unsigned>> sectionAndItem;
  /// What it is set to.
  std::optional<Reference> alias;
  bool isDefined = false, isGlobal = false, isWeak = false, isFunction = false;
};

struct Listing {
  /// Reads text that has one instruction to a line. The result points into
  /// `source`.
  static llvm::Expected<std::unique_ptr<Listing>>
  read(const Assembler &assembler, const Source &source);

  /// An error at the source line of `item`.
  llvm::Error refuse(const Item &item, const llvm::Twine &why) const;

  const Source &source;
  std::vector<Section> sections = {};
  llvm::StringMap<Symbol> symbols = {};
  /// The addresses that the program holds in data.
  std::vector<Reference> references = {};
  /// By their numbers in `.loc`.
  std::vector<std::string> files = {};
};

} // namespace dspc::riscv

#endif

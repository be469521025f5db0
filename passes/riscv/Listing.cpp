//===- Listing.cpp - The code in one assembly text ------------------------===//

#include "passes/riscv/Listing.h"

#include "passes/riscv/Classes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/Support/Casting.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::riscv;

/// Stands for the size of data that only the layout decides.
static constexpr uint64_t unknownBytes = 1 << 20;

StringRef Statement::text() const {
  size_t quote = line.rfind('"'), hash = line.find('#');
  if (line.find('"') < hash)
    hash = line.find('#', quote);
  return line.take_front(hash).trim();
}

Error Listing::refuse(const Item &item, const Twine &why) const {
  std::string place = source.name, what;
  if (const std::optional<Statement> &at = item.instruction) {
    if (at->sourceLine != 0 && at->sourceFile < files.size())
      place = files[at->sourceFile] + ":" + std::to_string(at->sourceLine);
    what = " '" + at->text().str() + "'";
    llvm::replace(what, '\t', ' ');
  }
  if (!item.owner.empty())
    what += " in '" + item.owner.str() + "'";
  return createStringError(place + ": cannot make" + what + " safe: " + why);
}

static void collectReferences(const MCExpr &expr, std::vector<Reference> &all) {
  if (const auto *symbol = dyn_cast<MCSymbolRefExpr>(&expr)) {
    all.push_back({symbol->getSymbol().getName().str()});
  } else if (const auto *part = dyn_cast<MCSpecifierExpr>(&expr)) {
    collectReferences(*part->getSubExpr(), all);
  } else if (const auto *unary = dyn_cast<MCUnaryExpr>(&expr)) {
    collectReferences(*unary->getSubExpr(), all);
  } else if (const auto *binary = dyn_cast<MCBinaryExpr>(&expr)) {
    size_t before = all.size();
    collectReferences(*binary->getLHS(), all);
    collectReferences(*binary->getRHS(), all);
    int64_t offset = 0;
    bool adds = binary->getOpcode() == MCBinaryExpr::Add;
    if (all.size() == before + 1 &&
        (adds || binary->getOpcode() == MCBinaryExpr::Sub) &&
        (binary->getRHS()->evaluateAsAbsolute(offset) ||
         binary->getLHS()->evaluateAsAbsolute(offset)))
      all.back().offset += adds ? offset : -offset;
  }
}

static Flow flowOf(const Statement &instruction) {
  StringRef opcode = instruction.opcode;
  bool links = instruction.writes != 0;
  if (is_contained({"BEQ", "BNE", "BLT", "BGE", "BLTU", "BGEU", "BEQZ", "BNEZ"},
                   opcode))
    return Flow::Branch;
  if (instruction.scratch != 0 || opcode == "JAL" || opcode == "J")
    return links ? Flow::Call : Flow::Jump;
  if (opcode == "MRET" || opcode == "SRET" || opcode == "MNRET")
    return Flow::TrapReturn;
  if (opcode != "JALR" && opcode != "JR" && opcode != "PseudoTLSDESCCall")
    return Flow::Plain;
  if (links)
    return Flow::IndirectCall;
  return instruction.reads == returnAddress &&
                 instruction.argument.offset == 0 &&
                 instruction.argument.symbol.empty()
             ? Flow::Return
             : Flow::IndirectJump;
}

namespace {
class Recorder : public MCStreamer {
public:
  Recorder(MCContext &context, const Assembler &assembler, Listing &listing,
           Error &problem)
      : MCStreamer(context), assembler(assembler), listing(listing),
        problem(problem) {
    assembler.target->createNullTargetStreamer(*this);
  }

  void emitLabel(MCSymbol *label, SMLoc at) override {
    MCStreamer::emitLabel(label, at);
    auto &entry = *listing.symbols.try_emplace(label->getName()).first;
    entry.second.isDefined = true;
    if (!isLoaded())
      return;
    Item &next = items().back();
    next.hasLabel = true;
    if (!label->isTemporary())
      next.owner = entry.first();
    entry.second.sectionAndItem = {sectionNumber(), items().size() - 1};
  }

  void emitAssignment(MCSymbol *name, const MCExpr *value) override {
    MCStreamer::emitAssignment(name, value);
    std::vector<Reference> parts;
    collectReferences(*value, parts);
    Symbol &symbol = listing.symbols[name->getName()];
    symbol.isDefined = true;
    if (parts.size() == 1)
      symbol.alias = parts.front();
    else
      append_range(listing.references, parts);
  }

  bool emitSymbolAttribute(MCSymbol *name, MCSymbolAttr attribute) override {
    Symbol &symbol = listing.symbols[name->getName()];
    symbol.isWeak |= attribute == MCSA_Weak;
    symbol.isGlobal |= attribute == MCSA_Global || attribute == MCSA_Weak;
    symbol.isFunction |= attribute == MCSA_ELF_TypeFunction;
    return true;
  }

  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
  void emitLocalCommonSymbol(MCSymbol *, uint64_t, Align) override {}
  void emitBytes(StringRef data) override { addData(data.size()); }

  void emitValueImpl(const MCExpr *value, unsigned size, SMLoc) override {
    if (isLoaded())
      collectReferences(*value, listing.references);
    addData(size);
  }

  void emitFill(const MCExpr &count, uint64_t, SMLoc) override {
    int64_t bytes = 0;
    addData(count.evaluateAsAbsolute(bytes) ? bytes : unknownBytes);
  }

  void emitFill(const MCExpr &count, int64_t size, int64_t, SMLoc) override {
    int64_t values = 0;
    addData(count.evaluateAsAbsolute(values) ? values * size : unknownBytes);
  }

  void emitValueToOffset(const MCExpr *, unsigned char, SMLoc) override {
    addData(unknownBytes);
  }

  void emitULEB128Value(const MCExpr *) override { addData(10); }
  void emitSLEB128Value(const MCExpr *) override { addData(10); }

  void emitValueToAlignment(Align to, int64_t, uint8_t, unsigned) override {
    addData(to.value() - 1);
  }

  void emitCodeAlignment(Align to, const MCSubtargetInfo *, unsigned) override {
    Item &gap = addItem(to.value() - 1);
    gap.isAlignment = true;
  }

  void emitRelocDirective(const MCExpr &, StringRef name, const MCExpr *value,
                          SMLoc) override {
    if (!isLoaded())
      return;
    if (getCurrentSectionOnly()->isText() && !name.ends_with("_NONE"))
      refuse(items().back(), "'.reloc' hides what the code does; write the "
                             "symbol in the instruction");
    if (value)
      collectReferences(*value, listing.references);
  }

  void emitInstruction(const MCInst &inst,
                       const MCSubtargetInfo &features) override {
    Statement instruction;
    StringRef text = listing.source.text;
    size_t at = getStartTokLoc().getPointer() - text.data();
    instruction.line =
        text.slice(text.rfind('\n', at) + 1, text.find('\n', at));
    instruction.sourceFile = getContext().getCurrentDwarfLoc().getFileNum();
    instruction.sourceLine = getContext().getCurrentDwarfLoc().getLine();
    StringRef why = describe(decodeIfRaw(inst, features), instruction);
    unsigned size = assembler.opcodes->get(inst.getOpcode()).getSize();
    Item &item = addItem(size);
    item.instruction = std::move(instruction);
    if (!why.empty())
      refuse(item, why);
  }

  void finishImpl() override {
    noteFiles();
    for (auto &[name, symbol] : listing.symbols)
      if (symbol.sectionAndItem && symbol.isFunction)
        listing.sections[symbol.sectionAndItem->first]
            .items[symbol.sectionAndItem->second]
            .startsFunction = true;
  }

private:
  /// Debug info and unwind tables name code, but nothing jumps by them.
  bool isLoaded() const {
    auto *section = static_cast<MCSectionELF *>(getCurrentSectionOnly());
    return (section->getFlags() & ELF::SHF_ALLOC) != 0 &&
           section->getName() != ".eh_frame";
  }

  unsigned sectionNumber() {
    auto [found, isNew] =
        numbers.try_emplace(getCurrentSection(), listing.sections.size());
    if (isNew)
      listing.sections.push_back(
          {getCurrentSectionOnly()->getName().str(), {Item()}});
    return found->second;
  }

  std::vector<Item> &items() { return listing.sections[sectionNumber()].items; }

  Item &addItem(uint64_t bytes) {
    std::vector<Item> &all = items();
    StringRef owner = all.back().owner;
    all.back().bytes = bytes;
    all.emplace_back().owner = owner;
    return all[all.size() - 2];
  }

  void addData(uint64_t bytes) {
    if (bytes == 0 || !isLoaded())
      return;
    std::vector<Item> &all = items();
    Item *last = all.size() > 1 ? &all[all.size() - 2] : nullptr;
    if (last && !last->instruction && !last->isAlignment &&
        !all.back().hasLabel)
      last->bytes += bytes;
    else
      addItem(bytes);
  }

  void refuse(const Item &item, const Twine &why) {
    if (problem)
      return;
    noteFiles();
    problem = listing.refuse(item, why);
  }

  void noteFiles() {
    const MCDwarfLineTable &table = getContext().getMCDwarfLineTable(0);
    listing.files = {table.getRootFile().Name};
    for (size_t number = 1; number < table.getMCDwarfFiles().size(); ++number)
      listing.files.push_back(table.getMCDwarfFiles()[number].Name);
  }

  /// `.insn` can spell a standard instruction, which then has its own class.
  MCInst decodeIfRaw(const MCInst &inst, const MCSubtargetInfo &features) {
    if (!assembler.nameOf(inst).starts_with("Insn"))
      return inst;
    const Target &target = *assembler.target;
    SmallVector<char> bytes;
    SmallVector<MCFixup> fixups;
    std::unique_ptr<MCCodeEmitter>(
        target.createMCCodeEmitter(*assembler.opcodes, getContext()))
        ->encodeInstruction(inst, bytes, fixups, features);
    MCInst decoded;
    uint64_t size = 0;
    bool isKnown =
        fixups.empty() &&
        std::unique_ptr<MCDisassembler>(
            target.createMCDisassembler(features, getContext()))
                ->getInstruction(decoded, size,
                                 arrayRefFromStringRef(toStringRef(bytes)), 0,
                                 nulls()) == MCDisassembler::Success;
    return isKnown ? decoded : inst;
  }

  static StringRef toStringRef(ArrayRef<char> bytes) {
    return {bytes.data(), bytes.size()};
  }

  std::optional<uint8_t> numberOf(MCRegister reg) const {
    StringRef name = assembler.registers->getName(reg);
    bool isFloat = name.consume_front("F");
    unsigned number = 0;
    if ((!isFloat && !name.consume_front("X")) ||
        name.consumeInteger(10, number) || name.starts_with("_X") ||
        name.starts_with("_Pair"))
      return std::nullopt;
    return number + (isFloat ? 32 : 0);
  }

  /// Fills in what `inst` does, or says why that cannot be known.
  StringRef describe(const MCInst &inst, Statement &result) {
    const MCInstrDesc &description = assembler.opcodes->get(inst.getOpcode());
    StringRef opcode = assembler.nameOf(inst);
    result.kind = classOf(opcode, description);
    bool isCompressed = opcode.consume_front("C_");
    result.opcode = opcode;
    for (auto [position, operand] : enumerate(inst)) {
      if (operand.isImm())
        result.argument.offset = operand.getImm();
      if (operand.isExpr()) {
        std::vector<Reference> parts;
        collectReferences(*operand.getExpr(), parts);
        if (!parts.empty())
          result.argument = parts.front();
        append_range(listing.references, drop_begin(parts, !parts.empty()));
      }
      if (!operand.isReg() || !operand.getReg())
        continue;
      std::optional<uint8_t> number = numberOf(operand.getReg());
      if (!number)
        return "the timing rules cover only single x and f registers";
      result.operands.push_back(*number);
      (position < description.getNumDefs() ? result.writes : result.reads) |=
          Registers(1) << *number;
    }
    result.completesAuipc = result.line.contains("%pcrel_lo(") ||
                            (result.line.contains("%tlsdesc_") &&
                             !result.line.contains("%tlsdesc_hi("));

    if (opcode == "PseudoCALL" || (isCompressed && opcode.starts_with("JAL")))
      result.writes = returnAddress;
    if (opcode == "PseudoCALL" || opcode == "PseudoTAIL")
      result.scratch = opcode == "PseudoCALL" ? 1 : 6;
    if (opcode == "PseudoCALLReg" || opcode == "PseudoJump")
      result.scratch = result.operands.front();
    if (opcode == "PseudoJump")
      result.writes = 0;
    result.reads &= ~Registers(1);
    result.writes &= ~Registers(1);
    result.flow = flowOf(result);

    bool isRaw = result.text().starts_with(".insn");
    if (isRaw && (result.flow != Flow::Plain ||
                  (opcode.starts_with("Insn") &&
                   (!result.argument.symbol.empty() ||
                    !is_contained({"InsnR", "InsnR4", "InsnI", "InsnI_Mem",
                                   "InsnS", "InsnU"},
                                  opcode)))))
      return "its registers or its target are hidden; write it by name, or in "
             "the form '.insn r', 'i', 's' or 'u'";
    if (opcode.starts_with("CM_") ||
        (result.flow == Flow::Plain && description.isBranch()))
      return "the timing rules do not cover it";
    return {};
  }

  const Assembler &assembler;
  Listing &listing;
  Error &problem;
  DenseMap<MCSectionSubPair, unsigned> numbers;
};
} // namespace

Expected<std::unique_ptr<Listing>> Listing::read(const Assembler &assembler,
                                                 const Source &source) {
  auto listing = std::make_unique<Listing>(source);
  Error problem = Error::success();
  Error invalid = assembler.parse(source,
                                  [&](MCContext &context) {
                                    return std::make_unique<Recorder>(
                                        context, assembler, *listing, problem);
                                  },
                                  {});
  if (Error error = joinErrors(std::move(invalid), std::move(problem)))
    return error;
  return listing;
}

//===- Lift.cpp - From another compiler's object back to assembly ---------===//

#include "passes/riscv/Lift.h"

#include "passes/riscv/AuipcUses.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <set>

using namespace llvm;
using namespace llvm::object;
using namespace llvm::ELF;
using namespace dspc::riscv;

/// How an operand spells a relocation; empty for a bare target.
static std::optional<StringRef> specifierOf(uint64_t type) {
  switch (type) {
  case R_RISCV_BRANCH:
  case R_RISCV_JAL:
  case R_RISCV_RVC_BRANCH:
  case R_RISCV_RVC_JUMP:
    return "";
  case R_RISCV_HI20:
    return "%hi";
  case R_RISCV_LO12_I:
  case R_RISCV_LO12_S:
    return "%lo";
  case R_RISCV_PCREL_HI20:
    return "%pcrel_hi";
  case R_RISCV_PCREL_LO12_I:
  case R_RISCV_PCREL_LO12_S:
    return "%pcrel_lo";
  case R_RISCV_GOT_HI20:
    return "%got_pcrel_hi";
  case R_RISCV_TLS_GOT_HI20:
    return "%tls_ie_pcrel_hi";
  case R_RISCV_TLS_GD_HI20:
    return "%tls_gd_pcrel_hi";
  case R_RISCV_TPREL_HI20:
    return "%tprel_hi";
  case R_RISCV_TPREL_LO12_I:
  case R_RISCV_TPREL_LO12_S:
    return "%tprel_lo";
  default:
    return std::nullopt;
  }
}

namespace {
class Lifter {
public:
  Lifter(const Assembler &assembler, const ELFObjectFileBase &object)
      : assembler(assembler), object(object),
        context(assembler.triple, assembler.syntax.get(),
                assembler.registers.get(), assembler.subtarget.get()),
        disassembler(assembler.target->createMCDisassembler(
            *assembler.subtarget, context)),
        printer(assembler.makePrinter()) {}

  Expected<std::string> run() {
    for (ELFSectionRef section : object.sections())
      if ((section.getFlags() & SHF_ALLOC) != 0 &&
          take(section.getName()) != ".eh_frame")
        addPart(section);
    for (ELFSymbolRef symbol : object.symbols())
      addSymbol(symbol);
    for (SectionRef section : object.sections())
      if (section_iterator target =
              take(section.getRelocatedSection(), object.section_end());
          Part *part = partOf(target))
        for (ELFRelocationRef relocation : section.relocations())
          addRelocation(*part, relocation);
    for (Part &part : make_second_range(parts))
      if (part.isCode)
        decode(part);
    for (Part &part : make_second_range(parts))
      write(part);
    if (!problem.empty())
      return createStringError(problem);
    return std::move(text);
  }

private:
  struct Relocation {
    uint64_t type;
    std::string name, target;
    int64_t addend;
  };
  struct Part {
    uint64_t number, size;
    bool isCode;
    std::string heading;
    StringRef bytes;
    /// The directives and labels at each offset.
    std::map<uint64_t, std::string> marks = {};
    std::set<uint64_t> labelled = {};
    std::multimap<uint64_t, Relocation> relocations = {};
    /// By mapping symbols: whether data starts at an offset.
    std::map<uint64_t, bool> startsData = {};
    /// The size and the text of what is no data.
    std::map<uint64_t, std::pair<uint64_t, std::string>> lines = {};
  };

  void refuse(const Twine &why) {
    if (problem.empty())
      problem = why.str();
  }

  template <typename T> T take(Expected<T> value, T fallback = T()) {
    if (value)
      return std::move(*value);
    refuse(toString(value.takeError()));
    return fallback;
  }

  Part *partOf(section_iterator section) {
    auto found = section == object.section_end()
                     ? parts.end()
                     : parts.find(section->getIndex());
    return found == parts.end() ? nullptr : &found->second;
  }

  std::string labelAt(Part &part, uint64_t offset) {
    std::string label = formatv(".Lat{0}_{1}", part.number, offset);
    if (offset > part.size)
      refuse("it refers to code beyond the end of a section");
    if (part.labelled.insert(offset).second)
      part.marks[offset] += label + ":\n";
    return label;
  }

  void addPart(ELFSectionRef section) {
    std::string flags = "a";
    for (auto [flag, letter] : {std::pair<uint64_t, char>{SHF_WRITE, 'w'},
                                {SHF_EXECINSTR, 'x'},
                                {SHF_TLS, 'T'},
                                {SHF_GNU_RETAIN, 'R'}})
      if ((section.getFlags() & flag) != 0)
        flags += letter;
    std::string heading =
        formatv("\t.section\t{0},\"{1}\",@{2},unique,{3}\n\t.p2align\t{4}\n",
                quoted(take(section.getName())), flags, section.getType(),
                section.getIndex(), Log2(section.getAlignment()));
    parts.try_emplace(section.getIndex(), section.getIndex(), section.getSize(),
                      section.isText(), heading,
                      section.isBSS() ? "" : take(section.getContents()));
  }

  void addSymbol(ELFSymbolRef symbol) {
    StringRef name = take(symbol.getName());
    uint32_t flags = take(symbol.getFlags());
    uint64_t value = take(symbol.getValue());
    Part *part = partOf(take(symbol.getSection(), object.section_end()));
    bool isLocal = symbol.getBinding() == STB_LOCAL;
    if (part && isLocal && (name == "$d" || name.starts_with("$x")))
      part->startsData[value] = name == "$d";
    uint8_t type = symbol.getELFType();
    // References to local symbols go to labels, so these only serve people.
    if (isLocal && (!part || (type != STT_FUNC && type != STT_OBJECT) ||
                    !named.insert(name).second))
      return;

    std::string own = quoted(name);
    if ((flags & SymbolRef::SF_Common) != 0) {
      text += formatv("\t.comm\t{0},{1},{2}\n", own, symbol.getSize(),
                      symbol.getAlignment());
      return;
    }
    // Groups are not kept, so the linker has to choose among their symbols.
    bool isInGroup =
        part && (ELFSectionRef(*take(symbol.getSection(), object.section_end()))
                     .getFlags() &
                 SHF_GROUP) != 0;
    if (!isLocal)
      text += (symbol.getBinding() == STB_GLOBAL && !isInGroup ? "\t.globl\t"
                                                               : "\t.weak\t") +
              own + "\n";
    if ((flags & SymbolRef::SF_Absolute) != 0)
      text += formatv("\t.set\t{0},{1}\n", own, value);
    if (!part)
      return;
    if (type != STT_NOTYPE)
      text += formatv("\t.type\t{0},@{1}\n", own,
                      type == STT_FUNC  ? "function"
                      : type == STT_TLS ? "tls_object"
                                        : "object");
    part->marks[value] += own + ":\n";
    if (symbol.getSize() != 0)
      part->marks[std::min(value + symbol.getSize(), part->size)] +=
          formatv("\t.size\t{0},.-{0}\n", own);
  }

  void addRelocation(Part &part, ELFRelocationRef relocation) {
    uint64_t type = relocation.getType();
    // These two only allow the linker to relax.
    if (type == R_RISCV_RELAX || type == R_RISCV_TPREL_ADD)
      return;
    int64_t addend = take(relocation.getAddend());
    std::string target = "0";
    if (symbol_iterator found = relocation.getSymbol();
        found != object.symbol_end()) {
      ELFSymbolRef symbol = *found;
      Part *home = partOf(take(symbol.getSection(), object.section_end()));
      uint64_t value = take(symbol.getValue());
      if (symbol.getBinding() != STB_LOCAL)
        target = quoted(take(symbol.getName()));
      else if (!home)
        target = std::to_string(value);
      else
        target = labelAt(*home,
                         value + (home->isCode ? std::exchange(addend, 0) : 0));
    }
    if (addend != 0)
      target += (addend > 0 ? "+" : "") + std::to_string(addend);
    SmallString<32> name;
    relocation.getTypeName(name);
    part.relocations.emplace(
        relocation.getOffset(),
        Relocation{type, name.str().str(), target, addend});
  }

  /// Returns the size, or 0 if there is no instruction at `offset`.
  uint64_t decodeAt(const Part &part, uint64_t offset, MCInst &inst) const {
    uint64_t size = 0;
    return offset < part.size &&
                   disassembler->getInstruction(
                       inst, size,
                       arrayRefFromStringRef(part.bytes.substr(offset)), offset,
                       nulls()) == MCDisassembler::Success
               ? size
               : 0;
  }

  /// `inst`, with `operand` in place of its last immediate if that is given.
  std::string print(MCInst inst, StringRef operand = {}) {
    StringRef blank = "blank_operand";
    auto last = find_if(reverse(inst), std::mem_fn(&MCOperand::isImm));
    if (!operand.empty() && last != reverse(inst).end())
      *last = MCOperand::createExpr(
          MCSymbolRefExpr::create(context.getOrCreateSymbol(blank), context));
    std::string line;
    raw_string_ostream os(line);
    printer->printInst(&inst, 0, "", *assembler.subtarget, os);
    if (size_t at = line.find(blank); at != std::string::npos)
      line.replace(at, blank.size(), operand);
    else if (!operand.empty())
      refuse("a relocation does not fit '" + StringRef(line).trim() + "'");
    return line + "\n";
  }

  std::string registerName(const MCOperand &operand) const {
    return StringRef(assembler.registers->getName(operand.getReg())).lower();
  }

  /// The `auipc` at `offset` and the `jalr` behind it as one instruction.
  std::optional<std::string> liftCall(Part &part, uint64_t offset,
                                      const MCInst &high,
                                      const Relocation *relocation) {
    MCInst low;
    if (assembler.nameOf(high) != "AUIPC" ||
        decodeAt(part, offset + 4, low) == 0 ||
        assembler.nameOf(low) != "JALR" ||
        low.getOperand(1).getReg() != high.getOperand(0).getReg() ||
        (relocation && relocation->type != R_RISCV_CALL &&
         relocation->type != R_RISCV_CALL_PLT))
      return std::nullopt;
    std::string target =
        relocation
            ? relocation->target
            : labelAt(part,
                      offset +
                          SignExtend64<32>(high.getOperand(1).getImm() << 12) +
                          low.getOperand(2).getImm());
    // These two take no quotes, so an unusual name needs an alias.
    StringRef name = StringRef(target).trim('"');
    if (all_of(name,
               [](char c) { return isAlnum(c) || c == '_' || c == '.'; })) {
      target = name.str();
    } else {
      std::string alias = formatv(".Lcall{0}_{1}", part.number, offset);
      text += formatv("\t.set\t{0},{1}\n", alias, std::exchange(target, alias));
    }
    std::string link = registerName(low.getOperand(0));
    if (link == "x0")
      return formatv("\tjump\t{0}, {1}\n", target,
                     registerName(high.getOperand(0)));
    return formatv("\tcall\t{0}, {1}\n", link, target);
  }

  std::pair<uint64_t, std::string> liftAt(Part &part, uint64_t offset) {
    auto found = part.relocations.find(offset);
    const Relocation *relocation =
        found == part.relocations.end() ? nullptr : &found->second;
    if (relocation && relocation->type == R_RISCV_ALIGN) {
      uint64_t bytes = relocation->addend;
      part.relocations.erase(found);
      if (bytes != 0)
        return {bytes, formatv("\t.p2align\t{0}\n", Log2_64_Ceil(bytes + 2))};
      return liftAt(part, offset);
    }
    MCInst inst;
    uint64_t size = decodeAt(part, offset, inst);
    if (size == 0)
      return {};
    if (std::optional<std::string> call =
            liftCall(part, offset, inst, relocation))
      return {8, *call};

    StringRef opcode = assembler.nameOf(inst);
    const MCInstrDesc &description = assembler.opcodes->get(inst.getOpcode());
    std::string operand;
    if (relocation) {
      std::optional<StringRef> specifier = specifierOf(relocation->type);
      if (!specifier)
        return {};
      operand = specifier->empty()
                    ? relocation->target
                    : (*specifier + "(" + relocation->target + ")").str();
    } else if (description.isConditionalBranch() ||
               is_contained({"JAL", "C_JAL", "C_J"}, opcode)) {
      operand = labelAt(
          part, offset + inst.getOperand(inst.getNumOperands() - 1).getImm());
    } else if (opcode == "AUIPC") {
      bareAuipcs.push_back(offset);
    }
    std::string line = print(inst, operand);
    // Semihosting and tables of jumps depend on these sizes.
    if (opcode == "EBREAK" || opcode == "JAL")
      line = "\t.option\tpush\n\t.option\tnorvc\n" + line + "\t.option\tpop\n";
    return {size, line};
  }

  void decode(Part &part) {
    for (uint64_t offset = 0; offset < part.size;) {
      auto mode = part.startsData.upper_bound(offset);
      if (mode != part.startsData.begin() && std::prev(mode)->second) {
        offset = mode == part.startsData.end() ? part.size : mode->first;
        continue;
      }
      std::pair<uint64_t, std::string> line = liftAt(part, offset);
      uint64_t size = line.first;
      if (size != 0)
        part.lines[offset] = std::move(line);
      offset += size == 0 ? 2 : size;
    }
    for (uint64_t offset : std::exchange(bareAuipcs, {}))
      nameTarget(part, offset);
  }

  /// Without relaxation, an assembler leaves no relocation on an address in
  /// the same section. This puts them back; padding refuses what is left.
  void nameTarget(Part &part, uint64_t high) {
    std::optional<AuipcUses> uses =
        findUses(assembler, high, [&](uint64_t offset, MCInst &inst) {
          return part.lines.contains(offset) ? decodeAt(part, offset, inst) : 0;
        });
    if (!uses)
      return;
    auto relocate = [&](uint64_t offset, uint64_t type, uint64_t target) {
      part.relocations.emplace(offset,
                               Relocation{type, "", labelAt(part, target), 0});
      part.lines[offset] = liftAt(part, offset);
    };
    relocate(high, R_RISCV_PCREL_HI20, uses->target);
    for (uint64_t low : uses->offsets)
      relocate(low, R_RISCV_PCREL_LO12_I, high);
  }

  void writeData(const Part &part, uint64_t offset, uint64_t end) {
    for (auto &[at, relocation] :
         make_range(part.relocations.lower_bound(offset),
                    part.relocations.lower_bound(end))) {
      uint64_t size = relocation.type == R_RISCV_32 ? 4 : 8;
      if (part.isCode && at == offset && at + size <= end &&
          (relocation.type == R_RISCV_32 || relocation.type == R_RISCV_64)) {
        text += formatv("\t.{0}byte\t{1}\n", size, relocation.target);
        offset += size;
      } else {
        text += formatv("\t.reloc\t.+{0},{1},{2}\n", at - offset,
                        relocation.name, relocation.target);
      }
    }
    if (part.bytes.empty())
      text += formatv("\t.zero\t{0}\n", end - offset);
    else
      text += "\t.ascii\t" + quoted(part.bytes.slice(offset, end)) + "\n";
  }

  void write(const Part &part) {
    text += part.heading;
    auto mark = part.marks.begin();
    auto line = part.lines.begin();
    for (uint64_t offset = 0;;) {
      for (; mark != part.marks.end() && mark->first <= offset; ++mark)
        text += mark->second;
      if (offset >= part.size)
        return;
      uint64_t end = mark == part.marks.end() ? part.size : mark->first;
      if (line == part.lines.end() || line->first != offset) {
        end = std::min(end, line == part.lines.end() ? part.size : line->first);
        writeData(part, std::exchange(offset, end), end);
        continue;
      }
      auto [size, instruction] = line++->second;
      offset += size;
      if (end < offset && part.labelled.contains(end) &&
          !instruction.starts_with("\t.p2align"))
        refuse("it refers to the middle of '" + StringRef(instruction).trim() +
               "'");
      text += instruction;
    }
  }

  const Assembler &assembler;
  const ELFObjectFileBase &object;
  MCContext context;
  std::unique_ptr<MCDisassembler> disassembler;
  std::unique_ptr<MCInstPrinter> printer;
  std::map<uint64_t, Part> parts;
  StringSet<> named;
  std::vector<uint64_t> bareAuipcs;
  std::string text = assembler.attributes(), problem;
};
} // namespace

Expected<std::string> dspc::riscv::lift(const Assembler &assembler,
                                        const ELFObjectFileBase &object) {
  return Lifter(assembler, object).run();
}

std::string dspc::riscv::abiOf(const ELFObjectFileBase &object) {
  static constexpr StringLiteral floats[] = {"", "f", "d", "q"};
  unsigned flags = object.getPlatformFlags();
  return ((object.is64Bit() ? "lp64" : "ilp32") +
          ((flags & EF_RISCV_RVE) != 0
               ? "e"
               : floats[(flags & EF_RISCV_FLOAT_ABI) >> 1]))
      .str();
}

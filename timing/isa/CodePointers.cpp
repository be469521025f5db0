//===- CodePointers.cpp - The code whose address a program takes ----------===//
//
// An address is either stored in data or formed by instructions, starting with
// `lui` or `auipc`. Relocations list both kinds, but for the addresses that the
// assembler could work out by itself; so instructions are traced in any case.
//
//===----------------------------------------------------------------------===//

#include "timing/isa/CodePointers.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace dspc::isa {
namespace {

/// An address, or its upper part, on its way through a function.
struct Trace {
  /// The instruction that is about to run.
  uint64_t address;
  uint64_t value;
  /// A register, or else an offset from sp.
  int64_t place;
  bool onStack = false;
  /// How many immediates it has taken in: its lower part, then a mode for
  /// mtvec.
  unsigned immediates = 0;
  /// Whether a register was added to it.
  bool displaced = false;

  auto operator<=>(const Trace &) const = default;
  bool isIn(Register reg) const { return !onStack && place == reg; }
};

class Finder {
public:
  Finder(const Program &program, Explorer &explorer)
      : program(program), explorer(explorer),
        hasRelocations(!program.relocations().empty()) {}

  CodePointers run();

private:
  const Relocation *relocationAt(uint64_t address) const;
  void readRelocations();
  void scanData();
  void scanCode();
  void scanRelativeTable(uint64_t table, uint64_t user);
  void traceFrom(const Instruction &upper);
  std::optional<Trace> derive(const Trace &trace, const Step &step,
                              const Instruction &upper);
  SmallVector<uint64_t> successors(const Trace &trace, const Step &step) const;
  void take(uint64_t address);
  void takeIfFunction(uint64_t address);
  void addComputedTargets(uint64_t jump, uint64_t base);
  void addTrapVector(uint64_t writer, uint64_t value);
  void addTrapEntry(uint64_t address);

  const Program &program;
  Explorer &explorer;
  bool hasRelocations, changed = false;
  std::optional<uint64_t> gp;
  std::set<uint64_t> knownVectorWrites;
  CodePointers result;
};

} // namespace

static bool writesTrapVector(const Instruction &inst) {
  constexpr unsigned mtvec = 0x305;
  return inst.csr == mtvec && inst.rs1 &&
         (inst.op == Op::Csrrw || inst.op == Op::Csrrs);
}

/// Unwind tables point at every function, but nothing jumps through them.
static bool describesCode(const Section &section) {
  return section.name.starts_with(".eh_frame");
}

void Finder::take(uint64_t address) {
  if (result.taken.contains(address) || !explorer.looksLikeCode(address))
    return;
  result.taken.insert(address);
  explorer.addRoot(address);
  changed = true;
}

/// For evidence so weak that it would otherwise mark labels everywhere. Without
/// symbols there is no telling.
void Finder::takeIfFunction(uint64_t address) {
  const Symbol *function = program.functionAt(address);
  if (function ? function->address == address : program.symbols().empty())
    take(address);
}

const Relocation *Finder::relocationAt(uint64_t address) const {
  ArrayRef<Relocation> all = program.relocations();
  const Relocation *found = partition_point(
      all, [&](const Relocation &other) { return other.address < address; });
  for (; found != all.end() && found->address == address; ++found)
    if (found->type != ELF::R_RISCV_ALIGN && found->type != ELF::R_RISCV_RELAX)
      return found;
  return nullptr;
}

void Finder::readRelocations() {
  for (const Relocation &relocation : program.relocations()) {
    const Section *section = program.sectionAt(relocation.address);
    if (!section || describesCode(*section))
      continue;
    const Relocation *source = &relocation;
    switch (relocation.type) {
    case ELF::R_RISCV_PCREL_LO12_I:
      // This one names the `auipc`, whose relocation names the target.
      source = relocationAt(relocation.target);
      [[fallthrough]];
    case ELF::R_RISCV_LO12_I:
      // A load or a `jalr` uses the address without keeping it.
      if (Instruction user = explorer.decodeAt(relocation.address);
          user.op == Op::Jalr || user.latencyClass == LatencyClass::Load)
        continue;
      break;
    case ELF::R_RISCV_NONE:
    case ELF::R_RISCV_RELAX:
    case ELF::R_RISCV_ALIGN:
    case ELF::R_RISCV_BRANCH:
    case ELF::R_RISCV_JAL:
    case ELF::R_RISCV_CALL:
    case ELF::R_RISCV_CALL_PLT:
    case ELF::R_RISCV_RVC_BRANCH:
    case ELF::R_RISCV_RVC_JUMP:
    case ELF::R_RISCV_HI20:
    case ELF::R_RISCV_PCREL_HI20:
    case ELF::R_RISCV_LO12_S:
    case ELF::R_RISCV_PCREL_LO12_S:
    case ELF::R_RISCV_TPREL_HI20:
    case ELF::R_RISCV_TPREL_LO12_I:
    case ELF::R_RISCV_TPREL_LO12_S:
    case ELF::R_RISCV_TPREL_ADD:
    case ELF::R_RISCV_SUB6:
    case ELF::R_RISCV_SUB8:
    case ELF::R_RISCV_SUB16:
    case ELF::R_RISCV_SUB32:
    case ELF::R_RISCV_SUB64:
    case ELF::R_RISCV_SUB_ULEB128:
      continue;
    default:
      break;
    }
    // `table - 4` may well lie in the code before the table.
    if (source && (!source->symbol || program.isExecutable(source->symbol)))
      take(source->target);
  }
}

void Finder::scanData() {
  for (const Section &section : program.sections()) {
    if (describesCode(section))
      continue;
    for (uint64_t at = section.address; section.contains(at); ++at) {
      if (const Step *step =
              section.executable ? explorer.stepAt(at) : nullptr) {
        at += step->inst.size - 1;
        continue;
      }
      // On RV64 too, a jump table may have entries of four bytes.
      for (unsigned size = 4; size <= program.xlen() / 8; size *= 2) {
        std::optional<uint64_t> word = program.read(at, size);
        if (!word)
          break;
        if (at % size)
          takeIfFunction(*word);
        else
          take(*word);
      }
    }
  }
}

/// Position-independent jump tables hold distances from their own start.
void Finder::scanRelativeTable(uint64_t table, uint64_t user) {
  if (hasRelocations) {
    const Relocation *first = relocationAt(table);
    if (first ? first->type != ELF::R_RISCV_32_PCREL
              : program.sectionAt(table) != program.sectionAt(user))
      return;
  }
  Extent function = explorer.functionAround(user);
  for (uint64_t at = table; auto entry = program.read(at, 4); at += 4) {
    uint64_t target = program.wrap(table + SignExtend64<32>(*entry));
    if (!*entry || !function.contains(target) || explorer.stepAt(at))
      break;
    take(target);
  }
}

/// A jump to a label plus an unknown distance, as into an unrolled loop, may
/// land anywhere in the label's function.
void Finder::addComputedTargets(uint64_t jump, uint64_t base) {
  if (!explorer.looksLikeCode(base))
    return;
  Extent function = explorer.functionAround(base);
  for (uint64_t address = function.begin; address < function.end;) {
    bool isCode = explorer.looksLikeCode(address);
    if (isCode)
      changed |= explorer.addTarget(jump, address);
    address += isCode ? explorer.decodeAt(address).size : 2;
  }
}

void Finder::addTrapEntry(uint64_t address) {
  if (!explorer.canHoldCode(address) ||
      !result.trapEntries.insert(address).second)
    return;
  explorer.addRoot(address);
  changed = true;
}

void Finder::addTrapVector(uint64_t writer, uint64_t value) {
  uint64_t base = value & ~3ULL;
  if (!explorer.canHoldCode(base))
    return;
  knownVectorWrites.insert(writer);
  addTrapEntry(base);
  if (value % 4 != 1)
    return;
  // Nothing says how long a vectored table is. It is taken to end with its last
  // jump before other code, or before the first handler.
  uint64_t limit = base + 4 * program.xlen(), end = base;
  for (uint64_t at = base; at < limit && explorer.canHoldCode(at); at += 4) {
    Instruction inst = explorer.decodeAt(at);
    if (inst.op == Op::Jal && inst.imm > 0)
      limit = std::min(limit, at + inst.imm);
    if (inst.op == Op::Jal || inst.op == Op::Mret)
      end = inst.next();
    else if (!inst.isNop() && !inst.isUnimp())
      break;
  }
  for (uint64_t at = base; at < end; at += 4)
    addTrapEntry(at);
}

/// Notes what `step` does with the traced value, and returns what it makes of
/// it, if that is worth tracing too.
std::optional<Trace> Finder::derive(const Trace &trace, const Step &step,
                                    const Instruction &upper) {
  const Instruction &inst = step.inst;
  Trace derived = trace;
  derived.address = inst.next();
  derived.place = inst.rd;
  derived.onStack = false;
  if (trace.onStack) {
    if (inst.isLoad() && inst.rs1 == stackPointer && inst.imm == trace.place)
      return derived;
    return std::nullopt;
  }
  if (!(inst.reads >> trace.place & 1))
    return std::nullopt;

  uint64_t sum = program.wrap(trace.value + inst.imm);
  if (inst.op == Op::Jalr && step.unresolved) {
    if (trace.displaced)
      addComputedTargets(inst.address, sum);
    else
      take(sum);
  }
  if (writesTrapVector(inst) && !trace.displaced)
    addTrapVector(inst.address, trace.value);
  if (inst.isStore() && inst.rs1 == stackPointer && trace.isIn(inst.rs2)) {
    derived.place = inst.imm;
    derived.onStack = true;
    return derived;
  }

  bool addsImmediate = inst.op == Op::Addi || inst.op == Op::Addiw;
  if (addsImmediate && !trace.immediates && !trace.displaced) {
    if (inst.rd == globalPointer)
      gp = sum;
    if (!hasRelocations ||
        (upper.op == Op::Auipc && !relocationAt(upper.address)))
      take(sum);
    scanRelativeTable(sum, inst.address);
  }
  if (inst.copiedRegister())
    return derived;
  if (inst.op == Op::Add || inst.op == Op::Sub) {
    derived.displaced = true;
    return derived;
  }
  if ((!addsImmediate && inst.op != Op::Ori) || ++derived.immediates > 2)
    return std::nullopt;
  derived.value = addsImmediate ? sum : trace.value | inst.imm;
  if (!program.isExecutable(derived.value))
    return std::nullopt;
  return derived;
}

/// Where the traced value is still in its place after `step`.
SmallVector<uint64_t> Finder::successors(const Trace &trace,
                                         const Step &step) const {
  // s0 to s11, and gp and tp.
  constexpr RegisterSet calleeSaved = 0x0ffc0318;
  const Instruction &inst = step.inst;
  bool lost = trace.onStack ? inst.rd == stackPointer
                            : (inst.writes >> trace.place & 1) != 0;
  if (step.exit == Exit::Call && inst.rd == returnAddress && !trace.onStack)
    lost |= !(calleeSaved >> trace.place & 1);
  if (lost || (inst.op == Op::Jalr && trace.isIn(inst.rs1) && !inst.rd))
    return {};

  SmallVector<uint64_t> next;
  if (step.fallsThrough)
    next.push_back(inst.next());
  if (step.exit == Exit::Call)
    return next;
  append_range(next, step.targets);
  if (step.unresolved) {
    Extent function = explorer.functionAround(inst.address);
    next.append(result.taken.lower_bound(function.begin),
                result.taken.lower_bound(function.end));
  }
  return next;
}

/// Compilers hoist the upper part of an address out of loops, copy it and spill
/// it, so it is followed along every path.
void Finder::traceFrom(const Instruction &upper) {
  uint64_t value =
      program.wrap(upper.imm + (upper.op == Op::Auipc ? upper.address : 0));
  SmallVector<Trace> work = {{upper.next(), value, upper.rd}};
  std::set<Trace> seen;
  while (!work.empty()) {
    Trace trace = work.pop_back_val();
    const Step *step = explorer.stepAt(trace.address);
    if (!step || !seen.insert(trace).second)
      continue;
    if (std::optional<Trace> derived = derive(trace, *step, upper))
      work.push_back(*derived);
    for (uint64_t address : successors(trace, *step)) {
      trace.address = address;
      work.push_back(trace);
    }
  }
}

void Finder::scanCode() {
  // Most values of `lui` are plain numbers, far from any section.
  auto isNearSection = [&](uint64_t value) {
    return any_of(program.sections(), [&](const Section &section) {
      return value + 2048 >= section.address && value < section.end() + 2048;
    });
  };
  for (const auto &[address, step] : explorer.steps()) {
    const Instruction &inst = step.inst;
    if (inst.op == Op::Auipc ||
        (inst.op == Op::Lui && isNearSection(program.wrap(inst.imm))))
      traceFrom(inst);
    if (writesTrapVector(inst))
      if (std::optional<Value> value = step.before[inst.rs1])
        if (auto vectors = value->enumerate(program))
          for (uint64_t vector : *vectors)
            addTrapVector(address, vector);

    // Relaxation drops the upper part of an address near gp or near 0.
    if (hasRelocations || inst.op != Op::Addi || !inst.rd)
      continue;
    if (inst.rs1 == globalPointer && gp) {
      take(program.wrap(*gp + inst.imm));
      scanRelativeTable(program.wrap(*gp + inst.imm), address);
    } else if (!inst.rs1) {
      takeIfFunction(program.wrap(inst.imm));
    }
  }
}

CodePointers Finder::run() {
  gp = program.addressOf("__global_pointer$");
  explorer.run();
  if (hasRelocations)
    readRelocations();
  else
    scanData();
  std::optional<uint64_t> usedGp;
  do {
    changed = false;
    usedGp = gp;
    explorer.run();
    scanCode();
  } while (changed || (gp && !usedGp));

  for (const auto &[address, step] : explorer.steps())
    if (writesTrapVector(step.inst) && !knownVectorWrites.contains(address))
      result.unknownTrapVectors.push_back(address);
  return std::move(result);
}

CodePointers followCodePointers(const Program &program, Explorer &explorer) {
  return Finder(program, explorer).run();
}

} // namespace dspc::isa

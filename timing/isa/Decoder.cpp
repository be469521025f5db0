//===- Decoder.cpp - Bytes to instructions, through LLVM's disassembler ---===//
//
// LLVM installs no RISC-V headers, so opcodes and registers are found by name.
//
//===----------------------------------------------------------------------===//

#include "timing/isa/Decoder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/RISCVISAInfo.h"

using namespace llvm;

namespace dspc::isa {
namespace {

/// One line of Ops.def.
struct Form {
  StringLiteral llvmName;
  Op op;
  StringLiteral operands, extension;
};

constexpr Form forms[] = {
#define OP(name, llvmName, operands, extension)                                \
  {#llvmName, Op::name, operands, extension},
#define COMPRESSED OP
#include "timing/isa/Ops.def"
    {"FENCE_TSO", Op::Fence, "", ""},
    {"UNIMP", Op::Illegal, "", ""},
    {"C_UNIMP", Op::Illegal, "", ""}};

/// A disassembler for one set of extensions.
struct Dialect {
  /// The extension that the set was made for, if any.
  StringRef extension;
  std::unique_ptr<MCSubtargetInfo> subtarget;
  std::unique_ptr<MCDisassembler> disassembler;

  bool decode(ArrayRef<uint8_t> bytes, MCInst &mc) const {
    uint64_t size = 0;
    mc.clear();
    return disassembler->getInstruction(mc, size, bytes, 0, nulls()) ==
           MCDisassembler::Success;
  }
};

} // namespace

StringRef registerName(Register reg) {
  static constexpr StringLiteral names[numRegisters] = {
      "zero", "ra",  "sp",   "gp",  "tp",  "t0",  "t1",  "t2",  "s0",   "s1",
      "a0",   "a1",  "a2",   "a3",  "a4",  "a5",  "a6",  "a7",  "s2",   "s3",
      "s4",   "s5",  "s6",   "s7",  "s8",  "s9",  "s10", "s11", "t3",   "t4",
      "t5",   "t6",  "ft0",  "ft1", "ft2", "ft3", "ft4", "ft5", "ft6",  "ft7",
      "fs0",  "fs1", "fa0",  "fa1", "fa2", "fa3", "fa4", "fa5", "fa6",  "fa7",
      "fs2",  "fs3", "fs4",  "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11",
      "ft8",  "ft9", "ft10", "ft11"};
  return names[reg];
}

/// The number of the register that LLVM calls X10, X10_W, F10_D and so on.
static std::optional<Register> parseRegister(StringRef name) {
  bool isFloat = name.consume_front("F");
  unsigned number = 0;
  if ((!isFloat && !name.consume_front("X")) || name.consumeInteger(10, number))
    return std::nullopt;
  return number + (isFloat ? firstFloatRegister : 0);
}

static LatencyClass classify(StringRef llvmName, const MCInstrDesc &desc) {
  llvmName.consume_front("C_");
  // `sc` is the one atomic that loads nothing.
  if ((desc.mayLoad() && desc.getNumDefs()) || llvmName.starts_with("SC_"))
    return LatencyClass::Load;
  if (desc.mayStore())
    return LatencyClass::Alu;
  return StringSwitch<LatencyClass>(llvmName)
      .StartsWith("MUL", LatencyClass::Mul)
      .StartsWith("DIV", LatencyClass::Div)
      .StartsWith("REM", LatencyClass::Div)
      .StartsWith("FDIV", LatencyClass::FpDiv)
      .StartsWith("FSQRT", LatencyClass::FpDiv)
      .StartsWith("FENCE", LatencyClass::Alu)
      .StartsWith("F", LatencyClass::Fp)
      .Default(LatencyClass::Alu);
}

struct Decoder::Impl {
  explicit Impl(const Machine &machine);

  Dialect makeDialect(StringRef features, StringRef extension = "") const;
  const Dialect *disassemble(ArrayRef<uint8_t> bytes, MCInst &mc);
  void readOperands(const MCInst &mc, const Form &form,
                    Instruction &inst) const;
  void readOtherOperands(const MCInst &mc, Instruction &inst) const;

  const Machine &machine;
  Triple triple;
  const Target *target;
  std::unique_ptr<MCRegisterInfo> registerInfo;
  std::unique_ptr<MCAsmInfo> asmInfo;
  std::unique_ptr<MCInstrInfo> instrInfo;
  std::unique_ptr<MCSubtargetInfo> plainSubtarget;
  std::unique_ptr<MCContext> context;
  std::unique_ptr<MCInstPrinter> printer;
  std::vector<const Form *> formOfOpcode;
  /// Extensions reuse each other's encodings, so no one set can hold them all.
  Dialect own, common;
  std::vector<Dialect> others;
};

Decoder::Impl::Impl(const Machine &machine)
    : machine(machine), triple(machine.xlen == 64 ? "riscv64-unknown-elf"
                                                  : "riscv32-unknown-elf") {
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVDisassembler();
  std::string error;
  target = TargetRegistry::lookupTarget(triple, error);
  registerInfo.reset(target->createMCRegInfo(triple));
  asmInfo.reset(
      target->createMCAsmInfo(*registerInfo, triple, MCTargetOptions()));
  instrInfo.reset(target->createMCInstrInfo());
  plainSubtarget.reset(target->createMCSubtargetInfo(triple, "", ""));
  context = std::make_unique<MCContext>(
      triple, asmInfo.get(), registerInfo.get(), plainSubtarget.get());
  printer.reset(target->createMCInstPrinter(triple, 0, *asmInfo, *instrInfo,
                                            *registerInfo));
  printer->setPrintBranchImmAsAddress(true);

  StringMap<const Form *> formOfName;
  for (const Form &form : forms)
    formOfName[form.llvmName] = &form;
  for (unsigned opcode = 0; opcode < instrInfo->getNumOpcodes(); ++opcode) {
    // Every atomic is already ordered on these machines.
    StringRef name = instrInfo->getName(opcode);
    for (StringRef ordering : {"_AQRL", "_AQ", "_RL"})
      name.consume_back(ordering);
    formOfOpcode.push_back(formOfName.lookup(name));
  }

  std::string features = "+i";
  for (const std::string &extension : machine.extensions)
    if (extension != "e")
      features += ",+" + extension;
  own = makeDialect(features);
  common =
      makeDialect(machine.xlen == 64 ? "+m,+a,+f,+d,+c,+zcd,+zifencei"
                                     : "+m,+a,+f,+d,+c,+zcd,+zcf,+zifencei");
}

Dialect Decoder::Impl::makeDialect(StringRef features,
                                   StringRef extension) const {
  Dialect dialect;
  dialect.extension = extension;
  dialect.subtarget.reset(target->createMCSubtargetInfo(triple, "", features));
  dialect.disassembler.reset(
      target->createMCDisassembler(*dialect.subtarget, *context));
  return dialect;
}

const Dialect *Decoder::Impl::disassemble(ArrayRef<uint8_t> bytes, MCInst &mc) {
  for (const Dialect *dialect : {&own, &common})
    if (dialect->decode(bytes, mc))
      return dialect;
  if (others.empty()) {
    for (const auto &feature : plainSubtarget->getAllProcessorFeatures()) {
      StringRef name = feature.Key;
      if ((name.starts_with("z") || name.size() == 1) && name != "e" &&
          RISCVISAInfo::isSupportedExtensionFeature(name))
        others.push_back(makeDialect(("+m,+f,+d,+" + name).str(), name));
    }
    // So that the smallest extension with an instruction gets to name it.
    stable_sort(others, [](const Dialect &a, const Dialect &b) {
      return a.subtarget->getFeatureBits().count() <
             b.subtarget->getFeatureBits().count();
    });
  }
  for (const Dialect &dialect : others)
    if (dialect.decode(bytes, mc))
      return &dialect;
  return nullptr;
}

void Decoder::Impl::readOperands(const MCInst &mc, const Form &form,
                                 Instruction &inst) const {
  StringRef letters = form.operands;
  if (letters.consume_front("l"))
    inst.rd = returnAddress;
  for (auto [letter, operand] : zip(letters, mc)) {
    int64_t value =
        operand.isReg()
            ? *parseRegister(registerInfo->getName(operand.getReg()))
            : operand.getImm();
    switch (letter) {
    case 'd':
      inst.rd = value;
      break;
    case '1':
      inst.rs1 = value;
      break;
    case '2':
      inst.rs2 = value;
      break;
    case '3':
      inst.rs3 = value;
      break;
    case 'i':
      inst.imm = value;
      break;
    case 'u':
      inst.imm = SignExtend64<32>(static_cast<uint64_t>(value) << 12);
      break;
    case 'c':
      inst.csr = value;
      break;
    default:
      inst.roundingMode = value;
    }
  }
  inst.writes = 1ULL << inst.rd;
  inst.reads = 1ULL << inst.rs1 | 1ULL << inst.rs2 | 1ULL << inst.rs3;
}

void Decoder::Impl::readOtherOperands(const MCInst &mc,
                                      Instruction &inst) const {
  const MCInstrDesc &desc = instrInfo->get(mc.getOpcode());
  inst.opaque = desc.isTerminator() || desc.isCall() ||
                instrInfo->getName(mc.getOpcode()).starts_with("CM_");
  Register *sources[] = {&inst.rs1, &inst.rs2, &inst.rs3};
  unsigned numSources = 0;
  for (auto [index, operand] : enumerate(mc)) {
    if (!operand.isReg() || !operand.getReg())
      continue;
    auto reg = parseRegister(registerInfo->getName(operand.getReg()));
    if (!reg) {
      inst.opaque = true;
      continue;
    }
    bool isResult = index < desc.getNumDefs();
    if (isResult)
      inst.rd = *reg;
    else if (numSources < std::size(sources))
      *sources[numSources++] = *reg;
    // One operand may be a pair of registers.
    for (MCRegister part : registerInfo->subregs_inclusive(operand.getReg()))
      (isResult ? inst.writes : inst.reads) |=
          1ULL << parseRegister(registerInfo->getName(part)).value_or(0);
  }
}

Decoder::Decoder(const Machine &machine)
    : impl(std::make_unique<Impl>(machine)) {}

Decoder::~Decoder() = default;

Instruction Decoder::decode(ArrayRef<uint8_t> bytes, uint64_t address) const {
  Instruction inst;
  inst.address = address;
  inst.size = !bytes.empty() && (bytes[0] & 3) == 3 ? 4 : 2;
  bytes = bytes.take_front(inst.size);
  for (auto [index, byte] : enumerate(bytes))
    inst.encoding |= static_cast<uint32_t>(byte) << 8 * index;
  // LLVM looks at the first byte before it checks the size.
  if (bytes.size() < inst.size)
    return inst;

  MCInst mc;
  const Dialect *dialect = impl->disassemble(bytes, mc);
  if (!dialect)
    return inst;
  inst.latencyClass = classify(impl->instrInfo->getName(mc.getOpcode()),
                               impl->instrInfo->get(mc.getOpcode()));
  if (const Form *form = impl->formOfOpcode[mc.getOpcode()]) {
    inst.op = form->op;
    inst.extension = form->extension;
    impl->readOperands(mc, *form, inst);
  } else {
    inst.op = Op::Other;
    inst.extension = dialect == &impl->common ? "zca" : dialect->extension;
    impl->readOtherOperands(mc, inst);
  }
  inst.reads &= ~1ULL;
  inst.writes &= ~1ULL;
  return inst;
}

std::string Decoder::text(const Instruction &inst) const {
  uint8_t bytes[4];
  support::endian::write32le(bytes, inst.encoding);
  MCInst mc;
  const Dialect *dialect = impl->disassemble(ArrayRef(bytes, inst.size), mc);
  if (!dialect)
    return inst.size == 2 ? formatv(".half {0:x4}", inst.encoding).str()
                          : formatv(".word {0:x8}", inst.encoding).str();
  std::string text;
  raw_string_ostream os(text);
  impl->printer->printInst(&mc, inst.address, "", *dialect->subtarget, os);
  llvm::replace(text, '\t', ' ');
  return StringRef(text).trim().str();
}

std::optional<std::string>
Decoder::whyUnsupported(const Instruction &inst) const {
  const Machine &machine = impl->machine;
  if (inst.op == Op::Illegal)
    return "is an illegal instruction";
  if (!inst.extension.empty() && !machine.has(inst.extension)) {
    // Few people know the parts of M, A and C by name.
    std::string name = StringSwitch<StringRef>(inst.extension)
                           .Case("zmmul", "m")
                           .Cases({"zaamo", "zalrsc"}, "a")
                           .Case("zca", "c")
                           .Case("zcf", machine.has("f") ? "c" : "f")
                           .Case("zcd", machine.has("d") ? "c" : "d")
                           .Default(inst.extension)
                           .str();
    name[0] = toUpper(name[0]);
    return "needs " + name + ", which " + machine.isa + " lacks";
  }
  unsigned count = machine.integerRegisters();
  RegisterSet absent = maskTrailingOnes<RegisterSet>(firstFloatRegister) &
                       ~maskTrailingOnes<RegisterSet>(count);
  if (RegisterSet used = (inst.reads | inst.writes) & absent)
    return formatv("uses x{0} on a {1}-register core", countr_zero(used), count)
        .str();
  return std::nullopt;
}

} // namespace dspc::isa

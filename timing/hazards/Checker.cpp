//===- Checker.cpp - Whether a program is safe on a machine ---------------===//

#include "timing/hazards/Checker.h"

#include "timing/hazards/Hazards.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc::isa;

namespace dspc::hazards {
namespace {

struct Finding {
  std::string headline;
  /// The instructions concerned; the last is the one at fault.
  SmallVector<Instruction, 2> instructions;
};

class Checker {
public:
  Checker(const Program &program, const Machine &machine)
      : program(program), machine(machine), decoder(machine),
        graph(program, decoder, machine.pipeline.delaySlots) {}

  bool run(raw_ostream &os);

private:
  void checkSupport(const Instruction &inst);
  void checkDelaySlots(const Instruction &transfer);
  void checkTarget(const Block &block);
  void addHazard(const Hazard &hazard);
  void print(const Finding &finding, raw_ostream &os) const;

  const Program &program;
  const Machine &machine;
  Decoder decoder;
  ControlFlow graph;
  std::vector<Finding> findings;
};

} // namespace

static std::string counted(size_t count, StringRef noun) {
  return formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

static StringRef resourceName(Resource resource) {
  if (resource == divider)
    return "the div unit";
  return resource == floatDivider ? "the fp-div unit" : registerName(resource);
}

void Checker::checkSupport(const Instruction &inst) {
  if (inst.isUnimp())
    return;
  if (std::optional<std::string> why = decoder.whyUnsupported(inst))
    findings.push_back({"unsupported: this " + *why, {inst}});
  else if (inst.opaque &&
           (!machine.pipeline.interlocks || machine.pipeline.delaySlots))
    findings.push_back(
        {"unchecked: the timing rules do not cover this instruction", {inst}});
}

void Checker::checkDelaySlots(const Instruction &transfer) {
  unsigned slots = machine.pipeline.delaySlots;
  uint64_t address = transfer.next();
  for (unsigned slot = 1; slot <= slots; ++slot) {
    if (!program.isExecutable(address)) {
      findings.push_back(
          {formatv("delay slot: slot {0} of {1} is past the end of the code",
                   slot, slots),
           {transfer}});
      return;
    }
    Instruction inst = decoder.decode(program.bytesAt(address), address);
    if (!inst.isNop() || decoder.whyUnsupported(inst)) {
      findings.push_back(
          {formatv("delay slot: slot {0} of {1} holds no NOP", slot, slots),
           {transfer, inst}});
      return;
    }
    address = inst.next();
  }
}

void Checker::checkTarget(const Block &block) {
  // Linkers send the calls of an absent weak function, which never run, to 0.
  if (block.missingTarget.value_or(0) && !machine.pipeline.interlocks)
    findings.push_back(
        {formatv("unchecked: the file has no code at the target, {0:x}",
                 *block.missingTarget),
         {block.instructions.back()}});
}

void Checker::addHazard(const Hazard &hazard) {
  static constexpr StringLiteral what[] = {
      "is read too early", "is written out of order", "is still busy",
      "is still in flight after mret"};
  findings.push_back({formatv("hazard: {0} {1}{2}: distance {3}, needs {4}",
                              resourceName(hazard.resource), what[hazard.kind],
                              hazard.beforeTrap ? " after a trap" : "",
                              hazard.distance, hazard.needed),
                      {*hazard.first, *hazard.second}});
  if (hazard.beforeTrap && hazard.first == hazard.second)
    findings.back().instructions.pop_back();
}

void Checker::print(const Finding &finding, raw_ostream &os) const {
  os << finding.headline << '\n';
  for (const Instruction &inst : finding.instructions) {
    std::string address = formatv("{0:x}", inst.address);
    // Without symbols, the description would only repeat the address.
    std::string place = program.describe(inst.address);
    if (place == address)
      os << formatv("  {0}  {1}\n", address, decoder.text(inst));
    else
      os << formatv("  {0}  {1,-28}  {2}\n", address, decoder.text(inst),
                    place);
  }
}

bool Checker::run(raw_ostream &os) {
  size_t instructions = 0, functions = 0;
  for (const Block &block : graph.blocks()) {
    instructions += block.instructions.size();
    functions += block.startsFunction;
    for (const Instruction &inst : block.instructions) {
      checkSupport(inst);
      if (inst.hasDelaySlots())
        checkDelaySlots(inst);
    }
    checkTarget(block);
  }
  for (const Hazard &hazard : findHazards(graph, machine.pipeline))
    addHazard(hazard);

  stable_sort(findings, [](const Finding &a, const Finding &b) {
    return a.instructions.back().address < b.instructions.back().address;
  });
  for (const Finding &finding : findings)
    print(finding, os);
  if (!machine.pipeline.interlocks)
    for (uint64_t address : graph.unknownTrapVectors())
      os << "warning: " << program.describe(address)
         << " writes an unknown value to mtvec; a handler that never reaches "
            "mret is not checked as one\n";
  os << (findings.empty() ? "no hazards" : counted(findings.size(), "finding"))
     << " in " << counted(instructions, "instruction") << " of "
     << counted(functions, "function") << " on " << machine.name << '\n';
  return findings.empty();
}

bool checkProgram(const Program &program, const Machine &machine,
                  raw_ostream &os) {
  return Checker(program, machine).run(os);
}

} // namespace dspc::hazards

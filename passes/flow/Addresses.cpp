//===- Addresses.cpp - Record where each marker has ended up --------------===//
//
// A marker takes no room, so its address is that of the next instruction. That
// one has to run just as often: it must lie in the same block.
//
//===----------------------------------------------------------------------===//

#include "passes/flow/Flow.h"
#include "support/Facts.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;

/// Empty if `instruction` is no marker.
static StringRef nameOf(const MachineInstr &instruction) {
  StringRef text =
      instruction.isInlineAsm()
          ? instruction.getOperand(InlineAsm::MIOp_AsmString).getSymbolName()
          : "";
  return text.consume_front(markerComment) ? text : "";
}

/// Other inline assembly may be empty, or hold a loop.
static bool isReal(const MachineInstr &instruction) {
  return !instruction.isMetaInstruction() && !instruction.isInlineAsm();
}

/// Puts `markers`, which `end` follows, right before an instruction of their
/// block, and returns whether there is one.
static bool findAnchor(ArrayRef<MachineInstr *> markers,
                       MachineBasicBlock::iterator end) {
  MachineBasicBlock &block = *markers.front()->getParent();
  if (end != block.end() && isReal(*end))
    return true;
  auto before = std::find_if_not(
      std::next(MachineBasicBlock::reverse_iterator(markers.front())),
      block.rend(),
      [](const MachineInstr &at) { return at.isMetaInstruction(); });
  // A call may not return.
  if (before == block.rend() || !isReal(*before) || before->isCall())
    return false;
  for (MachineInstr *marker : markers)
    marker->moveBefore(&*before);
  return true;
}

/// Says how far below the stack pointer at the entry a pointer may reach, if
/// spilled registers lie further down.
static void markFrame(MachineFunction &function) {
  const MachineFrameInfo &frame = function.getFrameInfo();
  const TargetSubtargetInfo &target = function.getSubtarget();
  if (frame.hasVarSizedObjects() ||
      target.getRegisterInfo()->hasStackRealignment(function))
    return;
  int64_t lowestSpill = 0, lowestOther = 0;
  for (int object = 0; object != frame.getObjectIndexEnd(); ++object) {
    if (frame.isDeadObjectIndex(object))
      continue;
    if (frame.getStackID(object) != TargetStackID::Default)
      return;
    int64_t &lowest =
        frame.isSpillSlotObjectIndex(object) ? lowestSpill : lowestOther;
    lowest = std::min(lowest, frame.getObjectOffset(object));
  }
  if (lowestOther == 0 || lowestSpill >= lowestOther)
    return;
  BuildMI(function.front(), function.front().begin(), DebugLoc(),
          target.getInstrInfo()->get(TargetOpcode::INLINEASM))
      .addExternalSymbol(function.createExternalSymbolName(
          (markerComment + "frame." + Twine(-lowestOther)).str()))
      .addImm(InlineAsm::Extra_HasSideEffects);
}

namespace {
class RecordPass : public MachineFunctionPass {
public:
  static inline char ID = 0;
  RecordPass() : MachineFunctionPass(ID) {}

  StringRef getPassName() const override { return "dspc flow markers"; }

  bool runOnMachineFunction(MachineFunction &function) override {
    count = 0;
    markFrame(function);
    for (MachineBasicBlock &block : function)
      for (auto at = block.begin(); at != block.end();) {
        SmallVector<MachineInstr *> markers;
        for (; at != block.end() &&
               (at->isMetaInstruction() || !nameOf(*at).empty());
             ++at)
          if (at->isInlineAsm())
            markers.push_back(&*at);
        bool needsNop = !markers.empty() && !findAnchor(markers, at);
        for (MachineInstr *marker : markers)
          record(*marker, needsNop && marker == markers.back());
        if (at != block.end())
          ++at;
      }
    return count != 0;
  }

private:
  void record(MachineInstr &marker, bool addsNop) {
    MachineFunction &function = *marker.getMF();
    // The flag "o" has the linker drop the record along with the function.
    std::string text = formatv(
        ".Lmarker{0}_{1}:\n\t.pushsection\t.dspc.markers,\"o\",@progbits,."
        "Lmarker{0}_0\n"
        "\t.{2}byte\t.Lmarker{0}_{1}\n\t.asciz\t\"{3}\"\n\t.popsection{4}",
        function.getFunctionNumber(), count++,
        function.getDataLayout().getPointerSize(), nameOf(marker),
        addsNop ? "\n\tnop" : "");
    marker.getOperand(InlineAsm::MIOp_AsmString)
        .ChangeToES(function.createExternalSymbolName(text));
  }

  unsigned count = 0;
};
} // namespace

void flow::recordMarkers(TargetPassConfig &config) {
  // No block changes after this pass, and the scheduler has run.
  config.insertPass(&StackMapLivenessID, new RecordPass());
}

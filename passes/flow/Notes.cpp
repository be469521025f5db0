//===- Notes.cpp - Record what machine code no longer shows ---------------===//
//
// A worst-case bound depends on which loads are volatile, and the race check on
// which accesses are atomic. Unlike a marker, a note changes no instruction.
// docs/flow-facts.md lists them.
//
//===----------------------------------------------------------------------===//

#include "passes/flow/Flow.h"
#include "support/Facts.h"
#include "support/Markers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;

/// Pairs of a function and a note. Unlike an attribute, this stays with the
/// function when it is renamed, and does not pass to its clones.
static constexpr StringLiteral notesMetadataName = "dspc.notes";

void flow::addNote(Function &function, StringRef name) {
  LLVMContext &context = function.getContext();
  function.getParent()
      ->getOrInsertNamedMetadata(notesMetadataName)
      ->addOperand(MDNode::get(context, {ValueAsMetadata::get(&function),
                                         MDString::get(context, name)}));
}

/// Whether nothing but its function can reach `local`.
static bool isPrivate(const AllocaInst &local) {
  // To LLVM, a volatile access gives its address away.
  struct Tracker : CaptureTracker {
    void tooManyUses() override { escapes = true; }
    Action captured(const Use *use, UseCaptureInfo) override {
      const User *user = use->getUser();
      if (isa<LoadInst, ICmpInst>(user) ||
          (isa<StoreInst>(user) && use->getOperandNo() == 1))
        return ContinueIgnoringReturn;
      escapes = true;
      return Stop;
    }
    bool escapes = false;
  } tracker;
  constexpr unsigned maxUses = 1000;
  PointerMayBeCaptured(&local, &tracker, maxUses);
  return !tracker.escapes;
}

/// "latch.LINE.CALLS" if `block` ends an iteration of the source's loop at that
/// line, which those calls have inlined; else empty.
static std::string describeLatch(const MachineBasicBlock &block) {
  const BasicBlock *source = block.getBasicBlock();
  const MDNode *loop =
      source && source->getTerminator()
          ? source->getTerminator()->getMetadata(LLVMContext::MD_loop)
          : nullptr;
  const auto *start = loop && loop->getNumOperands() > 1
                          ? dyn_cast<DILocation>(loop->getOperand(1))
                          : nullptr;
  if (!start || all_of(block, [](const MachineInstr &at) {
        return at.isMetaInstruction() || at.isInlineAsm();
      }))
    return {};
  std::string text = "latch." + utostr(start->getLine()) + ".";
  for (const DILocation *call = start->getInlinedAt(); call;
       call = call->getInlinedAt())
    text += formatv("{0}:{1},", call->getLine(), call->getColumn());
  return text;
}

/// Whether `call` may be what a copy of a volatile structure has become.
static bool copiesVolatile(const MachineInstr &call) {
  const BasicBlock *source = call.getParent()->getBasicBlock();
  return source && call.getOperand(0).isSymbol() &&
         StringRef(call.getOperand(0).getSymbolName()).starts_with("mem") &&
         any_of(*source, [](const Instruction &at) {
           return isa<MemTransferInst>(at) && at.isVolatile();
         });
}

namespace {
class NoteTaker {
public:
  explicit NoteTaker(MachineFunction &function) : function(function) {}

  void run(ArrayRef<StringRef> ownNotes) {
    if (all_of(function, std::mem_fn(&MachineBasicBlock::empty)))
      return;
    DebugLoc last;
    for (MachineBasicBlock &block : function) {
      std::string latch = describeLatch(block);
      for (MachineInstr &instruction : make_early_inc_range(block)) {
        last =
            instruction.isMetaInstruction() ? last : instruction.getDebugLoc();
        visit(instruction);
      }
      if (!latch.empty())
        note(block, block.getFirstNonDebugInstr(), latch);
    }
    // A block of its own keeps the last one ending in its return.
    function.push_back(function.CreateMachineBasicBlock());
    MachineBasicBlock &end = function.back();
    std::string label = newLabel();
    for (StringRef name : ownNotes)
      addRecord(label, name);
    addRecord(label, "compiled");
    if (function.getFunction().hasFnAttribute(driverAttrName))
      addRecord(label, "driver");
    if (const DISubprogram *source = function.getFunction().getSubprogram();
        source && source->isArtificial())
      addRecord(label, "outlined");
    // The flag "o" has the linker drop the records along with the function.
    insert(end, end.end(),
           formatv("{0}:\n\t.pushsection\t.dspc.notes,\"o\",@progbits,{0}\n{1}"
                   "\t.popsection",
                   label, records),
           last);
  }

private:
  std::string newLabel() {
    return formatv(".Lnote{0}_{1}", function.getFunctionNumber(), labels++);
  }

  void addRecord(StringRef label, StringRef name) {
    records += formatv("\t.{0}byte\t{1}\n\t.asciz\t\"{2}\"\n",
                       function.getDataLayout().getPointerSize(), label, name);
  }

  void insert(MachineBasicBlock &block, MachineBasicBlock::iterator before,
              const std::string &text, const DebugLoc &place) {
    BuildMI(
        block, before, place,
        function.getSubtarget().getInstrInfo()->get(TargetOpcode::INLINEASM))
        .addExternalSymbol(function.createExternalSymbolName(text))
        .addImm(InlineAsm::Extra_HasSideEffects);
  }

  void note(MachineBasicBlock &block, MachineBasicBlock::iterator before,
            StringRef name) {
    std::string label = newLabel();
    insert(block, before, label + ":",
           before == block.end() ? block.findPrevDebugLoc(before)
                                 : block.findDebugLoc(before));
    addRecord(label, name);
  }

  bool isShared(const MachineMemOperand *access) {
    const auto *local = dyn_cast_if_present<AllocaInst>(
        access->getValue() ? getUnderlyingObject(access->getValue()) : nullptr);
    if (!local || access->isUnordered())
      return !access->isUnordered();
    auto [known, isNew] = privacy.try_emplace(local);
    if (isNew)
      known->second = isPrivate(*local);
    return !known->second;
  }

  void visit(MachineInstr &instruction) {
    MachineBasicBlock &block = *instruction.getParent();
    MachineBasicBlock::iterator at = instruction, next = std::next(at);
    if (instruction.isInlineAsm()) {
      StringRef text =
          instruction.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
      if (text.starts_with(markerComment) || text.starts_with(claimComment))
        return;
      if (instruction.mayLoad() && instruction.mayStore())
        note(block, at, "barrier");
      if (text.trim().empty())
        return;
      note(block, at, "assembly");
      return note(block, next, "assembly.end");
    }
    if (instruction.getOpcode() == TargetOpcode::MEMBARRIER)
      return note(block, at, "barrier");
    if (instruction.isCall() && copiesVolatile(instruction))
      return note(block, at, "volatile");
    // The bits of an instruction that loads and stores say that it is atomic.
    if (instruction.isCall() || instruction.mayLoad() == instruction.mayStore())
      return;
    ArrayRef<MachineMemOperand *> accesses = instruction.memoperands();
    bool isAtomic = any_of(accesses, std::mem_fn(&MachineMemOperand::isAtomic));
    // Merging two loads may lose what was known of both.
    bool isVolatile =
        instruction.mayLoad() &&
        (accesses.empty()
             ? !instruction.getFlag(MachineInstr::FrameDestroy)
             : any_of(accesses, [&](auto *one) { return isShared(one); }));
    if (!isAtomic && !isVolatile)
      return;
    note(block, at, isAtomic ? "atomic" : "volatile");
    // Otherwise the outliner could take it away from its label.
    if (function.getFunction().hasMinSize())
      insert(block, next, "", instruction.getDebugLoc());
  }

  MachineFunction &function;
  DenseMap<const AllocaInst *, bool> privacy;
  std::string records;
  unsigned labels = 0;
};

class NotePass : public MachineFunctionPass {
public:
  static inline char ID = 0;
  NotePass() : MachineFunctionPass(ID) {}

  StringRef getPassName() const override { return "dspc notes"; }

  bool doInitialization(Module &module) override {
    if (const NamedMDNode *all = module.getNamedMetadata(notesMetadataName))
      for (const MDNode *pair : all->operands())
        notes[mdconst::dyn_extract_or_null<Function>(pair->getOperand(0))]
            .push_back(cast<MDString>(pair->getOperand(1))->getString());
    return MachineFunctionPass::doInitialization(module);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    NoteTaker(function).run(notes.lookup(&function.getFunction()));
    return true;
  }

private:
  DenseMap<const Function *, SmallVector<StringRef, 1>> notes;
};
} // namespace

void flow::recordNotes(TargetPassConfig &config) {
  config.insertPass(&StackMapLivenessID, new NotePass());
}
